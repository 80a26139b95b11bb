//! All parameters of a model, laid out in one vector: each component's own, those that the
//! components share, the shares, and the gates of the zero part.

use super::covariance::Covariance;
use super::dispersed::Dispersed;
use super::log_odds::LogOdds;
use super::simplex::Simplex;
use super::{Coefficients, Parameters};
use crate::error::{Result, ensure};
use crate::family::Link;
use crate::model::component::Class;
use crate::model::prior::LogPrior;
use crate::model::spec::{ComponentSpec, SharesSpec, Spec};
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
struct Part {
    parameters: Arc<dyn Parameters>,
    free: Range<usize>,
    working: Range<usize>,
}

/// Where the stretches of a free or working vector end.
#[derive(Clone, Copy, Default)]
struct Ends {
    free: usize,
    working: usize,
}

#[derive(Clone)]
pub struct Space {
    parts: Vec<Part>,
    k: usize,
    own: Ends,
    shared_end: Ends,
    shares_end: Ends,
    gates: Vec<Range<usize>>,
    end: Ends,
}

type Parts = Vec<Arc<dyn Parameters>>;

/// One component's own parameters, and those that all share.
fn component_parts(spec: &ComponentSpec) -> Result<(Parts, Parts)> {
    let (mut own, mut common): (Parts, Parts) = (Vec::new(), Vec::new());
    match spec {
        ComponentSpec::Regression { family, responses } => {
            for response in responses {
                let mean = Coefficients::new(&response.mean, family.link())?;
                own.push(match &response.dispersion {
                    Some(dispersion) => Arc::new(Dispersed::new(mean, *family, dispersion)?),
                    None => Arc::new(mean),
                });
            }
        }
        ComponentSpec::Multinormal { responses, lkj, shared } => {
            for response in responses {
                own.push(Arc::new(Coefficients::new(&response.mean, Link::Identity)?));
            }
            let covariance = Arc::new(Covariance::new(responses, *lkj)?);
            if *shared { common.push(covariance) } else { own.push(covariance) }
        }
        ComponentSpec::Categorical { items } => {
            for item in items {
                ensure(!item.alpha.is_empty(), "The fit is damaged: an item has no levels.")?;
                own.push(Arc::new(Simplex::new(item.alpha.clone())));
            }
        }
    }
    Ok((own, common))
}

impl Space {
    pub fn new(spec: &Spec) -> Result<Self> {
        ensure(spec.k > 0, "The fit is damaged: it has no components.")?;
        let (k, none) = (spec.k, Ends::default());
        let mut space = Self {
            parts: Vec::new(),
            k,
            own: none,
            shared_end: none,
            shares_end: none,
            gates: Vec::new(),
            end: none,
        };
        let (own, shared) = component_parts(&spec.components)?;
        space.own = space.append(&own);
        for _ in 1..k {
            space.append(&own);
        }
        space.shared_end = space.append(&shared);
        let shares: Parts = match &spec.shares {
            SharesSpec::Dirichlet(alpha) if k > 1 => vec![Arc::new(Simplex::new(vec![*alpha; k]))],
            SharesSpec::Softmax(mixing) if k > 1 => {
                vec![Arc::new(LogOdds { coefficients: Coefficients::new(mixing, Link::Logit)?, k })]
            }
            _ => Vec::new(),
        };
        space.shares_end = space.append(&shares);
        for gate in spec.zeros.gates() {
            let start = space.end.working;
            let end = space.append(&[Arc::new(Coefficients::new(gate, Link::Logit)?)]);
            space.gates.push(start..end.working);
        }
        Ok(space)
    }

    fn append(&mut self, parts: &[Arc<dyn Parameters>]) -> Ends {
        for parameters in parts {
            let start = self.end;
            self.end.free += parameters.free();
            self.end.working += parameters.working();
            self.parts.push(Part {
                parameters: Arc::clone(parameters),
                free: start.free..self.end.free,
                working: start.working..self.end.working,
            });
        }
        self.end
    }

    pub fn k(&self) -> usize {
        self.k
    }

    /// The number of free parameters.
    pub fn dimension(&self) -> usize {
        self.end.free
    }

    /// The number of working, or reported, parameters.
    pub fn width(&self) -> usize {
        self.end.working
    }

    /// The free parameters that one more component would add.
    pub fn component_dimension(&self) -> usize {
        self.own.free + self.shares_columns()
    }

    #[inline(always)]
    pub fn own(&self, component: usize) -> Range<usize> {
        component * self.own.working..(component + 1) * self.own.working
    }

