//! Starts near a peak, made by moving units between its classes: part of one class goes to another,
//! or one class is merged away and takes part of another (Ueda, Nakano, Ghahramani and Hinton
//! 2000).

use super::climber::{Climber, Start};
use super::regrouping::{Score, regroupings};
use super::slabs::slabs;
use super::starts::hop;
use super::views::{View, distances, measurements, views};
use crate::assignment::ascending;
use crate::model::{Evaluation, Model};
use crate::random::{Rng, categorical};
use crate::vector::sum;
use rand::Rng as _;
use rand::seq::IndexedRandom;

/// The kinds of change that the starts take in turn.
pub const KINDS: usize = 6;

pub struct Neighbours<'a> {
    model: &'a Model<'a>,
    frequency: Vec<f64>,
    views: Vec<View>,
    /// For measurements without covariates: the units sorted by the first, and the raw columns.
    sorted: Option<(Vec<usize>, View)>,
    slabs: Vec<Vec<usize>>,
}

/// A peak as the units see it.
pub struct Partition<'a> {
    free: &'a [f64],
    classes: Vec<u8>,
    log_lik: Vec<f64>,
    /// For each class, how many units no other class would explain.
    exclusive: Vec<f64>,
}

impl Partition<'_> {
    /// A class that is light, or that copies another, is the likeliest to be misplaced.
    fn misplaced(&self, rng: &mut Rng) -> usize {
        let power = 2.0 * rng.random::<f64>();
        let chances: Vec<f64> = self.exclusive.iter().map(|own| (1.0 + own).powf(-power)).collect();
        categorical(&chances, rng)
    }
}

/// An index, the likelier the lower its key.
fn among_lowest(keys: &[f64], rng: &mut Rng) -> usize {
    let order: Vec<usize> = ascending(keys).into_iter().filter(|&i| keys[i].is_finite()).collect();
    order.get((rng.random::<f64>().powi(2) * order.len() as f64) as usize).copied().unwrap_or(0)
}

impl<'a> Neighbours<'a> {
    pub fn new(model: &'a Model<'a>) -> Self {
        let sorted = measurements(model).map(|raw| (ascending(&raw[0]), raw));
        let several = sorted.as_ref().filter(|(_, raw)| raw.len() > 1);
        let slabs = several.map_or_else(Vec::new, |(_, raw)| slabs(raw));
        Self { model, frequency: model.frequencies(), views: views(model), sorted, slabs }
    }

