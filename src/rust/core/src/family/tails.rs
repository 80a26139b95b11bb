//! The two tails of the normal and gamma distributions, each accurate on its own side.

use statrs::function::erf::erfc;
use statrs::function::gamma::{checked_gamma_lr, checked_gamma_ur};
use std::f64::consts::SQRT_2;

/// The mass below and above `z`.
pub fn normal_tails(z: f64) -> (f64, f64) {
    let far = 0.5 * erfc(z.abs() / SQRT_2);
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
    if x < shape {
        let below = checked_gamma_lr(shape, x).unwrap_or(f64::NAN);
        (below, 1.0 - below)
    } else {
        let above = checked_gamma_ur(shape, x).unwrap_or(f64::NAN);
        (1.0 - above, above)
    }
}
