//! What a model is, apart from its data: the three axes, with their priors and scales.

use super::Law;
use crate::family::Family;

#[derive(Clone)]
pub struct Spec {
    pub k: usize,
    pub components: ComponentSpec,
    pub shares: SharesSpec,
    pub zeros: ZeroSpec,
    pub prior_only: bool,
}

#[derive(Clone)]
pub enum ComponentSpec {
    /// One family for each response; responses are independent within a class.
    Regression {
        family: &'static dyn Family,
        responses: Vec<ResponseSpec>,
    },
    Multinormal(MultinormalSpec),
    Categorical {
        items: Vec<ItemSpec>,
    },
}

#[derive(Clone)]
pub struct ResponseSpec {
    pub mean: PredictorSpec,
    pub dispersion: Option<DispersionSpec>,
}

#[derive(Clone)]
pub struct MultinormalSpec {
    pub measurements: Vec<MeasurementSpec>,
    pub shared: bool,
    /// The covariance of the standardised measurements over all rows, which the joint priors follow.
    pub overall: Vec<f64>,
    /// If set, each mean vector is normal, this many times as wide as the rows.
    pub mean_width: Option<f64>,
    pub covariance: CovariancePrior,
}

#[derive(Clone)]
pub struct MeasurementSpec {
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
    pub prior: DirichletSpec,
    /// The number that stands for each level in predictions.
    pub scores: Vec<f64>,
}

/// A linear predictor. The scales only condition the sampler; they do not change the posterior.
#[derive(Clone)]
pub struct PredictorSpec {
    pub columns: Vec<ColumnSpec>,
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
    pub prior: Law,
    /// Whether the prior is on the coefficient of the orthogonalised column. For the intercept,
    /// that is the predictor at the covariates' means.
    pub orthogonal_prior: bool,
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
    pub prior: DispersionPrior,
    /// The dispersion of the data as a whole.
    pub typical: f64,
    /// For a tied response, the standard deviation of its rounding error.
    pub rounding: Option<f64>,
}

#[derive(Clone)]
pub enum SharesSpec {
    /// A simplex with a symmetric Dirichlet prior.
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

impl ComponentSpec {
    pub fn responses(&self) -> usize {
        match self {
            Self::Regression { responses, .. } => responses.len(),
            Self::Multinormal(spec) => spec.measurements.len(),
            Self::Categorical { items } => items.len(),
        }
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
