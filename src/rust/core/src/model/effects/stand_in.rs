//! A Gaussian that stands in for the likelihood of each level of a term. Its shift follows the
//! predictor's coefficients and the effects of earlier terms, and its scale follows the dispersion.
//! Later terms are taken to be integrated out. A poor stand-in costs speed, and nothing else.

use super::curvature::{Curvature, Site};
use super::links::{Crossing, Links};
use super::placed::Placed;
use crate::family::Link;
use crate::model::Model;
use crate::model::layout::{Place, Role};
use crate::model::spec::{DispersionForm, EmissionSpec, Scope};
use crate::model::transform::Scaling;
use crate::vector::{add_scaled, dot};

/// What the rows of one class take off the shift, for each unit of something earlier.
struct Response {
    /// None for the class at hand.
    class: Option<usize>,
    /// For each coefficient, an entry for each of the shift's.
    coefficients: Vec<Vec<f64>>,
    /// For each crossing with an earlier term: by own column, then by its column, then by pair.
    crossings: Vec<(usize, Vec<f64>)>,
}

pub struct StandIn {
    pub precision: Vec<f64>,
    shift: Vec<f64>,
    coefficients: Place,
    /// The first effect that equals a unit of the first coefficient, if both are intercepts; else 0.
    per_intercept: f64,
    responses: Vec<Response>,
    /// The log scale is the product of these weights with the working parameters there.
    ln_scale: (Place, Vec<f64>),
}

/// A stand-in's surroundings.
#[derive(Clone, Copy)]
pub struct Among<'a> {
    pub terms: &'a [Placed],
    pub links: &'a Links,
}

kernel! {
    fn subtract(response: &Response, coefficients: &[f64], shift: &mut [f64]) {
        for (column, coefficient) in response.coefficients.iter().zip(coefficients) {
            add_scaled(shift, -coefficient, column);
        }
    }

    fn subtract_dots(response: &Response, by_shift: &[f64], slope: &mut [f64]) {
        for (column, slope) in response.coefficients.iter().zip(slope) {
            *slope -= dot(column, by_shift);
        }
    }
}

impl Response {
    /// Calls `visit(place in the shift, working place, weight)` for each entry of the crossings.
    #[inline(always)]
    fn each_crossed(&self, among: Among, class: usize, mut visit: impl FnMut(usize, usize, f64)) {
        for (crossing, weights) in &self.crossings {
            let Crossing { terms, pairs, .. } = &among.links.crossings[*crossing];
            let [earlier, own] = terms.map(|term| &among.terms[term]);
            for (entry, weights) in weights.chunks(pairs.len()).enumerate() {
                let to = entry / earlier.size() * own.levels;
                let from = earlier.place.of(class).start + entry % earlier.size() * earlier.levels;
                for (&[i, j], &weight) in pairs.iter().zip(weights) {
                    visit(to + j as usize, from + i as usize, weight);
                }
            }
        }
    }

    fn subtract(
        &self,
        (among, coefficients): (Among, Place),
        class: usize,
        working: &[f64],
        shift: &mut [f64],
    ) {
        let class = self.class.unwrap_or(class);
        subtract(self, &working[coefficients.of(class)], shift);
        self.each_crossed(among, class, |to, from, weight| shift[to] -= weight * working[from]);
    }
}

impl StandIn {
    pub fn scale(&self, class: usize, working: &[f64]) -> f64 {
        dot(&self.ln_scale.1, &working[self.ln_scale.0.of(class)]).exp()
    }

    /// A class's intercept, in the units of the first effect.
    pub fn intercept(&self, class: usize, working: &[f64]) -> f64 {
        self.per_intercept * working[self.coefficients.of(class)][0]
    }

    pub fn write_shift(&self, among: Among, class: usize, working: &[f64], shift: &mut [f64]) {
        shift.copy_from_slice(&self.shift);
        for response in &self.responses {
            response.subtract((among, self.coefficients), class, working, shift);
        }
    }

