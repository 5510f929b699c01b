//! Process groups that cannot outlive us.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// Without a line, we were cut off. A tool that keeps process groups of its own gets time to end them.
const LEADER: &str = "read -r line || { trap '' TERM; kill -s TERM 0; sleep 1; }; kill -s KILL 0";

/// A child and all that it starts. When this is dropped or we die, they get SIGTERM, and SIGKILL a
/// second later.
///
/// The group's leader sends those, at the end of a pipe that only this process holds open. A library
/// that kills on drop would not run after SIGKILL.
pub struct Group(Child);

impl Group {
    /// Starts `command` in a new group.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Self)> {
        let leader = Command::new("/bin/sh")
            .args(["-c", LEADER])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map_err(|cause| io::Error::other(format!("cannot start /bin/sh: {cause}")))?;
        let mut group = Self(leader);
        let child = command.process_group(group.0.id().cast_signed()).spawn();
        Ok((child.inspect_err(|_| group.kill())?, group))
    }

    /// Has SIGKILL sent at once.
    pub fn kill(&mut self) {
        // It fails only if the leader is already gone.
        let _ = self.0.stdin.as_mut().map(|it| it.write_all(b"\n"));
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // `wait` closes the pipe first. It fails only if the leader is already gone.
        let _ = self.0.wait();
    }
}
