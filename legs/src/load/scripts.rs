//! Python, JavaScript, TypeScript, JSON and shell.

use std::fs;

use anyhow::Result;
use serde::de::IgnoredAny;

use super::{Answer, Answers, Failure, Language, Question, by_compiler, by_script, language};
use crate::runner::{Bench, python};
use crate::support::files;

#[derive(Clone, Copy, Debug)]
enum Check<'a> {
    /// The test tool's own way to load it.
    Runner,
    Import,
    Compile,
    /// A mode of js/load.cjs.
    Node(&'a str),
    /// A program and its flag, with which it only parses.
    Parse(&'a str, &'a str),
    Json,
}

/// Stops at the first check that passes.
pub fn ask(
    question: &Question,
    language: Language,
    bench: &mut Bench,
    answers: &mut Answers,
) -> Result<()> {
    use Check::{Compile, Import, Json, Node, Parse, Runner};
    let clean = bench.scratch.source.text(question.file).unwrap_or_default();
    let checks = match (language, language::shell(clean)) {
        (Language::Python, _) => vec![Runner, Import, Compile],
        (Language::JavaScript, _) => vec![
            Node("import"),
            Runner,
            Node("require"),
            Node("compile"),
            Parse("node", "--check"),
        ],
        (Language::TypeScript, _) => vec![Runner, Node("require"), Node("import"), Node("compile")],
        (Language::Shell, Some(shell)) => vec![Parse(shell, "-n")],
        (Language::Shell, None) => vec![Parse("sh", "-n"), Parse("bash", "-n")],
        _ => vec![Json],
    };
    for check in checks {
        let answer = run(question, check, language, bench)?;
        if answer.is_some_and(|it| answers.add(&format!("{check:?}"), it)) {
            break;
        }
    }
    Ok(())
}

fn run(
    question: &Question,
    check: Check,
    language: Language,
    bench: &mut Bench,
) -> Result<Option<Answer>> {
    let (report, scratch) = (bench.report_file()?, &bench.scratch);
    let [file, to, by_python, by_node] = [
        scratch.tree.join(question.file),
        report.clone(),
        scratch.script("legs_load.py"),
        scratch.script("load.cjs"),
    ]
    .map(|it| it.display().to_string());
    let words = match check {
        Check::Runner => {
            return question
                .runner
                .load(bench, question.file, language, question.test);
        }
        Check::Import => [&python(question, bench), &*by_python, &file, &to]
            .map(String::from)
            .to_vec(),
        Check::Compile => {
            let code = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";
            [&python(question, bench), "-c", code, &file]
                .map(String::from)
                .to_vec()
        }
        Check::Node(how) => ["node", &by_node, how, &file, &to]
            .map(String::from)
            .to_vec(),
        Check::Parse(program, flag) => {
            let mut parser = question.command(bench, &[program, flag, &file]);
            let is_message = |line: &str| line.contains("rror");
            return by_compiler(bench, &mut parser, is_message).map(Some);
        }
        Check::Json => {
            let parsed = serde_json::from_str(&files::plain_text(&fs::read_to_string(file)?));
            let answer = parsed.map(|IgnoredAny| ());
            return Ok(Some(answer.map_err(|it| Failure::of(it.to_string()))));
        }
    };
    by_script(bench, &mut bench.command(question.setup, &words), &report).map(Some)
}

/// The Python that the plan's command starts with, or that of the project, or the one on PATH.
fn python(question: &Question, bench: &Bench) -> String {
    let is_python = |it: &&String| {
        it.rsplit('/')
            .next()
            .is_some_and(|it| it.starts_with("python"))
    };
    let own = question.setup.command.first().filter(is_python).cloned();
    let of_project = || Some(python::environment_with(bench.scratch, "python")?.join("python"));
    (own.or_else(|| Some(of_project()?.display().to_string()))).unwrap_or("python3".into())
}
