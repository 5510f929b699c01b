//! A test, and where cargo keeps it.

use std::fmt;
use std::path::PathBuf;

use cargo_metadata::TargetKind;

/// A cargo target that holds tests.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// As in cargo's flags: `lib`, `bin`, `test`, `example` or `bench`.
    kind: &'static str,
    name: String,
}

impl Target {
    pub fn new(target: &cargo_metadata::Target) -> Self {
        let kind = match target.kind.first() {
            Some(TargetKind::Bin) => "bin",
            Some(TargetKind::Test) => "test",
            Some(TargetKind::Example) => "example",
            Some(TargetKind::Bench) => "bench",
            _ => "lib",
        };
        let name = target.name.clone();
        Self { kind, name }
    }

    /// Whether a leg's `target` means this one.
    pub fn is_called(&self, name: &str) -> bool {
        self.name.replace('-', "_") == name.replace('-', "_") || (name, self.kind) == ("lib", "lib")
    }

    /// The arguments that select it in `cargo test`.
    pub fn flags(&self) -> Vec<String> {
        let name = (self.kind != "lib").then(|| self.name.clone());
        [format!("--{}", self.kind)]
            .into_iter()
            .chain(name)
            .collect()
    }
}

/// A test binary.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Binary {
    pub target: Target,
    /// `None` for the library's doctests, which cargo compiles each time it runs them.
    pub path: Option<PathBuf>,
}

/// One test in one binary.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Test {
    pub binary: Binary,
    pub name: String,
    pub ignored: bool,
}

impl Test {
    pub fn is_doctest(&self) -> bool {
        self.binary.path.is_none()
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.binary.target {
            Target { kind: "lib", .. } => write!(f, "{}", self.name),
            Target { name, .. } => write!(f, "{} (in {name})", self.name),
        }
    }
}
