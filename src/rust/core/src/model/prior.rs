//! Priors of one number, in Stan's parameterisation, truncated to the number's range.

use crate::error::{Error, Result, ensure};
use crate::family::Link;
use crate::family::tails::{beta_below, gamma_tails, normal_tails};
use crate::vector::math::{HALF_LN_TAU, logistic};
use statrs::function::beta::ln_beta;
use statrs::function::gamma::ln_gamma;

#[derive(Clone, Copy, Debug)]
enum Law {
    Normal { centre: f64, scale: f64 },
    StudentT { df: f64, centre: f64, scale: f64 },
    LogNormal { centre: f64, scale: f64 },
    Gamma { shape: f64, rate: f64 },
    InverseGamma { shape: f64, scale: f64 },
    Beta { a: f64, b: f64 },
}

#[derive(Clone, Copy, Debug)]
pub struct Prior {
    law: Law,
    ln_normaliser: f64,
}

impl Prior {
    pub fn new(name: &str, arguments: &[f64]) -> Result<Self> {
        let law = match (name, arguments) {
            ("normal", &[centre, scale]) => Law::Normal { centre, scale },
            ("student_t", &[df, centre, scale]) => Law::StudentT { df, centre, scale },
            ("cauchy", &[centre, scale]) => Law::StudentT { df: 1.0, centre, scale },
            ("lognormal", &[centre, scale]) => Law::LogNormal { centre, scale },
            ("gamma", &[shape, rate]) => Law::Gamma { shape, rate },
            ("exponential", &[rate]) => Law::Gamma { shape: 1.0, rate },
            ("inv_gamma", &[shape, scale]) => Law::InverseGamma { shape, scale },
            ("beta", &[a, b]) if a > 0.0 && b > 0.0 => Law::Beta { a, b },
            _ => return Err(Error::Invalid(format!("There is no prior {name}{arguments:?}."))),
        };
        let ln_normaliser = match law {
            Law::Normal { scale, .. } | Law::LogNormal { scale, .. } => scale.ln() + HALF_LN_TAU,
            Law::StudentT { df, scale, .. } => {
                scale.ln() + 0.5 * df.ln() + ln_beta(0.5 * df.max(f64::MIN_POSITIVE), 0.5)
            }
            Law::Gamma { shape, rate: scale } | Law::InverseGamma { shape, scale } => {
                ln_gamma(shape) - shape * scale.ln()
            }
            Law::Beta { a, b } => ln_beta(a, b),
        };
        ensure(ln_normaliser.is_finite(), "A prior has an argument that is out of range.")?;
        Ok(Self { law, ln_normaliser })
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
        !matches!(self.law, Law::Normal { .. } | Law::StudentT { .. })
    }

    /// The scale of a normal prior.
    pub fn normal_scale(&self) -> Option<f64> {
        if let Law::Normal { scale, .. } = self.law { Some(scale) } else { None }
    }

    /// The mass below and above `x`, before any truncation.
    pub fn tails(&self, x: f64) -> (f64, f64) {
        if self.is_positive() && x <= 0.0 {
            return (0.0, 1.0);
        }
        match self.law {
            Law::Normal { centre, scale } => normal_tails((x - centre) / scale),
            Law::LogNormal { centre, scale } => normal_tails((x.ln() - centre) / scale),
            Law::StudentT { df, centre, scale } => {
                let z = (x - centre) / scale;
                let inside = 1.0 / (1.0 + z * z / df);
                let far = 0.5 * beta_below(0.5 * df, 0.5, (inside, 1.0 - inside));
                if z < 0.0 { (far, 1.0 - far) } else { (1.0 - far, far) }
            }
            Law::Gamma { shape, rate } => gamma_tails(shape, rate * x),
            Law::InverseGamma { shape, scale } => {
                let (above, below) = gamma_tails(shape, scale / x);
                (below, above)
            }
            Law::Beta { a, b } => {
                let below = if x < 1.0 { beta_below(a, b, (x, 1.0 - x)) } else { 1.0 };
                (below, 1.0 - below)
            }
        }
    }

    /// The log density at `x`, and its derivative.
    pub fn at(&self, x: f64) -> (f64, f64) {
        let (value, slope) = match self.law {
            Law::Normal { centre, scale } => {
                let z = (x - centre) / scale;
                (-0.5 * z * z, -z / scale)
            }
            Law::StudentT { df, centre, scale } => {
                let z = (x - centre) / scale;
                (-0.5 * (df + 1.0) * (z * z / df).ln_1p(), -(df + 1.0) * z / (df + z * z) / scale)
            }
            _ => {
                let (value, slope) = self.at_ln(x.ln());
                return (value, slope / x);
            }
        };
        (value - self.ln_normaliser, slope)
    }

    /// The log density at `exp(ln_x)`, and its derivative by `ln_x`.
    pub fn at_ln(&self, ln_x: f64) -> (f64, f64) {
        let (value, slope) = match self.law {
            Law::Normal { .. } | Law::StudentT { .. } => {
                let x = ln_x.exp();
                let (value, slope) = self.at(x);
                return (value, slope * x);
            }
            Law::LogNormal { centre, scale } => {
                let z = (ln_x - centre) / scale;
                (-0.5 * z * z - ln_x, -z / scale - 1.0)
            }
            Law::Gamma { shape, rate } => {
                let scaled = rate * ln_x.exp();
                ((shape - 1.0) * ln_x - scaled, shape - 1.0 - scaled)
            }
            Law::InverseGamma { shape, scale } => {
                let scaled = scale * (-ln_x).exp();
                (-(shape + 1.0) * ln_x - scaled, scaled - shape - 1.0)
            }
            Law::Beta { a, b } => {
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
                let prior = if let Law::Beta { a, b } = self.law {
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

/// The log prior density of the reported variables, and the log Jacobian of the map that takes
/// the sampler's coordinates to them.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogPrior {
    pub density: f64,
    pub jacobian: f64,
}

impl std::ops::AddAssign for LogPrior {
    fn add_assign(&mut self, other: Self) {
        self.density += other.density;
        self.jacobian += other.jacobian;
    }
}
