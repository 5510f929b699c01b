//! `cargo xtask`: the jobs of the project.

fn main() {}
