//! Takes a start to the peak above it: by EM where the components are conjugate, else by BFGS.

use super::augmentation::Augmentation;
use super::regrouping::Exact;
use super::statistics::Statistics;
use super::tuning::{LIGHT_SHARE, LIGHT_UNITS, NEGLIGIBLE, TOLERANCE};
use crate::Monitor;
use crate::assignment::cheapest;
use crate::mcmc::{Point, climb};
use crate::model::{Class, Evaluator, Model};
use std::sync::OnceLock;

pub struct Start {
    pub free: Vec<f64>,
    /// If set, the parameters are first fitted to these classes of the distinct units.
    pub classes: Option<Vec<u8>>,
}

#[derive(Clone)]
pub struct Peak {
    pub point: Point,
    pub log_lik: f64,
    /// The height, plus the log volume that the peak would have if every unit's class were known.
    /// A spike on a few rows is high, but has no volume.
    pub rough_mass: f64,
    /// Each component's number of units.
    sizes: Vec<f64>,
    firm_classes: OnceLock<Vec<Option<u8>>>,
}

/// The units of the largest class that counts as light.
pub fn light_size(model: &Model) -> f64 {
    LIGHT_UNITS.max(LIGHT_SHARE * model.units()).min(0.25 * model.units() / model.k() as f64)
}

impl Peak {
    pub fn has_light_class(&self, model: &Model) -> bool {
        self.sizes.iter().any(|&units| units <= light_size(model))
    }

    /// The rough mass below which a peak cannot matter beside this one. Touching components have
    /// more volume than the rough mass allows for.
    pub fn floor(&self, model: &Model) -> f64 {
        self.rough_mass - 2.0 * NEGLIGIBLE - model.layout.component_dimension() as f64
    }

    /// Whether the peaks are equally high, and their components can be paired off within about a
    /// posterior standard deviation.
    pub fn repeats(&self, other: &Self, model: &Model) -> bool {
        if (self.point.log_density - other.point.log_density).abs() > 0.5 {
            return false;
        }
        let width = model.layout.component_dimension();
        let (mut own, mut others) = (Vec::new(), Vec::new());
        model.layout.features(&self.point.position, &mut own);
        model.layout.features(&other.point.position, &mut others);
        let distance = |a: usize, b: usize| {
            let gaps = own[a * width..][..width].iter().zip(&others[b * width..]);
            let units = 1.0 + self.sizes[a].min(other.sizes[b]);
            gaps.map(|(a, b)| (a - b).powi(2)).sum::<f64>() * units.min(400.0)
        };
        let order = model.layout.cheapest_order(distance);
        let paired = order.into_iter().enumerate().map(|(a, b)| distance(a, b));
        paired.sum::<f64>() < 4.0 + 0.25 * width as f64
    }
}

/// The peaks, best first, between which a sampler needs jumps to cross. Data augmentation moves a
/// light class by itself, so with it two peaks count as one if they differ in no more than that.
pub fn isolated<'p>(peaks: &'p [Peak], model: &Model, is_augmented: bool) -> Vec<&'p Peak> {
    if !is_augmented || peaks.len() == 1 {
        return peaks.iter().collect();
    }
    let (k, light) = (model.k(), light_size(model));
    let firm_classes = |peak: &Peak| -> Vec<Option<u8>> {
        let is_firm = |&(c, share): &(u8, f64)| share > 0.99 && peak.sizes[usize::from(c)] > light;
        let classes = model.classify(&model.decoded(&peak.point.position));
        classes.iter().map(|class| is_firm(class).then_some(class.0)).collect()
    };
    let agree = |a: &[Option<u8>], b: &[Option<u8>]| {
        let mut costs = vec![0.0; k * k];
        for (a, b) in a.iter().zip(b).filter_map(|(a, b)| a.zip(*b)) {
            costs[usize::from(a) * k + usize::from(b)] -= 1.0;
        }
        let matched: f64 =
            cheapest(&costs, k).iter().enumerate().map(|(a, b)| costs[a * k + b]).sum();
        matched - costs.iter().sum::<f64>() < 2.0
    };
    let mut kept: Vec<(&Peak, &[Option<u8>])> = Vec::new();
    for peak in peaks {
        let classes = peak.firm_classes.get_or_init(|| firm_classes(peak));
        let is_light = peak.has_light_class(model);
        let is_near = |(known, firm): &(&Peak, &[Option<u8>])| {
            (is_light || known.has_light_class(model)) && agree(firm, classes)
        };
        if !kept.iter().any(is_near) {
            kept.push((peak, classes));
        }
    }
    kept.into_iter().map(|(peak, _)| peak).collect()
}

