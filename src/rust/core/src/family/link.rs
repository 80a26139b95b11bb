//! Maps between a parameter's range and the real line.

use crate::vector::math::{exp, logistic};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    Identity,
    Log,
    Logit,
}

impl Link {
    /// Stays finite at the ends of the range, which a draw can reach by rounding.
    pub fn apply(self, x: f64) -> f64 {
        let ln = |x: f64| x.clamp(f64::MIN_POSITIVE, f64::MAX).ln();
        match self {
            Link::Identity => x,
            Link::Log => ln(x),
            Link::Logit => ln(x) - ln((1.0 - x).max(f64::EPSILON / 4.0)),
        }
    }

    #[inline(always)]
    pub fn invert(self, eta: f64) -> f64 {
        match self {
            Link::Identity => eta,
            Link::Log => exp(eta),
            Link::Logit => logistic(eta).p,
        }
    }
}
