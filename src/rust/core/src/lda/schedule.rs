//! How long a fit runs and how much it keeps, where the user has not said.

use super::sweep::Route;

#[derive(Clone, Copy)]
pub struct Settings {
    pub chains: usize,
    pub iter_warmup: Option<usize>,
    pub iter_sampling: Option<usize>,
    pub sweeps_per_draw: Option<usize>,
    pub relabel: bool,
    /// Whether a run may be lengthened until its R-hat and ESS pass.
    pub extend: bool,
    pub seed: u64,
}

/// The most purchases, and variables, of a corpus whose every variable is diagnosed.
const SMALL: (usize, usize) = (100_000, 8_000);
/// Purchases redrawn by a chain in its search, and again in its sampling, within limits on sweeps.
const UPDATES: usize = 20_000_000;
/// The same in a run that is lengthened.
const MOST_UPDATES: usize = 100_000_000;
const MOST_SWEEPS: usize = 400_000;
/// For the counts of all states.
const BYTES: usize = 10_000_000;
/// Whatever their size.
const FEWEST_STATES: usize = 40;

#[derive(Clone, Copy)]
pub struct Schedule {
    pub small: bool,
    /// The sweeps of a chain on its own, before the chains are compared.
    pub search: usize,
    /// Those after it; or `None`, until the chain has settled.
    pub settling: Option<usize>,
    pub iter_sampling: usize,
    pub sweeps_per_draw: usize,
    pub draws_per_state: usize,
    pub most_sweeps_per_draw: usize,
}

impl Schedule {
    pub fn new(route: &Route, settings: &Settings) -> Self {
        let purchases = route.purchases.len().max(1);
        let small = purchases <= SMALL.0 && route.layout().size() <= SMALL.1;
        // With fewer draws, noise alone would lift the R-hat of some among many variables.
        let usual = if !small {
            100
        } else if route.layout().size() > 2000 {
            500
        } else {
            1000
        };
        let iter_sampling = settings.iter_sampling.unwrap_or(usual);
        let sweeps = (UPDATES / purchases).clamp(100, if small { 8000 } else { 1000 });
        let sweeps_per_draw = settings.sweeps_per_draw.unwrap_or(sweeps.div_ceil(iter_sampling));
        let warmup = settings.iter_warmup.map(|draws| draws * sweeps_per_draw);
        let search = match warmup {
            Some(sweeps) => {
                if small {
                    sweeps
                } else {
                    sweeps / 2
                }
            }
            None => (UPDATES / purchases).clamp(120, 1000),
        };
        let open = [settings.iter_warmup, settings.iter_sampling, settings.sweeps_per_draw];
        let extends = small && settings.extend && settings.relabel && open == [None; 3];
        let most = if extends { (MOST_UPDATES / purchases).min(MOST_SWEEPS) } else { 0 };
        Self {
            small,
            search,
            settling: warmup.map(|sweeps| sweeps - search),
            iter_sampling,
            sweeps_per_draw,
            draws_per_state: 1,
            most_sweeps_per_draw: sweeps_per_draw.max(most / iter_sampling),
        }
    }

    /// Lets several draws share the counts of one state, if those of all would be too large. Close
    /// states are much alike, and each draw still has Dirichlet noise of its own.
    pub fn economise(&mut self, bytes_per_state: usize, settings: &Settings) {
        if self.small || settings.iter_sampling.is_some() {
            return;
        }
        let states = (BYTES / bytes_per_state).max(FEWEST_STATES).div_ceil(settings.chains);
        let fits = |&draws: &usize| {
            self.iter_sampling % draws == 0 && draws * states >= self.iter_sampling
        };
        self.draws_per_state = (1..=self.iter_sampling).find(fits).unwrap_or(1);
    }

    /// The states to record of each chain, and the sweeps between them.
    pub fn states(&self) -> (usize, usize) {
        (self.iter_sampling / self.draws_per_state, self.sweeps_per_draw * self.draws_per_state)
    }
}
