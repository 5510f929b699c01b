//! Takes each verdict as it is reached, so that an interruption loses none.

use std::sync::Mutex;

use anyhow::Result;

use crate::output::Output;
use crate::progress::Progress;
use crate::results::LegResult;

pub struct Recorder<'a> {
    pub progress: Progress,
    pub output: Mutex<&'a mut Output>,
}

impl Recorder<'_> {
    pub fn record(&self, result: LegResult, log: &str) -> Result<()> {
        let mut output = self
            .output
            .lock()
            .expect("no worker panics while it writes");
        let id = result.id.clone();
        for leg in output.record(result, log)? {
            if leg.id == id {
                self.progress.advance(leg);
            } else {
                let note = format!("{}: now {}: {}", leg.id, leg.verdict, leg.detail);
                self.progress.note(&note);
            }
        }
        Ok(())
    }
}
