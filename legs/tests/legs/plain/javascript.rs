//! vitest, and `node --test` as a tool that writes JUnit XML.

use std::os::unix::fs::symlink;

use super::command::{JSON, SHELL};
use super::generate::{Runner, Source};

const HELPERS: &str = r#"import assert from "node:assert";
import { appendFileSync } from "node:fs";
const note = (line) => appendFileSync(process.env.JOURNAL ?? "/dev/null", line + "\n");
export const check = (id, holds) => async () => {
  note(`began ${id}`); assert(await holds(3)); note(`passed ${id}`);
};
"#;

pub const MODULE: Source = Source {
    file: "late.mjs",
    text: "{functions}",
    function: "export const f{n} = (x) => {body};",
    holds: "(await import('./late.mjs')).f{n}(x) == {want}",
    load: "node {file}",
    wrong: &["x * y", "eval(')')"],
    broken: &[
        "{body} )",
        "{body}; import './absent.mjs'",
        "{body}; null.x",
    ],
};

const EARLY: Source = Source {
    file: "early.mjs",
    holds: "early.f{n}(x) == {want}",
    ..MODULE
};

const COMMON_JS: Source = Source {
    file: "late.cjs",
    function: "exports.f{n} = (x) => {body};",
    holds: "require('./late.cjs').f{n}(x) == {want}",
    broken: &["{body} )", "{body}; require('./absent')"],
    ..MODULE
};

const PROGRAM: Source = Source {
    holds: "require('child_process').execSync('sh tool.sh').includes('{want}')",
    ..SHELL
};

const PROJECTS: &str =
    "const project = (name) => ({ test: { name, env: { PROJECT: name }, pool: 'threads' } });
export default { test: { projects: [project('0'), project('1')] } };";

/// JSONTALLY_NODE_MODULES names a folder `node_modules` that holds vitest.
#[test]
fn vitest() {
    super::compare(&Runner {
        tools: r#""$JSONTALLY_NODE_MODULES/.bin/vitest" --version"#,
        seeds: &[4],
        ways: &[["", "node_modules/.bin/vitest run --no-cache -t {title}"]],
        files: &[
            ("package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
            ("vitest.config.mjs", PROJECTS),
            ("helpers.mjs", HELPERS),
        ],
        install: Some(|project| {
            let packages = std::env::var_os("JSONTALLY_NODE_MODULES").unwrap();
            symlink(packages, project.root.join("node_modules")).unwrap();
        }),
        sources: &[
            EARLY,
            Source {
                file: "typed.ts",
                function: "export const f{n} = (x: number) => {body};",
                holds: "(await import('./typed')).f{n}(x) == {want}",
                load: "node_modules/.bin/vite-node {file}",
                ..MODULE
            },
            COMMON_JS,
            JSON,
            PROGRAM,
        ],
        homes: &[["it.test.mjs", ""]; 3],
        prelude: "import assert from 'node:assert';
import { beforeEach, describe, test } from 'vitest';
import * as early from './early.mjs';
import { check } from './helpers.mjs';
const suite = (home, body) => home % 2 == process.env.PROJECT && describe('suite', body);
test('vitest refuses a file with no test', () => {});
",
        name: "{file} > suite > {title}",
        test: "suite({home}, () => test('{title}', check({id}, async (x) => {holds})));",
        skipped: "suite({home}, () => test.skip('{title}', check({id}, () => true)));",
        set_up: Some(
            "suite({home}, () => {
  beforeEach(async () => { const x = 3; assert({holds}) });
  test('{title}', check({id}, () => true));
});",
        ),
        ..Runner::default()
    });
}

#[test]
fn junit() {
    super::compare(&Runner {
        tools: "node --test-reporter=junit -e 'require(`node:test`)(() => {})'",
        seeds: &[3],
        ways: &[
            [
                "report = 'report.xml'\ncommand = 'node --test --test-reporter=junit \
                --test-reporter-destination=report.xml --test-name-pattern=^{pattern}$'",
                "node --test --test-name-pattern={title}",
            ],
            [
                "report = 'report.xml'\ncommand = 'node --test --test-reporter=junit \
                --test-reporter-destination=report.xml'",
                "node --test",
            ],
        ],
        files: &[("helpers.mjs", HELPERS)],
        sources: &[EARLY, MODULE, COMMON_JS, JSON, PROGRAM],
        homes: &[["a.test.mjs", ""], ["a.test.mjs", ""], ["b.test.mjs", ""]],
        prelude: "import { createRequire } from 'node:module';
import { test } from 'node:test';
import * as early from './early.mjs';
import { check } from './helpers.mjs';
const require = createRequire(import.meta.url);
",
        name: "{title} (x < 1+3)",
        test: "test('{title} (x < 1+3)', check({id}, async (x) => {holds}));",
        skipped: "test.skip('{title} (x < 1+3)', check({id}, () => true));",
        ..Runner::default()
    });
}
