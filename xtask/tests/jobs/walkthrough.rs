//! Follows the walk-through in docs/legs.md to the letter.

use std::fs;
use std::process::Command;

use crate::project::Run;

#[test]
fn the_walkthrough_prints_what_the_docs_show() {
    let page = include_str!("../../../docs/legs.md").replace("\r\n", "\n");
    let section = page
        .split("\n## ")
        .find(|it| it.starts_with("A plan for another project"));
    let home = tempfile::tempdir().unwrap();
    let checkout = home.path().join("jsontally");
    fs::create_dir(&checkout).unwrap();

    let (parts, mut commands) = (Vec::from_iter(section.unwrap().split("```")), 0);
    for pair in parts.chunks_exact(2) {
        // A file's name stands in backticks before its block.
        let file = || checkout.join(pair[0].rsplit('`').nth(1).unwrap());
        match pair[1].split_once('\n').unwrap() {
            ("console", session) => {
                for step in session.split("$ cargo xtask ").skip(1) {
                    let (arguments, shown) = step.split_once('\n').unwrap();
                    let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
                    xtask
                        .args(arguments.split(' '))
                        .args(["--scratch", "target"]);
                    let run = Run::of(xtask.current_dir(&checkout));
                    assert_eq!(run.exits(shown.contains("survived").into()).stdout, shown);
                    commands += 1;
                }
            }
            ("diff", diff) => {
                let (old, new) = diff[1..].trim_end().split_once("\n+").unwrap();
                fs::write(
                    file(),
                    fs::read_to_string(file()).unwrap().replace(old, new),
                )
                .unwrap();
            }
            (_, content) => {
                fs::create_dir_all(file().parent().unwrap()).unwrap();
                fs::write(file(), content).unwrap();
            }
        }
    }
    assert_eq!(commands, 3);
}
