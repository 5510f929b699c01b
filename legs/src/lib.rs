//! Plants named defects and confirms that named tests catch each.
//!
//! A *leg* is an edit that breaks the source, and the tests that have to notice. It is `caught` when
//! the project's own test command shows each of those tests green, then red with the edit, then green
//! once the edit is undone. The edits are made in a copy. The command `legs` is [`run`].
//!
//! ```no_run
//! use jsontally_legs::{Args, sweep};
//!
//! let results = sweep(&Args { root: Some("../quota".into()), ..Args::default() })?;
//! for leg in &results.legs {
//!     println!("{}: {}", leg.id, leg.verdict);
//! }
//! # anyhow::Ok(())
//! ```
//!
//! | module | job |
//! | --- | --- |
//! | `runner` | one file for each test tool, behind one trait, and one reading of their events |
//! | `load` | asks an edited file's language whether it compiles and loads |
//! | `sweep` | the four phases of a leg, the search for its test, and the workers' queue |
//! | `revert` | makes legs of a change in git |
//! | [`verdict`] | the one function that turns the raw results of the phases into a verdict |
//! | `mirror`, [`scratch`] | the copy of the project |
//! | `support` | the crate `jsontally-support`: processes, files and text |
//!
//! # Invariants
//!
//! - The project's own tool decides how every test starts, and every phase takes the same steps.
//! - No child process outlives its job, even after SIGKILL.

mod args;
pub mod edit;
mod environment;
mod flaky;
mod git;
mod job;
mod link;
mod load;
mod memory;
mod merge;
mod mirror;
mod nearest;
pub mod needs;
mod output;
pub mod plan;
mod progress;
mod render;
pub mod results;
mod revert;
mod runner;
pub mod scratch;
mod scripts;
mod select;
mod shim;
mod since;
pub mod source;
mod sweep;
mod test;
pub mod verdict;

use jsontally_support as support;

pub use self::args::Args;
pub use self::job::{run, sweep};
pub use self::shim::serve_cargo;
pub use self::support::exit::Exit;
pub use self::support::process::watch_signals;
