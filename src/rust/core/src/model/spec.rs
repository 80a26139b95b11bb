//! What a model is, apart from its data: the three axes, with their priors and scales.

use super::Law;
use super::layout::Role;
use crate::family::Family;
use std::ops::Range;

#[derive(Clone)]
pub struct Spec {
    pub k: usize,
    /// The first so many components have units of known class, and are not exchangeable.
    pub known: usize,
    /// Independent within a class. Together they have each response once.
    pub emissions: Vec<EmissionSpec>,
    pub shares: SharesSpec,
    /// The zero part of a lone response.
    pub zeros: ZeroSpec,
    pub grouped: Vec<GroupedSpec>,
    pub prior_only: bool,
}

/// A term such as `(1 + x | id)` in one predictor.
#[derive(Clone)]
pub struct GroupedSpec {
    /// The coefficients of that predictor.
    pub site: Role,
    /// Its place among the data's groupings.
    pub source: usize,
    pub scope: Scope,
    /// Whether each component has its own standard deviations and correlations.
    pub own: bool,
    pub columns: Vec<EffectSpec>,
    /// None if the effects are independent.
    pub lkj: Option<LkjSpec>,
}

/// Whose effects those of a level are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// One set serves all components.
    Common,
    /// Each component has a set.
    Component,
    /// The level is a unit, with one class and one set from that class's distribution.
    Unit,
}

/// A working effect multiplies `(x - centre) * gain`. The prior is on its deviation times `gain`.
#[derive(Clone)]
pub struct EffectSpec {
    pub centre: f64,
    pub gain: f64,
    pub prior: Priors<Law>,
}

#[derive(Clone)]
pub enum EmissionSpec {
    Regression(Box<ResponseSpec>),
    Multinormal(Box<MultinormalSpec>),
    Categorical(Vec<ItemSpec>),
}

#[derive(Clone)]
pub struct ResponseSpec {
    /// Its place among all responses.
    pub index: usize,
    pub family: &'static dyn Family,
    pub mean: PredictorSpec,
    pub dispersion: Option<DispersionSpec>,
    pub nu: Option<DispersionSpec>,
    /// Its own zero part, where there are several responses.
    pub zeros: ZeroSpec,
}

/// Correlated normal measurements or, with `nu`, a multivariate t.
#[derive(Clone)]
pub struct MultinormalSpec {
    pub measurements: Vec<MeasurementSpec>,
    pub nu: Option<DispersionSpec>,
    pub shared: bool,
    /// The covariance of the standardised measurements over all rows, which the joint priors
    /// follow.
    pub overall: Vec<f64>,
    /// If set, each mean vector is normal, this many times as wide as the rows.
    pub mean_width: Option<f64>,
    pub covariance: CovariancePrior,
}

#[derive(Clone)]
pub struct MeasurementSpec {
    pub index: usize,
    pub mean: PredictorSpec,
    /// For a tied measurement, the standard deviation of its rounding error.
    pub rounding: Option<f64>,
}

#[derive(Clone)]
pub enum CovariancePrior {
    Separate { sigma: Vec<DispersionLaw>, lkj: LkjSpec },
    Wishart(WishartSpec),
}

#[derive(Clone, Copy)]
pub struct LkjSpec {
    pub eta: f64,
    pub stated: bool,
}

/// ```text
/// covariance_c ~ inv_wishart(df, size_c * scale)
///       size_c ~ gamma(size_shape, size_shape)
///        scale ~ wishart(scale_df, fraction * overall)
/// ```
#[derive(Clone, Copy)]
pub struct WishartSpec {
    pub df: f64,
    pub size_shape: f64,
    pub scale_df: f64,
    pub fraction: f64,
}

#[derive(Clone)]
pub struct DirichletSpec {
    pub alpha: Vec<f64>,
    pub stated: bool,
}

/// One question of a latent class analysis.
#[derive(Clone)]
pub struct ItemSpec {
    pub index: usize,
    pub prior: Priors<DirichletSpec>,
    /// The number that stands for each level in predictions.
    pub scores: Vec<f64>,
}

/// A linear predictor. The scales only condition the sampler; they do not change the posterior.
#[derive(Clone)]
pub struct PredictorSpec {
    pub columns: Vec<ColumnSpec>,
    /// The last so many columns have one coefficient for all components.
    pub shared: usize,
    /// Whether the first column is an intercept.
    pub intercept: bool,
    /// Whether the intercept stands alone, and is reported on its natural scale.
    pub natural: bool,
    /// Entry `(j, l)`, by columns, is how much of orthogonalised column `j` there is in column `l`.
    /// Empty if the columns are only centred.
    pub projections: Vec<f64>,
    /// A typical value of the predictor less its offset. With no columns, its fixed value.
    pub location: f64,
    /// How far the predictor typically varies.
    pub spread: f64,
    pub mean_offset: f64,
}

#[derive(Clone)]
pub struct ColumnSpec {
    pub mean: f64,
    pub scale: f64,
    /// The scale of what the earlier columns leave of this one.
    pub orthogonal_scale: f64,
    pub prior: Priors<CoefficientLaw>,
}

/// The prior of all components, but for those of known class that have their `own`.
#[derive(Clone)]
pub struct Priors<P> {
    pub common: P,
    pub own: Vec<(usize, P)>,
}