    pub fn pull_back(&self, among: Among, class: usize, by: (&[f64], f64), slope: &mut [f64]) {
        let (by_shift, by_ln_scale) = by;
        add_scaled(&mut slope[self.ln_scale.0.of(class)], by_ln_scale, &self.ln_scale.1);
        for response in &self.responses {
            let class = response.class.unwrap_or(class);
            subtract_dots(response, by_shift, &mut slope[self.coefficients.of(class)]);
            response.each_crossed(among, class, |to, from, weight| {
                slope[from] -= weight * by_shift[to]
            });
        }
    }

    /// Rough nanoseconds to follow the earlier parameters.
    pub fn cost(&self) -> f64 {
        let cost = |own: &Response| {
            let crossed: usize = own.crossings.iter().map(|(_, weights)| weights.len()).sum();
            0.15 * (own.coefficients.len() * self.shift.len()) as f64 + 1.2 * crossed as f64
        };
        self.responses.iter().map(cost).sum()
    }

    /// One for each copy of the term; but units have one for all classes, so that none is special.
    pub fn fit(model: &Model, links: &Links, curvature: &Curvature, index: usize) -> Vec<Self> {
        let term = &model.layout.effects[index];
        let site = curvature.sites.iter().find(|site| site.role == term.site);
        let working: Vec<f64> = curvature.working.iter().map(|sum| sum / curvature.count).collect();
        let per_intercept = site.map_or(0.0, |site| {
            let (data, first) = (model.data, &site.covariates.values[..model.data.rows()]);
            let is_one = |row: usize| {
                first[row] == 1.0 && term.value(data, 0, row) == term.value(data, 0, 0)
            };
            let ratio = site.scaling.standardise(0, 1.0) / term.value(data, 0, 0);
            if (0..data.rows()).all(is_one) && ratio.is_finite() { ratio } else { 0.0 }
        });
        let empty = || Self {
            per_intercept,
            precision: vec![0.0; term.size().pow(2) * term.levels],
            shift: vec![0.0; term.size() * term.levels],
            coefficients: model.layout.place(term.site),
            responses: Vec::new(),
            ln_scale: ln_scale(model, term),
        };
        let count = if term.scope == Scope::Component { term.copies } else { 1 };
        let mut stand_ins: Vec<Self> = (0..count).map(|_| empty()).collect();
        for (site, class) in
            site.into_iter().flat_map(|site| (0..site.classes).map(move |c| (site, c)))
        {
            let stand_in = &mut stand_ins[class.min(count - 1)];
            let unit = 1.0 / (curvature.count * stand_in.scale(class, &working));
            let rows = ClassRows { model, links, index, site, class, working: &working };
            let (weights, slopes) = rows.reduced(curvature);
            stand_in.add(&rows, (&weights, &slopes), unit);
        }
        stand_ins
    }

