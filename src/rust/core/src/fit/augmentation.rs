//! Data augmentation for conjugate components: each unit is given a class, and each class's
//! parameters are drawn given its units.

use super::statistics::{Completed, Statistics};
use super::tuning::EM_TOLERANCE;
use crate::Monitor;
use crate::model::conjugate::{self, Conjugate, Noise};
use crate::model::layout::Role;
use crate::model::{Evaluation, Model};
use crate::random::{Rng, accepts};
use crate::vector::add_scaled;
use rand::Rng as _;
use statrs::function::gamma::ln_gamma;

pub struct Augmentation<'a> {
    pub model: &'a Model<'a>,
    pub statistics: &'a Statistics,
    pub units: Completed<'a>,
    pub form: Box<dyn Conjugate + 'a>,
    /// The concentration of the weights' prior.
    pub alpha: f64,
    pub working: Vec<f64>,
    /// Each unit's class, and each class's summed statistics.
    pub classes: Vec<u8>,
    pub totals: Vec<f64>,
    evaluation: Evaluation,
    replaced: Vec<f64>,
    sweeps: usize,
}

impl<'a> Augmentation<'a> {
    pub fn new(model: &'a Model<'a>, statistics: &'a Statistics) -> Option<Self> {
        let (form, alpha) = conjugate::of(model)?;
        Some(Self {
            model,
            statistics,
            units: Completed::new(statistics),
            form,
            alpha,
            working: vec![0.0; model.layout.width()],
            classes: vec![0; statistics.copies.len()],
            totals: vec![0.0; model.k() * statistics.len],
            evaluation: Evaluation::new(&model.batches, model.k()),
            replaced: Vec::new(),
            sweeps: 0,
        })
    }

    pub fn total(&self, class: usize) -> &[f64] {
        &self.totals[class * self.statistics.len..][..self.statistics.len]
    }

    /// Draws every unit's class and then its holes. Returns the log likelihood with the classes
    /// summed out.
    pub fn allocate(&mut self, rng: &mut Rng) -> f64 {
        // Totals are updated only for the units that move, so their rounding errors add up.
        const SWEEPS_BETWEEN_RECOUNTS: usize = 256;
        if self.sweeps % SWEEPS_BETWEEN_RECOUNTS == 0 {
            self.totals.fill(0.0);
            for (unit, &class) in self.classes.iter().enumerate() {
                let total = &mut self.totals[usize::from(class) * self.statistics.len..];
                add_scaled(total, 1.0, self.units.of(unit));
            }
        }
        self.sweeps += 1;
        let log_lik = allocate(self, rng);
        if !self.statistics.holed.is_empty() {
            self.impute(rng);
        }
        log_lik
    }

    fn impute(&mut self, rng: &mut Rng) {
        self.form.prepare_imputation(&self.working);
        for (unit, rows) in &self.statistics.holed {
            let (class, own) = (usize::from(self.classes[*unit]), self.units.of_mut(*unit));
            let total = &mut self.totals[class * own.len()..];
            add_scaled(total, -1.0, own);
            self.form.impute(rows, class, own, rng);
            add_scaled(total, 1.0, own);
        }
    }

    pub fn update_common(&mut self, noise: &mut Noise) {
        self.form.update_common(&self.totals, &mut self.working, noise);
    }

    /// Updates each component and the weights, given the totals.
    pub fn update_classes(&mut self, noise: &mut Noise) {
        let Self { model, form, working, totals, replaced, .. } = self;
        for (c, total) in totals.chunks(self.statistics.len).enumerate() {
            let before = form.ln_excess(c, total, working);
            replaced.clear();
            replaced.extend_from_slice(&working[model.layout.own(c)]);
            let is_kept = form.propose(c, total, working, noise)
                && (noise.0.as_deref_mut())
                    .is_none_or(|rng| accepts(form.ln_excess(c, total, working) - before, rng));
            if !is_kept {
                working[model.layout.own(c)].copy_from_slice(replaced);
            }
        }
        let shapes = totals.iter().step_by(self.statistics.len).map(|units| self.alpha + units);
        noise.dirichlet(shapes, &mut working[model.layout.places(Role::Shares).1.of(0)]);
    }

    /// The log probability of one class's units, with its parameters and its weight integrated out.
    pub fn ln_class(&self, c: usize, total: &[f64]) -> f64 {
        self.form.ln_marginal(c, total) + ln_gamma(self.alpha + total[0])
    }

