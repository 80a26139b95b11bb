//! Latent Dirichlet allocation. `table` holds the pairs' `customer`, `item` and `frequency`, and the
//! number of `customers`. `model` holds the sizes and the priors.

use crate::convert::{Fields, answer, damaged, missing_numbers, numbers_of};
use crate::predict::reduction;
use crate::summary::summary_columns;
use crate::supervise::supervise;
use extendr_api::prelude::*;
use mazeru_core::Result;
use mazeru_core::lda::archive::{Archive, Rows};
use mazeru_core::lda::corpus::Corpus;
use mazeru_core::lda::draws::{Draws, Source};
use mazeru_core::lda::findings::Findings;
use mazeru_core::lda::fold_in::Topics;
use mazeru_core::lda::predict::{each_log_lik, replicate};
use mazeru_core::lda::priors::{Concentrations, Design, Keyword, Priors};
use mazeru_core::lda::schedule::Settings;
use mazeru_core::lda::{Layout, gibbs, variational};
use mazeru_core::posterior::reduce::Reduction;

/// R's places, counted from 0. Any that R should not have sent become too large to be valid.
fn places(fields: &Fields, name: &str) -> Result<Vec<usize>> {
    Ok(fields.integers(name)?.iter().map(|&place| (place as usize).wrapping_sub(1)).collect())
}

fn layout(table: &Fields, model: &Fields) -> Result<Layout> {
    Ok(Layout {
        customers: table.count("customers")?,
        topics: model.count("topics")?,
        items: model.count("items")?,
    })
}

fn corpus(table: &Fields, layout: Layout) -> Result<Corpus> {
    let (customers, items) = (table.integers("customer")?, table.integers("item")?);
    Corpus::new(customers, items, table.numbers("frequency")?, layout)
}

fn keywords(words: &Fields) -> Result<Vec<Keyword>> {
    let pairs = places(words, "topic")?.into_iter().zip(places(words, "item")?);
    let word = |((topic, item), &count): (_, &i32)| Keyword { topic, item, count: count as u32 };
    Ok(pairs.zip(words.integers("count")?).map(word).collect())
}

fn design(design: &Fields) -> Result<Design> {
    Ok(Design {
        x: design.numbers("x")?.to_vec(),
        columns: design.count("columns")?,
        group: places(design, "group")?.into_iter().map(|group| group as u32).collect(),
    })
}

fn problem(table: &Robj, model: &Robj) -> Result<(Corpus, Priors)> {
    let (table, model) = (Fields::new(table)?, Fields::new(model)?);
    let layout = layout(&table, &model)?;
    let fixed = |name| model.optional(name, |model, name| Ok(model.numbers(name)?.to_vec()));
    let design = model.optional("design", |model, name| design(&model.list(name)?))?;
    let keywords = model.optional("keywords", |model, name| keywords(&model.list(name)?))?;
    let priors = Priors {
        layout,
        design: design.unwrap_or_else(|| Design::plain(layout.customers)),
        alpha: fixed("alpha")?,
        beta: fixed("beta")?,
        keywords: keywords.unwrap_or_default(),
    };
    Ok((corpus(&table, layout)?, priors.checked()?))
}

fn archive_list(archive: Archive) -> List {
    let (bytes, ends, expected): (Robj, Robj, Robj) = match archive.rows {
        Rows::Packed { bytes, ends } => {
            (Raw::from_bytes(&bytes).into(), numbers_of(&ends, |&end| end as f64).into(), ().into())
        }
        Rows::Expected(counts) => (().into(), ().into(), counts.into()),
    };
    let coefficients = archive.states.iter().flat_map(|at| &at.coefficients).copied();
    list!(
        bytes = bytes,
        ends = ends,
        expected = expected,
        coefficients = coefficients.collect::<Vec<_>>(),
        scales = numbers_of(&archive.states, |at| at.scale),
        totals = archive.totals,
        draws_per_state = archive.draws_per_state as i32,
        seed = archive.seed as i64 as f64
    )
}

fn archive(fields: &Fields, priors: &Priors) -> Result<Archive> {
    let rows = match fields.get("bytes") {
        Some(bytes) => Rows::Packed {
            bytes: bytes.as_raw_slice().ok_or_else(|| damaged("bytes"))?.to_vec(),
            ends: fields.numbers("ends")?.iter().map(|&end| end as usize).collect(),
        },
        None => Rows::Expected(fields.numbers("expected")?.to_vec()),
    };
    let width = priors.layout.topics * priors.design.columns;
    let states = fields.numbers("coefficients")?.chunks(width).zip(fields.numbers("scales")?);
    let state = |(b, &scale): (&[f64], &f64)| Concentrations { coefficients: b.to_vec(), scale };
    let archive = Archive {
        rows,
        states: states.map(state).collect(),
        totals: fields.numbers("totals")?.to_vec(),
        draws_per_state: fields.count("draws_per_state")?,
        seed: fields.seed()?,
    };
    archive.checked(priors)
}

fn findings_list(found: Findings, layout: Layout) -> List {
    let cells = (0..layout.size()).map(|variable| layout.cell(variable));
    let means: Vec<f64> = cells.map(|(row, t)| found.means[row * layout.topics + t]).collect();
    list!(
        archive = archive_list(found.archive),
        means = means,
        stability = numbers_of(&found.stability, |&overlap| overlap),
        log_chances = found.scores.log_chances,
        gains = found.scores.gains
    )
}

