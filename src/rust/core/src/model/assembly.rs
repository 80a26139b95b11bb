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
    has_several_responses: bool,
    blocks: Vec<Block>,
    priors: Vec<Pending<'a>>,
}

fn name(stem: &str, indices: impl IntoIterator<Item = usize>) -> Name {
    Name { stem: stem.into(), column: None, indices: indices.into_iter().collect() }
}

/// A lone intercept goes by the parameter's own name. Coefficients go by `b`, by that name unless
/// they are a mean's, and by their column in the model matrix of `part`.
fn coefficient_names(spec: &PredictorSpec, lone: Name, part: &'static str) -> Vec<Name> {
    let stem = if part == "mean" { "b".into() } else { format!("b_{}", lone.stem) };
    let name = |j| Name { stem: stem.clone(), column: Some((part, j)), ..lone.clone() };
    if spec.natural { vec![lone] } else { (0..spec.columns.len()).map(name).collect() }
}

impl Layout {
    pub fn new(spec: &Spec) -> Result<Self> {
        let mut responses: Vec<_> = spec.emissions.iter().flat_map(|own| own.responses()).collect();
        responses.sort_unstable();
        let is_whole = responses.iter().copied().eq(0..responses.len().max(1))
            && (spec.known.max(1)..=usize::from(u8::MAX)).contains(&spec.k);
        ensure(is_whole, "The fit is damaged: it lacks components or responses.")?;
        let mut assembly = Assembly {
            k: spec.k,
            has_several_responses: responses.len() > 1,
            blocks: Vec::new(),
            priors: Vec::new(),
        };
        for emission in &spec.emissions {
            match emission {
                EmissionSpec::Regression(response) => assembly.regression(response)?,
                EmissionSpec::Multinormal(normal) => assembly.multinormal(normal)?,
                EmissionSpec::Categorical(items) => assembly.items(items)?,
            }
        }
        assembly.shares(&spec.shares);
        for (index, (part, gate)) in spec.zeros.gates().into_iter().enumerate() {
            assembly.gate(Role::Gate(index), gate, part, None);
        }
        let mut named = 0;
        for (index, term) in spec.grouped.iter().enumerate() {
            named += assembly.spread(Role::Spread(index), term, named)?;
        }
        let mut layout = Layout::of_blocks((spec.k, spec.known), assembly.blocks);
        layout.priors =
            assembly.priors.into_iter().map(|make| make(&layout)).collect::<Result<_>>()?;
        Ok(layout)
    }
}

impl<'a> Assembly<'a> {
    fn block(&mut self, role: Role, own: bool, by: Arc<dyn Transform>, names: Vec<Name>) {
        let parent = match role {
            Role::Dispersion(j) if own => Some(Role::Mean(j)),
            Role::Mean(j) => Some(Role::Shared(j)),
            _ => None,
        };
        self.blocks.push(Block { role, own, parent, transform: by, names });
    }

