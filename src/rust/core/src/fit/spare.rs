//! Notices when a model has more components than the data can tell apart.

use super::climber::{Climber, Peak, Start};
use super::grouped_search::laplace_peak;
use super::statistics::Statistics;
use crate::diagnostics::mean;
use crate::model::Model;
use crate::model::layout::Role;
use crate::model::spec::{SharesSpec, Spec};
use crate::posterior::distinct::Distances;
use crate::{Monitor, Result};
use rayon::prelude::*;

/// The draws that are looked at first, and if those leave any doubt.
const DRAWS: [usize; 2] = [25, 1000];
/// A weight below this is near enough to 0 for a ratio of densities there.
const SLIGHT: f64 = 0.01;

/// True if most draws leave a component empty; or if the draws favour one component fewer, and the
/// likelihood at the `highest` peak does not need it.
pub fn has_spare_component(
    model: &Model,
    monitor: &Monitor,
    draws: &[Vec<f64>],
    highest: Option<&Peak>,
) -> Result<bool> {
    let (spec, k) = (model.spec, model.k());
    if k <= spec.known.max(1) || spec.prior_only || matches!(spec.shares, SharesSpec::Individual(_))
    {
        return Ok(false);
    }
    let distances = Distances::new(model)?;
    let inspect = |count: usize| -> (Vec<f64>, Vec<f64>) {
        let spaced = draws
            .iter()
            .step_by(draws.len().div_ceil(count))
            .map(|free| model.layout.decoded(free));
        let lightest = |working: &[f64]| {
            distances.weights(working).into_iter().skip(spec.known).fold(1.0, f64::min)
        };
        spaced.map(|working| (lightest(&working), distances.all_distinct(&working))).unzip()
    };
    let (lightest, distinct) = inspect(DRAWS[0]);
    if lightest.iter().all(|&weight| weight > 0.3 / k as f64) && mean(&distinct) > 0.95 {
        return Ok(false);
    }
    let (lightest, distinct) = inspect(DRAWS[1]);
    let share_below =
        |limit: f64| lightest.iter().filter(|&&w| w < limit).count() as f64 / lightest.len() as f64;
    // Savage and Dickey's ratio: the evidence for k - 1 components, over that for k.
    let for_fewer = share_below(SLIGHT) / (1.0 - (1.0 - k as f64 * SLIGHT).powi(k as i32 - 1));
    let is_doubted = for_fewer > mean(&distinct) || mean(&distinct) < 0.5;
    let spaced: Vec<_> = draws.iter().step_by(draws.len().div_ceil(DRAWS[0])).collect();
    let has_empty =
        |draw: &&&Vec<f64>| model.claimed(&model.decoded(draw)).iter().any(|&units| units < 0.5);
    match highest.filter(|_| is_doubted) {
        Some(_) if 2 * spaced.iter().filter(has_empty).count() > spaced.len() => Ok(true),
        Some(peak) => can_drop_component(model, monitor, peak),
        None => Ok(false),
    }
}

/// Whether dropping a component from `peak` costs no more log likelihood than its parameters would
/// gain by chance. Free to settle on any few rows, they gain more than a chi-square would allow.
fn can_drop_component(model: &Model, monitor: &Monitor, peak: &Peak) -> Result<bool> {
    let (k, layout) = (model.k(), &model.layout);
    let mut spec = Spec { k: k - 1, ..model.spec.clone() };
    if let SharesSpec::Dirichlet(prior) = &mut spec.shares {
        prior.alpha.pop();
    }
    // One component has no shares. Their terms come last, so the others keep their numbers.
    spec.grouped.retain(|term| k > 2 || term.site != Role::Shares);
    let smaller = Model::new(&spec, model.data)?;
    let (statistics, working) = (Statistics::new(&smaller), layout.decoded(&peak.point.position));
    let by_chance = 1.5 * layout.component_dimension() as f64 + 3.0;
    let laplace_log_lik = |model: &Model, free: Vec<f64>| {
        laplace_peak(model, free, monitor).map_or(f64::NAN, |(peak, _)| peak.log_lik)
    };
    let without = |dropped: usize| {
        let mut start = vec![0.0; smaller.layout.width()];
        let mut copy = |to: std::ops::Range<usize>, from| {
            to.zip(from).for_each(|(i, j): (_, usize)| start[i] = working[j])
        };
        for (to, from) in (0..k).filter(|&c| c != dropped).enumerate() {
            copy(smaller.layout.own(to), layout.own(from));
            copy(smaller.layout.share(to), layout.share(from));
        }
        for role in layout.roles().filter(|&role| role != Role::Shares) {
            if layout.place(role).stride == 0 {
                copy(smaller.layout.place(role).of(0), layout.place(role).of(0));
            }
        }
        let start = Start { free: smaller.layout.encoded(&start), classes: None };
        if model.effects.is_some() {
            return laplace_log_lik(&smaller, start.free);
        }
        let mut climber = Climber::new(&smaller, statistics.as_ref(), monitor, k);
        climber.climb(start, peak.log_lik - 2.0 * by_chance).log_lik
    };
    let fewer = (spec.known..k).into_par_iter().map(without).reduce(|| f64::NEG_INFINITY, f64::max);
    let all = match model.effects {
        Some(_) => laplace_log_lik(model, peak.point.position.clone()),
        None => peak.log_lik,
    };
    monitor.check()?;
    Ok(fewer > all - by_chance)
}