    pub fn partition<'b>(&self, free: &'b [f64]) -> Partition<'b> {
        let (model, working) = (self.model, self.model.decoded(free));
        let (mut classes, mut exclusive) = (Vec::new(), vec![0.0; model.k()]);
        for ((class, share), frequency) in model.classify(&working).into_iter().zip(&self.frequency)
        {
            classes.push(class);
            exclusive[usize::from(class)] += frequency * share.powi(16);
        }
        let (mut log_lik, mut at) = (Vec::new(), Evaluation::new(&model.batches, model.k()));
        for batch in model.batches.iter() {
            batch.evaluate(&model.layout, &working, &mut at);
            let per_row = |unit: usize| at.log_lik[unit] / batch.block.rows_of(unit).len() as f64;
            log_lik.extend((0..batch.block.units().sources.len()).map(per_row));
        }
        Partition { free, classes, log_lik, exclusive }
    }

    /// Starts that share the data's clusters out among the classes. One response has too few ways.
    pub fn regrouped(&self, free: &[f64], climber: &Climber, rng: &mut Rng) -> Vec<Start> {
        if self.model.spec.responses() == 1 {
            return Vec::new();
        }
        let (view, exact) = (&self.views[rng.random_range(0..self.views.len())], climber.score());
        let score: &dyn Score = exact.as_ref().map_or(view, |exact| exact);
        let classes = regroupings((view, &self.frequency), score, self.model.k(), rng).into_iter();
        classes.map(|classes| Start { free: free.to_vec(), classes: Some(classes) }).collect()
    }

    /// The starts that every peak gets: a component of known class trades places with another, or
    /// one of the least needed components goes to a slab.
    pub fn systematic(&self, peak: &Partition, rng: &mut Rng) -> Vec<Start> {
        let free = peak.free;
        let (layout, k) = (&self.model.layout, self.model.k());
        let swap = |(a, b): (usize, usize)| {
            let (mut order, mut free): (Vec<usize>, _) = ((0..k).collect(), free.to_vec());
            order.swap(a, b);
            layout.permute(&order, &mut free);
            Start { free, classes: None }
        };
        let pairs = (0..layout.known()).flat_map(|a| (a + 1..k).map(move |b| (a, b)));
        let mut starts: Vec<Start> = pairs.map(swap).collect();
        for slab in &self.slabs {
            for freed in ascending(&peak.exclusive).into_iter().take(3) {
                let mut classes = peak.classes.clone();
                self.merge_away(&self.views[0], &mut classes, freed as u8, rng);
                slab.iter().for_each(|&unit| classes[unit] = freed as u8);
                starts.push(Start { free: free.to_vec(), classes: Some(classes) });
            }
        }
        starts
    }

    /// Whether the start with this number only moves units between classes.
    pub fn is_transfer(number: usize) -> bool {
        matches!(number % KINDS, 1 | 4 | 5)
    }

    /// The start with this number. Numbers take the kinds of change in turn, so that none is left
    /// out by chance.
    pub fn start(&self, peak: &Partition, number: usize, rng: &mut Rng) -> Start {
        let (view, mut classes) =
            (&self.views[rng.random_range(0..self.views.len())], peak.classes.clone());
        match number % KINDS {
            0 => self.merge_and_split(view, peak, &mut classes, None, rng),
            1 | 4 => _ = self.transfer(view, &mut classes, None, rng),
            2 => {
                return Start {
                    free: hop(self.model, peak.free, peak.misplaced(rng), rng),
                    classes: None,
                };
            }
            3 => self.merge_and_split(
                view,
                peak,
                &mut classes,
                self.clump(peak, number / KINDS, rng),
                rng,
            ),
            _ => {
                let receiver = self.transfer(view, &mut classes, None, rng);
                self.transfer(view, &mut classes, Some((receiver, &peak.classes)), rng);
            }
        }
        Start { free: peak.free.to_vec(), classes: Some(classes) }
    }

    /// Some of the `candidates` that lie together: those nearer to one seed than to a few others,
    /// which are spread out as k-means++ spreads them.
    fn part(&self, view: &View, candidates: impl Fn(usize) -> bool, rng: &mut Rng) -> Vec<usize> {
        let weights = self.frequency.iter().enumerate();
        let weights: Vec<f64> = weights.map(|(unit, f)| f * f64::from(candidates(unit))).collect();
        let mut nearest = distances(view, categorical(&weights, rng));
        let mut members = vec![true; weights.len()];
        let seeds = rng.random_range(2..=4);
        let own = rng.random_range(0..seeds);
        for seed in 1..seeds {
            let chances: Vec<f64> = weights.iter().zip(&nearest).map(|(w, d)| w * d * d).collect();
            let further = distances(view, categorical(&chances, rng));
            for ((member, nearest), further) in members.iter_mut().zip(&mut nearest).zip(further) {
                let won = further < *nearest;
                *member = if seed == own { won } else { *member && !won };
                *nearest = nearest.min(further);
            }
        }
        (0..weights.len()).filter(|&unit| members[unit] && weights[unit] > 0.0).collect()
    }

    /// A class other than that of some `units`, the likelier the nearer its centre is to theirs.
    fn nearby_class(&self, view: &View, classes: &[u8], units: &[usize], rng: &mut Rng) -> u8 {
        let (k, own) = (self.model.k(), units.first().map(|&unit| usize::from(classes[unit])));
        let by_class = |column: &[f64]| {
            let mut sums = vec![0.0; k];
            classes.iter().zip(column).for_each(|(&class, x)| sums[usize::from(class)] += x);
            sums
        };
        let (counts, mut gaps) = (by_class(&vec![1.0; classes.len()]), vec![0.0; k]);
        for column in view {
            let centre = units.iter().map(|&unit| column[unit]).sum::<f64>() / units.len() as f64;
            for ((gap, sum), count) in gaps.iter_mut().zip(by_class(column)).zip(&counts) {
                *gap += if *count > 0.0 { (sum / count - centre).powi(2) } else { 0.0 };
            }
        }
        own.into_iter().for_each(|own| gaps[own] = f64::INFINITY);
        among_lowest(&gaps, rng) as u8
    }

    /// Moves part of a class to another, and returns that one. `from` names a class as it once was.
    fn transfer(
        &self,
        view: &View,
        classes: &mut [u8],
        from: Option<(u8, &[u8])>,
        rng: &mut Rng,
    ) -> u8 {
        let (class, members) =
            from.unwrap_or((classes[categorical(&self.frequency, rng)], classes));
        let part = self.part(view, |unit| members[unit] == class, rng);
        let receiver = self.nearby_class(view, classes, &part, rng);
        part.into_iter().for_each(|unit| classes[unit] = receiver);
        receiver
    }

    fn merge_away(&self, view: &View, classes: &mut [u8], freed: u8, rng: &mut Rng) {
        let units: Vec<usize> = (0..classes.len()).filter(|&unit| classes[unit] == freed).collect();
        let heir = self.nearby_class(view, classes, &units, rng);
        units.into_iter().for_each(|unit| classes[unit] = heir);
    }

    /// Merges a class away, and gives it the `chosen` units or else part of any class.
    fn merge_and_split(
        &self,
        view: &View,
        peak: &Partition,
        classes: &mut [u8],
        chosen: Option<Vec<usize>>,
        rng: &mut Rng,
    ) {
        let freed = peak.misplaced(rng) as u8;
        self.merge_away(view, classes, freed, rng);
        let part = chosen.unwrap_or_else(|| {
            // A class that explains its units badly is the likeliest to hold two.
            let best = peak.log_lik.iter().copied().fold(f64::MIN, f64::max);
            let misfits = peak.log_lik.iter().zip(&self.frequency);
            let chances: Vec<f64> =
                misfits.map(|(x, f)| f * (1e-3 + best - x).min(1e6).powi(3)).collect();
            let class = classes[categorical(&chances, rng)];
            self.part(view, |unit| classes[unit] == class, rng)
        });
        part.into_iter().for_each(|unit| classes[unit] = freed);
    }

    /// Units that lie far closer together than the peak's density can explain. Each `turn` looks
    /// for another number of them.
    fn clump(&self, peak: &Partition, turn: usize, rng: &mut Rng) -> Option<Vec<usize>> {
        let (order, view) = self.sorted.as_ref()?;
        let sizes: Vec<usize> =
            [32, 8, 128].into_iter().filter(|size| 4 * size < order.len()).collect();
        let size = *sizes.get(turn).or(sizes.choose(rng))?;
        let stride = size / 4;
        let sparseness = |run: &[usize]| {
            let gap = |a: usize, b: usize| view.iter().map(|x| (x[a] - x[b]).powi(2)).sum::<f64>();
            let reach = gap(run[0], run[size / 2]).max(gap(run[size / 2], run[size]));
            let units = sum(&run.iter().map(|&unit| self.frequency[unit]).collect::<Vec<_>>());
            0.5 * view.len() as f64 * reach.ln() + peak.log_lik[run[size / 2]] - units.ln()
        };
        let keys: Vec<f64> = order.windows(size + 1).step_by(stride).map(sparseness).collect();
        let rank = if turn < sizes.len() { 0 } else { rng.random_range(0..keys.len().min(8)) };
        let from = distances(view, order[ascending(&keys)[rank] * stride + size / 2]);
        let mut units: Vec<usize> = (0..from.len()).collect();
        units.select_nth_unstable_by(size, |&a, &b| from[a].total_cmp(&from[b]));
        units.truncate(size);
        Some(units)
    }
}
