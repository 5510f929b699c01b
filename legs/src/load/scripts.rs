//! Python, JavaScript, TypeScript, JSON and shell.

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
    /// A program and its flags, with which it only parses.
    Parse(&'a str, &'a [&'a str]),
    Json,
    /// What many readers allow besides: comments, `NaN` and the like.
    Json5,
}

/// Stops at the first check that passes.
pub fn ask(
    question: &Question,
    language: Language,
    bench: &mut Bench,
    answers: &mut Answers,
) -> Result<()> {
    use Check::{Compile, Import, Json, Json5, Node, Parse, Runner};
    // Only a run of `shopt` would turn these patterns on.
    const BASH: Check = Parse("bash", &["-O", "extglob", "-n"]);
    let clean = bench.scratch.source.text(question.file).unwrap_or_default();
    let checks = match (language, language::shell(clean)) {
        (Language::Python, _) => vec![Runner, Import, Compile],
        (Language::JavaScript, _) => vec![
            Node("import"),
            Runner,
            Node("require"),
            Node("compile"),
            Parse("node", &["--check"]),
        ],
        (Language::TypeScript, _) => vec![Runner, Node("require"), Node("import"), Node("compile")],
        (Language::Shell, Some(shell)) => vec![Parse(shell, &["-n"]), BASH],
        (Language::Shell, None) => vec![Parse("sh", &["-n"]), BASH],
        _ => vec![Json, Json5],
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
    let mut script = match check {
        Check::Runner => {
            return question
                .runner
                .load(bench, question.file, language, question.test);
        }
        Check::Import => {
            question.command(bench, &[&python(question, bench), &by_python, &file, &to])
        }
        Check::Compile => {
            let code = "import sys; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";
            question.command(bench, &[&python(question, bench), "-c", code, &file])
        }
        Check::Node(how) => question.command(bench, &["node", &by_node, how, &file, &to]),
        Check::Parse(program, flags) => {
            let mut parser = question.command(bench, &[&[program], flags, &[&file]].concat());
            let is_message = |line: &str| line.contains("rror");
            return by_compiler(bench, &mut parser, is_message).map(Some);
        }
        Check::Json | Check::Json5 => {
            let text = files::read_text(file.as_ref())?;
            let error = match check {
                Check::Json => serde_json::from_str::<IgnoredAny>(&text)
                    .err()
                    .map(|it| it.to_string()),
                _ => json5::from_str::<IgnoredAny>(&text)
                    .err()
                    .map(|it| it.to_string()),
            };
            return Ok(Some(error.map(Failure::of).map_or(Ok(()), Err)));
        }
    };
    by_script(bench, &mut script, &report).map(Some)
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
