//! What the doors need of a flow engine. An engine knows nothing of who may do what.

use futures_util::future::BoxFuture;
use serde_json::{Map, Value};

use super::catalog::{Event, Field, Step};
use crate::api::Api;

/// Runs flows. Its writes go through `api`, so they are made as the caller and on the call's budget.
pub trait Engine: Send + Sync {
    /// Takes a new run to its first pause, or to its end.
    fn start<'a>(&'a self, api: &'a Api, run: Run) -> BoxFuture<'a, Outcome>;

    /// The run with this id, while it is paused.
    fn paused_run(&self, id: &str) -> Option<Run>;

    /// Submits a screen, and takes the run to its next pause or to its end.
    fn resume<'a>(&'a self, api: &'a Api, id: &'a str, signal: Signal) -> BoxFuture<'a, Outcome>;
}

/// One execution of a flow.
#[derive(Clone, Debug)]
pub struct Run {
    /// The user who started it.
    pub owner: String,
    /// The flow's name.
    pub flow: String,
    /// The API's collection that holds the record.
    pub object: String,
    /// The record's id.
    pub record: Option<u64>,
    /// A copy, so that an edit of the flow cannot move a paused run to another step.
    pub steps: Vec<Step>,
    /// The index of the step that it has reached.
    pub at: usize,
    /// What its screens have been given so far.
    pub values: Map<String, Value>,
}

impl Run {
    /// The fields of the screen that the run waits on, if it waits on one.
    pub(super) fn screen(&self) -> Option<&[Field]> {
        match self.steps.get(self.at)? {
            Step::Screen(fields) => Some(fields),
            Step::Wait(_) | Step::Update(_) => None,
        }
    }
}

/// A submitted screen.
#[derive(Debug)]
pub struct Signal {
    /// The step that the door saw, so that the loser of a race cannot fill in the next screen.
    pub at: usize,
    /// The caller's input stays in this one field, where no name in it can set another.
    pub values: Map<String, Value>,
}

/// Every answer that an engine can give.
#[derive(Debug)]
pub enum Outcome {
    /// The run reached its end.
    Completed,
    /// The run with this id waits on a screen with these fields.
    Screen(String, Vec<Field>),
    /// The run with this id waits on a timer or an approval.
    Waiting(String, Event),
    /// The values do not fit the screen, for these reasons. The run is still paused.
    InvalidScreenInput(Vec<String>),
    /// The values set this name, which is the engine's own. The run is still paused.
    InvalidSignal(String),
    /// The run waits on something that a caller may not give.
    Forbidden,
    /// No such run is paused.
    NotFound,
    /// Another resume has moved the run on.
    Conflict,
    /// The engine cannot store the run.
    Unavailable,
    /// The step with this number failed, and the run is over.
    Failed(usize, anyhow::Error),
}
