//! A small table that stands in for many distinct values of one measurement. The values are binned,
//! and each bin becomes the two points of Gauss's rule, which keep its first three moments. The
//! likelihood of components that are wider than a bin is then nearly exact.

use super::data::{Covariates, Data};
use super::spec::{DispersionForm, ResponseSpec, SharesSpec};
use super::{Batch, Class, Model};
use crate::Result;

const LEAST_ROWS: usize = 3000;
/// There are at least so many bins with rows in them, and at most twice as many.
const BINS: usize = 128;

pub struct Surrogate {
    pub batches: Vec<Batch>,
    /// The log width of the narrowest component that it serves.
    ln_narrowest: f64,
}

impl Surrogate {
    pub fn serves(&self, working: &[f64], k: usize) -> bool {
        (0..k).all(|c| self.batches[0].rows.ln_width(Class::new(working, c)) > self.ln_narrowest)
    }
}

/// Two values with their frequencies, for the `(value, frequency)` pairs of a bin.
fn gauss_rule(bin: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let total: f64 = bin.iter().map(|(_, frequency)| frequency).sum();
    let moment = |centre: f64, power| {
        bin.iter().map(|(x, f)| f * (x - centre).powi(power)).sum::<f64>() / total
    };
    let mean = moment(0.0, 1);
    let sd = moment(mean, 2).sqrt();
    if bin.len() <= 2 || sd == 0.0 {
        return bin.to_vec();
    }
    let half_skew = 0.5 * moment(mean, 3) / sd.powi(3);
    let root = half_skew.hypot(1.0);
    let node = |side: f64| {
        (mean + sd * (half_skew + side * root), 0.5 * total * (1.0 - side * half_skew / root))
    };
    vec![node(-1.0), node(1.0)]
}

impl Model<'_> {
    /// Lets evaluators use a surrogate, if the model is a mixture of one measurement with no
    /// covariates.
    pub fn with_surrogate(&self) -> Result<Self> {
        let Model { spec, data, .. } = *self;
        let Some(ResponseSpec { family, mean, dispersion, .. }) = spec.lone_response() else {
            return Ok(self.clone());
        };
        let is_plain = |x: &Covariates| x.values.len() <= data.rows() && x.offset.is_none();
        let applies = spec.k > 1
            && data.rows() > LEAST_ROWS
            && !(family.is_discrete()
                || spec.prior_only
                || matches!(spec.shares, SharesSpec::Softmax(_)))
            && mean.natural
            && spec.known == 0
            && spec.grouped.is_empty()
            && dispersion.iter().all(|own| matches!(own.form, DispersionForm::Plain { .. }))
            && spec.zeros.gates().iter().all(|(_, gate)| gate.natural)
            && data.group.is_none()
            && data.gates.iter().chain([&data.mean]).all(is_plain);
        if !applies {
            return Ok(self.clone());
        }
        // Bins are even on the scale of the linear predictor, where widths do not vary with the
        // mean.
        let rows = data.response(0).iter().copied().zip(data.frequency.iter().copied());
        let (mut inside, mut table): (Vec<_>, Vec<_>) =
            rows.filter(|row| row.1 > 0.0).partition(|row| spec.zeros.reaches_components(row.0));
        inside.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let places: Vec<f64> = inside.iter().map(|row| family.typical_eta(row.0, 1.0)).collect();
        let bins = |width: f64| {
            let number = move |place: f64| (place / width).floor();
            places.chunk_by(move |&a, &b| number(a) == number(b)).map(<[f64]>::len)
        };
        let range = places.last().zip(places.first()).map_or(0.0, |(last, first)| last - first);
        let mut widths = (0..60).map(|halvings| range / BINS as f64 * 0.5f64.powi(halvings));
        let Some(width) = widths.find(|&width| width > 0.0 && bins(width).count() >= BINS) else {
            return Ok(self.clone());
        };
        let mut rest = &inside[..];
        for len in bins(width) {
            table.extend(gauss_rule(&rest[..len]));
            rest = &rest[len..];
        }
        let (responses, frequency): (Vec<f64>, Vec<f64>) = table.into_iter().unzip();
        let ones = vec![1.0; frequency.len()];
        let mean = Covariates { values: &ones, offset: None };
        let gates = vec![mean; data.gates.len()];
        let small =
            Data { frequency: &frequency, responses: &responses, mean, gates, ..Data::default() };
        let blocks = small.all_units().blocks(&small).into_iter();
        let batches = blocks.map(|block| Batch::new(spec, &self.layout, &small, block));
        let surrogate = Surrogate {
            batches: batches.collect::<Result<_>>()?,
            ln_narrowest: (0.6 * width).ln(),
        };
        Ok(Self { surrogate: Some(surrogate.into()), ..self.clone() })
    }
}
