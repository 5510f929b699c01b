//! A long-lived child that answers each line with a line, and cannot block or outlive us.

use std::io::{self, BufWriter, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

#[cfg(unix)]
use jsontally_support::Group;
use wait_timeout::ChildExt;

use crate::Bytes;

/// A child that prints without end fills these and then waits, so it cannot fill our memory.
const CHUNK_BYTES: usize = 64 << 10;
const MAX_WAITING_CHUNKS: usize = 2;

const KEPT_STDERR_BYTES: usize = 400;

/// How long a child that closed its output has to exit, so that its own status is the one reported.
const EXIT_GRACE: Duration = Duration::from_secs(2);

/// Why a child gave no usable answer. It reads as the end of a sentence about the child.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    /// The child is gone; this says how, with the end of its stderr.
    #[error("{0}")]
    Ended(String),
    #[error("gave no answer within {0:?}; it has to flush its output after each line")]
    TimedOut(Duration),
    #[error("{0}")]
    BrokeProtocol(String),
}

pub(super) struct Process {
    child: Child,
    questions: Sender<Vec<Bytes>>,
    chunks: Receiver<Vec<u8>>,
    /// What the child has printed. The lines before `taken` were handed out.
    printed: Vec<u8>,
    taken: usize,
    last_words: Receiver<String>,
    #[cfg(unix)]
    group: Group,
}

/// The user's command line, as their shell would run it.
#[cfg(not(windows))]
pub(crate) fn shell(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", line]);
    command
}

/// cmd does not undo the quoting of `arg`. With /S it takes off one pair of quotes and nothing else.
#[cfg(windows)]
pub(crate) fn shell(line: &str) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.args(["/S", "/C"]).raw_arg(format!("\"{line}\""));
    command
}

impl Process {
    pub(super) fn start(command: &mut Command) -> io::Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        let (mut child, group) = Group::spawn(command)?;
        #[cfg(not(unix))]
        let mut child = command.spawn()?;
        let stdin = child.stdin.take().expect("stdin is piped");
        let stdout = child.stdout.take().expect("stdout is piped");
        let stderr = child.stderr.take().expect("stderr is piped");

        // A thread per pipe: a full pipe in one direction must not stop the others.
        let (questions, to_write) = mpsc::channel();
        spawn(move || write_lines(&to_write, stdin))?;
        let (read, chunks) = mpsc::sync_channel(MAX_WAITING_CHUNKS);
        spawn(move || chunks_of(stdout).try_for_each(|chunk| read.send(chunk)))?;
        let (at_exit, last_words) = mpsc::channel();
        spawn(move || at_exit.send(tail(stderr)))?;
        Ok(Self {
            child,
            questions,
            chunks,
            printed: Vec::new(),
            taken: 0,
            last_words,
            #[cfg(unix)]
            group,
        })
    }

    /// Queues `questions` without waiting for the child to read them.
    pub(super) fn ask(&self, questions: Vec<Bytes>) {
        // A child that has stopped reading shows in `answer`.
        let _ = self.questions.send(questions);
    }

    /// The next line, or its first `max_bytes`.
    pub(super) fn answer(&mut self, timeout: Duration, max_bytes: usize) -> Result<&[u8], Failure> {
        let (mut searched, mut started) = (0, None);
        let length = loop {
            let waiting = &self.printed[self.taken..];
            let waiting = &waiting[..waiting.len().min(max_bytes)];
            match memchr::memchr(b'\n', &waiting[searched..]) {
                Some(end) => break searched + end + 1,
                None if waiting.len() == max_bytes => break max_bytes,
                None => searched = waiting.len(),
            }
            let waited = started.get_or_insert_with(Instant::now).elapsed();
            match self.chunks.recv_timeout(timeout.saturating_sub(waited)) {
                Ok(chunk) => {
                    self.printed.drain(..std::mem::take(&mut self.taken));
                    self.printed.extend(chunk);
                }
                Err(RecvTimeoutError::Timeout) => return Err(Failure::TimedOut(timeout)),
                Err(RecvTimeoutError::Disconnected) if searched > 0 => break searched,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Failure::Ended(self.how_it_ended()));
                }
            }
        };
        self.taken += length;
        Ok(self.printed[self.taken - length..self.taken].trim_ascii())
    }

    /// A line that is waiting although nothing was asked.
    pub(super) fn unasked(&mut self) -> Option<&[u8]> {
        self.printed
            .extend(self.chunks.try_recv().unwrap_or_default());
        let waiting = &self.printed[self.taken..];
        waiting
            .split_inclusive(|&byte| byte == b'\n')
            .next()
            .map(<[u8]>::trim_ascii)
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
        #[cfg(unix)]
        self.group.kill();
        // It may have exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// With a small stack, since a panel has three of these for each child.
fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> io::Result<()> {
    (thread::Builder::new().stack_size(64 << 10).spawn(work)).map(drop)
}

/// A line of hex for each input.
fn write_lines(batches: &Receiver<Vec<Bytes>>, pipe: impl Write) -> io::Result<()> {
    let mut pipe = BufWriter::with_capacity(CHUNK_BYTES, pipe);
    for inputs in batches {
        for input in inputs {
            (input.chunks(CHUNK_BYTES))
                .try_for_each(|it| pipe.write_all(hex::encode(it).as_bytes()))?;
            pipe.write_all(b"\n")?;
        }
        pipe.flush()?;
    }
    Ok(())
}

fn chunks_of(mut pipe: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut buffer = vec![0; CHUNK_BYTES];
    std::iter::from_fn(move || {
        let length = pipe.read(&mut buffer).ok()?;
        (length > 0).then(|| buffer[..length].to_vec())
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
