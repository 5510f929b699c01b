//! What the layers log.

use std::io;
use std::sync::{Mutex, Once};

static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct LogWriter;

impl io::Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        LOG.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The lines logged for `path` since the first call. The subscriber is global, because tracing
/// caches for all threads whether anyone listens.
pub fn logged(path: &str) -> Vec<String> {
    static START: Once = Once::new();
    START.call_once(|| tracing_subscriber::fmt().with_writer(|| LogWriter).init());
    tracing::callsite::rebuild_interest_cache();
    let log = String::from_utf8(LOG.lock().unwrap().clone()).unwrap();
    let lines = log.lines().filter(|line| line.contains(path));
    lines.map(String::from).collect()
}
