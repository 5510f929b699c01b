#![cfg(unix)]

pub mod browser;

use std::fs;

use serde_json::{Value, json};

use crate::Folder;
use browser::Browser;

const HOSTILE: &str = "</script><img src=x onerror=alert(1)>|`[a](b)\x1b";

/// Writes `verify.json`, with hostile text wherever a user's can stand, and renders it.
fn rendered() -> Folder {
    let folder = Folder::new();
    folder
        .write("in/a-agreed", "0")
        .write("in/b <img src=x>", "NaN")
        .write("in/c-broken", format!("[0,{HOSTILE}"));
    let subject = "while read l; do echo 1; done # <img src=x>`";
    let check = [
        "check",
        "in",
        "--json",
        "--oracle=jiter",
        "--oracle=serde_json",
        "--dialect=lenient",
        "--subject",
        subject,
    ];
    let report = json!({
        "format": 1, "command": "cargo xtask verify", "hardware": HOSTILE, "versions": {"rustc": HOSTILE},
        "ladder": [
            {"rung": "corpus", "status": "PASS", "detail": "", "seconds": 1.25},
            {"rung": "asan", "status": "SKIP", "detail": HOSTILE, "seconds": 0},
        ],
        "checks": [{"rung": "corpus", "report": folder.run(&check).exits(1).json()}],
        "legs": [
            {"id": "one", "suite": "bound", "verdict": "caught", "defect": HOSTILE, "diff": format!("-a\n+{HOSTILE}\n")},
            {"id": "two", "suite": "bound", "verdict": "survived", "defect": "none", "diff": null},
        ],
    });
    folder.write("verify.json", report.to_string());
    folder
        .run(&[
            "report",
            "verify.json",
            "--html",
            "page.html",
            "--markdown",
            "page.md",
        ])
        .exits(0);
    folder
}

const SHOWN: &str = "all('#check-1 tr[data-kind]').filter((it) => it.checkVisibility()).map((it) => it.dataset.kind)";
const FITS: &str = "document.documentElement.scrollWidth <= innerWidth";
const IS_INERT: &str = "all('img').length + performance.getEntriesByType('resource').length === 0";

#[test]
fn the_page_filters_and_input_stays_text() {
    let folder = rendered();
    let Some(mut page) = Browser::open(&folder, "page.html") else {
        return;
    };
    assert_eq!(page.eval("document.title"), "jsontally: FAIL");
    assert_eq!(page.eval(IS_INERT), true);
    let has_text = "['.matrix tbody', '.added', '#ladder tbody'].every((it) => one(it).textContent.includes('</script><img src=x'))";
    assert_eq!(page.eval(has_text), true);
    assert_eq!(page.eval(SHOWN), json!(["broken", "disagree", "agree"]));

    let filtered = |page: &mut Browser, choices: [&str; 4]| {
        for (name, choice) in ["text", "kind", "accepts", "rejects"]
            .into_iter()
            .zip(choices)
        {
            page.choose(&format!("#check-1 [name={name}]"), choice);
        }
        page.eval(SHOWN)
    };
    for (choices, expected) in [
        (["", "disagree", "any", "any"], json!(["disagree"])),
        (["A-AGREED", "all", "any", "any"], json!(["agree"])),
        (["nan", "all", "any", "any"], json!(["disagree"])),
        (["1", "all", "any", "any"], json!(["broken"])),
        (
            ["", "all", "jiter/inf-nan", "serde_json"],
            json!(["disagree"]),
        ),
        (["", "all", "serde_json", "jiter"], json!([])),
        (
            ["", "all", "serde_json/value", "serde_json/struct"],
            json!(["agree"]),
        ),
    ] {
        assert_eq!(filtered(&mut page, choices), expected, "{choices:?}");
    }
    page.visit(
        folder.write("elsewhere.html", "Elsewhere"),
        "elsewhere.html",
    );
    page.back();
    assert_eq!(page.eval(SHOWN), json!(["agree"]));
    assert_eq!(page.eval("one('#check-1 output').value"), "1 of 3 rows");
    page.choose("#legs select", "survived");
    assert_eq!(
        page.eval("all('#legs tbody tr:not([hidden]) th').map((it) => it.textContent)"),
        json!(["two"])
    );
}

