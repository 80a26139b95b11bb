//! What a model is, apart from its data: the three axes, with their priors and scales.

use super::Prior;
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
    Multinormal {
        responses: Vec<ResponseSpec>,
        lkj: f64,
        shared: bool,
    },
    Categorical {
        items: Vec<ItemSpec>,
    },
}

#[derive(Clone)]
pub struct ResponseSpec {
    pub mean: PredictorSpec,
    pub dispersion: Option<DispersionSpec>,
}

/// One question of a latent class analysis.
#[derive(Clone)]
pub struct ItemSpec {
    /// The Dirichlet prior, with an entry per level.
    pub alpha: Vec<f64>,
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
    /// Whether the intercept's prior is on the predictor at the covariates' means.
    pub prior_at_means: bool,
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
    pub prior: Prior,
}

#[derive(Clone)]
pub struct DispersionSpec {
    pub prior: Prior,
    /// Whether the prior is on the square, as in `sigma^2 ~ inv_gamma()`.
    pub squared: bool,
    /// The dispersion of the data as a whole.
    pub typical: f64,
    /// For a tied response, the standard deviation of its rounding error.
    pub rounding: Option<f64>,
}

#[derive(Clone)]
pub enum SharesSpec {
    /// A simplex with a symmetric Dirichlet prior.
    Dirichlet(f64),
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

impl ZeroSpec {
    /// The logistic regressions of this zero part.
    pub fn gates(&self) -> Vec<&PredictorSpec> {
        match self {
            ZeroSpec::None => vec![],
            ZeroSpec::Inflated { zi: gate, .. } | ZeroSpec::Hurdle { hu: gate } => vec![gate],
            ZeroSpec::ZeroOne { zoi, coi } => vec![zoi, coi],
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
