//! The coefficients of a linear predictor. Working values multiply standardised covariates.

use super::Parameters;
use crate::error::Result;
use crate::family::Link;
use crate::model::prior::{LogPrior, Prior};
use crate::model::spec::PredictorSpec;

#[derive(Clone)]
struct Column {
    centre: f64,
    /// The reported coefficient per working one.
    gain: f64,
    /// The standardised covariate's mean.
    mean: f64,
    prior: Prior,
    /// Whether the prior allows only positive values, so that the sampler moves the log.
    positive: bool,
}

#[derive(Clone)]
pub struct Coefficients {
    columns: Vec<Column>,
    base: f64,
    intercept: bool,
    /// The map to the reported intercept.
    link: Link,
    prior_at_means: bool,
    mean_offset: f64,
    ln_gain: f64,
}

impl Coefficients {
    pub fn new(spec: &PredictorSpec, link: Link) -> Result<Self> {
        let link = if spec.natural { link } else { Link::Identity };
        let positive = |prior: &Prior| link == Link::Identity && prior.is_positive();
        // An intercept that must stay positive cannot absorb the centring.
        let centred = spec.intercept && spec.columns.first().is_some_and(|c| !positive(&c.prior));
        let columns = spec.columns.iter().enumerate().map(|(j, column)| {
            let centre = if centred && j > 0 { column.mean } else { 0.0 };
            let gain = spec.spread / column.scale;
            Ok(Column {
                centre,
                gain,
                mean: (column.mean - centre) * gain,
                prior: column.prior.truncated(link)?,
                positive: positive(&column.prior),
            })
        });
        let columns: Vec<Column> = columns.collect::<Result<_>>()?;
        Ok(Self {
            base: if centred || columns.is_empty() { spec.location } else { 0.0 },
            intercept: spec.intercept && !columns.is_empty(),
            link,
            prior_at_means: spec.prior_at_means && centred,
            mean_offset: spec.mean_offset,
            ln_gain: columns.iter().map(|column| column.gain.ln()).sum(),
            columns,
        })
    }

    pub fn count(&self) -> usize {
        self.columns.len()
    }

    /// The predictor when every working coefficient is 0.
    pub fn base(&self) -> f64 {
        self.base
    }

    pub fn standardise(&self, column: usize, x: f64) -> f64 {
        (x - self.columns[column].centre) * self.columns[column].gain
    }

    /// The linear predictor, averaged over the fitted rows.
    pub fn average(&self, working: &[f64]) -> f64 {
        let terms = self.columns.iter().zip(working).map(|(column, w)| column.mean * w);
        self.base + self.mean_offset + terms.sum::<f64>()
    }

    /// Adds `factor` times the gradient of `average`.
    pub fn add_average_gradient(&self, factor: f64, gradient: &mut [f64]) {
        self.columns.iter().zip(gradient).for_each(|(column, g)| *g += factor * column.mean);
    }

    /// Moves the average predictor by `change`, with the least change of coefficients.
    pub fn shift(&self, change: f64, working: &mut [f64]) {
        let norm: f64 = self.columns.iter().map(|column| column.mean * column.mean).sum();
        self.add_average_gradient(change / norm.max(1e-8), working);
    }

    pub(super) fn prior(&self, column: usize) -> &Prior {
        &self.columns[column].prior
    }

    pub(super) fn ln_gain(&self) -> f64 {
        self.ln_gain
    }

    fn centring(&self, working: &[f64]) -> f64 {
        self.columns.iter().zip(working).map(|(column, w)| column.centre * column.gain * w).sum()
    }

    /// The number, on the link's scale, that the prior of one column is about.
    pub(super) fn subject(&self, column: usize, working: &[f64]) -> f64 {
        let scaled = working[column] * self.columns[column].gain;
        match (self.intercept && column == 0, self.prior_at_means) {
            (false, _) => scaled,
            (true, true) => self.base + scaled,
            (true, false) => self.base + scaled - self.centring(working),
        }
    }

    /// Adds `factor` times the gradient of `subject`.
    pub(super) fn add_subject_gradient(&self, column: usize, factor: f64, gradient: &mut [f64]) {
        gradient[column] += factor * self.columns[column].gain;
        if self.intercept && column == 0 && !self.prior_at_means {
            for (column, gradient) in self.columns.iter().zip(gradient) {
                *gradient -= factor * column.centre * column.gain;
            }
        }
    }
}

impl Parameters for Coefficients {
    fn free(&self) -> usize {
        self.count()
    }

    fn decode(&self, free: &[f64], working: &mut [f64]) {
        for ((column, &free), working) in self.columns.iter().zip(free).zip(working) {
            *working = if column.positive { free.exp() } else { free };
        }
    }

    fn encode(&self, working: &[f64], free: &mut [f64]) {
        for ((column, &working), free) in self.columns.iter().zip(working).zip(free) {
            let inside = if working > 0.0 { working } else { 0.01 };
            *free = if column.positive { inside.ln() } else { working };
        }
    }

    fn finish(&self, working: &[f64], slope: &mut [f64], gradient: &mut [f64]) -> LogPrior {
        let mut total = LogPrior { density: 0.0, jacobian: self.ln_gain };
        for (j, column) in self.columns.iter().enumerate() {
            let (prior, by_subject) = column.prior.through(self.link, self.subject(j, working));
            total += prior;
            self.add_subject_gradient(j, by_subject, slope);
        }
        for (j, column) in self.columns.iter().enumerate() {
            gradient[j] = slope[j];
            if column.positive {
                // Only a very vague prior reaches so far, and the predictor would overflow there.
                total.jacobian +=
                    if working[j] < 1e50 { working[j].ln() } else { f64::NEG_INFINITY };
                gradient[j] = slope[j] * working[j] + 1.0;
            }
        }
        total
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        for (j, column) in self.columns.iter().enumerate() {
            reported[j] = working[j] * column.gain;
        }
        if self.intercept {
            reported[0] = self.link.invert(self.base + reported[0] - self.centring(working));
        }
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        for (j, column) in self.columns.iter().enumerate() {
            working[j] = reported[j] / column.gain;
        }
        if self.intercept {
            working[0] = 0.0;
            let centred = self.link.apply(reported[0]) - self.base + self.centring(working);
            working[0] = centred / self.columns[0].gain;
        }
    }
}
