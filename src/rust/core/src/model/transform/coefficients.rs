//! The coefficients of a linear predictor. Free ones belong to the orthogonalised columns, so that
//! `year` and `year^2` are no harder to sample than two unrelated covariates.
//!
//! The shared columns come last and are a block of their own. Each component's working coefficients
//! end with a copy of theirs, so the likelihood need not know what is shared.

use super::{Scaling, Transform, Values};
use crate::family::Link;
use crate::model::spec::PredictorSpec;
use crate::vector::{add_scaled, dot};

/// One row of the triangular map from working to free coefficients.
struct Row {
    diagonal: f64,
    /// The entries to the right of the diagonal, over it.
    later: Vec<f64>,
}

pub struct Coefficients {
    scaling: Scaling,
    rows: Vec<Row>,
    intercept: bool,
    /// The map to the reported intercept.
    link: Link,
    ln_gain: f64,
}

impl Coefficients {
    /// Those of one component.
    pub fn new(spec: &PredictorSpec, link: Link) -> Self {
        Self::of_columns(spec, link, 0..spec.columns.len() - spec.shared)
    }

    pub fn shared(spec: &PredictorSpec) -> Self {
        Self::of_columns(spec, Link::Identity, spec.columns.len() - spec.shared..spec.columns.len())
    }

    fn of_columns(spec: &PredictorSpec, link: Link, columns: std::ops::Range<usize>) -> Self {
        let (mut scaling, count) = (Scaling::new(spec, link), spec.columns.len());
        let row = |j: usize| {
            let (own, column) = (&scaling.columns[j], &spec.columns[j]);
            // Centring has already made the other columns orthogonal to an intercept.
            if own.positive || (spec.intercept && j == 0) || spec.projections.is_empty() {
                return Row { diagonal: 1.0, later: Vec::new() };
            }
            let entry =
                |l: usize| spec.projections[j + l * count] * scaling.columns[l].gain / own.gain;
            let diagonal = column.orthogonal_scale / column.scale;
            Row { diagonal, later: (j + 1..count).map(entry).collect() }
        };
        let rows: Vec<Row> = columns.clone().map(row).collect();
        scaling.columns.drain(..columns.start);
        scaling.base *= f64::from(columns.start == 0);
        let gains =
            scaling.columns.iter().zip(&rows).map(|(column, row)| column.gain / row.diagonal);
        Self {
            ln_gain: gains.map(f64::ln).sum(),
            intercept: spec.intercept && columns.contains(&0),
            link: if spec.natural { link } else { Link::Identity },
            scaling,
            rows,
        }
    }

    pub fn scaling(&self) -> &Scaling {
        &self.scaling
    }

    /// Whether this column is an intercept that has absorbed the centring of the others.
    pub fn is_level(&self, column: usize) -> bool {
        self.intercept && column == 0 && !self.is_positive(0)
    }

    pub fn link(&self) -> Link {
        self.link
    }

    /// The coefficient of an orthogonalised column, as a shift and a gain on its free one.
    pub fn orthogonal(&self, column: usize) -> (f64, f64) {
        let shift = if column == 0 { self.scaling.base } else { 0.0 };
        (shift, self.scaling.columns[column].gain / self.rows[column].diagonal)
    }

    fn centring(&self, working: &[f64]) -> f64 {
        self.scaling.columns.iter().zip(working).map(|(x, w)| x.centre * x.gain * w).sum()
    }

    /// A coefficient as reported, but on the link's scale.
    pub fn linear(&self, column: usize, working: &[f64]) -> f64 {
        let scaled = working[column] * self.scaling.columns[column].gain;
        match self.intercept && column == 0 {
            true => self.scaling.base + scaled - self.centring(working),
            false => scaled,
        }
    }

    /// Adds `factor` times the gradient of `linear`.
    pub fn add_linear_gradient(&self, column: usize, factor: f64, gradient: &mut [f64]) {
        gradient[column] += factor * self.scaling.columns[column].gain;
        if self.intercept && column == 0 {
            for (column, gradient) in self.scaling.columns.iter().zip(gradient) {
                *gradient -= factor * column.centre * column.gain;
            }
        }
    }

    #[inline(always)]
    fn is_positive(&self, column: usize) -> bool {
        self.scaling.columns[column].positive
    }
}

kernel! {
    fn decode(own: &Coefficients, free: &[f64], working: &mut [f64]) {
        for (j, row) in own.rows.iter().enumerate().rev() {
            working[j] = match own.is_positive(j) {
                true => free[j].exp(),
                false => free[j] / row.diagonal - dot(&row.later, &working[j + 1..]),
            };
        }
    }

    fn pull_back(own: &Coefficients, working: &[f64], slope: &mut [f64], by_free: &mut [f64]) {
        for (j, row) in own.rows.iter().enumerate() {
            let by_own = slope[j];
            add_scaled(&mut slope[j + 1..], -by_own, &row.later);
            by_free[j] += match own.is_positive(j) {
                true => by_own * working[j] + 1.0,
                false => by_own / row.diagonal,
            };
        }
    }
}

impl Transform for Coefficients {
    fn free(&self) -> usize {
        self.rows.len()
    }

    fn working(&self) -> usize {
        self.scaling.count()
    }

    fn decode(&self, free: &[f64], shared: &[f64], working: &mut [f64]) {
        working[self.rows.len()..].iter_mut().zip(shared).for_each(|(copy, x)| *copy = *x);
        decode(self, free, working);
    }

    fn encode(&self, working: &[f64], _: &[f64], free: &mut [f64]) {
        for (j, row) in self.rows.iter().enumerate() {
            free[j] = match self.is_positive(j) {
                true => (if working[j] > 0.0 { working[j] } else { 0.01 }).ln(),
                false => row.diagonal * (working[j] + dot(&row.later, &working[j + 1..])),
            };
        }
    }

    fn ln_jacobian(&self, Values { free, .. }: Values) -> f64 {
        // Only a very vague prior reaches so far, and the predictor would overflow there.
        let bounded = |ln: f64| if ln < 115.0 { ln } else { f64::NEG_INFINITY };
        let logs = (0..free.len()).filter(|&j| self.is_positive(j)).map(|j| bounded(free[j]));
        self.ln_gain + logs.sum::<f64>()
    }

    fn pull_back(
        &self,
        values: Values,
        slope: &mut [f64],
        by_shared: &mut [f64],
        by_free: &mut [f64],
    ) {
        pull_back(self, values.working, slope, by_free);
        add_scaled(by_shared, 1.0, &slope[self.rows.len()..]);
    }

    fn report(&self, working: &[f64], reported: &mut [f64]) {
        for (j, reported) in reported.iter_mut().enumerate() {
            *reported = self.link.invert(self.linear(j, working));
        }
    }

    fn recover(&self, reported: &[f64], working: &mut [f64]) {
        let Scaling { columns, base, .. } = &self.scaling;
        for (j, column) in columns.iter().enumerate() {
            working[j] = reported[j] / column.gain;
        }
        if self.intercept {
            working[0] = 0.0;
            working[0] =
                (self.link.apply(reported[0]) - base + self.centring(working)) / columns[0].gain;
        }
    }
}
