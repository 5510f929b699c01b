//! A long-lived child that answers each line with a line, and cannot block or outlive us.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use wait_timeout::ChildExt;

/// A child that prints without end fills neither of these, and so not our memory.
const MAX_LINE_BYTES: u64 = 200;
const MAX_WAITING_LINES: usize = 4096;

const KEPT_STDERR_BYTES: usize = 400;

/// How long a child that closed its output has to exit, so that its own status is the one reported.
const EXIT_GRACE: Duration = Duration::from_secs(2);

/// Why no line came.
#[derive(Debug)]
pub(super) enum Silence {
    /// The child is gone; this says how, with the end of its stderr.
    Ended(String),
    TimedOut,
}

pub(super) struct Process {
    child: Child,
    questions: Sender<Vec<u8>>,
    answers: Receiver<String>,
    last_words: Receiver<String>,
    #[cfg(unix)]
    _group: Group,
}

/// The user's command line, as their shell would run it.
pub(crate) fn shell(line: &str) -> Command {
    let (program, flag) = if cfg!(windows) {
        ("cmd", "/C")
    } else {
        ("sh", "-c")
    };
    let mut command = Command::new(program);
    command.args([flag, line]);
    command
}

impl Process {
    pub(super) fn start(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        let group = Group::around(command)?;
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");

        // A thread per pipe: a full pipe in one direction must not stop the others.
        let (questions, to_write) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || {
            to_write
                .iter()
                .try_for_each(|lines| stdin.write_all(&lines))
        });
        let (read, answers) = mpsc::sync_channel(MAX_WAITING_LINES);
        thread::spawn(move || short_lines(stdout).try_for_each(|line| read.send(line)));
        let (at_exit, last_words) = mpsc::channel();
        thread::spawn(move || at_exit.send(tail(stderr)));
        Ok(Self {
            child,
            questions,
            answers,
            last_words,
            #[cfg(unix)]
            _group: group,
        })
    }

    /// Queues a line of hex per input without waiting for the child to read it.
    pub(super) fn ask<'a>(&self, inputs: impl IntoIterator<Item = &'a [u8]>) {
        let mut lines = Vec::new();
        for input in inputs {
            let start = lines.len();
            lines.resize(start + 2 * input.len(), 0);
            hex::encode_to_slice(input, &mut lines[start..]).expect("two digits per byte");
            lines.push(b'\n');
        }
        // A child that has stopped reading shows in `answer`.
        let _ = self.questions.send(lines);
    }

    pub(super) fn answer(&mut self, timeout: Duration) -> Result<String, Silence> {
        self.answers
            .recv_timeout(timeout)
            .map_err(|error| match error {
                RecvTimeoutError::Timeout => Silence::TimedOut,
                RecvTimeoutError::Disconnected => Silence::Ended(self.how_it_ended()),
            })
    }

    /// A line that is waiting although nothing was asked.
    pub(super) fn unasked(&self) -> Option<String> {
        self.answers.try_recv().ok()
    }

    fn how_it_ended(&mut self) -> String {
        let how = match self.child.wait_timeout(EXIT_GRACE) {
            Ok(Some(status)) => format!("ended with {status}"),
            Ok(None) | Err(_) => "closed its standard output".to_owned(),
        };
        match self.last_words.recv_timeout(EXIT_GRACE) {
            Ok(words) if !words.is_empty() => format!("{how}, saying {words:?}"),
            _ => how,
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A process group whose leader kills it when our end of a pipe closes. That reaches whatever a
/// shell command started, and still happens when we are interrupted or killed.
#[cfg(unix)]
struct Group(Child);

#[cfg(unix)]
impl Group {
    fn around(command: &mut Command) -> io::Result<Self> {
        use std::os::unix::process::CommandExt;
        let leader = Command::new("/bin/sh")
            .args(["-c", "read _; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        command.process_group(leader.id().cast_signed());
        Ok(Self(leader))
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        // `wait` closes the pipe first.
        let _ = self.0.wait();
    }
}

fn short_lines(pipe: impl Read) -> impl Iterator<Item = String> {
    let mut pipe = BufReader::new(pipe);
    let mut line = Vec::new();
    std::iter::from_fn(move || {
        line.clear();
        let length = (&mut pipe)
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)
            .ok()?;
        (length > 0).then(|| String::from_utf8_lossy(line.trim_ascii()).into_owned())
    })
}

fn tail(mut pipe: impl Read) -> String {
    let mut kept = Vec::new();
    let mut chunk = [0; 4096];
    while let Ok(length @ 1..) = pipe.read(&mut chunk) {
        kept.extend(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(KEPT_STDERR_BYTES));
    }
    String::from_utf8_lossy(kept.trim_ascii()).into_owned()
}