    /// The second stage of accepting new `totals`: parameters for the `changed` classes, and the
    /// correction for their true prior. If that is accepted, the totals are swapped in.
    pub fn adopt(&mut self, totals: &mut Vec<f64>, changed: &[usize], rng: &mut Rng) -> bool {
        let (mut working, mut ln_ratio) = (self.working.clone(), 0.0);
        for &c in changed {
            let total = &totals[c * self.statistics.len..][..self.statistics.len];
            if !self.form.propose(c, total, &mut working, &mut Noise(Some(rng))) {
                return false;
            }
            ln_ratio += self.form.ln_excess(c, total, &working)
                - self.form.ln_excess(c, self.total(c), &self.working);
        }
        let accepted = accepts(ln_ratio, rng);
        if accepted {
            self.working = working;
            std::mem::swap(&mut self.totals, totals);
        }
        accepted
    }

    /// Rough nanoseconds per sweep.
    pub fn cost(&self) -> f64 {
        let (k, units) = (self.model.k() as f64, self.classes.len() as f64);
        let holes = self.statistics.holed.len() as f64 * (100.0 + self.statistics.len as f64);
        0.6 * self.model.cost() + holes + units * (3.0 + 0.5 * k) + (k + 1.0) * self.form.cost()
    }

    fn maximise(&mut self) {
        self.update_common(&mut Noise(None));
        self.update_classes(&mut Noise(None));
    }

    /// EM from `free`, or from a class for each distinct unit. It gives up where its pace could not
    /// lift the log likelihood to `floor`. Returns where it ended, the number of its steps, and
    /// whether it had all but stopped rising.
    pub fn em(
        &mut self,
        (free, classes): (&[f64], Option<&[u8]>),
        floor: f64,
        monitor: &Monitor,
    ) -> (Vec<f64>, usize, bool) {
        const MOST_STEPS: usize = 80;
        self.model.layout.decode(free, &mut self.working);
        if let Some(classes) = classes {
            self.totals.fill(0.0);
            for (unit, &class) in classes.iter().enumerate() {
                let total = &mut self.totals[usize::from(class) * self.statistics.len..];
                add_scaled(total, self.statistics.frequency[unit], self.statistics.of(unit));
            }
            // The priors' scales take a few rounds to follow the new classes.
            (0..4).for_each(|_| self.maximise());
        }
        let (mut before, mut steps, mut gain) = (f64::NEG_INFINITY, 0, 0.0);
        while steps < MOST_STEPS && monitor.check().is_ok() {
            let log_lik = expect(self);
            gain = (log_lik - std::mem::replace(&mut before, log_lik)).abs();
            steps += 1;
            if gain < EM_TOLERANCE || log_lik + gain * ((MOST_STEPS - steps) as f64) < floor {
                break;
            }
            self.maximise();
        }
        (self.model.layout.encoded(&self.working), steps, gain < 30.0 * EM_TOLERANCE)
    }
}

kernel! {
    fn allocate(chain: &mut Augmentation, rng: &mut Rng) -> f64 {
        let Augmentation { model, statistics, working, totals, evaluation, units: completed, .. } = chain;
        let mut units = statistics.copies.iter().zip(&mut chain.classes).enumerate();
        let (mut log_lik, mut first, len) = (0.0, 0, statistics.len);
        for batch in model.batches.iter() {
            log_lik += batch.evaluate(&model.layout, working, evaluation);
            let entries = batch.block.units();
            let padded = entries.padded();
            // All but the last class, which takes whatever luck is left.
            let membership = &evaluation.membership[..(model.k() - 1) * padded];
            for (copy, (&unit, class)) in units.by_ref().take(crate::vector::sum(&entries.frequency) as usize) {
                let (mut luck, mut drawn) = (rng.random::<f64>(), 0);
                for chance in membership[unit as usize - first..].iter().step_by(padded) {
                    luck -= chance;
                    drawn += u8::from(luck >= 0.0);
                }
                if drawn != *class {
                    let moved = completed.of(copy);
                    add_scaled(&mut totals[usize::from(*class) * len..], -1.0, moved);
                    add_scaled(&mut totals[usize::from(drawn) * len..], 1.0, moved);
                    *class = drawn;
                }
            }
            first += entries.sources.len();
        }
        log_lik
    }

    /// EM's expectation: totals weighted by the responsibilities. Returns the log likelihood.
    fn expect(chain: &mut Augmentation) -> f64 {
        let Augmentation { model, statistics, working, totals, evaluation, .. } = chain;
        let (mut log_lik, mut first) = (0.0, 0);
        totals.fill(0.0);
        for batch in model.batches.iter() {
            log_lik += batch.evaluate(&model.layout, working, evaluation);
            let entries = batch.block.units();
            let classes = evaluation.membership.chunks(entries.padded());
            for (total, membership) in totals.chunks_mut(statistics.len).zip(classes) {
                for (unit, &share) in membership[..entries.sources.len()].iter().enumerate() {
                    if share > 1e-5 {
                        add_scaled(total, share * entries.frequency[unit], statistics.of(first + unit));
                    }
                }
            }
            first += entries.sources.len();
        }
        log_lik
    }
}
