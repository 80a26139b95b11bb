//! Which blocks a model has, what they are called, and which priors lie on them.

use super::layout::{Block, Layout, Name, Place, Role};
use super::prior::{self, Prior};
use super::spec::*;
use super::transform::{self, Coefficients, Narrowing, Transform};
use crate::error::{Result, ensure};
use crate::family::Link;
use std::sync::Arc;

/// Makes a prior, once the blocks have their places.
type Pending<'a> = Box<dyn FnOnce(&Layout) -> Result<Arc<dyn Prior>> + 'a>;

struct Assembly<'a> {
    k: usize,
    blocks: Vec<Block>,
    priors: Vec<Pending<'a>>,
}

fn name(stem: &str, indices: impl IntoIterator<Item = usize>) -> Name {
    Name { stem: stem.into(), column: None, indices: indices.into_iter().collect() }
}

/// A lone intercept goes by the parameter's own name; coefficients go by `b_` and their `part`.
fn coefficient_names(spec: &PredictorSpec, lone: Name, part: &'static str) -> Vec<Name> {
    let stem = if part == "mean" { "b".into() } else { format!("b_{part}") };
    let name = |j| Name { stem: stem.clone(), column: Some((part, j)), ..lone.clone() };
    if spec.natural { vec![lone] } else { (0..spec.columns.len()).map(name).collect() }
}

impl Layout {
    pub fn new(spec: &Spec) -> Result<Self> {
        ensure(spec.k > 0, "The fit is damaged: it has no components.")?;
        let mut assembly = Assembly { k: spec.k, blocks: Vec::new(), priors: Vec::new() };
        assembly.components(&spec.components)?;
        assembly.shares(&spec.shares);
        for (index, (part, gate)) in spec.zeros.gates().into_iter().enumerate() {
            let names = coefficient_names(gate, name(part, None), part);
            assembly.predictor(Role::Gate(index), gate, Link::Logit, names);
        }
        let mut layout = Layout::of_blocks(spec.k, assembly.blocks);
        layout.priors =
            assembly.priors.into_iter().map(|make| make(&layout)).collect::<Result<_>>()?;
        Ok(layout)
    }
}

impl<'a> Assembly<'a> {
    fn block(&mut self, role: Role, own: bool, by: Arc<dyn Transform>, names: Vec<Name>) {
        let parent = if let Role::Dispersion(j) = role { Some(Role::Mean(j)) } else { None };
        self.blocks.push(Block { role, own, parent, transform: by, names });
    }

