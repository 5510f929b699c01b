//! Says how far a run has come: in one line that a terminal redraws, or in a log every few seconds.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::ProgressBar;
use jsontally_oracles::Settings;

use crate::output;

const BETWEEN_REDRAWS: Duration = Duration::from_millis(200);
const BETWEEN_LINES: Duration = Duration::from_secs(5);

/// Does `work`, which is expected to judge so many `inputs`. A thread of its own shows the progress,
/// since one slow decoder can keep a batch waiting for minutes.
pub fn showing<T>(
    label: &str,
    settings: &Settings,
    inputs: Option<u64>,
    work: impl FnOnce() -> T,
) -> T {
    let (progress, bar) = (&*settings.selection.progress, ProgressBar::new_spinner());
    let of = inputs.map_or(String::new(), |it| format!(" of {it}"));
    let (working, done) = mpsc::channel::<()>();
    let show = move || {
        let pause = if bar.is_hidden() {
            BETWEEN_LINES
        } else {
            BETWEEN_REDRAWS
        };
        while done.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let load = |it: &AtomicU64| it.load(Ordering::Relaxed);
            let (seconds, answers) = (bar.elapsed().as_secs(), load(&progress.answers));
            let line = match load(&progress.oracles_due) {
                0 => format!(
                    "{seconds} s; probes: {}, inputs: {}{of}, answers of child processes: {answers}, findings: {}",
                    load(&progress.probes),
                    load(&progress.inputs),
                    load(&progress.findings)
                ),
                due => format!(
                    "{seconds} s; oracles done: {} of {due}, answers of child processes: {answers}",
                    load(&progress.oracles)
                ),
            };
            match bar.is_hidden() {
                true => output::note(label, line),
                false => bar.set_message(line),
            }
        }
        bar.finish_and_clear();
    };
    thread::scope(|scope| {
        scope.spawn(show);
        let _working = working;
        work()
    })
}
