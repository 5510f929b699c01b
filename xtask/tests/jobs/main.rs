//! Runs the `xtask` binary as a user would, on copies of tests/fixture.

mod project;
mod selection;
mod signals;
mod verdicts;
mod walkthrough;
