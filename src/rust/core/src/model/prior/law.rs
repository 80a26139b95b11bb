//! Distributions of one number, in Stan's parameterisation, truncated to the number's range.

use super::LogPrior;
use crate::error::{Error, Result, ensure};
use crate::family::Link;
use crate::family::tails::{beta_below, gamma_tails, normal_tails, student_tails};
use crate::vector::math::{HALF_LN_TAU, logistic};
use statrs::function::beta::ln_beta;
use statrs::function::erf::erfc_inv;
use statrs::function::gamma::ln_gamma;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Normal { centre: f64, scale: f64 },
    StudentT { df: f64, centre: f64, scale: f64 },
    LogNormal { centre: f64, scale: f64 },
    Gamma { shape: f64, rate: f64 },
    InverseGamma { shape: f64, scale: f64 },
    Beta { a: f64, b: f64 },
    Flat,
}

#[derive(Clone, Copy, Debug)]
pub struct Law {
    kind: Kind,
    ln_normaliser: f64,
    /// Whether the user chose it.
    pub stated: bool,
}

impl Law {
    /// Improper, so only for seeing where a mode would move to without its prior.
    pub const FLAT: Self = Self { kind: Kind::Flat, ln_normaliser: 0.0, stated: false };

    pub fn new(name: &str, arguments: &[f64], stated: bool) -> Result<Self> {
        let kind = match (name, arguments) {
            ("normal", &[centre, scale]) => Kind::Normal { centre, scale },
            ("student_t", &[df, centre, scale]) => Kind::StudentT { df, centre, scale },
            ("cauchy", &[centre, scale]) => Kind::StudentT { df: 1.0, centre, scale },
            ("lognormal", &[centre, scale]) => Kind::LogNormal { centre, scale },
            ("gamma", &[shape, rate]) => Kind::Gamma { shape, rate },
            ("exponential", &[rate]) => Kind::Gamma { shape: 1.0, rate },
            ("inv_gamma", &[shape, scale]) => Kind::InverseGamma { shape, scale },
            ("beta", &[a, b]) if a > 0.0 && b > 0.0 => Kind::Beta { a, b },
            _ => return Err(Error::Invalid(format!("There is no prior {name}{arguments:?}."))),
        };
        let ln_normaliser = match kind {
            Kind::Normal { scale, .. } | Kind::LogNormal { scale, .. } => scale.ln() + HALF_LN_TAU,
            Kind::StudentT { df, scale, .. } => {
                scale.ln() + 0.5 * df.ln() + ln_beta(0.5 * df.max(f64::MIN_POSITIVE), 0.5)
            }
            Kind::Gamma { shape, rate: scale } | Kind::InverseGamma { shape, scale } => {
                ln_gamma(shape) - shape * scale.ln()
            }
            Kind::Beta { a, b } => ln_beta(a, b),
            Kind::Flat => 0.0,
        };
        ensure(ln_normaliser.is_finite(), "A prior has an argument that is out of range.")?;
        Ok(Self { kind, ln_normaliser, stated })
    }

    /// The same prior, normalised over the range that `link` maps to the real line.
    pub fn truncated(self, link: Link) -> Result<Self> {
        let mass = match link {
            Link::Identity => 1.0,
            Link::Log => self.tails(0.0).1,
            Link::Logit => {
                let (at_0, at_1) = (self.tails(0.0), self.tails(1.0));
                if at_0.0 < 0.5 { at_1.0 - at_0.0 } else { at_0.1 - at_1.1 }
            }
        };
        ensure(mass > 0.0, "A prior puts no mass on the values that its parameter can take.")?;
        Ok(Self { ln_normaliser: self.ln_normaliser + mass.ln(), ..self })
    }

    pub fn is_positive(&self) -> bool {
        !matches!(self.kind, Kind::Normal { .. } | Kind::StudentT { .. } | Kind::Flat)
    }

    /// The centre and the scale of a normal, or with a log `link` those of a lognormal's log.
    pub fn normal_on(&self, link: Link) -> Option<(f64, f64)> {
        match (self.kind, link) {
            (Kind::Normal { centre, scale }, Link::Identity)
            | (Kind::LogNormal { centre, scale }, Link::Log) => Some((centre, scale)),
            _ => None,
        }
    }

    /// The degrees of freedom and the scale of a t; a normal has infinitely many.
    pub fn as_student_t(&self) -> Option<(f64, f64)> {
        match self.kind {
            Kind::Normal { scale, .. } => Some((f64::INFINITY, scale)),
            Kind::StudentT { df, scale, .. } => Some((df, scale)),
            _ => None,
        }
    }

