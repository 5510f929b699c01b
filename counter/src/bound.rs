//! A budget together with the rules that each body has to keep.

use crate::{Budget, Rules};

/// What a reader holds a body to. A [`Limits`](crate::Limits) or a [`&Budget`](Budget) converts to
/// one without rules, and [`Budget::refuse`] makes one with them.
#[derive(Clone, Debug)]
pub struct Bound {
    pub(crate) budget: Budget,
    pub(crate) rules: Rules,
}

impl Budget {
    /// This budget, for bodies that also have to keep `rules`. A breach does not latch it.
    ///
    /// ```
    /// use jsontally::{Budget, Limits, ReadError, Rules};
    ///
    /// let bound = Budget::new(Limits::DEFAULT).refuse(&Rules::AMBIGUOUS);
    /// let result = jsontally::read_to_end(&br#"{"id":1,"ID":2}"#[..], bound);
    /// assert!(matches!(result, Err(ReadError::Breach(it)) if it.path() == ".ID"));
    /// ```
    #[must_use]
    pub fn refuse(&self, rules: &Rules) -> Bound {
        Bound {
            budget: self.clone(),
            rules: rules.clone(),
        }
    }
}

impl<B: Into<Budget>> From<B> for Bound {
    fn from(budget: B) -> Self {
        Self {
            budget: budget.into(),
            rules: Rules::NONE,
        }
    }
}
