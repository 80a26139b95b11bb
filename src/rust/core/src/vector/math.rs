//! Elementary functions without branches or library calls, so that loops over them vectorise.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// ln(2 pi) / 2.
pub const HALF_LN_TAU: f64 = 0.918_938_533_204_672_7;

// ln 2 in two parts, of which the first multiplies any exponent exactly.
const LN_2_HIGH: f64 = 0.693_145_751_953_125;
const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;

/// Adding 1.5 * 2^52 rounds to a whole number and leaves it in the low bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;

/// Below this, `exp` returns 0: products of smaller results turn subnormal, which is slow.
const EXP_FLOOR: f64 = -690.0;

#[inline(always)]
pub fn select(condition: bool, yes: f64, no: f64) -> f64 {
    if condition { yes } else { no }
}

/// `(2^n, e^r - 1)` where `x = n ln 2 + r`.
#[inline(always)]
fn exp_parts(x: f64) -> (f64, f64) {
    let x = x.clamp(EXP_FLOOR, 709.0);
    let shifted = x * LOG2_E + ROUNDER;
    let n = shifted - ROUNDER;
    let r = (x - n * LN_2_HIGH) - n * LN_2_LOW;
    let r2 = r * r;
    let r4 = r2 * r2;
    let low = (1.0 / 2.0 + r * (1.0 / 6.0)) + r2 * (1.0 / 24.0 + r * (1.0 / 120.0));
    let middle = (1.0 / 720.0 + r * (1.0 / 5040.0)) + r2 * (1.0 / 40320.0 + r * (1.0 / 362_880.0));
    let high = (1.0 / 3_628_800.0 + r * (1.0 / 39_916_800.0)) + r2 * (1.0 / 479_001_600.0);
    let power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    (power, r + r2 * (low + r4 * (middle + r4 * high)))
}

/// e^x, saturating at e^709.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (power, rest) = exp_parts(x);
    select(x < EXP_FLOOR, 0.0, power + power * rest)
}

#[inline(always)]
pub fn exp_m1(x: f64) -> f64 {
    let (power, rest) = exp_parts(x);
    (power - 1.0) + power * rest
}

/// `(n, m)` where `x = 2^n m` and m lies between 1/sqrt(2) and sqrt(2).
#[inline(always)]
fn ln_parts(x: f64) -> (f64, f64) {
    let lowest = FRAC_1_SQRT_2.to_bits();
    let bits = x.to_bits().wrapping_add(1f64.to_bits() - lowest);
    let n = f64::from_bits(ROUNDER.to_bits() | (bits >> 52)) - (ROUNDER + 1023.0);
    (n, f64::from_bits((bits & ((1 << 52) - 1)) + lowest))
}

/// n ln 2 + ln(1 + f), by the series of atanh.
#[inline(always)]
fn ln_series(n: f64, f: f64) -> f64 {
    let s = f / (2.0 + f);
    let z = s * s;
    let z2 = z * z;
    let z4 = z2 * z2;
    let low = (2.0 / 3.0 + z * (2.0 / 5.0)) + z2 * (2.0 / 7.0 + z * (2.0 / 9.0));
    let high = (2.0 / 11.0 + z * (2.0 / 13.0)) + z2 * (2.0 / 15.0 + z * (2.0 / 17.0));
    n * LN_2 + (f - s * (f - z * (low + z4 * (high + z4 * (2.0 / 19.0)))))
}

/// ln x for positive x; about -709 at 0. NaN stays NaN.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let (n, m) = ln_parts(x);
    ln_series(n, m - 1.0) + x * 0.0
}

#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let (n, m) = ln_parts(1.0 + x);
    ln_series(n, select(n == 0.0, x, m - 1.0)) + x * 0.0
}

/// The inverse logit with its complement and their logs, each accurate in both tails.
#[derive(Clone, Copy)]
pub struct Logistic {
    pub p: f64,
    pub q: f64,
    pub ln_p: f64,
    pub ln_q: f64,
}

#[inline(always)]
pub fn logistic(x: f64) -> Logistic {
    let odds = exp(-x.abs());
    let larger = 1.0 / (1.0 + odds);
    let ln_larger = -ln_1p(odds);
    let positive = x > 0.0;
    Logistic {
        p: select(positive, larger, odds * larger),
        q: select(positive, odds * larger, larger),
        ln_p: ln_larger + select(positive, 0.0, x),
        ln_q: ln_larger - select(positive, x, 0.0),
    }
}

