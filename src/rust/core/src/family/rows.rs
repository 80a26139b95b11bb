//! A family on a block of rows at once.

use super::{Dispersion, Family, Observation, Setting};
use crate::vector::Buffer;
use crate::vector::math::exp;

/// The log dispersions of a block: one for each row, or a single one for all.
#[derive(Clone, Copy)]
pub struct Dispersions<'a> {
    pub ln: &'a [f64],
    pub nu: f64,
}

impl Dispersions<'_> {
    /// None if they vary.
    #[inline(always)]
    pub fn common(self) -> Option<Dispersion> {
        (self.ln.len() == 1).then(|| self.of(0))
    }

    #[inline(always)]
    pub fn of(self, row: usize) -> Dispersion {
        self.with(self.ln[row.min(self.ln.len() - 1)])
    }

    #[inline(always)]
    fn with(self, ln: f64) -> Dispersion {
        Dispersion { value: exp(ln), ln, nu: self.nu }
    }
}

pub struct Terms<'a> {
    pub value: &'a mut [f64],
    pub by_eta: &'a mut [f64],
    pub by_dispersion: &'a mut [f64],
    /// Written only by a family that has degrees of freedom.
    pub by_nu: &'a mut [f64],
}

impl Terms<'_> {
    #[inline(always)]
    pub fn reborrow(&mut self) -> Terms<'_> {
        let Self { value, by_eta, by_dispersion, by_nu } = self;
        Terms { value, by_eta, by_dispersion, by_nu }
    }
}

/// Rows whose `count_term` is tabulated together: few enough to index with a byte.
const TABLE: usize = 256;

/// A block of rows, prepared for one family.
pub struct Observations {
    first: Buffer,
    second: Buffer,
    constant: Buffer,
    /// For each run of `TABLE` rows: its distinct counts, and each row's place among them.
    counts: Vec<(Buffer, Vec<u8>)>,
}

impl Observations {
    pub fn new(family: &dyn Family, y: &[f64], trials: &[f64]) -> Self {
        let rows: Vec<_> = y.iter().zip(trials).map(|(&y, &n)| family.observe(y, n)).collect();
        let tabulated = family.count_term(1.0, Dispersion::from_ln(0.0)).is_some();
        let tabulate = |y: &[f64]| {
            let mut distinct = y.to_vec();
            distinct.sort_unstable_by(f64::total_cmp);
            distinct.dedup();
            let places = y.iter().map(|y| distinct.partition_point(|value| value < y) as u8);
            let padded = distinct.len().next_multiple_of(crate::vector::LANES);
            (Buffer::from_fn(padded, |i| distinct[i % distinct.len()]), places.collect())
        };
        Self {
            first: Buffer::from_fn(y.len(), |i| rows[i].first),
            second: Buffer::from_fn(y.len(), |i| rows[i].second),
            constant: Buffer::from_fn(y.len(), |i| rows[i].constant),
            counts: y.chunks(TABLE).filter(|_| tabulated).map(tabulate).collect(),
        }
    }
}

kernel! {
    pub(super) fn means<F: Family + ?Sized>(
        family: &F,
        eta: &[f64],
        dispersions: Dispersions,
        trials: &[f64],
        out: &mut [f64],
    ) {
        match dispersions.common() {
            Some(common) => out.fill(common.value),
            None => out.iter_mut().zip(dispersions.ln).for_each(|(out, &ln)| *out = exp(ln)),
        }
        for ((mean, &eta), &trials) in out.iter_mut().zip(eta).zip(trials) {
            *mean = family.mean(Setting { eta, dispersion: *mean, nu: dispersions.nu, trials });
        }
    }

    pub(super) fn evaluate<F: Family + ?Sized>(
        family: &F,
        given: (&Observations, &[f64], Dispersions),
        value: &mut [f64],
        by_eta: &mut [f64],
        by_dispersion: &mut [f64],
        by_nu: &mut [f64],
    ) {
        let ((rows, eta, dispersions), len) = (given, value.len());
        let Some(dispersion) = dispersions.common() else {
            let (eta, ln) = (&eta[..len], &dispersions.ln[..len]);
            let at = |i: usize| (eta[i], ln[i]);
            let with = (rows, at, dispersions);
            return fill::<F, true>(family, with, value, by_eta, by_dispersion, by_nu);
        };
        // With one eta for all rows, the compiler lifts whatever depends on it out of the loop.
        if let [eta] = *eta {
            let with = (rows, |_| (eta, dispersion.ln), dispersions);
            fill::<F, false>(family, with, value, by_eta, by_dispersion, by_nu);
        } else {
            let eta = &eta[..len];
            let with = (rows, |i: usize| (eta[i], dispersion.ln), dispersions);
            fill::<F, false>(family, with, value, by_eta, by_dispersion, by_nu);
        }
        let runs = value.chunks_mut(TABLE).zip(by_dispersion.chunks_mut(TABLE));
        for ((distinct, places), (value, by_dispersion)) in rows.counts.iter().zip(runs) {
            let (mut values, mut slopes) = ([0.0; TABLE], [0.0; TABLE]);
            for ((&y, value), slope) in distinct.iter().zip(&mut values).zip(&mut slopes) {
                if let Some(term) = family.count_term(y, dispersion) {
                    (*value, *slope) = (term.value, term.by_dispersion);
                }
            }
            for ((&place, value), slope) in places.iter().zip(value).zip(by_dispersion) {
                *value += values[usize::from(place)];
                *slope += slopes[usize::from(place)];
            }
        }
    }
}

/// `at` gives a row's linear predictor and log dispersion. Only where the latter `VARIES` does each
/// row compute its own count term.
#[inline(always)]
fn fill<F: Family + ?Sized, const VARIES: bool>(
    family: &F,
    (rows, at, dispersions): (&Observations, impl Fn(usize) -> (f64, f64), Dispersions),
    value: &mut [f64],
    by_eta: &mut [f64],
    by_dispersion: &mut [f64],
    by_nu: &mut [f64],
) {
    let (len, has_nu) = (value.len(), family.description().parameters.len() > 2);
    let (first, second, constant) =
        (&rows.first[..len], &rows.second[..len], &rows.constant[..len]);
    let (by_eta, by_dispersion) = (&mut by_eta[..len], &mut by_dispersion[..len]);
    let by_nu = &mut by_nu[..if has_nu { len } else { 0 }];
    for i in 0..len {
        let row = Observation { first: first[i], second: second[i], constant: constant[i] };
        let (eta, ln) = at(i);
        let mut term = family.term(row, eta, dispersions.with(ln));
        if VARIES {
            if let Some(count) = family.count_term(row.first, dispersions.with(ln)) {
                term.value += count.value;
                term.by_dispersion += count.by_dispersion;
            }
        }
        value[i] = term.value + row.constant;
        by_eta[i] = term.by_eta;
        by_dispersion[i] = term.by_dispersion;
        if has_nu {
            by_nu[i] = term.by_nu;
        }
    }
}