#[test]
fn the_matrix_needs_no_colour_no_mouse_and_no_wide_screen() {
    let folder = Folder::new();
    for number in 0..260 {
        folder.write(format!("in/{number:03}"), "0");
    }
    folder.write("in/pair", "[0,0]");
    let subject = "--subject=while read l; do case $l in 30) echo 1;; *) echo 99;; esac; done";
    let check = [
        "check",
        "in",
        "--html=page.html",
        "--oracle=serde_json",
        "--oracle=sonic-rs",
        "--oracle=simd-json",
        subject,
    ];
    let report = folder
        .run(&[&check[..], &["--json"]].concat())
        .exits(1)
        .json();
    let Some(mut page) = Browser::open(&folder, "page.html") else {
        return;
    };

    let cells = page.names_of("cell");
    for label in [
        "accepted, built 3",
        "rejected, built 0",
        "99, but it holds 3",
    ] {
        assert!(cells.iter().any(|it| it == label), "no {label}");
    }
    let row = "[...new Set(all('[data-kind=broken] td').map((it) => it.innerText))].slice(0, 4)";
    assert_eq!(page.eval(row), json!(["3", "≠99", "✓3", "✗0"]));
    let linked = "document.getElementById(one('[data-kind=broken] a').hash.slice(1)).querySelector('h3').innerText";
    assert_eq!(page.eval(linked), "Law exact is broken (strict)");

    page.call(
        "Browser.grantPermissions",
        json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
    );
    page.reach_and_press("button");
    assert!(page.names_of("button")[0].starts_with("Copy the replay command of exact-"));
    assert_eq!(
        page.eval("navigator.clipboard.readText()"),
        report["findings"][0]["command"]
    );

    page.resize(390, "screen");
    assert_eq!(page.eval(FITS), true);
    let stays = "(one('.scroll:has(.matrix)').scrollLeft = 999, one('.matrix tbody th').getBoundingClientRect())";
    let is_in_view = format!(
        "((it) => one('.scroll:has(.matrix)').scrollLeft > 0 && it.left >= 0 && it.right < 250)({stays})"
    );
    assert_eq!(page.eval(&is_in_view), true);
    page.resize(500, "print");
    let is_whole = "((it) => it.scrollWidth <= it.clientWidth + 1 && it.scrollHeight <= it.clientHeight + 1)(one('.scroll:has(.matrix)'))";
    assert_eq!(page.eval(&format!("{FITS} && {is_whole}")), true);

    page.choose("[name=text]", "in/259");
    let counter = page.eval("one('output').value");
    assert_eq!(
        counter,
        "0 of 251 rows; 10 more inputs were left out of this page"
    );
}

#[test]
fn a_page_that_did_not_pass_opens_with_the_cause() {
    let folder = Folder::new();
    folder.write("input", "0");
    folder
        .run(&[
            "check",
            "input",
            "missing",
            "--oracle=jiter",
            "--html=page.html",
        ])
        .exits(2);
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    let (header, rest) = page.split_once("</header>").unwrap();
    assert!(header.contains("<li>cannot read missing"), "{header}");
    assert!(!rest.contains("No input"), "{rest}");
}

#[test]
fn what_the_probes_showed_and_the_waivers_are_on_the_page() {
    let folder = Folder::new();
    let mut report = folder
        .run(&["check", "--json", "--cases=1", "--oracle=jiter"])
        .exits(0)
        .json();
    report["waivers"] = json!([{"covers": "the law sound", "reason": "it is known", "matched": 0}]);
    report["oracles"][1]["finished_trees_only"] = true.into();
    folder.write("check.json", report.to_string());
    folder
        .run(&[
            "report",
            "check.json",
            "--html=page.html",
            "--markdown=page.md",
        ])
        .exits(0);
    for file in ["page.html", "page.md"] {
        let page = fs::read_to_string(folder.path().join(file)).unwrap();
        let probes = format!("and {} probes", report["probes"]);
        for text in [
            &probes,
            "it is known (it matches nothing)",
            "was not checked: jiter",
            "bounded on these inputs by",
            "NaN",
        ] {
            assert!(page.contains(text), "no {text:?} in {page}");
        }
    }
}

