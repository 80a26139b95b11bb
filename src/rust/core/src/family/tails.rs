//! The two tails of the normal, t, gamma and beta distributions, each accurate on its own side.

use statrs::function::beta::checked_beta_reg;
use statrs::function::erf::erfc;
use statrs::function::gamma::{checked_gamma_lr, checked_gamma_ur, ln_gamma};
use std::f64::consts::SQRT_2;

/// The mass below and above `z`.
pub fn normal_tails(z: f64) -> (f64, f64) {
    let far = 0.5 * erfc(z.abs() / SQRT_2);
    if z < 0.0 { (far, 1.0 - far) } else { (1.0 - far, far) }
}

pub fn student_tails(df: f64, z: f64) -> (f64, f64) {
    let ratio = z * z / df;
    let far = 0.5 * beta_below(0.5 * df, 0.5, (1.0 / (1.0 + ratio), 1.0 / (1.0 + 1.0 / ratio)));
    if z < 0.0 { (far, 1.0 - far) } else { (1.0 - far, far) }
}

/// The mass below and above `x`, for a scale of 1.
pub fn gamma_tails(shape: f64, x: f64) -> (f64, f64) {
    // The series takes sqrt(shape) terms, while the cube root becomes normal to seven digits.
    if shape > 1e5 {
        let variance = 1.0 / (9.0 * shape);
        return normal_tails(((x / shape).cbrt() - 1.0 + variance) / variance.sqrt());
    }
    let x = x.clamp(f64::MIN_POSITIVE, 1e30);
    // statrs takes so small an `x` for 0, though a small shape puts much of its mass there.
    if x < 1e-14 {
        let ln_below = shape * x.ln() - ln_gamma(shape + 1.0);
        (ln_below.exp(), -ln_below.exp_m1())
    } else if x < shape {
        let below = checked_gamma_lr(shape, x).unwrap_or(f64::NAN);
        (below, 1.0 - below)
    } else {
        let above = checked_gamma_ur(shape, x).unwrap_or(f64::NAN);
        (1.0 - above, above)
    }
}

/// The mass below `x`, which is given with its complement.
pub fn beta_below(a: f64, b: f64, (x, rest): (f64, f64)) -> f64 {
    // The continued fraction loses its digits at large shapes, where these limits have them.
    if a.min(b) > 2e4 {
        let (up, down) = ((b * x).cbrt(), (a * rest).cbrt());
        let gap = up * (3.0 - 1.0 / (3.0 * b)) - down * (3.0 - 1.0 / (3.0 * a));
        normal_tails(gap / (up * up / b + down * down / a).sqrt()).0
    } else if b > 1e6 * a.max(1.0) {
        gamma_tails(a, (b + 0.5 * (a - 1.0)) * (x / rest).ln_1p()).0
    } else if a > 1e6 * b.max(1.0) {
        gamma_tails(b, (a + 0.5 * (b - 1.0)) * (rest / x).ln_1p()).1
    } else if x > (a + 1.0) / (a + b + 2.0) {
        // Only `rest` has digits left where `x` is near 1.
        1.0 - checked_beta_reg(b, a, rest).unwrap_or(f64::NAN)
    } else {
        checked_beta_reg(a, b, x).unwrap_or(f64::NAN)
    }
}
