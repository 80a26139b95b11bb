//! Random models of every kind, with random data, for the tests.

use super::Law;
use super::data::{Covariates, Data, Grouping};
use super::layout::Role;
use super::spec::*;
use crate::family::{self, Family, Support};
use crate::random::{Rng, normal};
use proptest::strategy::Strategy;
use rand::Rng as _;
use rand::seq::IndexedRandom;

const ROWS: usize = 21;
const LEVELS: usize = 12;

pub fn any_kind() -> impl Strategy<Value = &'static str> {
    let families = family::FAMILIES.iter().map(|(name, _)| *name);
    proptest::sample::select(families.chain(["multi", "items", "mixed"]).collect::<Vec<_>>())
}

fn any_prior(rng: &mut Rng) -> Law {
    let laws: [(&str, &[f64]); 7] = [
        ("normal", &[0.3, 2.0]),
        ("student_t", &[3.0, 0.1, 2.0]),
        ("cauchy", &[0.0, 2.0]),
        ("lognormal", &[0.2, 1.0]),
        ("gamma", &[2.0, 0.5]),
        ("inv_gamma", &[2.0, 1.5]),
        ("exponential", &[0.7]),
    ];
    let (name, arguments) = laws.choose(rng).unwrap();
    Law::new(name, arguments, true).unwrap()
}

/// What the parts of one model have in common.
#[derive(Clone, Copy)]
struct Shape {
    columns: usize,
    shared: usize,
    known: usize,
}

impl Shape {
    /// Some components of known class get priors of their own.
    fn priors<P>(self, rng: &mut Rng, mut make: impl FnMut(&mut Rng) -> P) -> Priors<P> {
        let owners: Vec<usize> = (0..self.known).filter(|_| rng.random()).collect();
        Priors { own: owners.into_iter().map(|c| (c, make(rng))).collect(), common: make(rng) }
    }

    fn predictor(self, rng: &mut Rng) -> PredictorSpec {
        let mut column = |j: usize| {
            let is_positive = any_prior(rng).is_positive();
            let owners =
                if j + self.shared < self.columns { self } else { Self { known: 0, ..self } };
            let prior = owners.priors(rng, |rng| {
                let mut laws = std::iter::repeat_with(|| any_prior(rng));
                let law = laws.find(|law| law.is_positive() == is_positive).unwrap();
                CoefficientLaw { law, orthogonal: self.columns > 1 && !is_positive && rng.random() }
            });
            let [mean, scale, orthogonal_scale] = if j == 0 { [1.0; 3] } else { [0.4, 1.7, 1.3] };
            ColumnSpec { mean, scale, orthogonal_scale, prior }
        };
        PredictorSpec {
            columns: (0..self.columns).map(&mut column).collect(),
            shared: self.shared,
            intercept: true,
            natural: self.columns == 1 && self.shared == 0,
            projections: (0..self.columns.pow(2)).map(|_| 0.5 * normal(rng)).collect(),
            location: 0.3,
            spread: 1.2,
            mean_offset: 0.1,
        }
    }

    fn common_predictor(self, rng: &mut Rng) -> PredictorSpec {
        Self { shared: 0, known: 0, ..self }.predictor(rng)
    }

    fn dispersion(self, rng: &mut Rng) -> DispersionSpec {
        let mut rounding = rng.random::<bool>().then_some(0.3);
        let form = if rng.random_bool(0.3) {
            let predictor = Self { shared: 0, ..self }.predictor(rng);
            // Such a cut is a wall, which a random point may lie beyond.
            rounding.take_if(|_| predictor.columns[0].prior.common.law.is_positive());
            let entry = |i| if i % (self.columns + 1) == 0 { 1.0 } else { normal(rng) };
            let extremes = (0..4 * (self.columns + 1)).map(entry).collect();
            DispersionForm::Predicted { predictor, extremes }
        } else {
            let pooled = DispersionPrior::Pooled(Pooling { centre: 0.2, level: 2.0, within: 1.25 });
            let prior = self.priors(rng, |rng| {
                *[pooled, DispersionPrior::Independent(dispersion_law(rng))].choose(rng).unwrap()
            });
            DispersionForm::Plain { prior, typical: 1.5, shared: rng.random_bool(0.3) }
        };
        DispersionSpec { form, rounding }
    }

    fn nu(self, rng: &mut Rng) -> DispersionSpec {
        let prior = self.priors(rng, |rng| DispersionPrior::Independent(dispersion_law(rng)));
        let form = DispersionForm::Plain { prior, typical: 4.0, shared: false };
        DispersionSpec { form, rounding: Some(1.0) }
    }

    fn regression(self, index: usize, family: &'static dyn Family, rng: &mut Rng) -> ResponseSpec {
        let parameters = family.description().parameters.len();
        ResponseSpec {
            index,
            family,
            mean: self.predictor(rng),
            dispersion: (parameters > 1).then(|| self.dispersion(rng)),
            nu: (parameters > 2).then(|| self.nu(rng)),
            zeros: ZeroSpec::None,
        }
    }

