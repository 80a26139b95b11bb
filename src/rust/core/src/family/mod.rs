//! The distributions of one response. Each file holds one family's density, gradient, mean,
//! tail probability and random draw; everything else is a combinator over this trait.

mod beta;
mod binomial;
mod gamma;
mod gaussian;
mod link;
mod lognormal;
mod negbin;
mod poisson;
pub mod tails;

pub use gaussian::Gaussian;
pub use link::Link;

use crate::random::Rng;
use crate::vector::Buffer;
use rand::Rng as _;

pub const FAMILIES: &[(&str, &dyn Family)] = &[
    ("beta", &beta::Beta),
    ("binomial", &binomial::Binomial),
    ("gamma", &gamma::Gamma),
    ("gaussian", &gaussian::Gaussian),
    ("lognormal", &lognormal::LogNormal),
    ("negbin", &negbin::NegativeBinomial),
    ("poisson", &poisson::Poisson),
];

pub fn named(name: &str) -> Option<&'static dyn Family> {
    FAMILIES.iter().find(|(known, _)| *known == name).map(|(_, family)| *family)
}

/// What a family computes once per row: two statistics of its own choosing, and the part of the
/// log density that no parameter touches.
#[derive(Clone, Copy)]
pub struct Observation {
    pub first: f64,
    pub second: f64,
    pub constant: f64,
}

/// A family's second parameter, with its log.
#[derive(Clone, Copy)]
pub struct Dispersion {
    pub value: f64,
    pub ln: f64,
}

impl Dispersion {
    pub fn from_ln(ln: f64) -> Self {
        Self { value: ln.exp(), ln }
    }
}

/// A log density, with its derivatives by the linear predictor and by the log dispersion.
#[derive(Clone, Copy)]
pub struct Term {
    pub value: f64,
    pub by_eta: f64,
    pub by_dispersion: f64,
}

/// One row's distribution.
#[derive(Clone, Copy)]
pub struct Setting {
    pub eta: f64,
    pub dispersion: f64,
    pub trials: f64,
}

/// The log dispersion at which a component is as narrow as the rounding of the data.
#[derive(Clone, Copy)]
pub struct Narrowest {
    pub ln: f64,
    pub by_eta: f64,
}

/// Which responses are possible.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    Count,
    Successes,
    Real,
    Positive,
    Proportion,
}

pub struct Parameter {
    pub name: &'static str,
    pub link: Link,
}

/// What R needs to know of a family.
pub struct Description {
    pub title: &'static str,
    pub support: Support,
    /// The location, and then any dispersion.
    pub parameters: &'static [Parameter],
    /// `narrowest` in words, with the rounding error's deviation as `%s`.
    pub cut: &'static str,
}

pub trait Family: Send + Sync {
    fn description(&self) -> Description;

    #[inline(always)]
    fn link(&self) -> Link {
        self.description().parameters[0].link
    }

    #[inline(always)]
    fn is_discrete(&self) -> bool {
        matches!(self.description().support, Support::Count | Support::Successes)
    }

    /// Whether a larger dispersion widens the distribution, as `sigma` does and `shape` does not.
    fn dispersion_widens(&self) -> bool {
        false
    }

    /// For a continuous family, given the log standard deviation of the rounding error.
    fn narrowest(&self, _eta: f64, _ln_rounding: f64) -> Option<Narrowest> {
        None
    }

    fn observe(&self, y: f64, trials: f64) -> Observation;

    /// The log density without `Observation::constant`. Mark it `#[inline(always)]`.
    fn term(&self, observation: Observation, eta: f64, dispersion: Dispersion) -> Term;

    /// A further term that is free of eta, so that it is computed once per distinct count.
    #[inline(always)]
    fn count_term(&self, _y: f64, _dispersion: Dispersion) -> Option<Term> {
        None
    }

    /// The Bhattacharyya distance between two of the family's distributions.
    fn distance(&self, a: Setting, b: Setting) -> f64;

    /// A linear predictor under which `y` is typical.
    fn typical_eta(&self, y: f64, _trials: f64) -> f64 {
        self.link().apply(y)
    }

