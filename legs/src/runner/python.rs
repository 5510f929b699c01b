//! Makes every Python that a command starts import the copy, even where the original is installed.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use crate::scratch::Scratch;
use crate::support::files;

/// Puts our modules first on the path that `command` would give Python.
pub fn redirect(scratch: &Scratch, command: &mut Command) {
    let path = path(scratch, command);
    command.env("PYTHONPATH", path);
}

/// [`redirect`] as words to put before a command.
pub fn by_hand(scratch: &Scratch) -> Vec<String> {
    let path = path(scratch, &scratch.command("python"));
    vec![format!("PYTHONPATH={}", path.display())]
}

fn path(scratch: &Scratch, command: &Command) -> OsString {
    let mut path = scratch.script("").into_os_string();
    let others = command.get_envs().find(|(name, _)| *name == "PYTHONPATH");
    if let Some(others) = others.and_then(|(_, it)| it).filter(|it| !it.is_empty()) {
        path.extend([":".as_ref(), others]);
    }
    path
}

/// The `bin` of a virtual environment in the copy that has `program`, unless another is active.
pub fn environment_with(scratch: &Scratch, program: &str) -> Option<PathBuf> {
    let folders = files::list(&scratch.tree).ok()?.into_iter();
    let environments = folders.filter(|it| it.join("pyvenv.cfg").exists());
    let found = (environments.map(|it| it.join("bin"))).find(|it| it.join(program).exists());
    found.filter(|_| env::var_os("VIRTUAL_ENV").is_none())
}