    /// Half the square of the normal score that lies as far out as `x` does here.
    pub fn surprise(&self, x: f64) -> f64 {
        let (below, above) = self.tails(x);
        erfc_inv(2.0 * below.min(above).max(1e-300)).powi(2)
    }

    /// The mass below and above `x`, before any truncation.
    pub fn tails(&self, x: f64) -> (f64, f64) {
        if self.is_positive() && x <= 0.0 {
            return (0.0, 1.0);
        }
        match self.kind {
            Kind::Normal { centre, scale } => normal_tails((x - centre) / scale),
            Kind::LogNormal { centre, scale } => normal_tails((x.ln() - centre) / scale),
            Kind::StudentT { df, centre, scale } => student_tails(df, (x - centre) / scale),
            Kind::Flat => (0.5, 0.5),
            Kind::Gamma { shape, rate } => gamma_tails(shape, rate * x),
            Kind::InverseGamma { shape, scale } => {
                let (above, below) = gamma_tails(shape, scale / x);
                (below, above)
            }
            Kind::Beta { a, b } => {
                let below = if x < 1.0 { beta_below(a, b, (x, 1.0 - x)) } else { 1.0 };
                (below, 1.0 - below)
            }
        }
    }

    /// The log density at `x`, and its derivative.
    pub fn at(&self, x: f64) -> (f64, f64) {
        let (value, slope) = match self.kind {
            Kind::Normal { centre, scale } => {
                let z = (x - centre) / scale;
                (-0.5 * z * z, -z / scale)
            }
            Kind::StudentT { df, centre, scale } => {
                let z = (x - centre) / scale;
                (-0.5 * (df + 1.0) * (z * z / df).ln_1p(), -(df + 1.0) * z / (df + z * z) / scale)
            }
            Kind::Flat => (0.0, 0.0),
            _ => {
                let (value, slope) = self.at_ln(x.ln());
                return (value, slope / x);
            }
        };
        (value - self.ln_normaliser, slope)
    }

    /// The log density at `exp(ln_x)`, and its derivative by `ln_x`.
    pub fn at_ln(&self, ln_x: f64) -> (f64, f64) {
        let (value, slope) = match self.kind {
            Kind::Flat => (0.0, 0.0),
            Kind::Normal { .. } | Kind::StudentT { .. } => {
                let x = ln_x.exp();
                let (value, slope) = self.at(x);
                return (value, slope * x);
            }
            Kind::LogNormal { centre, scale } => {
                let z = (ln_x - centre) / scale;
                (-0.5 * z * z - ln_x, -z / scale - 1.0)
            }
            Kind::Gamma { shape, rate } => {
                let scaled = rate * ln_x.exp();
                ((shape - 1.0) * ln_x - scaled, shape - 1.0 - scaled)
            }
            Kind::InverseGamma { shape, scale } => {
                let scaled = scale * (-ln_x).exp();
                (-(shape + 1.0) * ln_x - scaled, scaled - shape - 1.0)
            }
            Kind::Beta { a, b } => {
                let rest = -ln_x.exp_m1();
                ((a - 1.0) * ln_x + (b - 1.0) * rest.ln(), a - 1.0 - (b - 1.0) * ln_x.exp() / rest)
            }
        };
        (value - self.ln_normaliser, slope)
    }

    /// The prior of `link.invert(eta)`, and the derivative by `eta` of prior plus Jacobian.
    pub fn through(&self, link: Link, eta: f64) -> (LogPrior, f64) {
        let ((density, slope), jacobian, jacobian_slope) = match link {
            Link::Identity => (self.at(eta), 0.0, 0.0),
            Link::Log => (self.at_ln(eta), eta, 1.0),
            Link::Logit => {
                let x = logistic(eta);
                let prior = if let Kind::Beta { a, b } = self.kind {
                    let value = (a - 1.0) * x.ln_p + (b - 1.0) * x.ln_q - self.ln_normaliser;
                    (value, (a - 1.0) * x.q - (b - 1.0) * x.p)
                } else {
                    let (value, slope) = self.at_ln(x.ln_p);
                    (value, slope * x.q)
                };
                (prior, x.ln_p + x.ln_q, x.q - x.p)
            }
        };
        (LogPrior { density, jacobian }, slope + jacobian_slope)
    }
}
