//! What both layers are set up with.

use std::sync::Arc;

use http::request::Parts;

use crate::{Limits, Rules};

type Predicate = dyn Fn(&Parts) -> bool + Send + Sync;

#[derive(Clone)]
pub(super) struct Settings {
    pub(super) limits: Limits,
    pub(super) rules: Rules,
    pub(super) report_only: bool,
    exempt: Option<Arc<Predicate>>,
}

impl Settings {
    pub(super) fn new(limits: Limits) -> Self {
        Self {
            limits,
            rules: Rules::NONE,
            report_only: false,
            exempt: None,
        }
    }

    pub(super) fn exempt(&mut self, predicate: impl Fn(&Parts) -> bool + Send + Sync + 'static) {
        self.exempt = Some(match self.exempt.take() {
            Some(earlier) => Arc::new(move |head| earlier(head) || predicate(head)),
            None => Arc::new(predicate),
        });
    }

    pub(super) fn is_exempt(&self, head: &Parts) -> bool {
        self.exempt.as_ref().is_some_and(|exempt| exempt(head))
    }
}