    #[inline(always)]
    fn mean(&self, at: Setting) -> f64 {
        self.link().invert(at.eta)
    }

    /// P(Y > y), for y in the support.
    fn survival(&self, y: f64, at: Setting) -> f64;

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64;

    /// Replaces each linear predictor by a draw.
    fn draw_all(&self, etas: &mut [f64], dispersion: f64, trials: &[f64], rng: &mut Rng) {
        for (eta, &trials) in etas.iter_mut().zip(trials) {
            *eta = self.draw(Setting { eta: *eta, dispersion, trials }, rng);
        }
    }

    /// A count of at least 1, in bounded time however small the mean.
    fn draw_positive(&self, at: Setting, rng: &mut Rng) -> f64 {
        if let Some(y) = (0..4).map(|_| self.draw(at, rng)).find(|&y| y > 0.0) {
            return y;
        }
        let tail = (1.0 - rng.random::<f64>()) * self.survival(0.0, at);
        let (mut low, mut high) = (0.0, 1.0);
        while high < 1e15 && self.survival(high, at) > tail {
            (low, high) = (high, 2.0 * high);
        }
        while high - low > 1.0 {
            let middle = f64::floor((low + high) / 2.0);
            if self.survival(middle, at) > tail { low = middle } else { high = middle }
        }
        high
    }

    /// The log density of every row. `eta` may be a single number that all rows share.
    fn terms(&self, rows: &Observations, eta: &[f64], dispersion: Dispersion, out: Terms<'_>) {
        evaluate(self, rows, eta, dispersion, out.value, out.by_eta, out.by_dispersion);
    }

    fn means(&self, eta: &[f64], dispersion: f64, trials: &[f64], out: &mut [f64]) {
        means(self, eta, dispersion, trials, out);
    }
}

pub struct Terms<'a> {
    pub value: &'a mut [f64],
    pub by_eta: &'a mut [f64],
    pub by_dispersion: &'a mut [f64],
}

impl Terms<'_> {
    #[inline(always)]
    pub fn reborrow(&mut self) -> Terms<'_> {
        Terms { value: self.value, by_eta: self.by_eta, by_dispersion: self.by_dispersion }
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
    fn means<F: Family + ?Sized>(
        family: &F,
        eta: &[f64],
        dispersion: f64,
        trials: &[f64],
        out: &mut [f64],
    ) {
        for ((mean, &eta), &trials) in out.iter_mut().zip(eta).zip(trials) {
            *mean = family.mean(Setting { eta, dispersion, trials });
        }
    }

    fn evaluate<F: Family + ?Sized>(
        family: &F,
        rows: &Observations,
        eta: &[f64],
        dispersion: Dispersion,
        value: &mut [f64],
        by_eta: &mut [f64],
        by_dispersion: &mut [f64],
    ) {
        // With one eta for all rows, the compiler lifts whatever depends on it out of the loop.
        if let [eta] = *eta {
            fill(family, rows, |_| eta, dispersion, value, by_eta, by_dispersion);
        } else {
            let eta = &eta[..value.len()];
            fill(family, rows, |i| eta[i], dispersion, value, by_eta, by_dispersion);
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

#[inline(always)]
fn fill<F: Family + ?Sized>(
    family: &F,
    rows: &Observations,
    eta: impl Fn(usize) -> f64,
    dispersion: Dispersion,
    value: &mut [f64],
    by_eta: &mut [f64],
    by_dispersion: &mut [f64],
) {
    let len = value.len();
    let (first, second, constant) =
        (&rows.first[..len], &rows.second[..len], &rows.constant[..len]);
    let (by_eta, by_dispersion) = (&mut by_eta[..len], &mut by_dispersion[..len]);
    for i in 0..len {
        let row = Observation { first: first[i], second: second[i], constant: constant[i] };
        let term = family.term(row, eta(i), dispersion);
        value[i] = term.value + row.constant;
        by_eta[i] = term.by_eta;
        by_dispersion[i] = term.by_dispersion;
    }
}
