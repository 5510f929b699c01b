//! A change's manifests stay in. So its new version has to stay in the source too, or a test that
//! compares the two would go red.

use std::collections::BTreeSet;

/// The old and the new version, from each manifest that has another.
#[derive(Default)]
pub struct Bumps(Vec<[String; 2]>);

impl Bumps {
    pub fn add(&mut self, manifest: [&str; 2]) {
        if let [Some(old), Some(new)] = manifest.map(version) {
            self.0
                .extend((old != new).then(|| [old, new].map(String::from)));
        }
    }

    /// `old`, with the lines of `new` that differ by the version alone.
    pub fn apply(&self, old: &str, new: &str) -> String {
        let lines = BTreeSet::from_iter(new.split_inclusive('\n'));
        let bumped = |line: &str| {
            let mut tries = self.0.iter().map(|[from, to]| line.replace(from, to));
            let found = tries.find(|it| !lines.contains(line) && lines.contains(it.as_str()));
            found.unwrap_or_else(|| line.into())
        };
        old.split_inclusive('\n').map(bumped).collect()
    }
}

fn version(manifest: &str) -> Option<&str> {
    manifest.lines().find_map(|line| {
        let words = line.split([' ', '\t', '"', '\'', '=', ':', ',']);
        match Vec::from_iter(words.filter(|it| !it.is_empty()))[..] {
            ["version", version] if version.contains('.') => Some(version),
            _ => None,
        }
    })
}
