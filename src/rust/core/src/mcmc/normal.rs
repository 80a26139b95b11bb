//! A normal approximation to one region of the target. Its covariance is also NUTS's metric there.

use crate::random::{self, Rng};
use crate::vector::PackedMatrix;
use nalgebra::{DMatrix, DVector};

/// No direction of Laplace's approximation is wider than this. The coordinates are of unit scale.
const WIDEST: f64 = 30.0;

/// `point = centre + factor * z`, with a lower triangular factor.
#[derive(Clone)]
pub struct Normal {
    pub centre: Vec<f64>,
    pub factor: DMatrix<f64>,
    /// The log determinant of the factor.
    pub ln_volume: f64,
    /// The leapfrog step that suits this normal.
    pub step: f64,
    pub(super) forward: PackedMatrix,
    pub(super) transposed: PackedMatrix,
    pub(super) inverse: PackedMatrix,
}

/// `vectors * f(values)` for a symmetric matrix: a square root of the matrix `f(matrix)^2`.
fn spectral_root(matrix: DMatrix<f64>, f: impl Fn(f64) -> f64) -> Option<DMatrix<f64>> {
    let limit = 100 * matrix.nrows();
    let finite = matrix.iter().all(|entry| entry.is_finite());
    let eigen = finite.then(|| matrix.try_symmetric_eigen(1e-14, limit)).flatten()?;
    let mut root = eigen.eigenvectors;
    root.column_iter_mut().zip(&eigen.eigenvalues).for_each(|(mut column, &x)| column *= f(x));
    Some(root)
}

/// The mean of `points`, and the sum of the outer products of their deviations.
pub fn scatter(points: &[&[f64]]) -> (DVector<f64>, DMatrix<f64>) {
    let mut deviations = DMatrix::from_fn(points[0].len(), points.len(), |j, i| points[i][j]);
    let mean = deviations.column_mean();
    deviations.column_iter_mut().for_each(|mut column| column -= &mean);
    (mean, &deviations * deviations.transpose())
}

impl Normal {
    fn new(centre: Vec<f64>, factor: DMatrix<f64>) -> Option<Self> {
        let size = centre.len();
        let inverse = factor.solve_lower_triangular(&DMatrix::identity(size, size))?;
        let usable = inverse.iter().chain(&factor).chain(&centre).all(|entry| entry.is_finite());
        usable.then(|| Self {
            ln_volume: factor.diagonal().iter().map(|entry| entry.abs().ln()).sum(),
            step: Self::normal_step(size),
            forward: PackedMatrix::new(&factor),
            transposed: PackedMatrix::new(&factor.transpose()),
            inverse: PackedMatrix::new(&inverse),
            centre,
            factor,
        })
    }

    /// Rough nanoseconds for one product with the factor.
    pub fn cost(&self) -> f64 {
        let size = self.centre.len() as f64;
        20.0 + size * (2.0 + 0.06 * size)
    }

    pub fn inverse_factor(&self) -> DMatrix<f64> {
        let identity = DMatrix::identity(self.centre.len(), self.centre.len());
        self.factor.solve_lower_triangular(&identity).unwrap_or(identity)
    }

    /// About the step at which NUTS accepts 80% on a standard normal.
    pub fn normal_step(dimension: usize) -> f64 {
        1.35 * (dimension as f64).powf(-0.22)
    }

    pub fn from_covariance(centre: Vec<f64>, covariance: DMatrix<f64>) -> Option<Self> {
        Self::new(centre, covariance.cholesky()?.unpack())
    }

    /// From any square root of the covariance; QR keeps the digits that squaring it would lose.
    pub fn from_root(centre: Vec<f64>, root: &DMatrix<f64>) -> Option<Self> {
        let mut factor = root.transpose().qr().r().transpose();
        for (j, mut column) in factor.column_iter_mut().enumerate() {
            column *= column[j].signum();
        }
        Self::new(centre, factor)
    }

    /// From minus the Hessian. Directions that are flat or curve upwards get a bounded width.
    pub fn from_curvature(centre: Vec<f64>, curvature: &DMatrix<f64>) -> Option<Self> {
        let size = centre.len();
        // With both axes reversed, the inverse of Cholesky's factor is the one that is wanted.
        let flip = |i: usize| size - 1 - i;
        let reversed = DMatrix::from_fn(size, size, |i, j| {
            0.5 * (curvature[(flip(i), flip(j))] + curvature[(flip(j), flip(i))])
        });
        let direct = reversed.cholesky().and_then(|lower| {
            let inverse = DMatrix::from_fn(size, size, |i, j| {
                if j <= i { lower.l_dirty()[(flip(j), flip(i))] } else { 0.0 }
            });
            let factor = inverse.solve_lower_triangular(&DMatrix::identity(size, size))?;
            (factor.amax() < WIDEST).then_some(factor)
        });
        if let Some(factor) = direct {
            return Self::new(centre, factor);
        }
        let width = curvature.diagonal().map(|entry| entry.abs().max(1e-6).sqrt().recip());
        let scaled = DMatrix::from_fn(size, size, |i, j| {
            0.5 * (curvature[(i, j)] + curvature[(j, i)]) * width[i] * width[j]
        });
        let mut root = spectral_root(scaled, |value| value.abs().max(1e-12).sqrt().recip())?;
        root.row_iter_mut().zip(&width).for_each(|(mut row, &width)| row *= width);
        root.column_iter_mut().for_each(|mut column| column /= (column.amax() / WIDEST).max(1.0));
        Self::from_root(centre, &root)
    }

