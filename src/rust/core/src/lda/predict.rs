//! The likelihood and the replicates of single purchases, from draws of `theta` and `phi`.

use super::corpus::{Corpus, Pair};
use super::draws::Draws;
use crate::random::stream;
use crate::vector::math::ln;
use crate::{Monitor, Result};
use rand::Rng as _;
use rayon::prelude::*;

/// The most numbers that are held at a time.
const MOST_HELD: usize = 25_000_000;

/// The draws of some rows, one after another.
fn rows(draws: &Draws, rows: &[usize], monitor: &Monitor) -> Result<Vec<f64>> {
    let width = draws.layout().topics * draws.count();
    let mut table = vec![0.0; rows.len() * width];
    let fill = |(out, &row)| monitor.check().map(|()| draws.row(row, out));
    table.par_chunks_mut(width).zip(rows).try_for_each(fill)?;
    Ok(table)
}

/// Has `fill` make each pair's entry of `out` from its log likelihood, which it may reorder. The
/// customers come in lots, and each lot meets one item at a time.
pub fn each_log_lik<T: Send>(
    draws: Draws,
    corpus: &Corpus,
    out: impl Iterator<Item = T>,
    fill: impl Fn(&mut [f64], T) + Sync,
    monitor: &Monitor,
) -> Result<()> {
    monitor.plan(corpus.pairs.len());
    let (draws, layout) = (draws.with_items(monitor)?, corpus.layout);
    let width = layout.topics * draws.count();
    let mut by_customer: Vec<Vec<_>> = (0..layout.customers).map(|_| Vec::new()).collect();
    for (pair, out) in corpus.pairs.iter().zip(out) {
        by_customer[pair.customer as usize].push((pair.item as usize, out));
    }
    let wanted: Vec<usize> =
        (0..layout.customers).filter(|&d| !by_customer[d].is_empty()).collect();
    for lot in wanted.chunks((MOST_HELD / width).max(1)) {
        let thetas = rows(&draws, lot, monitor)?;
        let mut by_item: Vec<Vec<_>> = (0..layout.items).map(|_| Vec::new()).collect();
        for (theta, &customer) in thetas.chunks(width).zip(lot) {
            for (item, out) in std::mem::take(&mut by_customer[customer]) {
                by_item[item].push((theta, out));
            }
        }
        by_item
            .into_par_iter()
            .enumerate()
            .filter(|(_, pairs)| !pairs.is_empty())
            .try_for_each_init(
                || (vec![0.0; width], vec![0.0; draws.count()]),
                |(phi, values), (item, pairs)| {
                    draws.row(layout.customers + item, phi);
                    pairs.into_iter().try_for_each(|(theta, out)| {
                        log_lik(theta, phi, values);
                        fill(values, out);
                        monitor.advance(1)
                    })
                },
            )?;
    }
    Ok(())
}

kernel! {
    /// ln of the sum over topics of theta[customer, topic] * phi[topic, item].
    fn log_lik(theta: &[f64], phi: &[f64], out: &mut [f64]) {
        out.fill(f64::MIN_POSITIVE);
        for (theta, phi) in theta.chunks(out.len()).zip(phi.chunks(out.len())) {
            out.iter_mut().zip(theta.iter().zip(phi)).for_each(|(p, (theta, phi))| *p += theta * phi);
        }
        out.iter_mut().for_each(|p| *p = ln(*p));
    }
}

/// A column per pair: a new item for its customer, counted from 1.
pub fn replicate(
    draws: Draws,
    corpus: &Corpus,
    seed: u64,
    monitor: &Monitor,
    out: &mut [f64],
) -> Result<()> {
    monitor.plan(draws.count());
    let (draws, layout) = (draws.with_items(monitor)?, corpus.layout);
    let (k, all): (_, Vec<usize>) = (layout.topics, (0..layout.rows()).collect());
    let lot = (MOST_HELD / (layout.size() + corpus.pairs.len())).clamp(1, 64);
    for start in (0..draws.count()).step_by(lot) {
        let part = draws.part(start..draws.count().min(start + lot))?;
        let table = rows(&part, &all, monitor)?;
        let one = |place: usize| {
            let value = |row: usize, topic: usize| table[(row * k + topic) * part.count() + place];
            let theta = cumulative(layout.customers, k, value);
            let phi = cumulative(k, layout.items, |t, item| value(layout.customers + item, t));
            let rng = &mut stream(seed, (start + place) as u64);
            let mut pick = |totals: &[f64]| {
                let target = rng.random::<f64>() * totals[totals.len() - 1];
                totals.partition_point(|&total| total <= target).min(totals.len() - 1)
            };
            let buy = |pair: &Pair| {
                let topic = pick(&theta[pair.customer as usize * k..][..k]);
                pick(&phi[topic * layout.items..][..layout.items]) as u32 + 1
            };
            monitor.advance(1).map(|()| corpus.pairs.iter().map(buy).collect::<Vec<u32>>())
        };
        let bought: Vec<_> = (0..part.count()).into_par_iter().map(one).collect::<Result<_>>()?;
        for (pair, column) in out.chunks_mut(draws.count()).enumerate() {
            column[start..].iter_mut().zip(&bought).for_each(|(x, items)| *x = items[pair].into());
        }
    }
    Ok(())
}

/// The running sums of `count` lists of `length` values, one list after another.
fn cumulative(count: usize, length: usize, value: impl Fn(usize, usize) -> f64) -> Vec<f64> {
    let value = &value;
    let list = |list| {
        (0..length).scan(0.0, move |total, i| {
            *total += value(list, i);
            Some(*total)
        })
    };
    (0..count).flat_map(list).collect()
}
