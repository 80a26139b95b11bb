//! Runs a job on worker threads while R's thread shows progress and listens for Ctrl-C.

use crate::convert::{Fields, damaged};
use extendr_api::prelude::*;
use mazeru_core::{Error, Monitor, Result};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(40);

/// `run` holds `cores` and `tick`, an R function that takes the finished share of the work and
/// returns whether to go on. `job` must not touch R.
pub fn supervise<T: Send>(run: &Robj, job: impl FnOnce(&Monitor) -> Result<T> + Send) -> Result<T> {
    let run = Fields::new(run)?;
    let tick = run.get("tick").and_then(Robj::as_function).ok_or_else(|| damaged("tick"))?;
    // A pool per call: rayon's global one hangs in a forked child.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(run.count("cores")?)
        .build()
        .map_err(|error| Error::Invalid(format!("Could not start threads: {error}.")))?;
    let monitor = &Monitor::default();
    let (sender, receiver) = channel();
    let mut cancelled = false;
    let outcome = pool.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(job(monitor))));
        loop {
            match receiver.recv_timeout(TICK) {
                Ok(result) => return result,
                // The job panicked, and the scope is about to pass that on.
                Err(RecvTimeoutError::Disconnected) => return Err(Error::Interrupted),
                Err(RecvTimeoutError::Timeout) if cancelled => {}
                Err(RecvTimeoutError::Timeout) => {
                    let reply = tick.call(pairlist!(monitor.fraction()));
                    cancelled = !reply.is_ok_and(|go_on| go_on.as_bool() == Some(true));
                    if cancelled {
                        monitor.cancel();
                    }
                }
            }
        }
    });
    if cancelled { Err(Error::Interrupted) } else { outcome }
}
