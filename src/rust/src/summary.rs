//! Summaries of draws, and the stable sum.

use crate::convert::{answer, numbers_of};
use crate::supervise::supervise;
use extendr_api::prelude::*;
use mazeru_core::diagnostics::{Summary, summarise};
use mazeru_core::posterior::reduce::Reduction;

pub fn summary_columns(summaries: &[Summary]) -> List {
    list!(
        mean = numbers_of(summaries, |s| s.mean),
        median = numbers_of(summaries, |s| s.median),
        sd = numbers_of(summaries, |s| s.sd),
        mad = numbers_of(summaries, |s| s.mad),
        q5 = numbers_of(summaries, |s| s.q5),
        q95 = numbers_of(summaries, |s| s.q95),
        rhat = numbers_of(summaries, |s| s.rhat),
        ess_bulk = numbers_of(summaries, |s| s.ess_bulk),
        ess_tail = numbers_of(summaries, |s| s.ess_tail)
    )
}

#[extendr]
fn core_summarise(draws: &[f64], iterations: i32, chains: i32, run: Robj) -> Robj {
    answer(|| {
        let (iterations, chains) = (iterations as usize, chains as usize);
        Ok(summary_columns(&supervise(&run, |monitor| {
            summarise(draws, iterations, chains, monitor)
        })?))
    })
}

/// The median and central interval of each run of `count` draws.
#[extendr]
fn core_intervals(draws: &[f64], count: i32, prob: f64, run: Robj) -> Robj {
    answer(|| {
        supervise(&run, |monitor| {
            Reduction::Interval(prob).of_columns(draws, count as usize, monitor)
        })
    })
}

#[extendr]
fn core_log_sum_exp(values: &[f64]) -> f64 {
    mazeru_core::vector::math::log_sum_exp(values)
}

extendr_module! {
    mod summary;
    fn core_summarise;
    fn core_intervals;
    fn core_log_sum_exp;
}
