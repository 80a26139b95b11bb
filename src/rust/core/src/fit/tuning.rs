//! The constants that decide how hard the search and the sampler try. None of them changes the
//! distribution that is sampled. Costs are rough nanoseconds, from a model and never from a clock.

// The search.

/// A climb ends when it expects to gain less log density than this.
pub const TOLERANCE: f64 = 1e-4;
/// EM, which only finds out which peak a start leads to, ends when a step gains less than this.
pub const EM_TOLERANCE: f64 = 0.01;
/// A mode with less log mass than the best by this much is dropped.
pub const NEGLIGIBLE: f64 = 9.0;
/// So many independent searches must reach the best mode, of at most so many.
pub const AGREEING_SEARCHES: usize = 3;
pub const MOST_SEARCHES: usize = 24;
/// Where units that are moved to another class stay there, peaks are many. At least this many
/// neighbours must then be tried in vain.
pub const RUGGED_PATIENCE: usize = 48;
/// Where a gradient costs more than this, each search begins on a sample of so many units, or so
/// many for each parameter. So many of its peaks are tried on all the data, and so many climbed.
pub const SAMPLE_COST: f64 = 6e5;
pub const SAMPLE_UNITS: usize = 5000;
pub const SAMPLE_UNITS_EACH: usize = 30;
pub const SAMPLE_PEAKS: [usize; 2] = [40, 2];
/// The budget for visiting rival modes' neighbours, and again for measuring their curvature: this
/// many gradients or, if that is more, this cost.
pub const RIVALS_GRADIENTS: f64 = 3000.0;
pub const RIVALS_COST: f64 = 6e8;
pub const MOST_MODES: usize = 256;
/// With grouped terms, so many peaks get stand-ins of their own to be compared by. One that lies
/// within this of the best must be within the chains' reach.
pub const RIVAL_FITS: usize = 12;
pub const SERIOUS_RIVAL: f64 = 3.0;

// Warm-up.

/// The coupling between parameters and innovations is measured over so many draws of those. If it is
/// strong, NUTS moves both together from the start; unless it is weak, once a pilot mixes slowly.
pub const COUPLING_SWEEPS: usize = 8;
pub const STRONG_COUPLING: f64 = 2.5;
pub const WEAK_COUPLING: f64 = 0.15;
/// Under strong coupling, the stand-ins are fitted again so often, with so many trajectories between
/// observations.
pub const JOINT_REFITS: usize = 2;
pub const JOINT_STEPS: usize = 2;
pub const JOINT_ACCEPTANCE: f64 = 0.8;
pub const JOINT_DEPTH: usize = 7;
/// But for this share, joint trajectories stop once they are so many standard deviations long.
pub const LONG_SHARE: f64 = 0.05;
pub const SHORT_LENGTH: f64 = 2.2;
/// A joint trajectory is followed by a sweep for every so many of its steps.
pub const STEPS_PER_SWEEP: usize = 3;
/// With more innovations than this for each parameter, the parameters' metric is widened.
pub const INNOVATIONS_PER_STRETCH: f64 = 6.0;

/// Only so many modes have their approximations refined. The others keep Laplace's.
pub const REFINED_MODES: usize = 8;
/// Misfit is the variance of the log of posterior over approximation. Above the first of these, the
/// approximation's own draws teach nothing; below the second, most of them would be accepted.
pub const ROUGH: f64 = 1.0;
pub const SMOOTH: f64 = 0.15;
/// Pilots run this many chains even when fewer are wanted.
pub const LEAST_CHAINS: usize = 4;
/// Longer trajectories would leave a learnt metric behind, and be rejected for it.
pub const LOCAL_DEPTH: usize = 5;

// The pilots.

pub const FIRST_PILOT: usize = 40;
pub const PILOT: usize = 250;
pub const MOST_PILOTS: usize = 7;
/// The most draws that a proposal is learnt from.
pub const MEMORY: usize = 6000;
/// The squared jump per draw, in variances, that the first pilot aims at. Independent draws have 2.
pub const WANTED_JUMP: f64 = 1.6;
/// Effective draws per draw that later pilots aim at: the first where a draw is cheaper than
/// `CHEAP`.
pub const WANTED_RATES: [f64; 2] = [0.45, 0.25];
pub const CHEAP: f64 = 4e4;
/// The least effort of a move, beside the best one's. None is dropped: one that a short pilot never
/// saw succeed may be the only way to a mode.
pub const LEAST_SHARE: f64 = 0.03;
/// Where the first pilot did not suffice, the posterior may have corners that no pilot has seen. A
/// move that is accepted at least this often then keeps this much, and the one that needs no
/// proposal to get out of a corner keeps the most.
pub const USEFUL_ACCEPTANCE: f64 = 0.03;
pub const USEFUL_SHARE: f64 = 0.3;
pub const LOCAL_SHARE: f64 = 1.0;
/// A run below this rate has met such a corner. It becomes one more pilot, at most so many times.
pub const MISLED_RATE: f64 = 0.08;
pub const MOST_DISCARDS: usize = 2;
/// A run below the first of these rates is extended, with the aim of the second. Below about 800
/// effective draws, chance alone often takes some variable's R-hat past 1.01.
pub const POOR_RATE: f64 = 0.2;
pub const AMPLE_RATE: f64 = 0.26;
/// Both are raised by this factor unless draws are costly, since an ESS overlooks rare long
/// rejections.
pub const CHEAP_MARGIN: f64 = 1.4;
/// The first pilot suffices only if its main move is accepted this often. Rejections come in runs,
/// in tails that so short a pilot does not reach.
pub const SAFE_ACCEPTANCE: f64 = 0.8;
/// Where a draw costs more than this, pilots leave it to the run itself to find its length.
pub const COSTLY: f64 = 2e5;
/// The most that a draw costs before anything has been learnt, unless half a step costs more.
pub const DEAR_DRAW: f64 = 5e5;
/// What users call a step costs as much as this many gradients: a short trajectory, and a few
/// jumps.
pub const STEP_GRADIENTS: f64 = 12.0;
/// A draw gets at most this cost or, if that is more, this many gradients.
pub const MOST_COST: f64 = 4e6;
pub const MOST_GRADIENTS: f64 = 100.0;
/// Summarising one variable of a draw costs about this, so less sampling would save nothing.
pub const SUMMARY_COST: f64 = 90.0;
/// Of the effects, so many of the slowest are judged in full.
pub const JUDGED_EFFECTS: usize = 24;
/// Above this cost the rows overflow the caches, and evaluating several points in one pass pays.
pub const PREFETCH_COST: f64 = 3e4;
/// An evaluation does not shrink below this share of its cost by that.
pub const MOST_PREFETCHED: usize = 8;

// Data augmentation.

/// It is used where the units' statistics are at most this many numbers, and where repeated rows
/// make the units at most this many times the distinct ones.
pub const MOST_STATISTICS: usize = 25_000_000;
pub const MOST_REPEATS: f64 = 8.0;
/// With holes, each chain has statistics of its own. Those of all rows are at most this many
/// numbers.
pub const MOST_IMPUTED: f64 = 5e6;
/// Proposals in a sweep of the split-merge move, and in one of reallocation.
pub const SPLIT_MERGES: usize = 2;
pub const REALLOCATIONS: usize = 4;
/// The most examples that reallocation draws on.
pub const EXAMPLES: usize = 512;
/// A class with fewer units than this, or than this share of them, is light.
pub const LIGHT_UNITS: f64 = 25.0;
pub const LIGHT_SHARE: f64 = 0.02;
