//! Heavy-tailed measurements: Student's t about `mu = eta`, with scale `sigma` and `nu > 1` degrees
//! of freedom.

use super::gaussian::Gaussian;
use super::tails::student_tails;
use super::{
    Description, Dispersion, Family, Link, Narrowest, Observation, Parameter, Setting, Support,
    Term,
};
use crate::random::{Rng, gamma, normal};
use crate::vector::math::{ln_1p, ln_rising};

pub struct Student;

/// What stands for a normal's `-squares / 2` in a t density.
pub struct Radial {
    pub value: f64,
    /// The factor by which the row pulls less than it would on a normal.
    pub pull: f64,
    pub by_ln_nu: f64,
}

#[inline(always)]
pub fn radial(squares: f64, dimensions: f64, nu: f64) -> Radial {
    let (ln_spread, pull) = (ln_1p(squares / nu), (nu + dimensions) / (nu + squares));
    let value = -0.5 * (nu + dimensions) * ln_spread;
    Radial { value, pull, by_ln_nu: 0.5 * (pull * squares - nu * ln_spread) }
}

/// What the t's normaliser adds to the normal's log density, and its derivative by `ln nu`.
#[inline(always)]
pub fn ln_constant(dimensions: f64, nu: f64) -> (f64, f64) {
    ln_rising(0.5 * nu, 0.5 * dimensions)
}

/// The random factor that turns normals into a t.
pub fn draw_stretch(nu: f64, rng: &mut Rng) -> f64 {
    (0.5 * nu / gamma(0.5 * nu, rng)).sqrt()
}

/// The distance between two t distributions, from that between normals of the same scales. It is
/// right for small gaps, and grows as the log of large ones.
pub fn soften(distance: f64, nu: [f64; 2]) -> f64 {
    let nu = (nu[0] * nu[1]).sqrt();
    0.25 * (nu + 1.0) * (4.0 * distance / (nu + 3.0)).ln_1p()
}

impl Family for Student {
    #[inline(always)]
    fn description(&self) -> Description {
        Description {
            title: "Student t",
            support: Support::Real,
            parameters: &[
                Parameter { name: "mu", link: Link::Identity },
                Parameter { name: "sigma", link: Link::Log },
                Parameter { name: "nu", link: Link::Log },
            ],
            cut: "below at sigma = %s",
        }
    }

    fn dispersion_widens(&self) -> bool {
        true
    }

    fn narrowest(&self, eta: f64, ln_rounding: f64) -> Option<Narrowest> {
        Gaussian.narrowest(eta, ln_rounding)
    }

    fn observe(&self, y: f64, trials: f64) -> Observation {
        Gaussian.observe(y, trials)
    }

    #[inline(always)]
    fn term(&self, Observation { first: y, .. }: Observation, mu: f64, sigma: Dispersion) -> Term {
        let inverse = 1.0 / sigma.value;
        let z = (y - mu) * inverse;
        let (radial, constant) = (radial(z * z, 1.0, sigma.nu), ln_constant(1.0, sigma.nu));
        Term {
            value: radial.value + (constant.0 - sigma.ln),
            by_eta: radial.pull * z * inverse,
            by_dispersion: radial.pull * z * z - 1.0,
            by_nu: radial.by_ln_nu + constant.1,
        }
    }

    fn distance(&self, a: Setting, b: Setting) -> f64 {
        soften(Gaussian.distance(a, b), [a.nu, b.nu])
    }

    fn survival(&self, y: f64, at: Setting) -> f64 {
        student_tails(at.nu, (y - at.eta) / at.dispersion).1
    }

    fn draw(&self, at: Setting, rng: &mut Rng) -> f64 {
        at.eta + at.dispersion * normal(rng) * draw_stretch(at.nu, rng)
    }
}
