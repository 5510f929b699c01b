//! Decoders that are added with `--python` and `--node`.
#![cfg(unix)]

use crate::{Folder, is_installed};

const DOCUMENT: &str = r#"{"a":[1,2.5,"é\n",null,true],"big":123456789012345678901234567890}"#;

/// Whether `function` reads the document as the reference does.
#[track_caller]
fn reads_rightly(folder: &Folder, function: &str) {
    folder.write("in.json", DOCUMENT);
    let diff = [
        "diff",
        "in.json",
        function,
        "--oracle=cmd",
        "--oracle=reference",
    ];
    folder.run(&diff).exits(0);
    let check = ["check", "in.json", function, "--oracle=cmd", "--json"];
    assert_eq!(
        folder.run(&check).exits(0).json()["oracles"][0]["values"],
        8
    );
}

#[test]
fn a_python_function_may_print_and_return_types_of_its_own() {
    if !is_installed("python3") {
        return;
    }
    let folder = Folder::new();
    // The adapter has imported a module of this name for itself.
    folder.write(
        "numbers.py",
        r#"
import collections, json, sys

class Row:
    __slots__ = ("a", "big")

class Text(str):
    def __str__(self):
        return "another"

class Rows:
    @staticmethod
    async def decode(body):
        print("ok 1")
        sys.stdin.read()
        tree, row = json.loads(body), Row()
        row.a = collections.deque(Text(it) if isinstance(it, str) else it for it in tree["a"])
        row.big = tree["big"]
        return row
"#,
    );
    reads_rightly(&folder, "--python=numbers:Rows.decode");
    assert!(!folder.path().join("__pycache__").exists());
}

#[test]
fn a_node_function_may_be_any_kind_of_export_and_may_wait() {
    if !is_installed("node") {
        return;
    }
    let decode = r#"async (body) => {
        console.log("ok 1");
        return new Map([["a", JSON.parse(body).a], ["big", BigInt(/\d{30}/.exec(body)[0])]]);
    }"#;
    let folder = Folder::new();
    folder
        .write("es.mjs", format!("export const decode = {decode};"))
        .write("common.js", format!("module.exports = {decode};"))
        .write(
            "node_modules/@a/b/index.js",
            format!("exports.c = {{ d: {decode} }};"),
        );
    for name in ["es:decode", "./common.js:default", "@a/b:c.d"] {
        reads_rightly(&folder, &format!("--node={name}"));
    }
}

#[test]
fn a_value_that_is_no_json_or_holds_itself_never_passes_for_the_input() {
    if !is_installed("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("in.json", r#"{"1":"2020-01-02"}"#).write(
        "odd.py",
        "import datetime\n\
         date = lambda _: {'1': datetime.date(2020, 1, 2)}\n\
         key = lambda _: {1: '2020-01-02'}\n\
         def endless(_):\n    it = []\n    it.append(it)\n    return it\n",
    );
    for function in ["--python=odd:date", "--python=odd:key"] {
        let diff = [
            "diff",
            "in.json",
            function,
            "--oracle=cmd",
            "--oracle=reference",
            "--json",
        ];
        let report = folder.run(&diff).exits(1).json();
        folder.paste(&report["differences"][0]["command"]).exits(1);
    }
    let check = ["check", "in.json", "--python=odd:endless", "--oracle=cmd"];
    folder.run(&check).exits(1).prints("law sound is broken");
}