pub struct Climber<'a> {
    pub evaluator: Evaluator<'a>,
    monitor: &'a Monitor,
    augmentation: Option<Augmentation<'a>>,
    /// The passes over the rows that EM has made.
    em_steps: usize,
    /// False if the latest climb was given up while it was still rising.
    pub has_converged: bool,
}

impl<'a> Climber<'a> {
    /// `siblings` is how many climbers run at once.
    pub fn new(
        model: &'a Model<'a>,
        statistics: Option<&'a Statistics>,
        monitor: &'a Monitor,
        siblings: usize,
    ) -> Self {
        let augmentation =
            statistics.filter(|own| own.suits_em).and_then(|own| Augmentation::new(model, own));
        Self {
            evaluator: Evaluator::new(model, monitor, siblings),
            monitor,
            augmentation,
            em_steps: 0,
            has_converged: true,
        }
    }

    /// The marginal likelihood of a class, where there is one, under the latest climb's priors.
    pub fn score(&self) -> Option<Exact<'_>> {
        let chain = self.augmentation.as_ref()?;
        let heavier = |a: &usize, b: &usize| chain.total(*a)[0].total_cmp(&chain.total(*b)[0]);
        Some(Exact(chain, (0..chain.model.k()).max_by(heavier)?))
    }

    /// Rough nanoseconds so far.
    pub fn spent(&self) -> f64 {
        let by_em = self.augmentation.as_ref().map_or(0.0, Augmentation::cost);
        self.evaluator.spent + 1.3 * by_em * self.em_steps as f64
    }

    /// The climb may give up if it cannot reach a log likelihood of `hopeless`.
    pub fn climb(&mut self, Start { mut free, classes }: Start, hopeless: f64) -> Peak {
        let evaluator = &mut self.evaluator;
        let point = if let Some(augmentation) = &mut self.augmentation {
            let (rest, steps, has_converged) =
                augmentation.em((&free, classes.as_deref()), hopeless, self.monitor);
            (self.em_steps, self.has_converged) = (self.em_steps + steps, has_converged);
            Point::at(rest, evaluator)
        } else {
            if classes.is_some() {
                evaluator.hold_classes(classes.as_deref());
                free = climb(evaluator, free, None, 0.3).position;
                evaluator.hold_classes(None);
            }
            climb(evaluator, free, None, TOLERANCE)
        };
        self.describe(point)
    }

    pub fn describe(&mut self, point: Point) -> Peak {
        let model = self.evaluator.model;
        let working = model.decoded(&point.position);
        // This pass, and those that made the start.
        self.evaluator.spent += 5.0 * model.exact_cost();
        let (sizes, half) =
            (model.claimed(&working), 0.5 * model.layout.component_dimension() as f64);
        let ln_volume = |(c, units): (usize, &f64)| {
            model.batches[0].rows.ln_width(Class::new(&working, c)) * units.min(1.0)
                - half * units.ln_1p()
        };
        let rough_mass = point.log_density + sizes.iter().enumerate().map(ln_volume).sum::<f64>();
        let log_lik = point.log_density - self.evaluator.log_prior(&point.position, &working);
        // `max` also replaces NaN.
        Peak {
            point,
            log_lik,
            rough_mass: f64::NEG_INFINITY.max(rough_mass),
            sizes,
            firm_classes: OnceLock::new(),
        }
    }
}