    /// Adds the rows of one class, with their sums times `unit`.
    fn add(&mut self, rows: &ClassRows, (weights, slopes): (&[f64], &[f64]), unit: f64) {
        let &ClassRows { model, links, index, site, class, working } = rows;
        let (data, terms) = (model.data, &model.layout.effects[..]);
        let (term, count) = (&terms[index], data.rows());
        let (size, levels) = (term.size(), term.levels);
        let crossings = links.crossings.iter().enumerate().filter(|(_, own)| own.terms[1] == index);
        let room = |own: &Crossing| vec![0.0; size * terms[own.terms[0]].size() * own.pairs.len()];
        let mut response = Response {
            class: (term.scope != Scope::Unit).then_some(class),
            coefficients: vec![vec![0.0; size * levels]; site.scaling.count()],
            crossings: crossings.map(|(number, own)| (number, room(own))).collect(),
        };
        let effects = &working[term.effects().of(class)];
        let of_term = |term: &Placed| -> Vec<Vec<f64>> {
            (0..term.size()).map(|j| rows.column(weights, |row| term.value(data, j, row))).collect()
        };
        let level: Vec<usize> = (0..count).map(|row| term.level_of(data, row)).collect();
        let z = of_term(term);
        let weighted = |z: &Vec<f64>| z.iter().zip(weights).map(|(z, w)| unit * w * z).collect();
        let weighted: Vec<Vec<f64>> = z.iter().map(weighted).collect();
        // Adds each row's weighted z times its `other` to the sums at its level, column by column.
        let add_products = |sums: &mut [f64], other: &[f64]| {
            for (sums, weighted) in sums.chunks_mut(levels).zip(&weighted) {
                for ((&level, weighted), other) in level.iter().zip(weighted).zip(other) {
                    sums[level] += weighted * other;
                }
            }
        };
        let own = |row: usize| {
            z.iter().zip(effects.chunks(levels)).map(|(z, u)| z[row] * u[level[row]]).sum()
        };
        add_products(&mut self.shift, &(0..count).map(own).collect::<Vec<f64>>());
        for ((z, shift), precision) in z
            .iter()
            .zip(self.shift.chunks_mut(levels))
            .zip(self.precision.chunks_mut(size * levels))
        {
            add_products(precision, z);
            for ((&level, z), slope) in level.iter().zip(z).zip(slopes) {
                shift[level] += unit * slope * z;
            }
        }
        for (l, sums) in response.coefficients.iter_mut().enumerate() {
            let x =
                |row: usize| site.scaling.standardise(l, site.covariates.values[l * count + row]);
            add_products(sums, &rows.column(weights, x));
        }
        for (number, sums) in &mut response.crossings {
            let Crossing { terms: [earlier, _], pairs, pair_of_row, .. } =
                &links.crossings[*number];
            let earlier = of_term(&terms[*earlier]);
            let entries =
                weighted.iter().flat_map(|own| earlier.iter().map(move |other| (own, other)));
            for (sums, (weighted, other)) in sums.chunks_mut(pairs.len()).zip(entries) {
                for ((&pair, weighted), other) in pair_of_row.iter().zip(weighted).zip(other) {
                    sums[pair as usize] += weighted * other;
                }
            }
        }
        // At the average state, the response is to take nothing off.
        let mut taken = vec![0.0; size * levels];
        response.subtract((Among { terms, links }, self.coefficients), class, working, &mut taken);
        add_scaled(&mut self.shift, -1.0, &taken);
        match self.responses.first_mut().filter(|_| term.scope == Scope::Unit) {
            Some(all) => {
                let columns = all.coefficients.iter_mut().zip(&response.coefficients);
                columns.for_each(|(all, own)| add_scaled(all, 1.0, own));
            }
            None => self.responses.push(response),
        }
    }
}

/// The rows of a term's predictor in one class, at the average state.
struct ClassRows<'a> {
    model: &'a Model<'a>,
    links: &'a Links,
    index: usize,
    site: &'a Site<'a>,
    class: usize,
    working: &'a [f64],
}