#[extendr]
fn core_lda_gibbs(table: Robj, model: Robj, sampling: Robj, run: Robj) -> Robj {
    answer(|| {
        let ((corpus, priors), sampling) = (problem(&table, &model)?, Fields::new(&sampling)?);
        let settings = Settings {
            chains: sampling.count("chains")?,
            iter_warmup: sampling.optional("iter_warmup", Fields::count)?,
            iter_sampling: sampling.optional("iter_sampling", Fields::count)?,
            sweeps_per_draw: sampling.optional("steps_per_draw", Fields::count)?,
            relabel: sampling.flag("relabel")?,
            extend: sampling.flag("extend")?,
            seed: sampling.seed()?,
        };
        let fit = supervise(&run, |monitor| gibbs::sample(&corpus, &priors, &settings, monitor))?;
        Ok(list!(
            findings = findings_list(fit.findings, priors.layout),
            log_probabilities = fit.log_probabilities,
            regrouped = fit.regrouped,
            worst = numbers_of(fit.worst.as_slice().as_flattened(), |&x| x),
            iter_sampling = fit.schedule.iter_sampling as i32,
            steps_per_draw = fit.schedule.sweeps_per_draw as i32,
            warmup_sweeps = fit.warmup_sweeps as f64
        ))
    })
}

#[extendr]
fn core_lda_variational(table: Robj, model: Robj, sampling: Robj, run: Robj) -> Robj {
    answer(|| {
        let ((corpus, priors), sampling) = (problem(&table, &model)?, Fields::new(&sampling)?);
        let starts = sampling.count("chains")?;
        let settings = (starts, starts * sampling.count("iter_sampling")?, sampling.seed()?);
        let fit = supervise(&run, |monitor| {
            variational::approximate(&corpus, &priors, settings, monitor)
        })?;
        Ok(list!(
            findings = findings_list(fit.findings, priors.layout),
            elbo = fit.elbo,
            starts = fit.starts,
            converged = fit.converged
        ))
    })
}

/// Runs `work` on the draws that `request` chooses, from its `archive` or its stored `draws`.
fn with_draws(
    request: &Fields,
    priors: &Priors,
    work: impl FnOnce(Draws) -> Result<Robj>,
) -> Result<Robj> {
    let kept =
        request.optional("archive", |request, name| archive(&request.list(name)?, priors))?;
    let source = match &kept {
        Some(archive) => Source::Counts(archive),
        None => {
            Source::Stored { values: request.numbers("draws")?, count: request.count("count")? }
        }
    };
    work(Draws::new(source, priors, places(request, "draw_ids")?)?)
}

/// A vector of `len` numbers, which `fill` writes in place.
fn filled(len: usize, fill: impl FnOnce(&mut [f64]) -> Result<()>) -> Result<Robj> {
    let mut result = missing_numbers(len);
    fill(result.as_real_slice_mut().ok_or_else(|| damaged("draws"))?)?;
    Ok(result)
}

/// The draws of some `variables` of `theta` and `phi`: in full, reduced, or summarised by `chains`.
#[extendr]
fn core_lda_variables(table: Robj, model: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let ((_, priors), request) = (problem(&table, &model)?, Fields::new(&request)?);
        let variables = places(&request, "variables")?;
        let reduction = request.optional("reduction", |request, _| reduction(request))?;
        with_draws(&request, &priors, |draws| {
            if let Some(chains) = request.optional("chains", Fields::count)? {
                let summaries =
                    supervise(&run, |monitor| draws.summaries(&variables, chains, monitor));
                return Ok(summary_columns(&summaries?).into());
            }
            let width = reduction.map_or(draws.count(), |reduction| reduction.width());
            let fill = |values: &mut [f64], out: &mut [f64]| keep(reduction, values, out);
            filled(width * variables.len(), |out| {
                supervise(&run, |monitor| {
                    draws.each_variable(&variables, out.chunks_mut(width), fill, monitor)
                })
            })
        })
    })
}

fn keep(reduction: Option<Reduction>, values: &mut [f64], out: &mut [f64]) {
    match reduction {
        Some(reduction) => reduction.of(values, out),
        None => out.copy_from_slice(values),
    }
}

/// The log likelihood of each pair, in full or reduced; or, with a `seed`, its replicates.
#[extendr]
fn core_lda_draws(table: Robj, model: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let ((corpus, priors), request) = (problem(&table, &model)?, Fields::new(&request)?);
        let reduction = request.optional("reduction", |request, _| reduction(request))?;
        let seed = request.optional("seed", |request, _| request.seed())?;
        with_draws(&request, &priors, |draws| {
            let width = reduction.map_or(draws.count(), |reduction| reduction.width());
            let fill = |values: &mut [f64], out: &mut [f64]| keep(reduction, values, out);
            filled(width * corpus.pairs.len(), |out| {
                supervise(&run, |monitor| match seed {
                    Some(seed) => replicate(draws, &corpus, seed, monitor, out),
                    None => each_log_lik(draws, &corpus, out.chunks_mut(width), fill, monitor),
                })
            })
        })
    })
}

/// New customers' topic shares or, if `request` asks for it, their perplexity.
#[extendr]
fn core_lda_fold_in(table: Robj, model: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (table, request) = (Fields::new(&table)?, Fields::new(&request)?);
        let corpus = corpus(&table, layout(&table, &Fields::new(&model)?)?)?;
        let (phi, alpha) = (request.numbers("phi")?, request.numbers("alpha")?);
        let topics = Topics { phi, alpha, seed: request.seed()? };
        let perplexity = request.flag("perplexity")?;
        supervise(&run, |monitor| match perplexity {
            true => Ok(vec![topics.perplexity(&corpus, monitor)?]),
            false => topics.predict(&corpus, monitor),
        })
    })
}

extendr_module! {
    mod lda;
    fn core_lda_gibbs;
    fn core_lda_variational;
    fn core_lda_variables;
    fn core_lda_draws;
    fn core_lda_fold_in;
}
