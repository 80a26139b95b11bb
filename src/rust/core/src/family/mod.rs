//! The distributions of one response. Each file holds one family's density, gradient, mean,
//! tail probability and random draw; everything else is a combinator over this trait.

mod beta;
mod beta_binomial;
mod binomial;
mod gamma;
mod gaussian;
mod link;
mod lognormal;
mod negbin;
mod negbin1;
mod poisson;
mod rows;
pub mod student;
pub mod tails;

pub use gaussian::Gaussian;
pub use link::Link;
pub use rows::{Dispersions, Observations, Terms};

use crate::random::Rng;
use rand::Rng as _;

pub const FAMILIES: &[(&str, &dyn Family)] = &[
    ("beta", &beta::Beta),
    ("beta_binomial", &beta_binomial::BetaBinomial),
    ("binomial", &binomial::Binomial),
    ("gamma", &gamma::Gamma),
    ("gaussian", &gaussian::Gaussian),
    ("lognormal", &lognormal::LogNormal),
    ("negbin", &negbin::NegativeBinomial),
    ("negbin1", &negbin1::NegativeBinomial1),
    ("poisson", &poisson::Poisson),
    ("student", &student::Student),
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

/// A family's second parameter, with its log, and any degrees of freedom.
#[derive(Clone, Copy)]
pub struct Dispersion {
    pub value: f64,
    pub ln: f64,
    pub nu: f64,
}

impl Dispersion {
    pub fn from_ln(ln: f64) -> Self {
        Self { value: ln.exp(), ln, nu: f64::INFINITY }
    }
}

/// A log density, with its derivatives by the linear predictor, and by the logs of the others.
#[derive(Clone, Copy)]
pub struct Term {
    pub value: f64,
    pub by_eta: f64,
    pub by_dispersion: f64,
    pub by_nu: f64,
}

/// One row's distribution.
#[derive(Clone, Copy)]
pub struct Setting {
    pub eta: f64,
    pub dispersion: f64,
    pub nu: f64,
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
    /// The location, then any dispersion, then any degrees of freedom.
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

    /// Whether it is the dispersion times the mean that has no units.
    fn dispersion_is_per_mean(&self) -> bool {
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
    fn draw_all(&self, etas: &mut [f64], dispersion: Dispersion, trials: &[f64], rng: &mut Rng) {
        let Dispersion { value: dispersion, nu, .. } = dispersion;
        for (eta, &trials) in etas.iter_mut().zip(trials) {
            *eta = self.draw(Setting { eta: *eta, dispersion, nu, trials }, rng);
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

    /// The log density of every row. `eta` may be a single number if the dispersion is one too.
    fn terms(&self, rows: &Observations, eta: &[f64], dispersions: Dispersions, out: Terms<'_>) {
        let Terms { value, by_eta, by_dispersion, by_nu } = out;
        rows::evaluate(self, (rows, eta, dispersions), value, by_eta, by_dispersion, by_nu);
    }

    fn means(&self, eta: &[f64], dispersions: Dispersions, trials: &[f64], out: &mut [f64]) {
        rows::means(self, eta, dispersions, trials, out);
    }
}
