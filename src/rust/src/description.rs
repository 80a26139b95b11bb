//! Reads R's description of a model, and its table of distinct rows.

use crate::convert::{Fields, damaged};
use extendr_api::prelude::*;
use mazeru_core::model::Law;
use mazeru_core::model::data::{Covariates, Data};
use mazeru_core::model::spec::*;
use mazeru_core::{Result, family};

/// A prior that the user stated keeps the text that they wrote.
fn is_stated(prior: &Fields) -> bool {
    prior.get("text").is_some()
}

fn law(prior: &Fields) -> Result<Law> {
    Law::new(prior.text("distribution")?, prior.numbers("arguments")?, is_stated(prior))
}

fn arguments<const N: usize>(prior: &Fields) -> Result<[f64; N]> {
    prior.numbers("arguments")?.try_into().map_err(|_| damaged("prior"))
}

fn predictor(fields: &Fields) -> Result<PredictorSpec> {
    let (means, scales, priors) =
        (fields.numbers("means")?, fields.numbers("scales")?, fields.lists("priors")?);
    let (orthogonal_scales, projections) =
        (fields.numbers("orthogonal_scales")?, fields.numbers("projections")?);
    let count = priors.len();
    let fits = [means, scales, orthogonal_scales].iter().all(|values| values.len() == count);
    if !fits || ![0, count * count].contains(&projections.len()) {
        return Err(damaged("priors"));
    }
    let column = |j: usize| {
        Ok(ColumnSpec {
            mean: means[j],
            scale: scales[j],
            orthogonal_scale: orthogonal_scales[j],
            prior: law(&priors[j])?,
            orthogonal_prior: priors[j].optional("orthogonal", Fields::flag)? == Some(true),
        })
    };
    Ok(PredictorSpec {
        columns: (0..count).map(column).collect::<Result<_>>()?,
        intercept: fields.flag("intercept")?,
        natural: fields.flag("natural")?,
        projections: projections.to_vec(),
        location: fields.number("location")?,
        spread: fields.number("spread")?,
        mean_offset: fields.number("mean_offset")?,
    })
}

fn dispersion_law(prior: &Fields) -> Result<DispersionLaw> {
    Ok(DispersionLaw { law: law(prior)?, squared: prior.flag("squared")? })
}

fn dispersion(fields: Fields) -> Result<DispersionSpec> {
    let prior = fields.list("prior")?;
    let prior = if prior.text("distribution")? == "pooled_lognormal" {
        let [centre, level, within] = arguments(&prior)?;
        DispersionPrior::Pooled(Pooling { centre, level, within })
    } else {
        DispersionPrior::Independent(dispersion_law(&prior)?)
    };
    let rounding = fields.optional("rounding", Fields::number)?;
    Ok(DispersionSpec { prior, typical: fields.number("typical")?, rounding })
}

fn response(fields: &Fields) -> Result<ResponseSpec> {
    Ok(ResponseSpec {
        mean: predictor(&fields.list("mean")?)?,
        dispersion: fields.optional("dispersion", Fields::list)?.map(dispersion).transpose()?,
    })
}

fn item(fields: &Fields) -> Result<ItemSpec> {
    let prior =
        DirichletSpec { alpha: fields.numbers("alpha")?.to_vec(), stated: is_stated(fields) };
    Ok(ItemSpec { prior, scores: fields.numbers("scores")?.to_vec() })
}

fn multinormal(fields: &Fields, responses: &[Fields]) -> Result<MultinormalSpec> {
    let measurement = |response: &Fields| {
        let rounding = response.list("dispersion")?.optional("rounding", Fields::number)?;
        Ok(MeasurementSpec { mean: predictor(&response.list("mean")?)?, rounding })
    };
    let prior = fields.list("covariance")?;
    let covariance = if prior.text("distribution")? == "lkj" {
        let sigma =
            |response: &Fields| dispersion_law(&response.list("dispersion")?.list("prior")?);
        let ([eta], stated) = (arguments(&prior)?, is_stated(&prior));
        let sigma = responses.iter().map(sigma).collect::<Result<_>>()?;
        CovariancePrior::Separate { sigma, lkj: LkjSpec { eta, stated } }
    } else {
        let [df, size_shape, scale_df, fraction] = arguments(&prior)?;
        CovariancePrior::Wishart(WishartSpec { df, size_shape, scale_df, fraction })
    };
    Ok(MultinormalSpec {
        measurements: responses.iter().map(measurement).collect::<Result<_>>()?,
        shared: fields.flag("shared")?,
        overall: fields.optional("overall", Fields::numbers)?.unwrap_or_default().to_vec(),
        mean_width: fields.optional("mean_width", Fields::number)?,
        covariance,
    })
}

