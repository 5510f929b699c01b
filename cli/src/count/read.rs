//! Brings a file's bytes to a scan, with as little waiting and as few passes as the file allows.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::thread;

use jsontally::{Rules, framing};

use super::scan::{Method, Scan};

const CHUNK_BYTES: usize = 128 << 10;

/// A file of more than all these buffers is read on a thread of its own, since copying its bytes
/// takes about half as long as scanning them.
const BUFFERS_AHEAD: usize = 4;
const BUFFER_BYTES: usize = 1 << 20;

type Outcome = io::Result<Option<framing::Error>>;

/// Reads `file` to its end, to the first refusal or until it proves to be compressed, and leaves
/// the result in `scan`.
pub fn file(mut file: File, method: &Method, scan: &mut Scan) -> Outcome {
    let metadata = file.metadata()?;
    // Only such a file can be read again, and never keeps a thread waiting after a refusal.
    if !metadata.is_file() || metadata.len() == 0 {
        return stream(file, scan);
    }
    let is_large = metadata.len() > (BUFFERS_AHEAD * BUFFER_BYTES) as u64;
    let pass = |file: &File, scan: &mut Scan, ends_at_hazard: bool| {
        let take = |chunk: &[u8]| {
            take(scan, chunk)?;
            match ends_at_hazard && scan.tally().hazard.is_some() {
                true => ControlFlow::Break(None),
                false => ControlFlow::Continue(()),
            }
        };
        let end = if is_large {
            read_ahead(file, take)
        } else {
            each_chunk(file, take)
        };
        end.map(Option::flatten)
    };
    if method.framing.is_none()
        && method.rules == Rules::NONE
        && let Some(mut one_pass) = Scan::in_one_pass(method)
    {
        let refusal = pass(&file, &mut one_pass, true)?;
        if one_pass.is_conclusive(refusal.is_some()) {
            *scan = one_pass;
            return Ok(refusal);
        }
        scan.learn_from(one_pass);
        file.rewind()?;
    }
    pass(&file, scan, false)
}

/// As [`file()`], for bytes that come only once.
pub fn stream(reader: impl Read, scan: &mut Scan) -> Outcome {
    each_chunk(reader, |chunk| take(scan, chunk)).map(Option::flatten)
}

/// Feeds `chunk`, and breaks off with the refusal, if any, once there is no use in reading on.
fn take(scan: &mut Scan, chunk: &[u8]) -> ControlFlow<Option<framing::Error>> {
    match scan.feed(chunk) {
        Ok(()) if scan.compression().is_none() => ControlFlow::Continue(()),
        result => ControlFlow::Break(result.err()),
    }
}

/// Hands each chunk to `take`, and returns what that breaks off with.
fn each_chunk<T>(
    mut reader: impl Read,
    mut take: impl FnMut(&[u8]) -> ControlFlow<T>,
) -> io::Result<Option<T>> {
    let mut buffer = [0; CHUNK_BYTES];
    while let length @ 1.. = fill(&mut reader, &mut buffer)? {
        if let ControlFlow::Break(end) = take(&buffer[..length]) {
            return Ok(Some(end));
        }
    }
    Ok(None)
}

/// As [`each_chunk`], while another thread reads the next ones.
fn read_ahead<T>(
    mut reader: impl Read + Send,
    mut take: impl FnMut(&[u8]) -> ControlFlow<T>,
) -> io::Result<Option<T>> {
    thread::scope(|scope| {
        let (give_back, used) = mpsc::channel();
        let (hand_on, filled) = mpsc::channel();
        // It ends when this closure returns, and so drops its ends of both channels.
        thread::Builder::new().spawn_scoped(scope, move || {
            let fresh = (0..BUFFERS_AHEAD).map(|_| vec![0; BUFFER_BYTES]);
            (fresh.chain(used))
                .try_for_each(|mut buffer| hand_on.send((fill(&mut reader, &mut buffer), buffer)))
        })?;
        for (length, buffer) in filled {
            match length? {
                0 => break,
                length => {
                    if let ControlFlow::Break(end) = take(&buffer[..length]) {
                        return Ok(Some(end));
                    }
                }
            }
            give_back.send(buffer).map_err(io::Error::other)?;
        }
        Ok(None)
    })
}

fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match reader.read(buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}
