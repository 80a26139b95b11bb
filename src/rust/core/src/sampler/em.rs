//! EM steps for a mixture of multivariate normals. From a rough start they get near a mode in far
//! fewer passes over the rows than BFGS. They ignore the priors, so BFGS has the last word.

use crate::Monitor;
use crate::model::spec::{ComponentSpec, SharesSpec};
use crate::model::transform::read_whitener;
use crate::model::{Evaluation, Model};
use crate::vector::square::{cholesky, invert_lower};
use crate::vector::{Buffer, add_dots, columns, multiply, sum};
use nalgebra::DMatrix;

const MOST_STEPS: usize = 60;
const TOLERANCE: f64 = 1e-3;

pub fn applies(model: &Model) -> bool {
    matches!(
        model.spec.components,
        ComponentSpec::Multinormal(crate::model::spec::MultinormalSpec { shared: false, .. })
    ) && model.data.group.is_none()
}

kernel! {
    /// Adds the rows' products of `(1, y)`, each times its claim, on and above the diagonal.
    fn add_rows(moments: &mut DMatrix<f64>, y: &[Buffer], claim: &[f64], weighted: &mut [f64]) {
        moments[0] += sum(claim);
        for (j, products) in moments.as_mut_slice().chunks_mut(y.len() + 1).skip(1).enumerate() {
            multiply(weighted, claim, &y[j]);
            products[0] += sum(weighted);
            add_dots(&mut products[1..], weighted, &y[..=j]);
        }
    }
}

/// Fits a component to its rows, as far as they and not the priors would decide.
fn fit(moments: &DMatrix<f64>, size: usize, own: &mut [f64]) {
    let (count, (mu, covariance)) = (moments[0], own.split_at_mut(size));
    if count > 0.5 {
        (0..size).for_each(|j| mu[j] = moments[(0, j + 1)] / count);
    }
    // Two more rows on the diagonal keep a small component from flattening.
    let entry = |j: usize, l: usize| {
        (moments[(j.min(l) + 1, j.max(l) + 1)] / count - mu[j] * mu[l])
            * if j == l { 1.0 + 2.0 / count } else { 1.0 }
    };
    if count > size as f64 + 2.0 {
        let mut matrix: Vec<f64> = (0..size * size).map(|i| entry(i / size, i % size)).collect();
        if cholesky(&mut matrix, size).is_some() {
            invert_lower(&mut matrix, size);
            read_whitener(&matrix, size, covariance);
        }
    }
}

/// Where EM leads from `free`. It gives up where its pace could not lift the log likelihood to `floor`.
pub fn settle(model: &Model, monitor: &Monitor, free: &[f64], floor: f64) -> Vec<f64> {
    let (layout, size) = (&model.layout, model.spec.components.responses());
    let mut at = Evaluation::new(&model.batches, model.k());
    let (mut working, mut before) = (layout.decoded(free), f64::NEG_INFINITY);
    let mut moments = vec![DMatrix::zeros(size + 1, size + 1); model.k()];
    for step in 0..MOST_STEPS {
        let mut log_lik = 0.0;
        moments.iter_mut().for_each(|moments| moments.fill(0.0));
        for batch in model.batches.iter().take_while(|_| monitor.check().is_ok()) {
            log_lik += batch.evaluate(layout, &working, &mut at);
            let frequency = &batch.block.rows.frequency;
            let [claim, weighted] = columns(&mut at.scratch, frequency.len());
            for (moments, membership) in moments.iter_mut().zip(at.membership.chunks(claim.len())) {
                multiply(claim, membership, frequency);
                add_rows(moments, batch.rows.measurements(), claim, weighted);
            }
        }
        let gain = (log_lik - before).abs();
        if gain < TOLERANCE || log_lik + gain * ((MOST_STEPS - step) as f64) < floor {
            break;
        }
        for (c, moments) in moments.iter().enumerate() {
            if let SharesSpec::Dirichlet(_) = model.spec.shares {
                working[layout.share(c)].fill((moments[0] + 1.0).ln());
            }
            fit(moments, size, &mut working[layout.own(c)]);
        }
        before = log_lik;
    }
    layout.encoded(&working)
}
