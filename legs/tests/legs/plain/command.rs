//! A shell script as the test command, on programs in several languages.

use super::generate::{Runner, Source};
use super::{javascript::MODULE, pytest::PYTHON};

pub const SHELL: Source = Source {
    file: "tool.sh",
    text: "x=3\n{functions}",
    function: "echo $(({body}))",
    holds: "sh tool.sh | grep -x {want}",
    load: "sh -n {file}",
    wrong: &["x * y"],
    broken: &["{body})); fi; : $((0"],
};

pub const JSON: Source = Source {
    file: "data.json",
    text: "{\n{functions}\"end\": 0}",
    function: r#""f{n}": "{body}","#,
    holds: "eval(require('./data.json').f{n}) == {want}",
    load: r#"node -e 'require("./{file}")'"#,
    wrong: &[],
    broken: &["{body}\""],
};

const PRELUDE: &str = r#". ./early.sh
trap 'exit ${failed-0}' EXIT
note() { echo "$@" >>"${JOURNAL-/dev/null}"; }
"#;

#[test]
fn command() {
    super::compare(&Runner {
        tools: "node --version && python3 --version",
        seeds: &[1, 6],
        free_legs: 1,
        ways: &[
            [
                "runner = 'command'\ncommand = 'sh test.sh'",
                "sh test.sh {title}",
            ],
            [
                "runner = 'command'\ncommand = 'sh test.sh {test}'\nbuild = 'sh -n early.sh'",
                "sh test.sh {title}",
            ],
        ],
        only_status: true,
        sources: &[
            Source {
                file: "early.sh",
                function: "f{n}() { echo $(({body})); }",
                holds: "[ $(f{n}) = {want} ]",
                ..SHELL
            },
            SHELL,
            Source {
                holds: "python3 -c 'import late; assert late.f{n}(3) == {want}'",
                ..PYTHON
            },
            Source {
                holds: r#"node -e 'import("./late.mjs").then((it) => assert(it.f{n}(3) == {want}))'"#,
                ..MODULE
            },
        ],
        homes: &[["test.sh", ""]; 3],
        prelude: PRELUDE,
        name: "{title}",
        test: "if [ $1 = {title} ]; then note began {id}; {holds} && note passed {id} || failed=1; fi",
        skipped: "# {title} is skipped",
        ..Runner::default()
    });
}
