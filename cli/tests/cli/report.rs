#![cfg(unix)]

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::{Folder, is_installed};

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

/// Uses the page as a reader would, then replaces it with what was seen.
const READER: &str = r##"<script>
const shown = (section) => [...document.querySelectorAll(`${section} tr[data-kind]`)]
  .filter((row) => row.checkVisibility()).map((row) => row.dataset.kind);
const choose = (selector, value) => {
  const field = document.querySelector(selector);
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
};
const seen = { title: document.title, all: shown("#check-1") };
choose("#check-1 select", "disagree");
seen.byKind = shown("#check-1");
choose("#check-1 select", "");
choose("#check-1 input", "A-AGREED");
seen.byText = shown("#check-1");
seen.counter = document.querySelector("#check-1 output").value;
choose("#legs select", "survived");
seen.legs = shown("#legs");
seen.marked = document.querySelector("td.over").textContent;
seen.injected = document.querySelectorAll("img").length;
seen.fetched = performance.getEntriesByType("resource").length;
seen.asText = [".matrix code", ".added", "#ladder tbody"].every((selector) =>
  document.querySelector(selector).textContent.includes("</scr" + "ipt><img src=x"));
document.documentElement.textContent = `SEEN${JSON.stringify(seen)}SEEN`;
</script>"##;

#[test]
fn the_page_filters_in_a_browser_and_input_stays_text() {
    if !is_installed("chromium") {
        return;
    }
    let folder = rendered();
    let page = folder.path().join("page.html");
    fs::write(&page, fs::read_to_string(&page).unwrap() + READER).unwrap();
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--dump-dom",
    ]);
    chromium.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    // Chromium does not start as root with its sandbox on.
    chromium.args((page.metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    chromium.arg(format!(
        "--user-data-dir={}/profile",
        folder.path().display()
    ));
    let dom = String::from_utf8(chromium.arg(page).output().unwrap().stdout).unwrap();
    let seen = dom
        .split("SEEN")
        .nth(1)
        .and_then(|seen| serde_json::from_str::<Value>(seen).ok());
    let expected = json!({
        "title": "jsontally: FAIL", "all": ["broken", "disagree", "agree"], "byKind": ["disagree"],
        "byText": ["agree"], "counter": "1 of 3 rows", "legs": ["survived"], "marked": "2",
        "injected": 0, "fetched": 0, "asText": true,
    });
    assert_eq!(seen, Some(expected), "{dom}");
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
        markdown.contains(&format!("| asan | SKIP | {text} | 0 |\n")),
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