    /// A better normal from draws and their gradients. The covariance is the geometric mean of the
    /// draws' and of the inverse of the gradients', which is exact for a normal after few draws.
    pub fn refitted(&self, points: &[&[f64]], gradients: &[&[f64]]) -> Option<Self> {
        const PRIOR_DRAWS: f64 = 3.0;
        let size = self.centre.len();
        let covariance = |vectors: &[&[f64]], map: &dyn Fn(&[f64], &mut [f64])| {
            let mut mapped = vec![0.0; size * vectors.len()];
            vectors.iter().zip(mapped.chunks_mut(size)).for_each(|(vector, out)| map(vector, out));
            let (mean, sum) = scatter(&mapped.chunks(size).collect::<Vec<_>>());
            let prior = DMatrix::identity(size, size) * PRIOR_DRAWS;
            (mean, (sum + prior) / (vectors.len() as f64 + PRIOR_DRAWS))
        };
        let (mean, spread) = covariance(points, &|point, z| _ = self.whiten(point, z));
        let (pull, pulls) =
            covariance(gradients, &|g, out| self.transposed.add_product(1.0, g, out));
        let spread = spread.cholesky()?.unpack();
        let inner = spread.transpose() * pulls * &spread;
        let root = spread * spectral_root(inner, |value| value.max(1e-12).powf(-0.25))?;
        // Gradients average to zero, so what they do average to corrects the mean.
        let mean = mean + &root * (root.transpose() * pull);
        let mut centre = vec![0.0; size];
        self.colour(mean.as_slice(), &mut centre);
        Self::from_root(centre, &(&self.factor * root))
    }

    /// Writes the normal's coordinates of `point` to `z`, and returns their squared length.
    pub fn whiten(&self, point: &[f64], z: &mut [f64]) -> f64 {
        whiten(self, point, z, &mut vec![0.0; z.len()])
    }

    /// Like `whiten`, with scratch space from the caller.
    pub fn whiten_with(&self, point: &[f64], z: &mut [f64], scratch: &mut [f64]) -> f64 {
        whiten(self, point, z, scratch)
    }

    pub fn colour(&self, z: &[f64], point: &mut [f64]) {
        colour(self, z, point);
    }

    /// Whether this normal lies where `other` does, and is not much wider.
    pub fn resembles(&self, other: &Self) -> bool {
        let size = self.centre.len() as f64;
        let distance = other.whiten(&self.centre, &mut self.centre.clone());
        distance < size && self.ln_volume - other.ln_volume < 0.25 * size
    }

    /// A normal draw, `spread` times as wide as the normal.
    pub fn draw(&self, spread: f64, rng: &mut Rng) -> Vec<f64> {
        let z: Vec<f64> = self.centre.iter().map(|_| spread * random::normal(rng)).collect();
        let mut point = vec![0.0; z.len()];
        self.colour(&z, &mut point);
        point
    }

    /// The same normal after a map of the points: exact if that is linear, else to first order.
    pub fn mapped(&self, map: impl Fn(&mut [f64])) -> Option<Self> {
        const NUDGE: f64 = 1e-3;
        let (mut centre, mut root) = (self.centre.clone(), self.factor.clone());
        map(&mut centre);
        for column in root.as_mut_slice().chunks_mut(centre.len()) {
            column.iter_mut().zip(&self.centre).for_each(|(x, centre)| *x = centre + NUDGE * *x);
            map(column);
            column.iter_mut().zip(&centre).for_each(|(x, centre)| *x = (*x - centre) / NUDGE);
        }
        Some(Self { step: self.step, ..Self::from_root(centre, &root)? })
    }
}

kernel! {
    fn whiten(normal: &Normal, point: &[f64], z: &mut [f64], deviation: &mut [f64]) -> f64 {
        for ((deviation, x), centre) in deviation.iter_mut().zip(point).zip(&normal.centre) {
            *deviation = x - centre;
        }
        z.fill(0.0);
        normal.inverse.add_product(1.0, deviation, z);
        crate::vector::dot(z, z)
    }

    fn colour(normal: &Normal, z: &[f64], point: &mut [f64]) {
        point.copy_from_slice(&normal.centre);
        normal.forward.add_product(1.0, z, point);
    }
}
