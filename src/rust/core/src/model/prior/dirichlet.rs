//! The Dirichlet prior of the weights, or of each component's answers to one item.

use super::{LogPrior, Prior, Slopes, State};
use crate::model::layout::Place;
use crate::model::spec::DirichletSpec;
use statrs::function::gamma::ln_gamma;
use std::sync::Arc;

pub struct Dirichlet {
    spec: DirichletSpec,
    place: Place,
    k: usize,
    ln_normaliser: f64,
}

impl Dirichlet {
    pub fn new(spec: &DirichletSpec, place: Place, k: usize) -> Self {
        let parts: f64 = spec.alpha.iter().map(|&alpha| ln_gamma(alpha)).sum();
        let ln_normaliser = parts - ln_gamma(spec.alpha.iter().sum());
        Self { spec: spec.clone(), place, k, ln_normaliser }
    }
}

impl Prior for Dirichlet {
    fn places(&self) -> Vec<usize> {
        self.place.indices(self.k)
    }

    fn add(&self, state: State, slopes: &mut Slopes) -> LogPrior {
        let mut total = LogPrior::default();
        for start in self.place.starts(self.k) {
            total.density -= self.ln_normaliser;
            for (alpha, at) in self.spec.alpha.iter().zip(start..) {
                let ln_p = state.working[at];
                total += LogPrior { density: (alpha - 1.0) * ln_p, jacobian: ln_p };
                slopes.by_working[at] += alpha;
            }
        }
        total
    }

    fn surprise(&self, state: State) -> f64 {
        let (alpha, total) = (&self.spec.alpha, self.spec.alpha.iter().sum::<f64>());
        let shortfall = |(alpha, ln_p): (&f64, &f64)| alpha * ((alpha / total).ln() - ln_p);
        let of_copy = |start| alpha.iter().zip(&state.working[start..]).map(shortfall).sum::<f64>();
        self.place.starts(self.k).map(of_copy).sum()
    }

    fn flattened(&self) -> Option<Arc<dyn Prior>> {
        let flat = DirichletSpec { alpha: vec![1.0; self.place.len], stated: false };
        self.spec.stated.then(|| Arc::new(Self::new(&flat, self.place, self.k)) as _)
    }
}
