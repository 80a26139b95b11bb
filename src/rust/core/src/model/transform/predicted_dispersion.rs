//! The coefficients of a log dispersion. On a tied response the intercept gives way, so that not
//! even the narrowest row is narrower than the rounding.

use super::dispersion::Cut;
use super::{Coefficients, Narrowing, Transform, Values};
use crate::family::Link;
use crate::model::spec::PredictorSpec;
use crate::vector::add_scaled;
use crate::vector::square::short_dot;
use std::sync::Arc;

pub struct PredictedDispersion {
    pub coefficients: Arc<Coefficients>,
    narrowing: Option<Narrowing>,
    /// The rows that can be the narrowest: their standardised columns, and what is added to them.
    extremes: Vec<(Vec<f64>, f64)>,
}

/// The narrowest row under some coefficients.
struct Narrowest<'a> {
    cut: Cut,
    /// The derivative of the cut by the average predictor of the mean.
    by_eta: f64,
    columns: &'a [f64],
    ln: f64,
}

impl PredictedDispersion {
    pub fn new(spec: &PredictorSpec, extremes: &[f64], narrowing: Option<Narrowing>) -> Self {
        let coefficients = Arc::new(Coefficients::new(spec, Link::Log));
        let (scaling, count) = (coefficients.scaling(), spec.columns.len());
        let row = |row: &[f64]| {
            let columns = (0..count).map(|j| scaling.standardise(j, row[j]));
            (columns.collect(), scaling.base + row[count])
        };
        let extremes = extremes.chunks_exact(count + 1).map(row).collect();
        Self { coefficients, narrowing, extremes }
    }

    fn narrowest(&self, working: &[f64], mean: &[f64]) -> Option<Narrowest<'_>> {
        let (cut, by_eta) = self.narrowing.as_ref()?.cut(mean)?;
        let rows = self.extremes.iter().map(|(x, base)| (&x[..], base + short_dot(x, working)));
        let (columns, ln) = rows.min_by(|a, b| (cut.side * a.1).total_cmp(&(cut.side * b.1)))?;
        Some(Narrowest { cut, by_eta, columns, ln })
    }

    /// Moves the intercept, if there is one, so that the narrowest row goes through `map`.
    fn shift(&self, working: &mut [f64], mean: &[f64], map: fn(Cut, f64) -> f64) {
        if let Some(row) = self.narrowest(working, mean).filter(|_| self.coefficients.is_level(0)) {
            working[0] += (map(row.cut, row.ln) - row.ln) / row.columns[0];
        }
    }
}

impl Transform for PredictedDispersion {
    fn free(&self) -> usize {
        self.coefficients.free()
    }

    fn decode(&self, free: &[f64], mean: &[f64], working: &mut [f64]) {
        self.coefficients.decode(free, &[], working);
        self.shift(working, mean, Cut::decode);
    }

    fn encode(&self, working: &[f64], mean: &[f64], free: &mut [f64]) {
        let mut uncut = working.to_vec();
        self.shift(&mut uncut, mean, Cut::encode);
        self.coefficients.encode(&uncut, &[], free);
    }

    fn ln_jacobian(&self, values: Values) -> f64 {
        let stretch = self.narrowest(values.working, values.parent).map_or(1.0, |row| {
            let stretch = row.cut.slope(row.ln).max(0.0);
            // Without an intercept, the cut is a wall.
            if self.coefficients.is_level(0) { stretch } else { f64::from(stretch > 0.0) }
        });
        self.coefficients.ln_jacobian(values) + stretch.ln()
    }

    fn pull_back(&self, at: Values, slope: &mut [f64], by_mean: &mut [f64], by_free: &mut [f64]) {
        let row = self.narrowest(at.working, at.parent).filter(|_| self.coefficients.is_level(0));
        if let Some((row, narrowing)) = row.zip(self.narrowing.as_ref()) {
            let by_cut = (slope[0] / row.columns[0] - row.cut.side) * (1.0 - row.cut.slope(row.ln));
            add_scaled(slope, -by_cut, row.columns);
            narrowing.mean.add_average_gradient(by_cut * row.by_eta, by_mean);
        }
        self.coefficients.pull_back(at, slope, &mut [], by_free);
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        self.coefficients.report(working, reported);
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        self.coefficients.recover(reported, working);
    }
}
