//! Makes the run that is kept. Pilots can be too short to see a rare mode, so a run with too few
//! effective draws goes on for longer. R-hat plays no part in that.

use super::Settings;
use super::pilots::Pilots;
use super::plan::{Purpose, Run};
use super::report::Labelled;
use super::tuning::*;
use crate::Result;

pub struct Kept {
    pub run: Run,
    pub aligned: Labelled,
    pub discarded_runs: usize,
    /// How many times longer the run became than was planned.
    pub extension: f64,
}

pub fn kept_run(pilots: &mut Pilots, settings: &Settings) -> Result<Kept> {
    let &Settings { chains, iter_sampling, .. } = settings;
    // A short run cannot tell its rate from noise.
    let falls_below = |rate: f64, limit: f64, pilots: &Pilots| {
        chains * iter_sampling >= 1000 && rate < limit && !pilots.plan.schedule.is_at_limit()
    };
    let mut discarded_runs = 0;
    loop {
        let purpose = if pilots.has_learnt() { Purpose::Measured } else { Purpose::Kept };
        let mut run = pilots.plan.run(&mut pilots.walkers[..chains], iter_sampling, purpose)?;
        let (mut aligned, mut extension) = (pilots.judge(&run)?, 1.0);
        if discarded_runs < MOST_DISCARDS && falls_below(aligned.rate(), MISLED_RATE, pilots) {
            discarded_runs += 1;
            pilots.plan.monitor.plan(run.draws.len());
            // The lesson does some of the work, and an extension can do the rest.
            pilots.improve(run, (1.5 * MISLED_RATE / aligned.rate()).min(2.0))?;
            continue;
        }
        let margin = if pilots.plan.schedule.effort() < COSTLY { CHEAP_MARGIN } else { 1.0 };
        while falls_below(aligned.joint_rate() / margin, POOR_RATE, pilots) {
            let factor = (margin * AMPLE_RATE / aligned.joint_rate()).clamp(1.3, 3.0);
            extension *= pilots.plan.extend(&mut run, &mut pilots.walkers[..chains], factor)?;
            aligned = pilots.judge(&run)?;
        }
        return Ok(Kept { run, aligned, discarded_runs, extension });
    }
}
