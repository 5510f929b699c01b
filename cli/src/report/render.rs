//! Fills in a template.
//!
//! Everything in a report may come from an attacker's input, so escaping is the default in both
//! formats and a template has to ask for anything else.

use anyhow::Result;
use jsontally_oracles::text::quantity;
use minijinja::{Environment, Value};

use crate::output::printable;

/// A report, and the templates that show it.
pub struct Document {
    /// What stands inside the `<body>` of `frame.html`.
    pub page: &'static str,
    pub markdown: &'static str,
    pub content: Value,
}

impl Document {
    pub fn html(&self) -> Result<String> {
        let mut templates = environment();
        templates.add_global(
            "style",
            Value::from_safe_string(include_str!("page.css").into()),
        );
        templates.add_global(
            "script",
            Value::from_safe_string(include_str!("page.js").into()),
        );
        let source = include_str!("frame.html").replace("{# body #}", self.page);
        Ok(templates.render_named_str("page.html", &source, &self.content)?)
    }

    pub fn markdown(&self) -> Result<String> {
        let mut templates = environment();
        templates.set_formatter(|out, _, value| {
            let text = value.to_string();
            Ok(out.write_str(&if value.is_safe() {
                text
            } else {
                markdown_text(&text)
            })?)
        });
        templates.add_filter("code", |value: Value| {
            Value::from_safe_string(markdown_code(&value.to_string()))
        });
        Ok(templates.render_named_str("report.md", self.markdown, &self.content)?)
    }
}

fn environment() -> Environment<'static> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    templates.set_keep_trailing_newline(true);
    templates.add_filter("quantity", |number: Value, noun: &str| {
        quantity(number, noun)
    });
    templates
}

fn markdown_text(text: &str) -> String {
    let mut escaped = String::new();
    for character in printable(text).chars() {
        escaped.extend("\\`*_[]<>|&~#$@".contains(character).then_some('\\'));
        escaped.push(character);
    }
    // GitHub makes links of these with no markup around them.
    escaped.replace("://", "\\://").replace("www.", "www\\.")
}

/// A code span whose fence is longer than any run of backticks in it. Not for a table, which `|` ends.
fn markdown_code(text: &str) -> String {
    let text = printable(text);
    let longest_run = text.split(|character| character != '`').map(str::len).max();
    let fence = "`".repeat(longest_run.unwrap_or(0) + 1);
    let pad = if fence.len() > 1 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{text}{pad}{fence}")
}
