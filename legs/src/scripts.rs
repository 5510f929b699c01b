//! The programs that run inside Python and Node, as files beside a copy.

use std::path::Path;

use anyhow::Result;

use crate::support::files;

/// Vitest leaves what is in such a folder to Node, and Vite loads nothing from outside the project.
pub const REPORTER: &str = "node_modules/legs-reporter.mjs";

pub const JEST_REPORTER: &str = "node_modules/legs-jest-reporter.cjs";

const SCRIPTS: [(&str, &str); 6] = [
    (
        "sitecustomize.py",
        include_str!("../python/sitecustomize.py"),
    ),
    ("legs_report.py", include_str!("../python/legs_report.py")),
    ("legs_load.py", include_str!("../python/legs_load.py")),
    (REPORTER, include_str!("../js/reporter.mjs")),
    (JEST_REPORTER, include_str!("../js/jest-reporter.cjs")),
    ("load.cjs", include_str!("../js/load.cjs")),
];

/// Fills `folder`. A file tells the scripts of the two trees, since a test may drop any variable.
pub fn install(folder: &Path, original: &Path, copy: &Path) -> Result<()> {
    files::remove_dir(folder)?;
    for (name, text) in SCRIPTS {
        files::write(&folder.join(name), text)?;
    }
    let trees = [original, copy].map(|it| it.as_os_str().as_encoded_bytes());
    files::write(&folder.join("trees"), trees.join(&0))
}
