//! Runs a few long jobs side by side.

use std::thread;

use anyhow::{Result, anyhow};

/// Runs `job` on every item at once, and waits for all of them.
pub fn map<I: Send, O: Send>(
    items: impl IntoIterator<Item = I>,
    job: impl Fn(I) -> Result<O> + Sync,
) -> Result<Vec<O>> {
    thread::scope(|scope| {
        let threads: Vec<_> = items
            .into_iter()
            .map(|item| scope.spawn(|| job(item)))
            .collect();
        let join =
            |it: thread::ScopedJoinHandle<_>| it.join().map_err(|_| anyhow!("a job panicked"))?;
        threads.into_iter().map(join).collect()
    })
}
