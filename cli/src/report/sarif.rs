//! A report as SARIF 2.1.0, for code scanning.

use std::collections::BTreeSet;

use jsontally_oracles::Law;
use jsontally_report::check::Check;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::check_text as text;

const RESERVED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// Code scanning refuses a result with no location, so one that has no file points at `own_path`.
pub fn of(check: &Check, own_path: &str) -> Value {
    let findings = check.findings.iter().map(|it| {
        let text = format!(
            "{}. Input: {} Replay: {}",
            it.detail, it.excerpt, it.command
        );
        result(&it.law, "error", &text, &it.path)
    });
    let crashes = check.crashes.iter().map(|it| {
        let text = format!(
            "{} {}. Input: {} Replay: {}",
            it.oracle, it.detail, it.excerpt, it.command
        );
        result("crash", "warning", &text, &it.path)
    });
    let idle = check.idle.iter().map(|name| {
        let text = format!("{name} {}", text::IDLE);
        let mut result = result("adapter", "error", &text, own_path);
        result["partialFingerprints"]["jsontally/v1"] = json!(name);
        result
    });
    let results: Vec<_> = findings.chain(crashes).chain(idle).collect();
    let laws = check.laws.iter().map(|it| &**it);
    let rules: BTreeSet<_> = laws
        .chain(results.iter().filter_map(|it| it["ruleId"].as_str()))
        .collect();
    let rules = Law::ALL.iter().filter(|it| rules.contains(it.name())).map(|law| {
        let help = format!("The law {law}: {} Run the replay command in the message to see the input and each decoder's answer.", law.meaning());
        json!({
            "id": law.name(),
            "shortDescription": {"text": format!("The law {law} is broken")},
            "fullDescription": {"text": law.meaning()},
            "help": {"text": help},
        })
    });

    let notification = |level, text: &str| json!({"level": level, "message": message(text)});
    let errors = check.errors.iter().map(|it| notification("error", it));
    let skips = check
        .skipped
        .iter()
        .map(|it| format!("SKIP {}: {}", it.name, it.reason));
    let waivers = check
        .waivers
        .iter()
        .map(|it| format!("Waiver {}", text::use_of(it)));
    let warnings = skips.chain(waivers).map(|it| notification("warning", &it));
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "jsontally", "version": check.version, "rules": Vec::from_iter(rules)}},
            "invocations": [{
                "commandLine": check.command,
                "startTimeUtc": check.date,
                "executionSuccessful": check.errors.is_empty(),
                "toolExecutionNotifications": Vec::from_iter(errors.chain(warnings)),
            }],
            "results": results,
        }],
    })
}

fn result(law: &str, level: &str, text: &str, path: &str) -> Value {
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    let uri = format!("{scheme}{}", utf8_percent_encode(&path, RESERVED_IN_A_PATH));
    json!({
        "ruleId": law,
        "level": level,
        "message": message(text),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}],
        "partialFingerprints": {"jsontally/v1": path.rsplit('/').next()},
    })
}

/// In SARIF's plain text, brackets make a link and braces a placeholder.
fn message(text: &str) -> Value {
    let escaped = text.chars().flat_map(|character| {
        let before = match character {
            '[' | ']' | '\\' => Some('\\'),
            '{' | '}' => Some(character),
            _ => None,
        };
        before.into_iter().chain([character])
    });
    json!({"text": String::from_iter(escaped)})
}
