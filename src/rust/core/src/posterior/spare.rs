//! Notices when a model has more components than the data can tell apart.

use crate::model::layout::Role;
use crate::model::spec::{SharesSpec, Spec};
use crate::model::{Evaluator, Model};
use crate::sampler::{Fit, climb, em};
use crate::{Monitor, Result};
use rayon::prelude::*;

pub fn has_spare_component(model: &Model, monitor: &Monitor, fit: &Fit) -> Result<bool> {
    let spec = model.spec;
    if spec.k == 1 || spec.prior_only || matches!(spec.shares, SharesSpec::Individual(_)) {
        return Ok(false);
    }
    // The highest mode can give a few rows to a component that most draws leave empty.
    let has_empty = |draw: &&Vec<f64>| {
        model.claimed(&model.layout.decoded(draw), 1).iter().any(|&units| units < 0.5)
    };
    let mostly_empty = 2 * fit.examples.iter().filter(has_empty).count() > fit.examples.len();
    Ok(mostly_empty || can_drop_component(model, monitor, &fit.peak)?)
}

/// Whether dropping a component from the mode `peak` costs no more log likelihood than its
/// parameters would gain by chance.
fn can_drop_component(model: &Model, monitor: &Monitor, peak: &[f64]) -> Result<bool> {
    let (k, layout) = (model.k(), &model.layout);
    let mut spec = Spec { k: k - 1, ..model.spec.clone() };
    if let SharesSpec::Dirichlet(prior) = &mut spec.shares {
        prior.alpha.pop();
    }
    let smaller = Model::new(&spec, model.data)?;
    let working = layout.decoded(peak);
    let by_chance = layout.component_dimension() as f64 + 2.0;
    let enough = Evaluator::new(model, monitor, 1).log_likelihood(peak) - by_chance;
    let hopeless = enough - by_chance;
    let without = |dropped: usize| {
        let mut start = vec![0.0; smaller.layout.width()];
        for (to, from) in (0..k).filter(|&c| c != dropped).enumerate() {
            smaller.layout.own(to).zip(layout.own(from)).for_each(|(i, j)| start[i] = working[j]);
            start[smaller.layout.share(to)]
                .iter_mut()
                .zip(&working[layout.share(from)])
                .for_each(|(to, x)| *to = *x);
        }
        for role in [Role::Covariance, Role::Gate(0), Role::Gate(1)] {
            let (to, from) = (smaller.layout.place(role), layout.place(role));
            if from.stride == 0 {
                start[to.of(0)].copy_from_slice(&working[from.of(0)]);
            }
        }
        let evaluator = &mut Evaluator::new(&smaller, monitor, k);
        let mut start = smaller.layout.encoded(&start);
        if em::applies(&smaller) {
            start = em::settle(&smaller, monitor, &start, hopeless);
            if evaluator.log_likelihood(&start) < hopeless {
                return hopeless;
            }
        }
        let top = climb(evaluator, start, None, 1e-3);
        evaluator.log_likelihood(&top.position)
    };
    let fewer = (0..k).into_par_iter().map(without).reduce(|| f64::NEG_INFINITY, f64::max);
    monitor.check()?;
    Ok(fewer > enough)
}
