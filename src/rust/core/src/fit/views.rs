//! The units as points, so that the search can tell which of them lie together.

use crate::diagnostics::{mean, variance};
use crate::model::Model;
use crate::model::spec::{EmissionSpec, ItemSpec, MultinormalSpec, ResponseSpec};
use crate::vector::add_scaled;
use crate::vector::square::{cholesky, invert_lower};

/// Columns in which units that lie close are alike.
pub type View = Vec<Vec<f64>>;

/// The squared distance of every unit from one.
pub fn distances(view: &View, from: usize) -> Vec<f64> {
    let mut distances = vec![0.0; view[0].len()];
    for column in view {
        distances.iter_mut().zip(column).for_each(|(sum, x)| *sum += (x - column[from]).powi(2));
    }
    distances
}

/// Each distinct unit's mean of some value of its rows. A unit with none gets the others' mean.
fn unit_means(model: &Model, value: impl Fn(usize) -> f64) -> Vec<f64> {
    fn mean_of_known(values: impl Iterator<Item = f64>) -> f64 {
        let known = values.filter(|x| !x.is_nan());
        let (sum, count) = known.fold((0.0, 0.0), |(sum, count), x| (sum + x, count + 1.0));
        sum / count
    }
    let mut means = Vec::new();
    for block in model.batches.iter().map(|batch| &batch.block) {
        means.extend((0..block.units().sources.len()).map(|unit| {
            mean_of_known(block.rows_of(unit).map(|row| value(block.rows.source(row))))
        }));
    }
    let overall = Some(mean_of_known(means.iter().copied())).filter(|x| x.is_finite());
    means.iter_mut().filter(|x| x.is_nan()).for_each(|x| *x = overall.unwrap_or(0.0));
    means
}

fn standardised(model: &Model, value: impl Fn(usize) -> f64) -> Vec<f64> {
    let mut column = unit_means(model, value);
    let (centre, spread) = (mean(&column), variance(&column).sqrt().max(f64::MIN_POSITIVE));
    column.iter_mut().for_each(|x| *x = (*x - centre) / spread);
    column
}

fn raw(model: &Model, responses: Vec<usize>) -> View {
    let column = |j| standardised(model, |row| model.data.response(j)[row]);
    responses.into_iter().map(column).collect()
}

fn indicators(model: &Model, items: &[ItemSpec]) -> View {
    let levels = items.iter().flat_map(|item| {
        let counted = if item.scores.len() == 2 { 1 } else { item.scores.len() };
        (0..counted).map(move |level| (model.data.response(item.index), level as f64))
    });
    // Adding 0 times the answer keeps a missing one missing.
    let column = |(y, level): (&[f64], f64)| {
        unit_means(model, |row| f64::from(y[row] == level) + 0.0 * y[row])
    };
    levels.map(column).collect()
}

fn whitened(plain: &View, spec: &MultinormalSpec) -> Option<View> {
    let mut whitener = Some(spec.overall.clone()).filter(|overall| !overall.is_empty())?;
    cholesky(&mut whitener, plain.len())?;
    invert_lower(&mut whitener, plain.len());
    let whiten = |row: &[f64]| {
        let mut column = vec![0.0; plain[0].len()];
        row.iter().zip(plain).for_each(|(&factor, y)| add_scaled(&mut column, factor, y));
        column
    };
    Some(whitener.chunks(plain.len()).map(whiten).collect())
}

fn on_link_scale(model: &Model, ResponseSpec { index, family, zeros, .. }: &ResponseSpec) -> View {
    let (data, y) = (model.data, model.data.response(*index));
    let inside = |y: f64| {
        family.is_discrete() || [zeros, &model.spec.zeros].iter().all(|z| z.reaches_components(y))
    };
    vec![standardised(model, |row| match inside(y[row]) {
        true => {
            family.typical_eta(y[row], data.trials(row))
                - data.mean.offset.map_or(0.0, |offset| offset[row])
        }
        false => f64::NAN,
    })]
}

/// The responses as they are; and, where that differs, whitened or beside some covariates.
pub fn views(model: &Model) -> Vec<View> {
    let (mut plain, mut other) = (View::new(), View::new());
    for emission in &model.spec.emissions {
        let own = match emission {
            EmissionSpec::Categorical(items) => indicators(model, items),
            EmissionSpec::Multinormal(_) => raw(model, emission.responses()),
            EmissionSpec::Regression(response) => on_link_scale(model, response),
        };
        let turned = if let EmissionSpec::Multinormal(spec) = emission {
            whitened(&own, spec)
        } else {
            None
        };
        other.extend(turned.unwrap_or_else(|| own.clone()));
        plain.extend(own);
    }
    let covariates = model.data.mean.values.chunks(model.data.rows()).skip(1).take(3);
    other.extend(covariates.map(|x| standardised(model, |row| x[row])));
    if other == plain { vec![plain] } else { vec![other, plain] }
}

/// The raw columns, if the units are rows of measurements without covariates.
pub fn measurements(model: &Model) -> Option<View> {
    let is_plain = |emission: &EmissionSpec| match emission {
        EmissionSpec::Regression(own) => !own.family.is_discrete() && own.mean.natural,
        EmissionSpec::Multinormal(spec) => spec.measurements[0].mean.natural,
        EmissionSpec::Categorical(_) => false,
    };
    let applies = model.data.group.is_none() && model.spec.emissions.iter().all(is_plain);
    applies.then(|| raw(model, (0..model.spec.responses()).collect()))
}