    fn prior<P: Prior + 'static>(&mut self, make: impl FnOnce(&Layout) -> Result<P> + 'a) {
        self.priors.push(Box::new(|layout| Ok(Arc::new(make(layout)?))));
    }

    /// A predictor's coefficients, without priors.
    fn coefficients(
        &mut self,
        role: Role,
        spec: &PredictorSpec,
        link: Link,
        names: Vec<Name>,
    ) -> Arc<Coefficients> {
        let coefficients = Arc::new(Coefficients::new(spec, link));
        self.block(role, matches!(role, Role::Mean(_)), coefficients.clone(), names);
        coefficients
    }

    fn predictor(&mut self, role: Role, spec: &'a PredictorSpec, link: Link, names: Vec<Name>) {
        let (coefficients, k) = (self.coefficients(role, spec, link, names), self.k);
        for (j, column) in spec.columns.iter().enumerate() {
            let coefficients = coefficients.clone();
            self.prior(move |layout| {
                prior::Coefficient::new(coefficients, (j, column), layout.places(role), k)
            });
        }
    }

    fn components(&mut self, spec: &'a ComponentSpec) -> Result<()> {
        let (k, several) = (self.k, spec.responses() > 1);
        match spec {
            ComponentSpec::Regression { family, responses } => {
                let parameters = family.description().parameters;
                for (j, ResponseSpec { mean, dispersion }) in responses.iter().enumerate() {
                    let fits = parameters.len() == 1 + usize::from(dispersion.is_some());
                    ensure(fits, "The fit is damaged: its parameters do not match its family.")?;
                    let named = |i: usize| name(parameters[i].name, several.then_some(j));
                    let names = coefficient_names(mean, named(0), "mean");
                    self.predictor(Role::Mean(j), mean, family.link(), names);
                    let Some(dispersion) = dispersion else { continue };
                    let narrowing = Narrowing::new(*family, mean, dispersion);
                    let transform = transform::Dispersion::new(dispersion, narrowing.clone());
                    self.block(Role::Dispersion(j), true, Arc::new(transform), vec![named(1)]);
                    let place = move |layout: &Layout| layout.place(Role::Dispersion(j));
                    match dispersion.prior {
                        DispersionPrior::Pooled(pooling) => {
                            self.prior(move |at| Ok(prior::Pooled::new(pooling, place(at), k)));
                        }
                        DispersionPrior::Independent(law) => self.prior(move |at| {
                            let places = (at.place(Role::Mean(j)), place(at));
                            prior::Dispersion::new(law, narrowing, places, k)
                        }),
                    }
                }
            }
            ComponentSpec::Multinormal(spec) => self.multinormal(spec),
            ComponentSpec::Categorical { items } => {
                for (j, ItemSpec { prior, scores }) in items.iter().enumerate() {
                    let fits = !scores.is_empty() && scores.len() == prior.alpha.len();
                    ensure(fits, "The fit is damaged: an item has no levels.")?;
                    let names = (0..scores.len()).map(|level| name("prob", [j, level])).collect();
                    let simplex = Arc::new(transform::Simplex(scores.len()));
                    self.block(Role::Mean(j), true, simplex, names);
                    self.prior(move |at| {
                        Ok(prior::Dirichlet::new(prior, at.place(Role::Mean(j)), k))
                    });
                }
            }
        }
        Ok(())
    }

    fn multinormal(&mut self, spec: &'a MultinormalSpec) {
        let (k, size) = (self.k, spec.measurements.len());
        for (j, MeasurementSpec { mean, .. }) in spec.measurements.iter().enumerate() {
            let names = vec![name("mu", [j])];
            match spec.mean_width {
                None => self.predictor(Role::Mean(j), mean, Link::Identity, names),
                Some(_) => _ = self.coefficients(Role::Mean(j), mean, Link::Identity, names),
            }
        }
        if let Some(width) = spec.mean_width {
            let place = move |layout: &Layout| Place { len: size, ..layout.place(Role::Mean(0)) };
            self.prior(move |layout| prior::JointNormal::new(spec, width, place(layout), k));
        }
        let sigmas = (0..size).map(|j| name("sigma", [j]));
        let rhos = (0..size).flat_map(|j| (0..j).map(move |l| name("rho", [l, j])));
        let is_lkj = matches!(spec.covariance, CovariancePrior::Separate { .. });
        let covariance = Arc::new(transform::Covariance::new(&spec.measurements, is_lkj));
        self.block(Role::Covariance, !spec.shared, covariance, sigmas.chain(rhos).collect());
        match &spec.covariance {
            CovariancePrior::Separate { sigma, lkj } => self.prior(move |layout| {
                let place = layout.place(Role::Covariance);
                prior::Lkj::new(&spec.measurements, sigma, *lkj, place, k)
            }),
            CovariancePrior::Wishart(wishart) => {
                if k > 1 && !spec.shared {
                    self.block(Role::Size, true, Arc::new(transform::Unchanged), Vec::new());
                }
                self.prior(move |layout| prior::Wishart::new(spec, *wishart, layout));
            }
        }
    }

    fn shares(&mut self, spec: &'a SharesSpec) {
        let k = self.k;
        match spec {
            SharesSpec::Dirichlet(prior) if k > 1 => {
                let simplex = Arc::new(transform::Simplex(k));
                self.block(Role::Shares, false, simplex, vec![name("weight", None)]);
                self.prior(move |at| {
                    Ok(prior::Dirichlet::new(prior, at.places(Role::Shares).1, k))
                });
            }
            SharesSpec::Softmax(mixing) if k > 1 => {
                let coefficients = Arc::new(Coefficients::new(mixing, Link::Logit));
                let log_odds = transform::LogOdds { coefficients: coefficients.clone(), k };
                let names = coefficient_names(mixing, Name::default(), "mixing");
                self.block(Role::Shares, false, Arc::new(log_odds), names);
                for (j, column) in mixing.columns.iter().enumerate() {
                    let coefficients = coefficients.clone();
                    self.prior(move |at| prior::LogOdds::new(coefficients, (j, column), at));
                }
            }
            _ => {}
        }
    }
}