#[test]
fn a_cell_of_the_grid_leads_to_its_pair() {
    let folder = Folder::new();
    folder
        .write("in/repeated", r#"{"v":1,"v":2}"#)
        .write("in/comment", "[1/**/]");
    let oracles = [
        "--oracle=serde_json/value",
        "--oracle=sonic-rs/lookup",
        "--oracle=json5/value",
    ];
    let mut report = folder
        .run(&[&["diff", "in", "--json"], &oracles[..]].concat())
        .exits(1)
        .json();
    report["differences"][1]["examples"][0]["excerpt"] = HOSTILE.into();
    folder.write("diff.json", report.to_string());
    folder
        .run(&["report", "diff.json"])
        .exits(0)
        .prints("| serde\\_json | – | 1+0 | 0+1 |\n");
    folder
        .run(&["report", "diff.json", "--html=page.html"])
        .exits(0);
    let Some(mut page) = Browser::open(&folder, "page.html") else {
        return;
    };
    assert_eq!(page.eval("one('table').className"), "grid");
    assert_eq!(
        page.eval(&format!(
            "{IS_INERT} && one('#differences').textContent.includes('<img src=x')"
        )),
        true
    );

    page.resize(390, "screen");
    let label = "serde_json and sonic-rs: 1 in values, 0 in acceptance";
    assert!(page.names_of("link").iter().any(|it| it == label));
    page.reach_and_press(&format!("[aria-label='{label}']"));
    let seen =
        "all('h3, h4, dt, dd').filter((it) => it.checkVisibility()).map((it) => it.innerText)";
    let expected = json!([
        "dangerous Both accept, and read different values: 1",
        "repeated-name: a name that occurs twice",
        "input",
        r#"{"v":0,"v":1}"#,
        "serde_json/value",
        r#"{"v":1}"#,
        "sonic-rs/lookup",
        r#"{"v":0}"#,
        "from",
        "in/repeated, shrunk",
    ]);
    assert_eq!(page.eval(seen), expected);
    assert_eq!(
        page.eval(&format!(
            "{FITS} && document.activeElement.matches('.pair')"
        )),
        true
    );
}

#[test]
fn every_link_in_the_view_of_a_pair_shows_its_own_input() {
    let folder = Folder::new();
    let diff =
        "diff --cases=0 --json --html=page.html --oracle=simd-json/owned --oracle=json5/value";
    let earlier = folder.run(&Vec::from_iter(diff.split(' '))).exits(1);
    folder.write("known.json", earlier.stdout);
    let diff =
        format!("{diff} --oracle=serde_json/value --oracle=jiter/pull --baseline=known.json");
    let report = folder.run(&Vec::from_iter(diff.split(' '))).exits(1).json();
    let Some(mut page) = Browser::open(&folder, "page.html") else {
        return;
    };
    let marked =
        "all('.grid a').map((it) => it.innerText.includes('new')).filter((it) => !it).length";
    assert_eq!(page.eval(marked), 2, "the one known pair has two cells");

    page.choose(".picker label:first-child select", "json5");
    page.choose(".picker label:nth-child(2) select", "serde_json");
    page.reach_and_press(".picker button");
    assert_eq!(page.eval("location.hash"), "#pair:json5,serde_json");

    let mut followed = 0;
    for pair in report["pairs"].as_array().unwrap() {
        let mut names = [0, 1].map(|it| pair["decoders"][it].as_str().unwrap());
        names.sort_unstable();
        let view = format!("document.getElementById('pair:{}')", names.join(","));
        let links = page.eval(&format!(
            "{view}.querySelectorAll('a:not([href=\"#grid\"])').length"
        ));
        assert_eq!(links, pair["differences"].as_object().unwrap().len());
        for link in 0..links.as_u64().unwrap() {
            page.eval(&format!("{view}.querySelectorAll('h4 a')[{link}].click()"));
            let seen = page.eval(
                "((it) => [it.checkVisibility() && it.id, it.querySelector('dd').innerText, it.querySelector('pre').innerText])(one(':target'))",
            );
            let id = seen[0].as_str().unwrap().rsplit(':').next().unwrap();
            let differences = report["differences"].as_array().unwrap().iter();
            let mut examples = differences
                .filter(|it| it["id"] == id)
                .flat_map(|it| it["examples"].as_array().unwrap());
            let is_this_pair = |oracles: &Value| {
                names
                    .iter()
                    .all(|it| oracles.to_string().contains(&format!("\"{it}/")))
            };
            let own = examples.find(|it| it["pairs"].as_array().unwrap().iter().any(is_this_pair));
            assert_eq!(seen[1], own.unwrap()["excerpt"], "{names:?} on {id}");
            assert_eq!(seen[2], pair["differences"][id]["command"]);
            assert_eq!(seen[2].as_str().unwrap().matches("--oracle").count(), 2);
            followed += 1;
        }
    }
    assert!(followed > 40, "{followed}");
}

#[test]
fn a_pair_shows_its_own_spellings_and_a_filter_finds_any_script() {
    let folder = Folder::new();
    folder.write("in", r#"{"名前":1,"a":2,"a":3}"#);
    let diff =
        "diff in --json --oracle=serde_json/value --oracle=json5/value --oracle=simd-json/owned";
    let mut report = folder.run(&Vec::from_iter(diff.split(' '))).exits(1).json();
    report["differences"][0]["examples"][0]["readings"][0]["spellings"]["json5/value"] =
        "own".into();
    folder.write("diff.json", report.to_string());
    folder
        .run(&["report", "diff.json", "--html=diff.html"])
        .exits(0);
    folder
        .run(&["check", "in", "--oracle=jiter", "--html=check.html"])
        .exits(0);
    let Some(mut page) = Browser::open(&folder, "diff.html") else {
        return;
    };
    let views =
        "all('.pair').filter((it) => it.textContent.includes('json5/valueown')).map((it) => it.id)";
    assert_eq!(page.eval(views), json!(["pair:json5,simd-json"]));
    page.visit(&folder, "check.html");
    for (text, rows) in [("名前", "1 of 1 rows"), ("前名", "0 of 1 rows")] {
        page.choose("[name=text]", text);
        assert_eq!(page.eval("one('output').value"), rows);
    }
}

#[test]
fn a_report_of_the_first_release_still_renders() {
    let folder = Folder::new();
    let check: Value = serde_json::from_str(crate::released::REPORT).unwrap();
    let verify = json!({
        "format": 1, "command": "cargo xtask verify", "hardware": "", "versions": {}, "ladder": [], "legs": [],
        "fuzz": null, "checks": [{"rung": "corpus", "report": check}],
    });
    for report in [check, verify] {
        folder.write("report.json", report.to_string());
        folder
            .run(&["report", "report.json"])
            .exits(0)
            .prints("### Law sound is broken (strict)");
        folder
            .run(&["report", "report.json", "--html=page.html"])
            .exits(0);
        let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
        assert!(
            page.contains("accepted, built 3, more than the count\">✓3▲"),
            "{page}"
        );
    }
}

#[test]
fn input_stays_text_in_markdown() {
    let markdown = fs::read_to_string(rendered().path().join("page.md")).unwrap();
    assert!(
        markdown.starts_with("# jsontally: FAIL, skipped: 1\n"),
        "{markdown}"
    );
    let text = r"\</script\>\<img src=x onerror=alert(1)\>\|\`\[a\](b)\\u{1b}";
    assert!(
        markdown.contains(&format!("| asan | SKIP | {text} | 0.0 |\n")),
        "{markdown}"
    );
    assert!(
        markdown.contains("`` while read l; do echo 1; done # <img src=x>` ``"),
        "{markdown}"
    );
}

#[test]
fn the_page_does_not_grow_with_the_inputs() {
    let folder = Folder::new();
    let check = [
        "check",
        "--oracle=jiter",
        "--oracle=serde_json/value",
        "--cases=3000",
        "--json",
        "--html=page.html",
    ];
    let report = folder.run(&check).exits(0).json();
    assert_eq!(report["matrix"]["rows"].as_array().unwrap().len(), 500);
    assert!(folder.path().join("page.html").metadata().unwrap().len() < 300_000);
}

#[test]
fn other_json_is_not_rendered_as_a_pass() {
    for (json, message) in [
        ("{}", "comes from neither"),
        (r#"{"format":2,"ladder":[]}"#, "it has format 2"),
        ("{", "EOF"),
    ] {
        Folder::new()
            .write("report", json)
            .run(&["report", "report"])
            .exits(2)
            .notes(message);
    }
}
