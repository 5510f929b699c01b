//! The engine that keeps its runs in memory.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use futures_util::future::BoxFuture;
use serde_json::{Map, Value};

use super::catalog::{Field, FieldKind, Step};
use super::engine::{Engine, Outcome, Run, Signal};
use crate::api::Api;

/// Nothing expires, so each user may leave only this many runs paused.
const MAX_PAUSED_RUNS: usize = 100;

/// Keeps paused runs until the process ends. Its timers and approvals never arrive.
#[derive(Debug, Default)]
pub struct MemoryEngine {
    paused: Mutex<HashMap<String, Run>>,
}

impl Engine for MemoryEngine {
    fn start<'a>(&'a self, api: &'a Api, run: Run) -> BoxFuture<'a, Outcome> {
        Box::pin(async move {
            let held = self
                .paused()
                .values()
                .filter(|other| other.owner == run.owner)
                .count();
            if held >= MAX_PAUSED_RUNS {
                return Outcome::Unavailable;
            }
            self.advance(api, uuid::Uuid::new_v4().to_string(), run)
                .await
        })
    }

    fn paused_run(&self, id: &str) -> Option<Run> {
        self.paused().get(id).cloned()
    }

    fn resume<'a>(&'a self, api: &'a Api, id: &'a str, signal: Signal) -> BoxFuture<'a, Outcome> {
        Box::pin(async move {
            match self.claim(id, signal) {
                Ok(run) => self.advance(api, id.to_owned(), run).await,
                Err(refusal) => refusal,
            }
        })
    }
}

impl MemoryEngine {
    fn paused(&self) -> MutexGuard<'_, HashMap<String, Run>> {
        self.paused.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Checks the signal and takes the run out of the store under one lock, so one resume wins.
    fn claim(&self, id: &str, signal: Signal) -> Result<Run, Outcome> {
        let mut paused = self.paused();
        let run = paused.get(id).ok_or(Outcome::NotFound)?;
        if run.at != signal.at {
            return Err(Outcome::Conflict);
        }
        check(run.screen().ok_or(Outcome::Forbidden)?, &signal.values)?;
        let mut run = paused.remove(id).ok_or(Outcome::NotFound)?;
        run.values.extend(signal.values);
        run.at += 1;
        Ok(run)
    }

    async fn advance(&self, api: &Api, id: String, mut run: Run) -> Outcome {
        let pause = loop {
            match run.steps.get(run.at) {
                None => return Outcome::Completed,
                Some(Step::Screen(fields)) => break Outcome::Screen(id.clone(), fields.clone()),
                Some(Step::Wait(event)) => break Outcome::Waiting(id.clone(), *event),
                Some(Step::Update(names)) => match update(api, &run, names).await {
                    Ok(()) => run.at += 1,
                    Err(error) => return Outcome::Failed(run.at + 1, error),
                },
            }
        };
        self.paused().insert(id, run);
        pause
    }
}

async fn update(api: &Api, run: &Run, names: &[String]) -> anyhow::Result<()> {
    let record = run.record.context("the run has no record to update")?;
    let mut changes = run.values.clone();
    changes.retain(|name, _| names.contains(name));
    api.update(&run.object, record, changes).await
}

fn check(screen: &[Field], values: &Map<String, Value>) -> Result<(), Outcome> {
    if let Some(reserved) = values.keys().find(|name| name.starts_with('$')) {
        return Err(Outcome::InvalidSignal(reserved.clone()));
    }
    let misfit = |Field {
                      name,
                      kind,
                      required,
                  }: &Field| match (values.get(name), kind) {
        (None, _) => required.then(|| format!("{name:?} is missing")),
        (Some(value), FieldKind::Text) => {
            (!value.is_string()).then(|| format!("{name:?} must be text"))
        }
        (Some(value), FieldKind::Number) => {
            (!value.is_number()).then(|| format!("{name:?} must be a number"))
        }
        (Some(value), FieldKind::Boolean) => {
            (!value.is_boolean()).then(|| format!("{name:?} must be true or false"))
        }
    };
    let undeclared = values
        .keys()
        .filter(|name| screen.iter().all(|field| field.name != **name))
        .map(|name| format!("{name:?} is not on this screen"));
    let problems: Vec<_> = screen.iter().filter_map(misfit).chain(undeclared).collect();
    if problems.is_empty() {
        Ok(())
    } else {
        Err(Outcome::InvalidScreenInput(problems))
    }
}