    fn prior<P: Prior + 'static>(&mut self, make: impl FnOnce(&Layout) -> Result<P> + 'a) {
        self.priors.push(Box::new(|layout| Ok(Arc::new(make(layout)?))));
    }

    fn named(&self, stem: &str, response: usize) -> Name {
        name(stem, self.has_several_responses.then_some(response))
    }

    /// The priors of a block of coefficients with so many copies.
    fn coefficient_priors(
        &mut self,
        (role, copies): (Role, usize),
        coefficients: &Arc<Coefficients>,
        columns: &'a [ColumnSpec],
    ) {
        for (j, column) in columns.iter().enumerate() {
            for (run, &law) in column.prior.runs(copies) {
                let coefficients = coefficients.clone();
                self.prior(move |layout| {
                    let (free, working) = layout.places(role);
                    let places = (free.from(run.start), working.from(run.start));
                    prior::Coefficient::new(coefficients, (j, law), places, run.len())
                });
            }
        }
    }

    fn mean(&mut self, j: usize, spec: &'a PredictorSpec, link: Link, stem: &str) {
        let mut names = coefficient_names(spec, self.named(stem, j), "mean");
        let (own, shared) = spec.columns.split_at(spec.columns.len() - spec.shared);
        let coefficients = Arc::new(Coefficients::new(spec, link));
        if !shared.is_empty() {
            let common = Arc::new(Coefficients::shared(spec));
            self.block(Role::Shared(j), false, common.clone(), names.split_off(own.len()));
            self.coefficient_priors((Role::Shared(j), 1), &common, shared);
        }
        self.block(Role::Mean(j), true, coefficients.clone(), names);
        self.coefficient_priors((Role::Mean(j), self.k), &coefficients, own);
    }

    fn gate(&mut self, role: Role, spec: &'a PredictorSpec, part: &'static str, j: Option<usize>) {
        let coefficients = Arc::new(Coefficients::new(spec, Link::Logit));
        self.block(role, false, coefficients.clone(), coefficient_names(spec, name(part, j), part));
        self.coefficient_priors((role, 1), &coefficients, &spec.columns);
    }

    /// A positive parameter of response `j`.
    fn dispersion(
        &mut self,
        (role, j): (Role, usize),
        spec: &'a DispersionSpec,
        narrowing: Option<Narrowing>,
        name: Name,
    ) {
        let (prior, typical, own) = match &spec.form {
            DispersionForm::Plain { prior, typical, shared } => (prior, *typical, !shared),
            DispersionForm::Predicted { predictor, extremes } => {
                let transform = transform::PredictedDispersion::new(predictor, extremes, narrowing);
                let (coefficients, k) = (transform.coefficients.clone(), self.k);
                let names = coefficient_names(predictor, name, "dispersion");
                self.block(role, true, Arc::new(transform), names);
                return self.coefficient_priors((role, k), &coefficients, &predictor.columns);
            }
        };
        let transform = transform::Dispersion::new(typical, narrowing.clone());
        self.block(role, own, Arc::new(transform), vec![name]);
        let reads_mean = own && role == Role::Dispersion(j);
        for (run, prior) in prior.runs(if own { self.k } else { 1 }) {
            let (first, count, narrowing) = (run.start, run.len(), narrowing.clone());
            let place = move |layout: &Layout| layout.place(role).from(first);
            match *prior {
                DispersionPrior::Pooled(pooling) => {
                    self.prior(move |at| Ok(prior::Pooled::new(pooling, place(at), count)));
                }
                DispersionPrior::Independent(law) => self.prior(move |at| {
                    let mean = reads_mean.then(|| at.place(Role::Mean(j)).from(first));
                    let places = (mean.unwrap_or_default(), place(at));
                    prior::Dispersion::new(law, narrowing, places, count)
                }),
            }
        }
    }

    fn nu(&mut self, j: usize, spec: &'a Option<DispersionSpec>, name: Name) {
        if let Some(spec) = spec {
            self.dispersion((Role::Nu(j), j), spec, spec.rounding.map(Narrowing::above), name);
        }
    }

    fn regression(&mut self, spec: &'a ResponseSpec) -> Result<()> {
        let ResponseSpec { index: j, family, ref mean, ref dispersion, ref nu, ref zeros } = *spec;
        let parameters = family.description().parameters;
        let fits = parameters.len() == 1 + dispersion.iter().chain(nu).count();
        ensure(fits, "The fit is damaged: its parameters do not match its family.")?;
        self.mean(j, mean, family.link(), parameters[0].name);
        if let Some(dispersion) = dispersion {
            let narrowing = dispersion.rounding.map(|by| Narrowing::new(family, mean, by));
            let name = self.named(parameters[1].name, j);
            self.dispersion((Role::Dispersion(j), j), dispersion, narrowing, name);
        }
        self.nu(j, nu, self.named("nu", j));
        for (part, gate) in zeros.gates() {
            self.gate(Role::OwnGate(j), gate, part, Some(j));
        }
        Ok(())
    }

    fn items(&mut self, items: &'a [ItemSpec]) -> Result<()> {
        for &ItemSpec { index: j, ref prior, ref scores } in items {
            let names = (0..scores.len()).map(|level| name("prob", [j, level])).collect();
            self.block(Role::Mean(j), true, Arc::new(transform::Simplex(scores.len())), names);
            for (run, prior) in prior.runs(self.k) {
                let fits = !scores.is_empty() && scores.len() == prior.alpha.len();
                ensure(fits, "The fit is damaged: an item has no levels.")?;
                self.prior(move |at| {
                    let place = at.place(Role::Mean(j)).from(run.start);
                    Ok(prior::Dirichlet::new(prior, place, run.len()))
                });
            }
        }
        Ok(())
    }

    fn multinormal(&mut self, spec: &'a MultinormalSpec) -> Result<()> {
        let (k, size, first) = (self.k, spec.measurements.len(), spec.first());
        for &MeasurementSpec { index: j, ref mean, .. } in &spec.measurements {
            if spec.mean_width.is_none() {
                self.mean(j, mean, Link::Identity, "mu");
                continue;
            }
            ensure(mean.natural, "The fit is damaged: its means do not match their prior.")?;
            let coefficients = Arc::new(Coefficients::new(mean, Link::Identity));
            self.block(Role::Mean(j), true, coefficients, vec![name("mu", [j])]);
        }
        if let Some(width) = spec.mean_width {
            let place = move |at: &Layout| Place { len: size, ..at.place(Role::Mean(first)) };
            self.prior(move |layout| prior::JointNormal::new(spec, width, place(layout), k));
        }
        let index = |j: usize| spec.measurements[j].index;
        let sigmas = (0..size).map(|j| name("sigma", [index(j)]));
        let rhos = (0..size).flat_map(|j| (0..j).map(move |l| name("rho", [index(l), index(j)])));
        let is_lkj = matches!(spec.covariance, CovariancePrior::Separate { .. });
        let covariance = Arc::new(transform::Covariance::new(&spec.measurements, is_lkj));
        self.block(Role::Covariance(first), !spec.shared, covariance, sigmas.chain(rhos).collect());
        match &spec.covariance {
            CovariancePrior::Separate { sigma, lkj } => self.prior(move |layout| {
                let place = layout.place(Role::Covariance(first));
                prior::Lkj::new(&spec.measurements, sigma, *lkj, place, k)
            }),
            CovariancePrior::Wishart(wishart) => {
                if k > 1 && !spec.shared {
                    self.block(Role::Size(first), true, Arc::new(transform::Unchanged), Vec::new());
                }
                self.prior(move |layout| prior::Wishart::new(spec, *wishart, layout));
            }
        }
        self.nu(first, &spec.nu, name("nu", None));
        Ok(())
    }

    /// Its variables are numbered after so many `earlier` ones. Returns how many it has.
    fn spread(&mut self, role: Role, spec: &'a GroupedSpec, earlier: usize) -> Result<usize> {
        let (transform, size, k) = (transform::Spread::new(spec), spec.columns.len(), self.k);
        let fits = size > 0 && self.blocks.iter().any(|block| block.role == spec.site);
        ensure(fits, "The fit is damaged: a grouped term has no predictor.")?;
        let name = |entry: usize| {
            let stem = if entry < size { "sd" } else { "cor" };
            let name = match spec.site {
                Role::Mean(j) | Role::Dispersion(j) | Role::OwnGate(j) => self.named(stem, j),
                _ => name(stem, None),
            };
            Name { column: Some(("grouped", earlier + entry)), ..name }
        };
        let count = transform.free();
        self.block(role, spec.own, Arc::new(transform), (0..count).map(name).collect());
        for (j, column) in spec.columns.iter().enumerate() {
            for (run, &law) in column.prior.runs(if spec.own { k } else { 1 }) {
                self.prior(move |layout| {
                    let (free, working) = layout.places(role);
                    let places = run.map(|c| (free.of(c).start + j, working.of(c).start + j));
                    prior::Deviation::new(law, column.gain, places.collect())
                });
            }
        }
        if let Some(LkjSpec { eta, .. }) = spec.lkj {
            self.prior(move |at| Ok(prior::Correlations::new(eta, size, at.places(role), k)));
        }
        Ok(count)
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
                let names = coefficient_names(mixing, name("mixing", None), "mixing");
                self.block(Role::Shares, false, Arc::new(log_odds), names);
                for (j, column) in mixing.columns.iter().enumerate() {
                    let (coefficients, law) = (coefficients.clone(), column.prior.common);
                    self.prior(move |at| prior::LogOdds::new(coefficients, (j, law), at));
                }
            }
            _ => {}
        }
    }
}