#[test]
fn two_surrogates_in_python_are_not_their_character() {
    if is_installed("python3") {
        let folder = Folder::new();
        folder
            .write("in.json", r#""\ud834\udd1e""#)
            .write("a.py", r"b = lambda _: '\ud834\udd1e'");
        let diff = [
            "diff",
            "in.json",
            "--python=a:b",
            "--oracle=cmd",
            "--oracle=reference",
        ];
        folder
            .run(&diff)
            .exits(1)
            .prints(r"\xed\xa0\xb4\xed\xb4\x9e");
    }
}

#[test]
fn an_object_hides_no_member() {
    if !is_installed("node") {
        return;
    }
    let folder = Folder::new();
    folder.write("in.json", r#"{"id":7,"admin":true}"#).write(
        "a.js",
        "class User { id = 7; admin = true; unset = undefined; toString() { return '7'; } }
         class Getters { #admin = true; id = 7; get admin() { return this.#admin; } }
         class Sealed { #admin = true; is() { return this.#admin; } }
         class Partly extends Sealed { get id() { return 7; } }
         exports.partly = () => new Partly();
         Object.assign(exports, { user: () => new User(), getters: () => new Getters(), sealed: () => new Sealed() });",
    );
    let diff = |function| {
        folder.run(&[
            "diff",
            "in.json",
            function,
            "--oracle=cmd",
            "--oracle=reference",
        ])
    };
    diff("--node=a:user").exits(0);
    diff("--node=a:getters").exits(0);
    diff("--node=a:sealed")
        .exits(2)
        .prints("returned a Sealed, whose content cannot be read");
    diff("--node=a:partly").exits(2);
}

/// Holds each function of a module to the number of values that it builds from `0`.
fn assert_builds(flag: &str, file: &str, source: &str, functions: &[(&str, u64)]) {
    let folder = Folder::new();
    folder.write("in.json", "0").write(file, source);
    for (name, built) in functions {
        let function = format!("{flag}=a:{name}");
        let run = folder.run(&["check", "in.json", &function, "--oracle=cmd", "--json"]);
        let report = run.exits(i32::from(*built > 1)).json();
        assert_eq!(report["oracles"][0]["values"], *built, "{name}");
    }
}

#[test]
fn a_list_beside_the_json_of_a_javascript_value_is_counted() {
    let source = "const list = () => [0, 0, 0];
        exports.named = () => Object.assign([], { a: list() });
        exports.scalars = () => Object.assign([0], { a: 0, b: 0, c: 0 });
        exports.unlisted = () => Object.defineProperty({}, 'a', { value: list() });
        exports.symbol = () => ({ [Symbol()]: list() });
        exports.inherited = () => Object.create({ a: list() });
        exports.heir = () => Object.create(list());
        exports.map = () => Object.assign(new Map(), { a: list() });
        exports.indent = () => ({ [Symbol()]: '  ' });
        exports.parent = () => { const it = {}; return Object.defineProperty(it, 'up', { value: it }); };";
    let hiding = [
        "named",
        "scalars",
        "unlisted",
        "symbol",
        "inherited",
        "heir",
        "map",
    ];
    if is_installed("node") {
        assert_builds("--node", "a.js", source, &hiding.map(|it| (it, 5)));
        assert_builds("--node", "a.js", source, &[("indent", 1), ("parent", 1)]);
    }
}

#[test]
fn a_list_beside_the_json_of_a_python_value_is_counted() {
    let source = "def on(kind, held, **members):
    value = type('Sub', (kind,), members)()
    value.a = held
    return lambda _: value
text, number, pair = (on(it, [0] * 3) for it in (str, float, tuple))
slot, spelled = on(list, [0] * 3, __slots__=['a']), on(float, '0.0')
error = lambda _: ValueError([0] * 3)";
    let beside_the_content = [("text", 7), ("number", 7), ("pair", 6), ("slot", 6)];
    if is_installed("python3") {
        assert_builds("--python", "a.py", source, &beside_the_content);
        assert_builds("--python", "a.py", source, &[("error", 6), ("spelled", 1)]);
    }
}

#[test]
fn an_object_in_python_hides_no_attribute() {
    if !is_installed("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("in.json", r#"{"__v":7}"#).write(
        "a.py",
        "import json, types
class Bag(dict): pass
def spaced(body): return types.SimpleNamespace(**json.loads(body))
def extra(body): bag = Bag(json.loads(body)); bag.rows = [0] * 9; return bag
def same(body): bag = Bag(json.loads(body)); bag.__dict__ = bag; return bag",
    );
    for function in ["--python=a:spaced", "--python=a:same"] {
        let diff = [
            "diff",
            "in.json",
            function,
            "--oracle=cmd",
            "--oracle=reference",
        ];
        folder.run(&diff).exits(0);
    }
    let check = ["check", "in.json", "--python=a:extra", "--oracle=cmd"];
    folder.run(&check).exits(1).prints("law sound is broken");
}

#[test]
fn a_configured_function_is_found_from_its_file_and_runs_in_its_own_interpreter() {
    if !is_installed("python3") {
        return;
    }
    let folder = Folder::new();
    folder
        .write("in.json", "[1]")
        .write("app/old", "#!/bin/sh\nOLD=1 exec python3 \"$@\"")
        .write(
            "app/mine.py",
            "import os\ndecode = lambda _: [len(os.environ.get('OLD', ''))]",
        )
        .write(
            "app/jsontally.toml",
            "[[decoder]]\nname = 'old'\npython = 'mine:decode'\ninterpreter = './old'\n\
             [[decoder]]\nname = 'new'\npython = 'mine:decode'",
        );
    let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
    std::fs::set_permissions(folder.path().join("app/old"), executable).unwrap();
    let diff = [
        "diff",
        "in.json",
        "--config=app/jsontally.toml",
        "--oracle=cmd",
    ];
    folder
        .run(&diff)
        .exits(1)
        .prints("[1]  old")
        .prints("[0]  new");
}

#[test]
fn a_function_that_cannot_be_had_is_an_error_that_says_why() {
    if !is_installed("python3") || !is_installed("node") {
        return;
    }
    let folder = Folder::new();
    folder
        .write("in.json", "[1]")
        .write("a.js", "exports.b = 1;")
        .write(
            "both.toml",
            "[[decoder]]\nname = 'a'\npython = 'a:b'\ncommand = 'a'",
        );
    for (flag, why) in [
        ("--python=json", "is not MODULE:FUNCTION"),
        ("--python=absent:f", "No module named 'absent'"),
        ("--python=json:absent", "has no attribute 'absent'"),
        (
            "--python=json:loads@absent/python",
            "could not start `absent/python`",
        ),
        (
            "--python=os:getcwd",
            r#"It was given the bytes [1]: TypeError("#,
        ),
        ("--node=a:b", "a exports no function b"),
        (
            "--config=both.toml",
            "needs one of `command`, `python` and `node`",
        ),
    ] {
        let run = folder.run(&[
            "diff",
            "in.json",
            flag,
            "--oracle=cmd",
            "--oracle=reference",
        ]);
        assert_ne!(run.notes(why).status, 0);
    }
}
