//! Laplace's approximation at each peak, and which of the peaks are distinct modes with mass.

use super::climber::Peak;
use super::tuning::*;
use crate::Monitor;
use crate::error::{Result, ensure};
use crate::mcmc::{Normal, Point, climb, laplace};
use crate::model::{Evaluator, Model};
use crate::posterior::ordering::SoftOrdering;
use rayon::prelude::*;

#[derive(Clone)]
pub struct Mode {
    pub normal: Normal,
    pub height: f64,
}

impl Mode {
    /// Up to a constant.
    pub fn ln_mass(&self) -> f64 {
        self.height + self.normal.ln_volume
    }

    /// Climbs on with the curvature's help, since the search stops a little short.
    fn at(mut peak: Point, evaluator: &mut Evaluator) -> Option<Self> {
        let mut normal = laplace(evaluator, &peak)?;
        for _ in 0..4 {
            let higher = climb(evaluator, peak.position.clone(), Some(&normal), TOLERANCE);
            if higher.log_density < peak.log_density + 0.01 {
                break;
            }
            (normal, peak) = (laplace(evaluator, &higher)?, higher);
        }
        Some(Self { normal, height: peak.log_density })
    }
}

/// Rough nanoseconds for one mode.
pub fn cost(model: &Model) -> f64 {
    let size = model.layout.dimension() as f64;
    2.5 * size * (model.cost() + 1.5 * size * size)
}

/// The modes by falling mass, labelled like the first.
pub fn weigh(model: &Model, monitor: &Monitor, peaks: &[&Peak]) -> Result<Vec<Mode>> {
    let affordable = RIVALS_COST.max(RIVALS_GRADIENTS * model.cost()) / cost(model);
    let peaks = &peaks[..peaks.len().min((affordable as usize).clamp(REFINED_MODES, MOST_MODES))];
    let at = |peak: &&Peak| {
        Mode::at(peak.point.clone(), &mut Evaluator::new(model, monitor, peaks.len()))
    };
    let mut candidates: Vec<Mode> = peaks.par_iter().filter_map(at).collect();
    monitor.check()?;
    ensure(!candidates.is_empty(), "The posterior is too narrow to compute: rescale the data.")?;
    candidates.sort_by(|a, b| b.ln_mass().total_cmp(&a.ln_mass()));
    let (layout, least) = (&model.layout, candidates[0].ln_mass() - NEGLIGIBLE);
    let (mut modes, mut z) = (Vec::<(Mode, SoftOrdering)>::new(), vec![0.0; layout.dimension()]);
    for mut mode in candidates.into_iter().take_while(|mode| mode.ln_mass() >= least) {
        let mut alike =
            modes.iter_mut().filter(|(known, _)| (known.height - mode.height).abs() < 1.0);
        let repeats = alike.any(|(known, ordering)| {
            let mut centre = mode.normal.centre.clone();
            layout.permute(&ordering.best(&centre), &mut centre);
            known.normal.whiten(&centre, &mut z) < 1.0
        });
        if !repeats {
            if let Some((_, first)) = modes.first_mut() {
                mode.normal = first.aligned(&mode.normal);
            }
            let ordering = SoftOrdering::around(layout, &mode.normal);
            modes.push((mode, ordering));
        }
    }
    Ok(modes.into_iter().map(|(mode, _)| mode).collect())
}