fn components(fields: &Fields) -> Result<ComponentSpec> {
    let list = fields.lists("responses")?;
    Ok(match fields.text("kind")? {
        _ if list.is_empty() => return Err(damaged("responses")),
        "categorical" => {
            ComponentSpec::Categorical { items: list.iter().map(item).collect::<Result<_>>()? }
        }
        "multinormal" => ComponentSpec::Multinormal(multinormal(fields, &list)?),
        name => ComponentSpec::Regression {
            family: family::named(name).ok_or_else(|| damaged("family"))?,
            responses: list.iter().map(response).collect::<Result<_>>()?,
        },
    })
}

fn shares(fields: &Fields, k: usize) -> Result<SharesSpec> {
    Ok(match fields.text("kind")? {
        "dirichlet" => {
            let alpha = vec![fields.number("alpha")?; k];
            SharesSpec::Dirichlet(DirichletSpec { alpha, stated: is_stated(fields) })
        }
        "individual" => SharesSpec::Individual(fields.number("alpha")?),
        "softmax" => SharesSpec::Softmax(predictor(&fields.list("predictor")?)?),
        _ => return Err(damaged("shares")),
    })
}

fn zeros(fields: &Fields) -> Result<ZeroSpec> {
    let gate = |name: &str| predictor(&fields.list("gates")?.list(name)?);
    Ok(match fields.text("kind")? {
        "none" => ZeroSpec::None,
        "inflated" => ZeroSpec::Inflated {
            zi: gate("zi")?,
            per_group: fields.flag("per_group")?,
            individual: fields
                .optional("individual", Fields::numbers)?
                .and_then(|ab| ab.try_into().ok()),
        },
        "hurdle" => ZeroSpec::Hurdle { hu: gate("hu")? },
        "zero_one" => ZeroSpec::ZeroOne { zoi: gate("zoi")?, coi: gate("coi")? },
        _ => return Err(damaged("zero part")),
    })
}

pub fn spec(spec: &Robj) -> Result<Spec> {
    let fields = Fields::new(spec)?;
    let k = fields.count("k")?;
    Ok(Spec {
        k,
        components: components(&fields.list("components")?)?,
        shares: shares(&fields.list("shares")?, k)?,
        zeros: zeros(&fields.list("zeros")?)?,
        prior_only: fields.flag("prior_only")?,
    })
}

/// Holds R's lists, so that `data` can borrow their vectors.
pub struct Table {
    fields: Fields,
    mean: Fields,
    mixing: Fields,
    gates: Vec<Fields>,
}

fn covariates(fields: &Fields) -> Result<Covariates<'_>> {
    let values = fields.optional("x", Fields::numbers)?.unwrap_or_default();
    Ok(Covariates { values, offset: fields.optional("offset", Fields::numbers)? })
}

impl Table {
    pub fn new(table: &Robj) -> Result<Self> {
        let fields = Fields::new(table)?;
        Ok(Self {
            mean: fields.list("mean")?,
            mixing: fields.list("mixing")?,
            gates: fields.lists("gates")?,
            fields,
        })
    }

    pub fn data(&self) -> Result<Data<'_>> {
        Ok(Data {
            frequency: self.fields.numbers("frequency")?,
            responses: self.fields.numbers("y")?,
            trials: self.fields.optional("trials", Fields::numbers)?,
            group: self.fields.optional("group", Fields::integers)?,
            mean: covariates(&self.mean)?,
            mixing: covariates(&self.mixing)?,
            gates: self.gates.iter().map(covariates).collect::<Result<_>>()?,
        })
    }
}
