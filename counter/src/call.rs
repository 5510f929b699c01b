//! What the requests of one call share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Budget, Refusal, Rules};

/// One unit of work, such as a tool call: its budget, and whether it has sent a write.
///
/// Clones share both, across threads and tasks.
#[derive(Clone, Debug)]
pub struct Call {
    budget: Option<Budget>,
    rules: Rules,
    sent_write: Arc<AtomicBool>,
}

impl Call {
    /// Starts a call. With no budget, nothing is counted.
    #[must_use]
    pub fn new(budget: Option<Budget>) -> Self {
        Self {
            budget,
            rules: Rules::NONE,
            sent_write: Arc::default(),
        }
    }

    /// Also holds each answer, and each record of a stream, to `rules`. A breach latches nothing.
    #[must_use]
    pub fn refuse(self, rules: &Rules) -> Self {
        let rules = rules.clone();
        Self { rules, ..self }
    }

    /// The rules of the call's answers.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// The budget of the call's answers.
    #[must_use]
    pub fn budget(&self) -> Option<&Budget> {
        self.budget.as_ref()
    }

    /// The refusal that latched the budget, if one has.
    #[must_use]
    pub fn refusal(&self) -> Option<Refusal> {
        self.budget.as_ref()?.refusal()
    }

    /// Records a write. Do so before sending it: one that times out may still take effect.
    pub fn record_write(&self) {
        self.sent_write.store(true, Ordering::SeqCst);
    }

    /// Whether the call may have changed data.
    #[must_use]
    pub fn sent_write(&self) -> bool {
        self.sent_write.load(Ordering::SeqCst)
    }
}
