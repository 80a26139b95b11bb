//! Reads R's description of a model, and its table of distinct rows.

use crate::convert::{Fields, damaged};
use extendr_api::prelude::*;
use mazeru_core::model::Prior;
use mazeru_core::model::data::{Covariates, Data};
use mazeru_core::model::spec::*;
use mazeru_core::{Result, family};

fn prior(fields: &Fields) -> Result<Prior> {
    Prior::new(fields.text("distribution")?, fields.numbers("arguments")?)
}

fn predictor(fields: &Fields) -> Result<PredictorSpec> {
    let (means, scales, priors) =
        (fields.numbers("means")?, fields.numbers("scales")?, fields.lists("priors")?);
    if means.len() != priors.len() || scales.len() != priors.len() {
        return Err(damaged("priors"));
    }
    let column =
        |j: usize| Ok(ColumnSpec { mean: means[j], scale: scales[j], prior: prior(&priors[j])? });
    Ok(PredictorSpec {
        columns: (0..priors.len()).map(column).collect::<Result<_>>()?,
        intercept: fields.flag("intercept")?,
        natural: fields.flag("natural")?,
        prior_at_means: fields.flag("prior_at_means")?,
        location: fields.number("location")?,
        spread: fields.number("spread")?,
        mean_offset: fields.number("mean_offset")?,
    })
}

fn dispersion(fields: Fields) -> Result<DispersionSpec> {
    Ok(DispersionSpec {
        prior: prior(&fields.list("prior")?)?,
        squared: fields.flag("squared")?,
        typical: fields.number("typical")?,
        rounding: fields.optional("rounding", Fields::number)?,
    })
}

fn response(fields: &Fields) -> Result<ResponseSpec> {
    Ok(ResponseSpec {
        mean: predictor(&fields.list("mean")?)?,
        dispersion: fields.optional("dispersion", Fields::list)?.map(dispersion).transpose()?,
    })
}

fn item(fields: &Fields) -> Result<ItemSpec> {
    Ok(ItemSpec {
        alpha: fields.numbers("alpha")?.to_vec(),
        scores: fields.numbers("scores")?.to_vec(),
    })
}

fn components(fields: &Fields) -> Result<ComponentSpec> {
    let list = fields.lists("responses")?;
    let responses = || list.iter().map(response).collect::<Result<_>>();
    Ok(match fields.text("kind")? {
        _ if list.is_empty() => return Err(damaged("responses")),
        "categorical" => {
            ComponentSpec::Categorical { items: list.iter().map(item).collect::<Result<_>>()? }
        }
        "multinormal" => ComponentSpec::Multinormal {
            responses: responses()?,
            lkj: fields.number("lkj")?,
            shared: fields.flag("shared")?,
        },
        name => ComponentSpec::Regression {
            family: family::named(name).ok_or_else(|| damaged("family"))?,
            responses: responses()?,
        },
    })
}

fn shares(fields: &Fields) -> Result<SharesSpec> {
    Ok(match fields.text("kind")? {
        "dirichlet" => SharesSpec::Dirichlet(fields.number("alpha")?),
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
    Ok(Spec {
        k: fields.count("k")?,
        components: components(&fields.list("components")?)?,
        shares: shares(&fields.list("shares")?)?,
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
