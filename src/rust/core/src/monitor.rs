//! Progress and cancellation, shared between the workers and whoever watches them.

use crate::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};

/// A flag on a cache line of its own: workers read it far more often than they report progress.
#[derive(Debug, Default)]
#[repr(align(128))]
struct Flag(AtomicBool);

#[derive(Debug, Default)]
pub struct Monitor {
    cancelled: Flag,
    done: AtomicUsize,
    planned: AtomicUsize,
    /// The largest fraction so far, as bits, which order as the numbers do.
    shown: AtomicU64,
}

impl Monitor {
    /// Announces further work, in whatever unit `advance` will count.
    pub fn plan(&self, work: usize) {
        self.planned.fetch_add(work, Relaxed);
    }

    /// Records finished work, and fails if the job was cancelled.
    pub fn advance(&self, work: usize) -> Result<()> {
        self.done.fetch_add(work, Relaxed);
        self.check()
    }

    /// Fails if the job was cancelled. Workers call this at least every few milliseconds.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.0.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    pub fn cancel(&self) {
        self.cancelled.0.store(true, Relaxed);
    }

    /// The finished share of the work announced so far. When more is announced, it waits for the
    /// work to catch up.
    pub fn fraction(&self) -> f64 {
        let now =
            (self.done.load(Relaxed) as f64 / self.planned.load(Relaxed).max(1) as f64).min(1.0);
        f64::from_bits(self.shown.fetch_max(now.to_bits(), Relaxed)).max(now)
    }
}

#[cfg(test)]
mod tests {
    use super::Monitor;

    #[test]
    fn progress_never_goes_backwards() {
        let monitor = Monitor::default();
        let after = |planned, done| {
            monitor.plan(planned);
            monitor.advance(done).unwrap();
            monitor.fraction()
        };
        assert_eq!([(10, 5), (90, 0), (0, 70)].map(|(a, b)| after(a, b)), [0.5, 0.5, 0.75]);
    }
}
