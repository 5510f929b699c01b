use std::fs;
use std::path::{Path, PathBuf};

use jsontally_oracles::laws::{Effort, count_without_hazards};
use jsontally_oracles::{Culprit, Fault, Finding, Panel, Selection};

use crate::{Folder, skip};

/// Counts 1 on everything.
const ONE: &str = "while read l; do echo 1; done";

fn corpus() -> Vec<(PathBuf, Finding)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/findings");
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), read(&path))).collect()
}

fn read(path: &Path) -> Finding {
    Finding::read(path, &fs::read(path).unwrap())
        .unwrap()
        .unwrap()
}

fn shipped(input: &[u8]) -> String {
    let (path, _) = corpus()
        .into_iter()
        .find(|(_, it)| *it.case().input == *input)
        .unwrap();
    fs::read_to_string(path).unwrap()
}

#[test]
fn every_finding_in_the_corpus_keeps_the_laws_and_still_shows_what_it_is_for() {
    let mut panel = Panel::assemble(&Selection::default()).unwrap();
    let corpus = corpus();
    assert!(corpus.len() >= 14);
    for (path, finding) in corpus {
        let name = finding.name();
        assert_eq!(
            path.file_stem().unwrap(),
            &*name,
            "add it with `jsontally promote`"
        );
        assert!(!finding.is_edited(&path, &fs::read(&path).unwrap()));
        let input = &finding.case().input;
        let (row, judgement) = panel
            .judge(std::slice::from_ref(input), Effort::Full)
            .unwrap()
            .remove(0);
        assert_eq!(judgement.violations, [], "{name}");
        if let Fault::Law(violation, Culprit::WithoutHazards) = &finding.fault {
            let oracle = violation.oracle.as_ref().unwrap();
            match panel.oracles().iter().position(|it| it.name == *oracle) {
                Some(at) => assert!(
                    row.answers[at].outcome.built() > Some(count_without_hazards(input)),
                    "{name}"
                ),
                None => skip(&format!("{name} needs the oracle {oracle}")),
            }
        }
    }
}

#[test]
fn repro_marks_the_hazard_and_shows_the_count_without_it() {
    let folder = Folder::new();
    let saved_on_windows = format!(
        "\u{feff}{}",
        shipped(br#"{\"v":[0,0,0,0,0]}"#).replace('\n', "\r\n")
    );
    folder.write("finding", saved_on_windows);
    let run = folder
        .run(&["repro", "finding", "--oracle=sonic-rs/get"])
        .exits(0);
    run.prints("    {\\\"v\":[0,0,0,0,0]}\n     ^ stray-backslash at offset 1")
        .prints("count without hazards   2")
        .prints("accepted  6      18     <- more than the count without hazards");
    (folder.run(&["repro", "finding", "--target=edges"]).exits(2)).notes("is a finding");
    folder
        .run(&["repro", "finding", "--oracle=jiter"])
        .exits(2)
        .notes("needs an answer from the oracle sonic-rs/get");
}

#[cfg(unix)]
#[test]
fn a_finding_replays_in_another_folder_and_never_runs_a_command_of_its_own() {
    let (here, there) = (Folder::new(), Folder::new());
    here.write("in/a", r#"{"rows":[[1,2],[3,4]]}"#)
        .write("in/b", "[[5],6]");
    let subject = format!("touch ran; {ONE}");
    let report = here
        .run(&[
            "check",
            "in",
            "--oracle=serde_json/value",
            "--json",
            "--subject",
            &subject,
        ])
        .exits(1)
        .json();
    let found = &report["findings"][0];
    assert_eq!(found["excerpt"], "[0]");
    let file = fs::read_to_string(here.path().join(found["path"].as_str().unwrap())).unwrap();
    assert!(
        !file.contains("touch") && file.contains("raw_value"),
        "{file}"
    );

    there.write("copy", file);
    let repro =
        |more: &[&str]| there.run(&[&["repro", "copy", "--oracle=serde_json"], more].concat());
    repro(&[]).exits(2).notes("pass --subject");
    assert!(!there.path().join("ran").exists());
    repro(&["--subject", ONE])
        .exits(1)
        .prints("    [0]\n     ^ offset 1")
        .prints("<- more than the count");
    repro(&["--subject", "while read l; do echo 2; done"]).exits(0);

    there
        .run(&["promote", "copy"])
        .exits(2)
        .notes("there is no folder corpus");
    there.write("corpus/cases/zero", "0");
    let promoted = there
        .run(&["promote", "copy"])
        .exits(0)
        .prints(found["name"].as_str().unwrap());
    assert!(there.path().join(promoted.stdout.trim()).is_file());
}

#[cfg(unix)]
#[test]
fn an_artifact_is_saved_as_the_bytes_that_its_target_made_of_it() {
    let folder = Folder::new();
    folder.write("artifact", "7\x1b");
    let repro = [
        "repro",
        "artifact",
        "--oracle=serde_json/visitor",
        "--findings=out",
        "--subject",
        ONE,
    ];
    folder.run(&repro).exits(0).prints(r"    7\x1b");
    // This target puts the artifact inside an object.
    for _ in 0..2 {
        folder
            .run(&[&repro[..], &["--target=decoders"]].concat())
            .exits(1)
            .prints("replay   jsontally repro out/");
    }
    let saved: Vec<_> = folder.path().join("out").read_dir().unwrap().collect();
    let [Ok(saved)] = &saved[..] else {
        panic!("{saved:?}")
    };
    let input = read(&saved.path()).case().input.clone();
    assert!(input.starts_with(b"{") && input.len() < 8, "{input:?}");
}

#[test]
fn an_edited_finding_is_replayed_and_cannot_be_cleared() {
    let folder = Folder::new();
    let (name, finding) = ("sound-3d6144019133.json", shipped(br#"{\"v":[0,0,0,0,0]}"#));
    let repro = |name, text: &str| {
        let arguments = ["repro", name, "--oracle=sonic-rs/get"];
        folder.write(name, text).run(&arguments)
    };
    repro(name, &finding).exits(0);
    let edited = finding.replace("5b302c", "5b312c");
    repro("copy", &edited).exits(2).notes("was edited");
    let with_its_excerpt = edited.replace("[0,", "[1,");
    repro(name, &with_its_excerpt).exits(2).notes("was edited");
    // Whoever edits the excerpt takes it for the input.
    (repro(name, &finding.replace("[0,", "[1,")).exits(2)).notes("was edited");
}

#[test]
fn a_damaged_or_later_finding_is_not_taken_for_raw_bytes() {
    let finding = shipped(b"[,,,]");
    let utf16: Vec<_> = finding.bytes().flat_map(|byte| [byte, 0]).collect();
    for (file, message) in [
        (
            finding
                .replace(r#""format": 1"#, r#""format": 2"#)
                .into_bytes(),
            "has format 2",
        ),
        (
            finding.replace(r#""sound""#, r#""loud""#).into_bytes(),
            r#"no law "loud""#,
        ),
        (finding.replace("5b2c", "5b2").into_bytes(), "input_hex"),
        (finding.as_bytes()[..60].to_vec(), "not a whole finding"),
        (utf16, "UTF-8"),
    ] {
        Folder::new()
            .write("finding", file)
            .run(&["repro", "finding"])
            .exits(2)
            .notes(message);
    }
}
