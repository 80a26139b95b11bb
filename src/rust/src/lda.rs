//! Latent Dirichlet allocation. `table` holds the pairs' `customer`, `item` and `frequency`, the
//! number of `customers`, and the priors `alpha` and `beta`.

use crate::convert::{Fields, answer, damaged, missing_numbers};
use crate::predict::reduction;
use crate::supervise::supervise;
use extendr_api::prelude::*;
use mazeru_core::Result;
use mazeru_core::lda::corpus::Corpus;
use mazeru_core::lda::fold_in::Topics;
use mazeru_core::lda::predict::Draws;
use mazeru_core::lda::{Priors, gibbs, variational};

fn corpus(table: &Fields) -> Result<(Corpus, Priors<'_>)> {
    let priors = Priors { alpha: table.numbers("alpha")?, beta: table.numbers("beta")? };
    let (customers, items) = (table.integers("customer")?, table.integers("item")?);
    Ok((
        Corpus::new(
            customers,
            items,
            table.numbers("frequency")?,
            table.count("customers")?,
            priors,
        )?,
        priors,
    ))
}

#[extendr]
fn core_lda_gibbs(table: Robj, sampling: Robj, run: Robj) -> Robj {
    answer(|| {
        let (table, sampling) = (Fields::new(&table)?, Fields::new(&sampling)?);
        let (corpus, priors) = corpus(&table)?;
        let settings = gibbs::Settings {
            chains: sampling.count("chains")?,
            starts: sampling.count("starts")?,
            iter_warmup: sampling.count("iter_warmup")?,
            iter_sampling: sampling.count("iter_sampling")?,
            sweeps_per_draw: sampling.count("steps_per_draw")?,
            seed: sampling.seed()?,
        };
        let mut draws =
            missing_numbers(settings.chains * settings.iter_sampling * (corpus.layout.size() + 1));
        let out = draws.as_real_slice_mut().ok_or_else(|| damaged("draws"))?;
        let found =
            supervise(&run, |monitor| gibbs::sample(&corpus, priors, &settings, monitor, out))?;
        Ok(list!(
            draws = draws,
            best_chain = found.best_chain as i32 + 1,
            overlap = found.overlap,
            means = found.means,
            best_means = found.best_means
        ))
    })
}

#[extendr]
fn core_lda_variational(table: Robj, sampling: Robj, run: Robj) -> Robj {
    answer(|| {
        let (table, sampling) = (Fields::new(&table)?, Fields::new(&sampling)?);
        let (corpus, priors) = corpus(&table)?;
        let (starts, seed) = (sampling.count("chains")?, sampling.seed()?);
        let mut draws =
            missing_numbers(starts * sampling.count("iter_sampling")? * corpus.layout.size());
        let out = draws.as_real_slice_mut().ok_or_else(|| damaged("draws"))?;
        let found = supervise(&run, |monitor| {
            variational::approximate(&corpus, priors, (starts, seed), monitor, out)
        })?;
        Ok(list!(
            draws = draws,
            elbo = found.elbo,
            starts = found.starts,
            converged = found.converged,
            means = found.means
        ))
    })
}

/// The log likelihood or replicates of each pair, in full or reduced.
#[extendr]
fn core_lda_draws(table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (table, request) = (Fields::new(&table)?, Fields::new(&request)?);
        let (corpus, _) = corpus(&table)?;
        let chosen: Vec<usize> =
            request.integers("draw_ids")?.iter().map(|&id| (id - 1) as usize).collect();
        let cells = chosen.len() * corpus.pairs.len();
        let draws =
            Draws::new(request.numbers("draws")?, request.count("count")?, chosen, corpus.layout)?;
        if request.get("reduction").is_some() {
            let reduction = reduction(&request)?;
            return Ok(supervise(&run, |monitor| draws.reduce(&corpus, reduction, monitor))?.into());
        }
        let (mut result, seed) =
            (missing_numbers(cells), request.optional("seed", |request, _| request.seed())?);
        let out = result.as_real_slice_mut().ok_or_else(|| damaged("draws"))?;
        supervise(&run, |monitor| match seed {
            Some(seed) => draws.replicate(&corpus, seed, monitor, out),
            None => draws.log_lik(&corpus, monitor, out),
        })?;
        Ok(result)
    })
}

/// New customers' topic shares or, if `request` asks for it, their perplexity.
#[extendr]
fn core_lda_fold_in(table: Robj, request: Robj, run: Robj) -> Robj {
    answer(|| {
        let (table, request) = (Fields::new(&table)?, Fields::new(&request)?);
        let (corpus, priors) = corpus(&table)?;
        let topics =
            Topics { phi: request.numbers("phi")?, alpha: priors.alpha, seed: request.seed()? };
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
    fn core_lda_draws;
    fn core_lda_fold_in;
}
