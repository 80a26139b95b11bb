//! The slope and the curvature of each row's log likelihood by its predictors, averaged over some
//! states of a chain. They come from the model's own gradient, by giving each row an effect.

use crate::error::Result;
use crate::family::Link;
use crate::model::data::Covariates;
use crate::model::layout::Role;
use crate::model::spec::{DispersionForm, EmissionSpec, PredictorSpec, Scope, SharesSpec};
use crate::model::transform::Scaling;
use crate::model::{Evaluation, Model};
use crate::vector::add_scaled;

const NUDGE: f64 = 1e-4;

/// A predictor that has grouped terms.
pub struct Site<'a> {
    pub role: Role,
    pub scaling: Scaling,
    pub covariates: Covariates<'a>,
    pub spread: f64,
    pub classes: usize,
    /// Sums, class after class, of each row's derivative and of minus its second.
    pub slopes: Vec<f64>,
    pub weights: Vec<f64>,
}

pub struct Curvature<'a> {
    probed: Model<'a>,
    pub sites: Vec<Site<'a>>,
    /// The sum of the working vectors, and their number.
    pub working: Vec<f64>,
    pub count: f64,
    /// Whether the states may be far from the posterior.
    pub is_far: bool,
}

impl<'a> Model<'a> {
    fn predictor_of(&self, site: Role) -> Option<(&'a PredictorSpec, Link, Covariates<'a>)> {
        let (spec, data) = (self.spec, self.data);
        let of_emission = |emission: &'a EmissionSpec| match (emission, site) {
            (EmissionSpec::Multinormal(own), Role::Mean(j)) => {
                let own = own.measurements.iter().find(|own| own.index == j)?;
                Some((&own.mean, Link::Identity, data.mean))
            }
            (EmissionSpec::Regression(own), Role::Mean(j)) if own.index == j => {
                Some((&own.mean, own.family.link(), data.mean))
            }
            (EmissionSpec::Regression(own), Role::Dispersion(j)) if own.index == j => {
                match &own.dispersion.as_ref()?.form {
                    DispersionForm::Predicted { predictor, .. } => {
                        Some((predictor, Link::Log, data.dispersion))
                    }
                    DispersionForm::Plain { .. } => None,
                }
            }
            (EmissionSpec::Regression(own), Role::OwnGate(j)) if own.index == j => {
                Some((own.zeros.gates().first()?.1, Link::Logit, *data.gates.first()?))
            }
            _ => None,
        };
        match (site, &spec.shares) {
            (Role::Shares, SharesSpec::Softmax(own)) => Some((own, Link::Logit, data.mixing)),
            (Role::Gate(i), _) => Some((spec.zeros.gates().get(i)?.1, Link::Logit, data.gates[i])),
            _ => spec.emissions.iter().find_map(of_emission),
        }
    }
}

/// An alternative's probability p, times the weight of its set. The slope is that weight times
/// `y - p`, and the curvature of the chosen one is p times its slope. With these as weights, and the
/// covariates centred within each set, the stand-in has the multinomial's curvature.
fn choice_weight(y: f64, slope: f64, curvature: f64) -> f64 {
    match y > 0.0 && slope > 0.0 {
        true => curvature / (1.0 - (curvature / slope).min(0.999)),
        false => -slope,
    }
}

impl<'a> Curvature<'a> {
    pub fn new(model: &Model<'a>) -> Result<Self> {
        let (mut layout, mut sites, rows) =
            (model.layout.clone(), Vec::<Site>::new(), model.data.rows());
        for role in model.spec.grouped.iter().map(|term| term.site) {
            let predictor =
                model.predictor_of(role).filter(|_| sites.iter().all(|own| own.role != role));
            let Some((spec, link, covariates)) = predictor else { continue };
            let is_gate = matches!(role, Role::Gate(_) | Role::OwnGate(_));
            let (scope, classes) =
                if is_gate { (Scope::Common, 1) } else { (Scope::Component, model.k()) };
            layout.add_effects((role, scope), None, Vec::new(), rows);
            let (scaling, zeros) = (Scaling::new(spec, link), vec![0.0; classes * rows]);
            let (slopes, weights) = (zeros.clone(), zeros);
            sites.push(Site {
                role,
                scaling,
                covariates,
                spread: spec.spread,
                classes,
                slopes,
                weights,
            });
        }
        let probed = Model::laid_out(model.spec, model.data, layout, &model.data.all_units())?;
        Ok(Self {
            probed,
            sites,
            working: vec![0.0; model.layout.extent()],
            count: 0.0,
            is_far: true,
        })
    }

    pub fn clear(&mut self) {
        self.sites.iter_mut().for_each(|site| {
            [&mut site.slopes, &mut site.weights].into_iter().for_each(|sums| sums.fill(0.0))
        });
        self.working.fill(0.0);
        self.count = 0.0;
    }

    /// The gradient. Units keep the `memberships` of the first call, so that the curvature is that
    /// within a class.
    fn gradient(model: &Model, working: &[f64], memberships: &mut Vec<Vec<f64>>) -> Vec<f64> {
        let (mut at, mut slope) =
            (Evaluation::new(&model.batches, model.k()), vec![0.0; working.len()]);
        for (index, batch) in model.batches.iter().enumerate().filter(|_| !model.spec.prior_only) {
            batch.evaluate(&model.layout, working, &mut at);
            match memberships.get(index) {
                Some(first) => at.membership.copy_from_slice(first),
                None => memberships.extend((model.k() > 1).then(|| at.membership.to_vec())),
            }
            batch.add_gradient(&model.layout, working, &mut at, &mut slope);
        }
        slope
    }

    /// Adds one state. If it is `far` from the posterior, no row may ask for a long Newton step.
    pub fn observe(&mut self, working: &[f64], far: bool) {
        let Self { probed, sites, .. } = self;
        let (mut nudged, memberships) = (working.to_vec(), &mut Vec::new());
        nudged.resize(probed.layout.extent(), 0.0);
        let before = Self::gradient(probed, &nudged, memberships);
        for (site, term) in
            sites.iter_mut().zip(&probed.layout.effects[probed.spec.grouped.len()..])
        {
            // Equal changes of all log odds would change nothing.
            let (all, step) = (term.range(), NUDGE * site.spread);
            let lot = if site.role == Role::Shares { term.levels } else { all.len() };
            for start in all.clone().step_by(lot) {
                // Nor would equal changes of all utilities: the chosen alternatives' are nudged.
                let chosen = probed.data.set.filter(|_| site.role != Role::Shares);
                let y = |at: usize| {
                    chosen.map_or(1.0, |_| probed.data.response(0)[(at - start) % term.levels])
                };
                (start..start + lot).for_each(|at| nudged[at] = step * y(at));
                let after = Self::gradient(probed, &nudged, memberships);
                nudged[start..start + lot].fill(0.0);
                for at in (start..start + lot).filter(|&at| (before[at] - after[at]).is_finite()) {
                    let weight = (before[at] - after[at]) / step;
                    let weight =
                        chosen.map_or(weight, |_| choice_weight(y(at), before[at], weight));
                    let least = 0.5 * before[at].abs() / site.spread;
                    site.slopes[at - all.start] += before[at];
                    site.weights[at - all.start] += if far { weight.max(least) } else { weight };
                }
            }
        }
        add_scaled(&mut self.working, 1.0, working);
        (self.count, self.is_far) = (self.count + 1.0, far);
    }
}
