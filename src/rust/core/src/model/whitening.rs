//! A second set of coordinates for multivariate normal components: the map that whitens their rows.
//!
//! Measurement j has the standard normal residual `w y_j - u . y_earlier - b`. A component with a
//! few dozen rows is almost normal in `(b, w, u)`, and far from it in its means, log scales and
//! slopes. For a nearly empty one the reverse holds, so the sampler chooses.

use super::Model;
use super::spec::ComponentSpec;
use super::transform::lower_index;
use crate::vector::dot;

#[derive(Clone, Copy)]
pub struct Whitening {
    k: usize,
    size: usize,
    /// The free parameters of one component.
    width: usize,
}

impl Whitening {
    /// None unless each component has a covariance of its own, and rows to whiten.
    pub fn of(Model { spec, layout, .. }: &Model) -> Option<Self> {
        match &spec.components {
            ComponentSpec::Multinormal(normal) if !normal.shared && !spec.prior_only => {
                let (size, width) = (normal.measurements.len(), layout.own_free(0).len());
                Some(Self { k: spec.k, size, width })
            }
            _ => None,
        }
    }

    /// Each component's means, scales and slopes.
    fn components(self, point: &mut [f64]) -> impl Iterator<Item = [&mut [f64]; 3]> {
        point.chunks_mut(self.width).take(self.k).map(move |own| {
            let (means, rest) = own.split_at_mut(self.size);
            let (scales, slopes) = rest.split_at_mut(self.size);
            [means, scales, slopes]
        })
    }

    /// Turns the usual free parameters into these coordinates.
    pub fn apply(self, point: &mut [f64]) {
        for [means, scales, slopes] in self.components(point) {
            scales.iter_mut().for_each(|ln_tau| *ln_tau = (-*ln_tau).exp());
            for j in (0..self.size).rev() {
                let slopes = &mut slopes[lower_index(j, 0)..][..j];
                slopes.iter_mut().zip(&*scales).for_each(|(slope, w)| *slope *= w);
                means[j] = means[j] * scales[j] - dot(slopes, means);
            }
        }
    }

    /// The inverse of `apply`. Returns its log Jacobian, which is NaN where a `w` is negative.
    pub fn undo(self, point: &mut [f64]) -> f64 {
        let mut jacobian = 0.0;
        for [means, scales, slopes] in self.components(point) {
            scales.iter_mut().for_each(|w| *w = 1.0 / *w);
            for j in 0..self.size {
                let slopes = &mut slopes[lower_index(j, 0)..][..j];
                means[j] = (means[j] + dot(slopes, means)) * scales[j];
                slopes.iter_mut().zip(&*scales).for_each(|(slope, tau)| *slope *= tau);
            }
            for (j, tau) in scales.iter_mut().enumerate() {
                *tau = tau.ln();
                jacobian += self.power(j) * *tau;
            }
        }
        jacobian
    }

    /// How often the scale of measurement `j` enters the Jacobian.
    fn power(self, j: usize) -> f64 {
        (self.size + 1 - j) as f64
    }

    /// Turns a gradient by the `usual` parameters into one by `point`, the Jacobian's included.
    pub fn pull_back(self, point: &[f64], usual: &[f64], gradient: &mut [f64]) {
        let values = point.chunks(self.width).zip(usual.chunks(self.width));
        for ([by_mean, by_scale, by_slope], (own, usual)) in self.components(gradient).zip(values) {
            let ((w, u), means) = (own[self.size..].split_at(self.size), &usual[..self.size]);
            for j in (0..self.size).rev() {
                let pull = by_mean[j] / w[j];
                by_scale[j] = -(by_scale[j] + self.power(j) + by_mean[j] * means[j]) / w[j];
                by_mean[j] = pull;
                for (l, at) in (lower_index(j, 0)..).take(j).enumerate() {
                    by_slope[at] /= w[l];
                    by_scale[l] += by_slope[at] * u[at];
                    by_mean[l] += pull * u[at];
                    by_slope[at] += pull * means[l];
                }
            }
        }
    }
}
