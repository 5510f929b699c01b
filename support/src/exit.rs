//! The exit status of every job.

use std::process::ExitCode;

/// How a job ended. Scripts depend on the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Everything that ran held.
    Held = 0,
    /// A law was broken, a leg was not caught, or a step failed.
    Broken = 1,
    /// Bad usage, an I/O error or an interruption.
    CouldNotRun = 2,
}

impl Exit {
    /// The status of a process whose job ended so. Prints an error.
    pub fn status(ended: anyhow::Result<Self>) -> ExitCode {
        let exit = ended.unwrap_or_else(|error| {
            eprintln!("error: {error:#}");
            Self::CouldNotRun
        });
        ExitCode::from(exit as u8)
    }

    /// `Held` or `Broken`.
    pub fn held_if(held: bool) -> Self {
        if held { Self::Held } else { Self::Broken }
    }
}
