//! The `jsontally` command.

fn main() {}