    #[inline(always)]
    pub fn class<'a>(&self, working: &'a [f64], component: usize) -> Class<'a> {
        Class { own: &working[self.own(component)], shared: &working[self.shared()] }
    }

    #[inline(always)]
    pub fn shared(&self) -> Range<usize> {
        self.k * self.own.working..self.shared_end.working
    }

    #[inline(always)]
    fn shares_columns(&self) -> usize {
        (self.shares_end.working - self.shared_end.working) / self.k
    }

    /// The coefficients of one component's log weight.
    #[inline(always)]
    pub fn share(&self, component: usize) -> Range<usize> {
        let start = self.shared_end.working + component * self.shares_columns();
        start..start + self.shares_columns()
    }

    #[inline(always)]
    pub fn gate(&self, gate: usize) -> Range<usize> {
        self.gates[gate].clone()
    }

    pub fn decode(&self, free: &[f64], working: &mut [f64]) {
        for part in &self.parts {
            part.parameters.decode(&free[part.free.clone()], &mut working[part.working.clone()]);
        }
    }

    /// Like `decode`, for the shares and gates alone.
    pub fn decode_weights(&self, free: &[f64], working: &mut [f64]) {
        for part in self.parts.iter().filter(|part| part.free.start >= self.shared_end.free) {
            part.parameters.decode(&free[part.free.clone()], &mut working[part.working.clone()]);
        }
    }

    pub fn decoded(&self, free: &[f64]) -> Vec<f64> {
        let mut working = vec![0.0; self.width()];
        self.decode(free, &mut working);
        working
    }

    pub fn encoded(&self, working: &[f64]) -> Vec<f64> {
        let mut free = vec![0.0; self.dimension()];
        for part in &self.parts {
            part.parameters.encode(&working[part.working.clone()], &mut free[part.free.clone()]);
        }
        free
    }

    /// The log prior; see `Parameters::finish`. Unless the gradient is `wanted`, it is only scratch.
    pub fn finish(
        &self,
        working: &[f64],
        slope: &mut [f64],
        gradient: &mut [f64],
        wanted: bool,
    ) -> LogPrior {
        let mut prior = LogPrior::default();
        for Part { parameters, free, working: range } in &self.parts {
            let (working, slope) = (&working[range.clone()], &mut slope[range.clone()]);
            let gradient = &mut gradient[free.clone()];
            prior += match wanted {
                true => parameters.finish(working, slope, gradient),
                false => parameters.prior(working, slope, gradient),
            };
        }
        prior
    }

    pub fn report(&self, working: &[f64], reported: &mut [f64]) {
        for Part { parameters, working: range, .. } in &self.parts {
            parameters.report(&working[range.clone()], &mut reported[range.clone()]);
        }
    }

    /// The working parameters behind reported ones.
    pub fn recovered(&self, reported: &[f64]) -> Vec<f64> {
        let mut working = vec![0.0; self.width()];
        for Part { parameters, working: range, .. } in &self.parts {
            parameters.recover(&reported[range.clone()], &mut working[range.clone()]);
        }
        working
    }

    fn log_odds(&self, free: &[f64], component: usize, column: usize) -> f64 {
        let before = |c: usize| self.shared_end.free + c * self.shares_columns();
        component.checked_sub(1).map_or(0.0, |c| free[before(c) + column])
    }

    /// Relabels free parameters, so that component `c` becomes what `order[c]` was. The map is
    /// linear, and keeps volumes.
    pub fn permute(&self, order: &[usize], free: &mut [f64]) {
        if order.is_sorted() {
            return;
        }
        let (old, size, columns) = (free.to_vec(), self.own.free, self.shares_columns());
        for (c, &from) in order.iter().enumerate() {
            free[c * size..][..size].copy_from_slice(&old[from * size..][..size]);
            for j in (0..columns).filter(|_| c > 0) {
                free[self.shared_end.free + (c - 1) * columns + j] =
                    self.log_odds(&old, from, j) - self.log_odds(&old, order[0], j);
            }
        }
    }

    pub fn has_shares(&self) -> bool {
        self.shares_columns() > 0
    }

    /// A component's log odds against all the others together, where the covariates are average.
    fn odds_against_rest(&self, free: &[f64], component: usize) -> f64 {
        let others = (0..self.k).filter(|&c| c != component).map(|c| self.log_odds(free, c, 0));
        let largest = others.clone().fold(f64::NEG_INFINITY, f64::max);
        self.log_odds(free, component, 0)
            - largest
            - others.map(|x| (x - largest).exp()).sum::<f64>().ln()
    }

    /// One component's own free parameters, followed by its log odds against the others.
    pub fn read_component(&self, free: &[f64], component: usize, out: &mut Vec<f64>) {
        out.clear();
        out.extend_from_slice(&free[component * self.own.free..][..self.own.free]);
        out.push(self.odds_against_rest(free, component));
    }

    /// The inverse of `read_component`. It keeps volumes, and the others' odds among themselves.
    pub fn write_component(&self, free: &mut [f64], component: usize, values: &[f64]) {
        let size = self.own.free;
        free[component * size..][..size].copy_from_slice(&values[..size]);
        let change = values[size] - self.odds_against_rest(free, component);
        let odds = free[self.shared_end.free..self.shares_end.free]
            .iter_mut()
            .step_by(self.shares_columns());
        for (c, odds) in (1..).zip(odds) {
            *odds += change * (f64::from(c == component) - f64::from(component == 0));
        }
    }

    /// Describes each component by `component_dimension` numbers that do not depend on its label.
    pub fn features(&self, free: &[f64], features: &mut Vec<f64>) {
        let (size, width) = (self.own.free, self.component_dimension());
        features.resize(self.k * width, 0.0);
        for (c, features) in features.chunks_mut(width).enumerate() {
            features[..size].copy_from_slice(&free[c * size..][..size]);
        }
        for j in 0..self.shares_columns() {
            let mean = (0..self.k).map(|c| self.log_odds(free, c, j)).sum::<f64>() / self.k as f64;
            for c in 0..self.k {
                features[c * width + size + j] = self.log_odds(free, c, j) - mean;
            }
        }
    }
}