/// What Stirling's formula leaves out, `ln Gamma(x) - (x - 1/2) ln x + x - ln(2 pi) / 2`, and its
/// derivative. Densities written with it stay exact where log-gamma terms would cancel.
#[inline(always)]
pub fn stirling_rest(x: f64) -> (f64, f64) {
    const SHIFT: f64 = 10.0;
    let small = x < SHIFT;
    let shifted = select(small, x + SHIFT, x);
    let r = 1.0 / shifted;
    let r2 = r * r;
    let tail = 1.0 / 1260.0 - r2 * (1.0 / 1680.0 - r2 * (1.0 / 1188.0 - r2 * (691.0 / 360_360.0)));
    let series = r * (1.0 / 12.0 - r2 * (1.0 / 360.0 - r2 * tail));
    let tail = 1.0 / 252.0 - r2 * (1.0 / 240.0 - r2 * (1.0 / 132.0 - r2 * (691.0 / 32760.0)));
    let slope = -r2 * (1.0 / 12.0 - r2 * (1.0 / 120.0 - r2 * tail));

    // Gamma(x) = Gamma(x + 10) / (x (x + 1) ... (x + 9)), with the factors taken in pairs.
    let x = select(small, x, 1.0);
    let pair = x * (x + 9.0);
    let (mut product, mut derivative) = (pair, 1.0);
    for gap in [8.0, 14.0, 18.0, 20.0] {
        derivative = derivative * (pair + gap) + product;
        product *= pair + gap;
    }
    let ln_ratio = -ln(x * r);
    let r5 = r2 * r2 * r;
    let recurrence = (x - 0.5) * ln_ratio - ln(product * r5 * r5) - SHIFT;
    let recurrence_slope = ln_ratio + 0.5 * (1.0 / x - r) - (2.0 * x + 9.0) * derivative / product;
    (series + select(small, recurrence, 0.0), slope + select(small, recurrence_slope, 0.0))
}

/// `ln(Gamma(x + n) / Gamma(x) / x^n)`, which tends to 0 at huge `x`, and its derivative by `ln x`.
#[inline(always)]
pub fn ln_rising(x: f64, n: f64) -> (f64, f64) {
    let ln_growth = ln_1p(n / x);
    let ((rest, slope), (rest_at_0, slope_at_0)) = (stirling_rest(x + n), stirling_rest(x));
    (
        (x + n - 0.5) * ln_growth - n + (rest - rest_at_0),
        x * (ln_growth + (slope - slope_at_0)) - n + 0.5 * n / (x + n),
    )
}

/// ln(sum of e^x), safe from overflow and underflow.
pub fn log_sum_exp(values: &[f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest.is_infinite() {
        return largest;
    }
    largest + values.iter().map(|value| (value - largest).exp()).sum::<f64>().ln()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;
    use statrs::function::gamma::{digamma, ln_gamma};

    fn close(ours: f64, exact: f64) -> bool {
        (ours - exact).abs() <= 1e-15 * exact.abs()
    }

    proptest! {
        #![proptest_config(seeded(4000))]

        #[test]
        fn exp_and_ln_match_the_standard_library(x in -680.0..700.0f64, scale in -40.0..0.0f64) {
            let small = x * scale.exp();
            prop_assert!(close(exp(x), x.exp()) && close(exp(small), small.exp()));
            prop_assert!(close(exp_m1(small), small.exp_m1()));
            prop_assert!(close(ln(small.exp()), small.exp().ln()));
            prop_assert!(close(ln_1p(small.abs()), small.abs().ln_1p()));
        }

        #[test]
        fn stirling_rest_completes_log_gamma(ln_x in -12.0..5.0f64) {
            let x = ln_x.exp();
            let (rest, slope) = stirling_rest(x);
            prop_assert!(((x - 0.5) * ln_x - x + HALF_LN_TAU + rest - ln_gamma(x)).abs() < 1e-11);
            prop_assert!((ln_x - 0.5 / x + slope - digamma(x)).abs() < 1e-9 * (1.0 + 1.0 / x));
        }
    }

    #[test]
    fn tails_and_nan_survive() {
        assert_eq!(logistic(-900.0).ln_p, -900.0);
        assert_eq!(exp(f64::NEG_INFINITY), 0.0);
        assert!(exp(f64::NAN).is_nan() && ln(f64::NAN).is_nan());
        assert_eq!(log_sum_exp(&[-800.0, -800.0]), -800.0 + LN_2);
    }
}
