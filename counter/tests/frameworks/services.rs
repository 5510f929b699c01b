//! The programs that hand a request to each framework of one language.
//!
//! A request is a line of JSON: the headers in Latin-1, and the body in hex. The answer is another.
//! Each service decodes all the JSON that it can get at: the body, and each field, name and file.
//! A field or a file counts as one value, or as many as its JSON has.

use std::collections::BTreeMap;
use std::env;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::requests::Request;

pub struct Service {
    pub input: Input,
    pub answers: Answers,
}

pub struct Input(ChildStdin);

/// The service ends when its input does.
pub struct Answers(BufReader<ChildStdout>, Child);

pub struct Answer {
    /// The values and levels that each way of reading the request built.
    pub built: BTreeMap<String, (u64, u64)>,
    /// A header that a second reading of the grammar rejects.
    pub malformed: Option<String>,
}

impl Service {
    pub fn python() -> Option<Self> {
        let needs = "the Python packages django, djangorestframework, werkzeug, starlette and python-multipart";
        Self::start(&["python3", "-B", "service.py"], needs)
    }

    pub fn node() -> Option<Self> {
        let needs = "express, multer and formidable in the folder JSONTALLY_NODE_MODULES";
        Self::start(&["node", "service.mjs"], needs)
    }

    pub fn go() -> Option<Self> {
        Self::start(&["go", "run", "service.go"], "Go")
    }

    /// If the service does not greet, prints a SKIP, or fails where all tools are required.
    fn start(words: &[&str], needs: &str) -> Option<Self> {
        let is_required = env::var_os("JSONTALLY_REQUIRE_ALL").is_some_and(|it| it == "1");
        let child = Command::new(words[0])
            .args(&words[1..])
            .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/frameworks"))
            .env("CGO_ENABLED", "0")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(if is_required {
                Stdio::inherit()
            } else {
                Stdio::null()
            })
            .spawn();
        let service = child.ok().and_then(|mut child| {
            let input = Input(child.stdin.take()?);
            let mut answers = Answers(BufReader::new(child.stdout.take()?), child);
            (answers.line() == "ready\n").then_some(Self { input, answers })
        });
        if service.is_none() {
            assert!(!is_required, "{words:?} needs {needs}");
            // Past the capture of a passing test's output.
            let _ = writeln!(io::stderr(), "SKIP: {words:?} needs {needs}");
        }
        service
    }
}

impl Input {
    pub fn send(&mut self, request: &Request) -> io::Result<()> {
        let latin1 = |bytes: &[u8]| String::from_iter(bytes.iter().map(|&byte| char::from(byte)));
        let headers = (request.headers.iter()).map(|(name, value)| json!([name, latin1(value)]));
        let body = data_encoding::HEXLOWER.encode(&request.body);
        let line = json!({"headers": Vec::from_iter(headers), "body": body});
        self.0.write_all(format!("{line}\n").as_bytes())
    }
}

impl Answers {
    fn line(&mut self) -> String {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        line
    }
}

impl Iterator for Answers {
    type Item = Answer;

    fn next(&mut self) -> Option<Answer> {
        let mut answer: Value = serde_json::from_str(&self.line()).expect("the service has ended");
        Some(Answer {
            built: serde_json::from_value(answer["built"].take()).unwrap(),
            malformed: answer["malformed"].as_str().map(String::from),
        })
    }
}

impl Drop for Answers {
    fn drop(&mut self) {
        let _ = self.1.kill();
        let _ = self.1.wait();
    }
}
