//! What to refuse.

use std::str::FromStr;
use std::sync::Arc;
use std::{error, fmt};

use crate::spelling::KnownNames;
use crate::{Breach, Checker, Rule};

const ALL_OF_THEM: &str = "ambiguous";

/// The [`Rule`]s to hold a body to, and limits on its objects. A clone is cheap.
///
/// ```
/// # use jsontally_rules::{Rule, Rules};
/// let breach = Rules::AMBIGUOUS.check(br#"{"role":"user","role":"admin"}"#).unwrap_err();
/// assert_eq!(breach.rule(), Some(Rule::RepeatedName));
/// assert_eq!((breach.offset(), breach.path()), (15, ".role"));
///
/// let rules: Rules = "not-json,odd-string".parse()?;
/// assert!(rules.with_max_members(1).check(br#"{"a":1,"b":2}"#).is_err());
/// # Ok::<(), jsontally_rules::UnknownRule>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Rules {
    /// A bit for each rule.
    set: u8,
    members: u64,
    name_bytes: u64,
    pub(crate) known: Option<Arc<KnownNames>>,
}

impl Rules {
    /// Refuses nothing, and reads nothing.
    pub const NONE: Self = Self {
        set: 0,
        members: u64::MAX,
        name_bytes: u64::MAX,
        known: None,
    };

    /// Every rule, and no limit.
    pub const AMBIGUOUS: Self = Self {
        set: (1 << Rule::ALL.len()) - 1,
        members: u64::MAX,
        name_bytes: u64::MAX,
        known: None,
    };

    /// Also refuses what `rule` does.
    pub const fn with(mut self, rule: Rule) -> Self {
        self.set |= 1 << rule as u8;
        self
    }

    /// Accepts at most this many members in one object.
    pub const fn with_max_members(mut self, members: u64) -> Self {
        self.members = members;
        self
    }

    /// Accepts names of at most this many bytes, as written between the quotes.
    pub const fn with_max_name_bytes(mut self, bytes: u64) -> Self {
        self.name_bytes = bytes;
        self
    }

    /// Turns on [`Rule::SimilarName`], which then also refuses a name at any depth that differs only
    /// in case from one that the service reads. With no names, it changes nothing.
    pub fn with_names(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let earlier = self.names().map(String::from);
        self.known = KnownNames::of(earlier.chain(names.into_iter().map(Into::into))).map(Arc::new);
        match self.known {
            Some(_) => self.with(Rule::SimilarName),
            None => self,
        }
    }

    /// Whether `rule` is among them.
    #[must_use]
    #[inline]
    pub const fn has(&self, rule: Rule) -> bool {
        self.set >> rule as u8 & 1 == 1
    }

    /// The most members accepted in one object.
    #[must_use]
    pub const fn max_members(&self) -> u64 {
        self.members
    }

    /// The longest name accepted.
    #[must_use]
    pub const fn max_name_bytes(&self) -> u64 {
        self.name_bytes
    }

    /// The names that the service reads, in no order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.known.iter().flat_map(|it| it.iter())
    }

    /// Judges a whole body.
    ///
    /// # Errors
    ///
    /// The first breach.
    pub fn check(&self, body: &[u8]) -> Result<(), Breach> {
        let mut checker = self.checker();
        checker.feed(body)?;
        checker.finish()
    }

    /// Starts on a body that arrives in chunks.
    #[must_use]
    #[inline]
    pub fn checker(&self) -> Checker {
        Checker::new(self)
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::NONE
    }
}

/// From the names of rules with commas between them. `ambiguous` is all of them.
impl FromStr for Rules {
    type Err = UnknownRule;

    fn from_str(list: &str) -> Result<Self, UnknownRule> {
        list.split(',').try_fold(Self::NONE, |rules, name| {
            match Rule::ALL.iter().find(|it| it.name() == name.trim()) {
                Some(&rule) => Ok(rules.with(rule)),
                None if name.trim() == ALL_OF_THEM => Ok(Self::AMBIGUOUS),
                None => Err(UnknownRule(name.into())),
            }
        })
    }
}

/// A list of rules has a word that names none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownRule(String);

impl fmt::Display for UnknownRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\" is no rule; there are", self.0.escape_default())?;
        Rule::ALL.iter().try_for_each(|it| write!(f, " {it},"))?;
        write!(f, " and {ALL_OF_THEM} for all of them")
    }
}

impl error::Error for UnknownRule {}