    fn multinormal(self, indices: [usize; 3], rng: &mut Rng) -> EmissionSpec {
        let mut measurements = indices.map(|index| MeasurementSpec {
            index,
            mean: self.predictor(rng),
            rounding: rng.random::<bool>().then_some(0.3),
        });
        let mean_width = (measurements[0].mean.natural && rng.random()).then_some(2.0);
        for own in measurements.iter_mut().filter(|_| mean_width.is_some()) {
            own.mean.columns[0].prior = CoefficientLaw { law: Law::FLAT, orthogonal: false }.into();
        }
        let sigma = (0..3).map(|_| dispersion_law(rng)).collect();
        let wishart = WishartSpec { df: 4.0, size_shape: 2.5, scale_df: 3.0, fraction: 0.1 };
        let priors = [
            CovariancePrior::Separate { sigma, lkj: LkjSpec { eta: 1.7, stated: true } },
            CovariancePrior::Wishart(wishart),
        ];
        EmissionSpec::Multinormal(Box::new(MultinormalSpec {
            measurements: measurements.to_vec(),
            nu: rng.random::<bool>().then(|| self.nu(rng)),
            shared: rng.random(),
            overall: vec![1.0, 0.5, 0.2, 0.5, 1.0, -0.3, 0.2, -0.3, 1.0],
            mean_width,
            covariance: priors.choose(rng).unwrap().clone(),
        }))
    }

    fn items(self, indices: &[usize], rng: &mut Rng) -> EmissionSpec {
        let law = |rng: &mut Rng| DirichletSpec {
            alpha: vec![1.5, 0.5 + rng.random::<f64>(), 1.0],
            stated: true,
        };
        let item =
            |&index| ItemSpec { index, prior: self.priors(rng, law), scores: vec![1.0, 2.0, 3.0] };
        EmissionSpec::Categorical(indices.iter().map(item).collect())
    }

    fn zeros(self, family: &dyn Family, rng: &mut Rng) -> ZeroSpec {
        let (gate, support) = (self.common_predictor(rng), family.description().support);
        match rng.random_range(0..3) {
            1 if family.is_discrete() => {
                ZeroSpec::Inflated { zi: gate, per_group: rng.random(), individual: None }
            }
            1 if support == Support::Proportion => {
                ZeroSpec::ZeroOne { zoi: gate, coi: self.common_predictor(rng) }
            }
            2 if support != Support::Real => ZeroSpec::Hurdle { hu: gate },
            _ => ZeroSpec::None,
        }
    }

    fn shares(self, k: usize, rng: &mut Rng) -> SharesSpec {
        let mut mixing =
            PredictorSpec { location: 0.0, natural: false, ..self.common_predictor(rng) };
        for column in &mut mixing.columns {
            let name = ["normal", "cauchy"].choose(rng).unwrap();
            column.prior.common.law = Law::new(name, &[0.0, 2.0], true).unwrap();
        }
        let weights = DirichletSpec { alpha: vec![1.5; k], stated: true };
        let shares = [
            SharesSpec::Dirichlet(weights),
            SharesSpec::Individual(1.0),
            SharesSpec::Softmax(mixing),
        ];
        shares.choose(rng).unwrap().clone()
    }
}

fn dispersion_law(rng: &mut Rng) -> DispersionLaw {
    DispersionLaw { law: any_prior(rng), squared: rng.random() }
}

fn any_value(is_discrete: bool, zeros: &ZeroSpec, rng: &mut Rng) -> f64 {
    match zeros {
        _ if is_discrete => f64::from(rng.random_range(0..3)),
        ZeroSpec::Hurdle { .. } if rng.random_bool(0.3) => 0.0,
        ZeroSpec::ZeroOne { .. } if rng.random_bool(0.3) => f64::from(rng.random::<bool>()),
        _ => rng.random_range(0.05..0.95),
    }
}

pub struct Case {
    pub spec: Spec,
    columns: usize,
    y: Vec<f64>,
    x: Vec<f64>,
    frequency: Vec<f64>,
    trials: Vec<f64>,
    group: Option<Vec<i32>>,
    known: Vec<i32>,
    set: Option<Vec<i32>>,
    /// For each grouped term.
    levels: Vec<Vec<i32>>,
}