#[derive(Clone, Copy)]
pub struct CoefficientLaw {
    pub law: Law,
    /// Whether it is on the coefficient of the orthogonalised column. For the intercept, that is
    /// the predictor at the covariates' means.
    pub orthogonal: bool,
}

#[derive(Clone, Copy)]
pub struct DispersionLaw {
    pub law: Law,
    /// Whether the law is that of the square, as in `sigma^2 ~ inv_gamma()`.
    pub squared: bool,
}

/// Log dispersions are normal, with a deviation of `within`, about a level that is itself normal.
#[derive(Clone, Copy)]
pub struct Pooling {
    pub centre: f64,
    pub level: f64,
    pub within: f64,
}

#[derive(Clone, Copy)]
pub enum DispersionPrior {
    Independent(DispersionLaw),
    Pooled(Pooling),
}

#[derive(Clone)]
pub struct DispersionSpec {
    pub form: DispersionForm,
    /// For a tied response, the standard deviation of its rounding error. For `nu`, its least
    /// value.
    pub rounding: Option<f64>,
}

#[derive(Clone)]
pub enum DispersionForm {
    /// One number for each component or, if `shared`, for all. `typical` is that of the whole data.
    Plain { prior: Priors<DispersionPrior>, typical: f64, shared: bool },
    /// A predictor with a log link. `extremes` holds, row after row, the columns and the offset of
    /// the rows that can be the narrowest.
    Predicted { predictor: PredictorSpec, extremes: Vec<f64> },
}

#[derive(Clone)]
pub enum SharesSpec {
    /// A simplex with a Dirichlet prior.
    Dirichlet(DirichletSpec),
    /// A softmax of covariates.
    Softmax(PredictorSpec),
    /// A simplex per unit with this symmetric Dirichlet prior, which integrates to equal shares.
    Individual(f64),
}

#[derive(Clone)]
pub enum ZeroSpec {
    None,
    /// `individual` holds the beta prior of a `zi` per unit; `zi` is then fixed at its mean.
    Inflated {
        zi: PredictorSpec,
        per_group: bool,
        individual: Option<[f64; 2]>,
    },
    Hurdle {
        hu: PredictorSpec,
    },
    ZeroOne {
        zoi: PredictorSpec,
        coi: PredictorSpec,
    },
}

impl Spec {
    pub fn responses(&self) -> usize {
        self.emissions.iter().map(|emission| emission.responses().len()).sum()
    }

    /// The response, if there is only one and it is not categorical.
    pub fn lone_response(&self) -> Option<&ResponseSpec> {
        if let [EmissionSpec::Regression(only)] = &self.emissions[..] { Some(only) } else { None }
    }

    /// Whether any response is continuous.
    pub fn is_continuous(&self) -> bool {
        self.emissions.iter().any(EmissionSpec::is_continuous)
    }
}

impl EmissionSpec {
    pub fn responses(&self) -> Vec<usize> {
        match self {
            Self::Regression(response) => vec![response.index],
            Self::Multinormal(spec) => spec.measurements.iter().map(|own| own.index).collect(),
            Self::Categorical(items) => items.iter().map(|item| item.index).collect(),
        }
    }

    fn is_continuous(&self) -> bool {
        match self {
            Self::Regression(response) => !response.family.is_discrete(),
            other => matches!(other, Self::Multinormal(_)),
        }
    }
}

impl MultinormalSpec {
    /// The response by which its blocks are known.
    pub fn first(&self) -> usize {
        self.measurements[0].index
    }
}

impl<P> From<P> for Priors<P> {
    fn from(common: P) -> Self {
        Self { common, own: Vec::new() }
    }
}

impl<P> Priors<P> {
    /// The runs of `count` components that have one prior.
    pub fn runs(&self, count: usize) -> Vec<(Range<usize>, &P)> {
        let own = |c: usize| self.own.iter().find(|own| own.0 == c).map(|own| &own.1);
        let mut runs: Vec<(Range<usize>, &P)> = Vec::new();
        for c in 0..count {
            match runs.last_mut() {
                Some((run, _)) if own(c).is_none() && own(c - 1).is_none() => run.end += 1,
                _ => runs.push((c..c + 1, own(c).unwrap_or(&self.common))),
            }
        }
        runs
    }
}

impl ZeroSpec {
    /// The logistic regressions of this zero part, by name.
    pub fn gates(&self) -> Vec<(&'static str, &PredictorSpec)> {
        match self {
            ZeroSpec::None => vec![],
            ZeroSpec::Inflated { zi, .. } => vec![("zi", zi)],
            ZeroSpec::Hurdle { hu } => vec![("hu", hu)],
            ZeroSpec::ZeroOne { zoi, coi } => vec![("zoi", zoi), ("coi", coi)],
        }
    }

    /// Whether a row with this response is evidence about the components.
    pub fn reaches_components(&self, y: f64) -> bool {
        match self {
            ZeroSpec::None | ZeroSpec::Inflated { .. } => true,
            ZeroSpec::Hurdle { .. } => y > 0.0,
            ZeroSpec::ZeroOne { .. } => y > 0.0 && y < 1.0,
        }
    }
}