impl ClassRows<'_> {
    /// A covariate's values. Those of alternatives are less their set's weighted mean.
    fn column(&self, weights: &[f64], value: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut values: Vec<f64> = (0..weights.len()).map(value).collect();
        let sets = self.model.data.set.filter(|_| self.site.role != Role::Shares);
        let mut start = 0;
        for set in sets.unwrap_or_default().chunk_by(|a, b| a == b) {
            let (values, weights) =
                (&mut values[start..][..set.len()], &weights[start..][..set.len()]);
            let total: f64 = values.iter().zip(weights).map(|(value, weight)| value * weight).sum();
            let mean = total / (weights.iter().sum::<f64>() + f64::MIN_POSITIVE);
            values.iter_mut().for_each(|value| *value -= mean);
            start += set.len();
        }
        values
    }

    /// Takes off the rows' `slopes` what a Newton step of a later term would. Without this, both
    /// terms would take the whole step. Returns false for a term of several effects or several classes.
    fn eliminate(&self, later: usize, count: f64, weights: &[f64], slopes: &mut [f64]) -> bool {
        let (data, layout) = (self.model.data, &self.model.layout);
        let term = &layout.effects[later];
        if term.size() > 1 || term.copies < self.site.classes {
            return false;
        }
        let prior =
            count / self.working[layout.place(Role::Spread(later)).of(self.class)][0].powi(2);
        let effects = &self.working[term.effects().of(self.class)];
        let mut sums: Vec<_> = effects.iter().map(|effect| [-prior * effect, prior]).collect();
        let x = self.column(weights, |row| term.value(data, 0, row));
        for (row, x) in x.iter().enumerate() {
            let [slope, precision] = &mut sums[term.level_of(data, row)];
            (*slope, *precision) = (*slope + slopes[row] * x, *precision + weights[row] * x * x);
        }
        for (row, x) in x.iter().enumerate() {
            let [slope, precision] = sums[term.level_of(data, row)];
            slopes[row] -= weights[row] * x * slope / precision;
        }
        true
    }

    /// The sums of the rows' weights and slopes over `count` states. No weight is negative, and both
    /// are less the part of a change that later terms would take up.
    fn reduced(&self, &Curvature { count, is_far, .. }: &Curvature) -> (Vec<f64>, Vec<f64>) {
        let (data, layout) = (self.model.data, &self.model.layout);
        let (term, rows) = (&layout.effects[self.index], 0..data.rows());
        let raw = &self.site.weights[self.class * data.rows()..][..data.rows()];
        let mut totals = vec![[0.0, f64::MIN_POSITIVE]; term.levels];
        for (row, weight) in raw.iter().enumerate() {
            let [all, positive] = &mut totals[term.level_of(data, row)];
            (*all, *positive) = (*all + weight, *positive + weight.max(0.0));
        }
        let cleared = |row: usize| {
            let [all, positive] = totals[term.level_of(data, row)];
            raw[row].max(0.0) * (all / positive).max(0.05)
        };
        let mut weights: Vec<f64> = rows.clone().map(cleared).collect();
        let mut slopes = self.site.slopes[self.class * data.rows()..][..data.rows()].to_vec();
        let later = self.links.crossings.iter().rev().filter(|own| own.terms[0] == self.index);
        for Crossing { terms: [_, later], pairs, pair_of_row, .. } in
            later.filter(|own| !own.common_columns.is_empty())
        {
            if !self.eliminate(*later, count, &weights, &mut slopes) && is_far {
                continue;
            }
            let factor = &self.working[layout.place(Role::Spread(*later)).of(self.class)];
            let variance = dot(factor, factor) * self.site.spread.powi(2);
            let mut of_pairs = vec![0.0; pairs.len()];
            rows.clone().for_each(|row| of_pairs[pair_of_row[row] as usize] += weights[row]);
            let mut of_levels = vec![count / variance; layout.effects[*later].levels];
            pairs.iter().zip(&of_pairs).for_each(|(pair, sum)| of_levels[pair[1] as usize] += sum);
            for (weight, &pair) in weights.iter_mut().zip(pair_of_row) {
                *weight *=
                    1.0 - of_pairs[pair as usize] / of_levels[pairs[pair as usize][1] as usize];
            }
        }
        (weights, slopes)
    }
}

/// How the precision of a continuous response's mean goes with its dispersion. Effects on the
/// dispersion would take up a change in its coefficients.
fn ln_scale(model: &Model, term: &Placed) -> (Place, Vec<f64>) {
    let of_emission = |emission: &EmissionSpec| {
        let EmissionSpec::Regression(own) = emission else { return None };
        let place = model.layout.place(Role::Dispersion(own.index));
        let is_one = term.scope != Scope::Common || place.stride == 0 || model.k() == 1;
        let applies = term.site == Role::Mean(own.index)
            && !own.family.is_discrete()
            && is_one
            && model.spec.grouped.iter().all(|other| other.site != Role::Dispersion(own.index));
        let power = if own.family.dispersion_widens() { -2.0 } else { 1.0 };
        let mut weights = vec![0.0; place.len];
        match &own.dispersion.as_ref().filter(|_| applies)?.form {
            DispersionForm::Plain { .. } => weights[0] = power,
            DispersionForm::Predicted { predictor, .. } => {
                Scaling::new(predictor, Link::Log).add_average_gradient(power, &mut weights);
            }
        }
        Some((place, weights))
    };
    model.spec.emissions.iter().find_map(of_emission).unwrap_or_default()
}