impl Case {
    pub fn new(kind: &str, rng: &mut Rng) -> Self {
        let (k, columns) = (rng.random_range(1..=4), *[1, 3].choose(rng).unwrap());
        let mut sometimes = |most| if rng.random() { rng.random_range(0..=most) } else { 0 };
        let shape = Shape { columns, shared: sometimes(columns), known: sometimes(k) };
        let mut zeros = ZeroSpec::None;
        let emissions = match (family::named(kind), kind) {
            (Some(family), _) => {
                zeros = shape.zeros(family, rng);
                vec![EmissionSpec::Regression(Box::new(shape.regression(0, family, rng)))]
            }
            (_, "multi") => vec![shape.multinormal([0, 1, 2], rng)],
            (_, "items") => vec![shape.items(&[0, 1, 2], rng)],
            _ => {
                let mut other = shape.regression(1, family::FAMILIES.choose(rng).unwrap().1, rng);
                let gated =
                    Some(shape.zeros(other.family, rng)).filter(|own| own.gates().len() == 1);
                other.zeros = gated.unwrap_or(ZeroSpec::None);
                let other = EmissionSpec::Regression(Box::new(other));
                vec![shape.multinormal([0, 2, 4], rng), other, shape.items(&[3], rng)]
            }
        };
        let shares = shape.shares(k, rng);
        let spec = Spec {
            k,
            known: shape.known,
            emissions,
            shares,
            zeros,
            grouped: Vec::new(),
            prior_only: false,
        };
        let (mut y, holes) =
            (vec![0.0; ROWS * spec.responses()], spec.responses() > 1 && rng.random());
        for emission in &spec.emissions {
            let (is_discrete, zeros) = match emission {
                EmissionSpec::Regression(own) if spec.responses() > 1 => {
                    (own.family.is_discrete(), &own.zeros)
                }
                EmissionSpec::Regression(own) => (own.family.is_discrete(), &spec.zeros),
                other => (matches!(other, EmissionSpec::Categorical(_)), &spec.zeros),
            };
            for cell in emission.responses().into_iter().flat_map(|j| j * ROWS..(j + 1) * ROWS) {
                let is_missing = holes && rng.random_bool(0.3);
                y[cell] = if is_missing { f64::NAN } else { any_value(is_discrete, zeros, rng) };
            }
        }
        let label = |rng: &mut Rng| rng.random_range(-4..=shape.known as i32).max(0);
        Self {
            spec,
            columns,
            y,
            x: (0..ROWS * 4).map(|i| if i < ROWS { 1.0 } else { 0.5 * normal(rng) }).collect(),
            frequency: (0..ROWS).map(|_| f64::from(rng.random_range(1..4))).collect(),
            trials: vec![5.0; ROWS],
            group: rng
                .random::<bool>()
                .then(|| (0..ROWS).map(|_| rng.random_range(0..12)).collect()),
            known: (0..ROWS).map(|_| label(rng)).collect(),
            set: None,
            levels: Vec::new(),
        }
    }

    /// Makes the rows of a binomial case into sets of three alternatives, two sets to a group.
    pub fn with_choices(mut self, rng: &mut Rng) -> Self {
        self.spec.zeros = ZeroSpec::None;
        self.y.fill(0.0);
        self.y.chunks_mut(3).for_each(|set| set[rng.random_range(0..3)] = 1.0);
        self.set = Some((0..ROWS as i32).map(|row| row / 3).collect());
        self.group = Some((0..ROWS as i32).map(|row| row / 6).collect());
        self
    }

    /// Adds up to three terms, in any predictors, nested or crossed.
    pub fn with_effects(mut self, rng: &mut Rng) -> Self {
        let mut sites = vec![Role::Mean(0); 2];
        sites.extend((0..self.spec.zeros.gates().len()).map(Role::Gate));
        if self.spec.k > 1 && matches!(self.spec.shares, SharesSpec::Softmax(_)) {
            sites.push(Role::Shares);
        }
        for source in 0..rng.random_range(1..=3) {
            let (site, size) = (*sites.choose(rng).unwrap(), rng.random_range(1..=3));
            let mut scopes = vec![Scope::Common];
            if self.spec.k > 1 && site == Role::Mean(0) {
                scopes.push(Scope::Component);
                scopes.extend(self.group.as_ref().map(|_| Scope::Unit));
            }
            let scope =
                if site == Role::Shares { Scope::Component } else { *scopes.choose(rng).unwrap() };
            let count = *[1, 3, LEVELS].choose(rng).unwrap();
            self.levels.push(match &self.group {
                Some(group) if scope == Scope::Unit || site != Role::Mean(0) => {
                    group.iter().map(|group| group + 1).collect()
                }
                _ => (0..ROWS).map(|_| rng.random_range(1..=count as i32)).collect(),
            });
            let column =
                |j| EffectSpec { centre: 0.2 * j as f64, gain: 0.8, prior: any_prior(rng).into() };
            let columns = (0..size).map(column).collect();
            let lkj = (size > 1 && rng.random()).then_some(LkjSpec { eta: 1.5, stated: true });
            let own = scope != Scope::Common && site != Role::Shares;
            self.spec.grouped.push(GroupedSpec { site, source, scope, own, columns, lkj });
        }
        self
    }

    pub fn data(&self) -> Data<'_> {
        let plain = Covariates { values: &self.x[..ROWS * self.columns], offset: None };
        let offset = Covariates { offset: Some(&self.x[3 * ROWS..]), ..plain };
        Data {
            frequency: &self.frequency,
            responses: &self.y,
            trials: Some(&self.trials),
            group: self.group.as_deref(),
            known: Some(&self.known),
            mean: if self.columns > 1 { offset } else { plain },
            dispersion: plain,
            mixing: plain,
            gates: vec![plain; 2],
            set: self.set.as_deref(),
            groupings: (self.levels.iter().zip(&self.spec.grouped))
                .map(|(level, term)| Grouping {
                    factor: term.source,
                    levels: LEVELS,
                    level,
                    values: &self.x[..ROWS * term.columns.len()],
                })
                .collect(),
        }
    }
}
