//! Reads R's description of a model, and its table of distinct rows.

use crate::convert::{Fields, damaged};
use extendr_api::prelude::*;
use mazeru_core::model::Law;
use mazeru_core::model::data::{Covariates, Data, Grouping};
use mazeru_core::model::layout::Role;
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

/// A prior, and those in its list `own` that have a `component`.
fn priors<P>(prior: &Fields, read: impl Fn(&Fields) -> Result<P>) -> Result<Priors<P>> {
    let own = prior.optional("own", Fields::lists)?.unwrap_or_default();
    let own = own.iter().map(|own| Ok((own.count("component")? - 1, read(own)?)));
    Ok(Priors { common: read(prior)?, own: own.collect::<Result<_>>()? })
}

fn coefficient_law(prior: &Fields) -> Result<CoefficientLaw> {
    let orthogonal = prior.optional("orthogonal", Fields::flag)? == Some(true);
    Ok(CoefficientLaw { law: law(prior)?, orthogonal })
}

fn predictor(fields: &Fields) -> Result<PredictorSpec> {
    let (means, scales, laws) =
        (fields.numbers("means")?, fields.numbers("scales")?, fields.lists("priors")?);
    let (orthogonal_scales, projections) =
        (fields.numbers("orthogonal_scales")?, fields.numbers("projections")?);
    let (count, shared) = (laws.len(), fields.optional("shared", Fields::count)?.unwrap_or(0));
    let fits = [means, scales, orthogonal_scales].iter().all(|values| values.len() == count);
    if !fits || shared > count || ![0, count * count].contains(&projections.len()) {
        return Err(damaged("priors"));
    }
    let column = |j: usize| {
        Ok(ColumnSpec {
            mean: means[j],
            scale: scales[j],
            orthogonal_scale: orthogonal_scales[j],
            prior: priors(&laws[j], coefficient_law)?,
        })
    };
    Ok(PredictorSpec {
        columns: (0..count).map(column).collect::<Result<_>>()?,
        shared,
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

fn dispersion_prior(prior: &Fields) -> Result<DispersionPrior> {
    Ok(if prior.text("distribution")? == "pooled_lognormal" {
        let [centre, level, within] = arguments(prior)?;
        DispersionPrior::Pooled(Pooling { centre, level, within })
    } else {
        DispersionPrior::Independent(dispersion_law(prior)?)
    })
}

fn dispersion(owner: &Fields, name: &str) -> Result<Option<DispersionSpec>> {
    let Some(fields) = owner.optional(name, Fields::list)? else { return Ok(None) };
    let form = match fields.optional("predictor", Fields::list)? {
        Some(own) => DispersionForm::Predicted {
            predictor: predictor(&own)?,
            extremes: fields.numbers("extremes")?.to_vec(),
        },
        None => DispersionForm::Plain {
            prior: priors(&fields.list("prior")?, dispersion_prior)?,
            typical: fields.number("typical")?,
            shared: fields.optional("shared", Fields::flag)? == Some(true),
        },
    };
    Ok(Some(DispersionSpec { form, rounding: fields.optional("rounding", Fields::number)? }))
}

fn index(response: &Fields) -> Result<usize> {
    response.count("index")?.checked_sub(1).ok_or_else(|| damaged("responses"))
}

fn response(family: &str, fields: &Fields) -> Result<EmissionSpec> {
    let own_zeros = fields.optional("zeros", Fields::list)?;
    Ok(EmissionSpec::Regression(Box::new(ResponseSpec {
        index: index(fields)?,
        family: family::named(family).ok_or_else(|| damaged("family"))?,
        mean: predictor(&fields.list("mean")?)?,
        dispersion: dispersion(fields, "dispersion")?,
        nu: dispersion(fields, "nu")?,
        zeros: own_zeros.map_or(Ok(ZeroSpec::None), |own| zeros(&own))?,
    })))
}

fn dirichlet(fields: &Fields) -> Result<DirichletSpec> {
    Ok(DirichletSpec { alpha: fields.numbers("alpha")?.to_vec(), stated: is_stated(fields) })
}

fn item(fields: &Fields) -> Result<ItemSpec> {
    let scores = fields.numbers("scores")?.to_vec();
    Ok(ItemSpec { index: index(fields)?, prior: priors(fields, dirichlet)?, scores })
}

fn multinormal(fields: &Fields, responses: &[Fields]) -> Result<MultinormalSpec> {
    let measurement = |response: &Fields| {
        let rounding = response.list("dispersion")?.optional("rounding", Fields::number)?;
        Ok(MeasurementSpec {
            index: index(response)?,
            mean: predictor(&response.list("mean")?)?,
            rounding,
        })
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
        nu: dispersion(fields, "nu")?,
        shared: fields.flag("shared")?,
        overall: fields.optional("overall", Fields::numbers)?.unwrap_or_default().to_vec(),
        mean_width: fields.optional("mean_width", Fields::number)?,
        covariance,
    })
}

fn emissions(fields: &Fields) -> Result<Vec<EmissionSpec>> {
    let list = fields.lists("responses")?;
    Ok(match fields.text("kind")? {
        _ if list.is_empty() => return Err(damaged("responses")),
        "categorical" => {
            vec![EmissionSpec::Categorical(list.iter().map(item).collect::<Result<_>>()?)]
        }
        "multinormal" => vec![EmissionSpec::Multinormal(multinormal(fields, &list)?.into())],
        family => list.iter().map(|own| response(family, own)).collect::<Result<_>>()?,
    })
}

fn shares(fields: &Fields, k: usize) -> Result<SharesSpec> {
    Ok(match fields.text("kind")? {
        "dirichlet" => {
            let prior = dirichlet(fields)?;
            let alpha: Vec<f64> = prior.alpha.iter().cycle().take(k).copied().collect();
            if alpha.len() != k {
                return Err(damaged("shares"));
            }
            SharesSpec::Dirichlet(DirichletSpec { alpha, ..prior })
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

fn grouped(fields: &Fields) -> Result<GroupedSpec> {
    let (centres, gains, laws) =
        (fields.numbers("centres")?, fields.numbers("gains")?, fields.lists("priors")?);
    if centres.len() != laws.len() || gains.len() != laws.len() {
        return Err(damaged("priors"));
    }
    let column = |j: usize| {
        Ok(EffectSpec { centre: centres[j], gain: gains[j], prior: priors(&laws[j], law)? })
    };
    let lkj =
        |prior: Fields| arguments(&prior).map(|[eta]| LkjSpec { eta, stated: is_stated(&prior) });
    Ok(GroupedSpec {
        site: match fields.text("site")? {
            "mean" => Role::Mean(index(fields)?),
            "dispersion" => Role::Dispersion(index(fields)?),
            "gate" => Role::Gate(index(fields)?),
            "own_gate" => Role::OwnGate(index(fields)?),
            _ => Role::Shares,
        },
        source: fields.count("source")?.checked_sub(1).ok_or_else(|| damaged("source"))?,
        scope: match fields.text("scope")? {
            "component" => Scope::Component,
            "unit" => Scope::Unit,
            _ => Scope::Common,
        },
        own: fields.flag("own")?,
        columns: (0..laws.len()).map(column).collect::<Result<_>>()?,
        lkj: fields.optional("lkj", Fields::list)?.map(lkj).transpose()?,
    })
}

pub fn spec(spec: &Robj) -> Result<Spec> {
    let fields = Fields::new(spec)?;
    let k = fields.count("k")?;
    Ok(Spec {
        k,
        known: fields.count("known")?,
        emissions: fields
            .lists("emissions")?
            .iter()
            .map(emissions)
            .collect::<Result<Vec<_>>>()?
            .concat(),
        shares: shares(&fields.list("shares")?, k)?,
        zeros: zeros(&fields.list("zeros")?)?,
        grouped: fields
            .optional("grouped", Fields::lists)?
            .iter()
            .flatten()
            .map(grouped)
            .collect::<Result<_>>()?,
        prior_only: fields.flag("prior_only")?,
    })
}

/// Holds R's lists, so that `data` can borrow their vectors.
pub struct Table {
    fields: Fields,
    mean: Fields,
    dispersion: Option<Fields>,
    mixing: Fields,
    gates: Vec<Fields>,
    groupings: Vec<Fields>,
}

fn grouping(fields: &Fields) -> Result<Grouping<'_>> {
    Ok(Grouping {
        factor: fields.count("factor")?,
        levels: fields.count("count")?,
        level: fields.integers("level")?,
        values: fields.numbers("x")?,
    })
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
            dispersion: fields.optional("dispersion", Fields::list)?,
            mixing: fields.list("mixing")?,
            gates: fields.lists("gates")?,
            groupings: fields.optional("bars", Fields::lists)?.unwrap_or_default(),
            fields,
        })
    }

    pub fn data(&self) -> Result<Data<'_>> {
        Ok(Data {
            frequency: self.fields.numbers("frequency")?,
            responses: self.fields.numbers("y")?,
            trials: self.fields.optional("trials", Fields::numbers)?,
            group: self.fields.optional("group", Fields::integers)?,
            set: self.fields.optional("set", Fields::integers)?,
            known: self.fields.optional("known", Fields::integers)?,
            mean: covariates(&self.mean)?,
            dispersion: self.dispersion.as_ref().map(covariates).transpose()?.unwrap_or_default(),
            mixing: covariates(&self.mixing)?,
            gates: self.gates.iter().map(covariates).collect::<Result<_>>()?,
            groupings: self.groupings.iter().map(grouping).collect::<Result<_>>()?,
        })
    }
}
