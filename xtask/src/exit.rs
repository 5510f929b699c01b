//! The exit status of every job.

/// How a job ended. Scripts depend on the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// Everything that ran held.
    Held = 0,
    /// A law was broken, a leg was not caught, or a rung failed.
    Broken = 1,
    /// Bad usage, an I/O error or an interruption.
    CouldNotRun = 2,
}

impl Exit {
    pub fn held_if(held: bool) -> Self {
        if held { Self::Held } else { Self::Broken }
    }
}
