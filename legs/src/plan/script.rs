//! The test tool of a JavaScript project, as its package.json starts it.
//!
//! With no `command` in the plan, jest gets the arguments that the scripts give it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::{RunnerKind, Setup};
use crate::support::files;

const REPORT: &str = "legs-junit.xml";

/// The words that start a tool which writes JUnit XML, and the flags that make it do so.
const WRITERS: [(&str, &str); 2] = [
    (
        "mocha",
        "--no-bail --reporter=xunit --reporter-option=output=legs-junit.xml --grep={pattern}$",
    ),
    (
        "node",
        "--test-reporter=junit --test-reporter-destination=legs-junit.xml",
    ),
];

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Manifest {
    scripts: BTreeMap<String, String>,
    #[serde(skip)]
    mentions: Option<RunnerKind>,
}

impl Manifest {
    pub fn read(root: &Path) -> Self {
        let text = files::read_text(&root.join("package.json")).unwrap_or_default();
        let paths = files::list(root).unwrap_or_default();
        let mentions = |tool: &str| {
            let is_its =
                |path: &&std::path::PathBuf| path.file_prefix().is_some_and(|it| it == tool);
            text.contains(&format!("\"{tool}\"")) || paths.iter().any(|it| is_its(&it))
        };
        let tools = [("vitest", RunnerKind::Vitest), ("jest", RunnerKind::Jest)];
        Self {
            mentions: tools.into_iter().find(|it| mentions(it.0)).map(|it| it.1),
            ..serde_json::from_str(&text).unwrap_or_default()
        }
    }

    pub fn runner(&self) -> Option<RunnerKind> {
        match self.step().map(|it| it.tool) {
            _ if self.mentions == Some(RunnerKind::Vitest) => self.mentions,
            Some("vitest") => Some(RunnerKind::Vitest),
            Some("jest") => Some(RunnerKind::Jest),
            Some(_) => Some(RunnerKind::Junit),
            None => self.mentions,
        }
    }

    /// Gives a `setup` with no command the one of the script, where the tool needs it.
    pub fn complete(&self, setup: &mut Setup) {
        let Some(step) = self.step() else { return };
        let Step {
            before,
            after,
            tool,
        } = step;
        match (setup.runner, WRITERS.iter().find(|it| it.0 == tool)) {
            (RunnerKind::Jest, _) if tool == "jest" => {
                setup.command = shlex::split(&format!("{before} {after}")).unwrap_or_default();
            }
            (RunnerKind::Junit, Some((_, flags))) => {
                // Node takes no flag after a file, and for mocha the last flag wins. A shell finds the files.
                let line = match tool {
                    "node" => format!("{before} \"$@\" {after}"),
                    _ => format!("{before} {after} \"$@\""),
                };
                let line = format!("PATH=$PWD/node_modules/.bin:$PATH; {line}");
                let words = ["sh", "-c", &line, tool]
                    .into_iter()
                    .chain(flags.split(' '));
                (setup.command, setup.report) =
                    (words.map(String::from).collect(), Some(REPORT.into()));
            }
            _ => {}
        }
    }

    /// The first step that starts a known tool: of the script `test`, or else of the likeliest other.
    fn step(&self) -> Option<Step<'_>> {
        let mut scripts = Vec::from_iter(&self.scripts);
        scripts.retain(|(_, line)| !line.contains("--watch"));
        scripts.sort_by_key(|(name, _)| (!name.starts_with("test"), name.len()));
        let steps = scripts.into_iter().flat_map(|(_, line)| line.split("&&"));
        steps.flat_map(|it| it.split(';')).find_map(Step::of)
    }
}

/// One command of a script.
struct Step<'a> {
    tool: &'a str,
    /// Its variables and the tool, without any program around it that measures coverage.
    before: String,
    after: String,
}

impl<'a> Step<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let words = Vec::from_iter(line.split_whitespace());
        let tool_of = |word: &str| {
            let name = Path::new(word)
                .file_stem()?
                .to_str()?
                .trim_start_matches('_');
            ["vitest", "jest", "mocha"]
                .into_iter()
                .find(|it| *it == name)
        };
        let node = words.iter().position(|it| *it == "node");
        let named = (0..words.len()).find_map(|at| Some((at, tool_of(words[at])?)));
        let (at, tool) = match (node, words.contains(&"--test")) {
            (Some(at), true) => (at, "node"),
            _ => named?,
        };
        let start = node.filter(|it| *it < at).unwrap_or(at);
        let is_variable = |it: &&&str| it.contains('=') && !it.starts_with('-');
        let before = words[..start]
            .iter()
            .filter(is_variable)
            .chain(&words[start..=at]);
        let mut after = Vec::from_iter(words[at + 1..].iter().map(|&it| it.to_owned()));
        let reporters = [
            "--test-reporter",
            "--test-reporter-destination",
            "--reporter",
            "-R",
        ];
        crate::runner::Words::take(&mut after, &["--bail", "-b", "--coverage"], &reporters);
        Some(Self {
            tool,
            before: Vec::from_iter(before.copied()).join(" "),
            after: after.join(" "),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_keeps_what_the_tests_need() {
        for (script, line) in [
            (
                "eslint . && nyc mocha -R dot --bail test/*.js",
                r#"mocha test/*.js "$@""#,
            ),
            ("cross-env TZ=UTC jest --coverage", "TZ=UTC jest"),
            (
                "node --test --test-reporter=dot a.js",
                r#"node "$@" --test a.js"#,
            ),
            (
                "node --expose-gc bin/jest.js",
                "node --expose-gc bin/jest.js",
            ),
        ] {
            let manifest = Manifest {
                scripts: [("test".into(), script.into())].into(),
                mentions: None,
            };
            let mut setup = Setup {
                runner: manifest.runner().unwrap(),
                ..Setup::default()
            };
            manifest.complete(&mut setup);
            let command = setup.command.join(" ");
            assert!(
                command == line || command.contains(&format!("; {line} ")),
                "{command}"
            );
        }
    }
}
