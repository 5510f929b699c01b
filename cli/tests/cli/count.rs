use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::{Folder, Run};

#[test]
fn files_as_people_save_them_count_the_same() {
    let folder = Folder::new();
    folder
        .write("clean", r#"{"a":[1,2]}"#)
        .write("with bom", "\u{feff}{\"a\":[1,2]}")
        .write(
            "é crlf",
            "{\r\n  \"a\": [\r\n    1,\r\n    2\r\n  ]\r\n}\r\n",
        )
        .write("-lines", "{\"a\":1}\n[2]\n");
    for dialect in ["strict", "lenient"] {
        let files = ["clean", "with bom", "é crlf", "-lines"];
        let run = folder
            .run(&[&["count", "--dialect", dialect, "--"], &files[..]].concat())
            .exits(0);
        assert_eq!(run.stdout, "4 clean\n4 with bom\n4 é crlf\n4 -lines\n");
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn standard_input_is_read_with_no_file_or_a_dash() {
    for arguments in [&["count"][..], &["count", "-"]] {
        let mut command = assert_cmd::Command::from_std(Folder::new().command(arguments));
        command
            .current_dir(".")
            .write_stdin("[0,0]")
            .assert()
            .success()
            .stdout("3 -\n");
    }
}

#[test]
fn each_limit_refuses_its_file_alone() {
    let folder = Folder::new();
    folder
        .write("big", r#"[[0,-1.5,"é\n"]]"#)
        .write("small", "0");
    for (name, limit, enough) in [
        ("values", "values", 5),
        ("depth", "depth", 2),
        ("bytes", "bytes", 17),
        ("string-bytes", "string", 4),
        ("number-bytes", "number", 4),
    ] {
        let (flag, passed) = (|max| format!("--max-{name}={max}"), enough - 1);
        folder.run(&["count", &flag(enough), "big", "big"]).exits(0);
        folder
            .run(&["count", &flag(passed), "big", "small"])
            .exits(1)
            .prints("1 small")
            .notes("refused: big");
        let run = folder
            .run(&["count", "--json", &flag(passed), "big"])
            .exits(1);
        assert_eq!(
            run.json()["refused"],
            json!({"limit": limit, "max": passed})
        );
    }
    folder.run(&["count", "--max-values=0", "small"]).exits(1);
}

#[test]
fn a_refusal_ends_an_endless_pipe() {
    let folder = Folder::new();
    let mut command = folder.command(&["count", "--max-values", "10"]);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    while pipe.write_all(b"0,0,0,0,").is_ok() {}
    Run::from(child.wait_with_output().unwrap())
        .exits(1)
        .prints("11 -");
}

#[test]
fn utf16_is_told_that_json_must_be_utf8() {
    let folder = Folder::new();
    folder.write("wide", b"\xff\xfe[\0]\0");
    let run = folder.run(&["count", "--json", "--backend=scalar", "wide"]);
    let expected = json!({
        "path": "wide", "values": 4, "bytes": 6, "backend": "scalar",
        "hazard": {"kind": "nul-byte", "offset": 3}, "refused": null,
    });
    assert_eq!(run.exits(0).notes("JSON must be UTF-8").json(), expected);
}

#[test]
fn a_file_that_does_not_start_as_json_is_counted_with_a_note() {
    let folder = Folder::new();
    folder.write("fenced", "```json\n[0]\n```");
    folder
        .run(&["count", "fenced"])
        .exits(0)
        .prints("3 fenced")
        .notes("not JSON in UTF-8 at offset 0");
}

#[test]
fn latin1_is_named_however_late_it_comes() {
    let folder = Folder::new();
    let body = [b"[", &b"0,".repeat(100_000)[..], b"\"caf\xe9\"]"].concat();
    folder.write("latin1", body);
    folder
        .run(&["count", "latin1"])
        .exits(0)
        .prints("100002 latin1")
        .notes("not JSON in UTF-8 at offset 200006");
}

#[test]
fn a_file_that_is_cut_short_or_empty_is_counted_with_a_note() {
    let whole = r#"{"é": [-1.5e3, "\u00e9", true, {}]}"#.as_bytes();
    let folder = Folder::new();
    let names: Vec<_> = (0..=whole.len()).map(|it| it.to_string()).collect();
    let mut arguments = vec!["count"];
    for (length, name) in names.iter().enumerate() {
        folder.write(name, &whole[..length]);
        arguments.push(name);
    }
    let cut =
        (1..whole.len()).map(|it| format!("note: {it}: this is not whole JSON: it is cut short\n"));
    let notes =
        "note: 0: it is empty: it holds no JSON value\n".to_owned() + &cut.collect::<String>();
    for dialect in ["--dialect=strict", "--dialect=lenient"] {
        let run = folder.run(&[&arguments[..], &[dialect]].concat()).exits(0);
        assert_eq!(run.stderr, notes);
    }
}

#[test]
fn an_unreadable_file_does_not_stop_the_others() {
    let folder = Folder::new();
    folder.write("good", "[0]");
    std::fs::create_dir(
        folder
            .command(&[])
            .get_current_dir()
            .unwrap()
            .join("hollow"),
    )
    .unwrap();
    let run = folder
        .run(&["count", "--max-values=1", "missing", "hollow", "good"])
        .exits(2);
    run.prints("2 good")
        .notes("cannot read missing")
        .notes("there is no file in hollow");
}

#[test]
fn bad_arguments_name_their_cause() {
    let folder = Folder::new();
    for limit in ["-1", "ten", "1.5", "99999999999999999999"] {
        folder
            .run(&["count", "--max-depth", limit])
            .exits(2)
            .notes("a limit is a whole number");
    }
    folder
        .run(&["count", "--backend", "simd128"])
        .exits(2)
        .notes("it can run scalar");
}

#[cfg(unix)]
#[test]
fn a_file_name_cannot_steer_the_terminal_or_forge_a_line() {
    use std::os::unix::ffi::OsStrExt;
    let name = std::ffi::OsStr::from_bytes(b"a\x1b[2J\n9 b\xff");
    let folder = Folder::new();
    let output = folder
        .write(name, "0")
        .command(&["count"])
        .arg(name)
        .output();
    assert_eq!(
        Run::from(output.unwrap()).stdout,
        "1 a\\u{1b}[2J\\n9 b\\xff\n"
    );
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let folder = Folder::new();
    folder.write("a", "0").write("b", "[0]");
    for (arguments, status) in [
        (&["count", "--max-values=1", "a", "b"][..], 1),
        (&["completions", "bash"], 0),
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = folder.command(arguments);
        command.stdout(closed.try_clone().unwrap()).stderr(closed);
        assert_eq!(command.status().unwrap().code(), Some(status));
    }
}

#[test]
fn no_color_turns_colour_off() {
    let folder = Folder::new();
    let mut command = folder.command(&["count", "missing"]);
    command.env("CLICOLOR_FORCE", "1");
    Run::from(command.env_remove("NO_COLOR").output().unwrap()).notes("\x1b[");
    let plain = Run::from(command.env("NO_COLOR", "1").output().unwrap());
    assert!(
        plain.stderr.starts_with("error: cannot read"),
        "{}",
        plain.stderr
    );
}

#[test]
fn completions_know_the_flags() {
    Folder::new()
        .run(&["completions", "bash"])
        .exits(0)
        .prints("--max-values");
}

#[test]
fn a_folder_stands_for_its_files_and_a_size_may_have_a_unit() {
    let folder = Folder::new();
    folder.write("a", "[0]").write("b", " ".repeat(1024) + "0");
    let run = folder.run(&["count", "--max-bytes", "1KiB", "."]).exits(1);
    run.prints("a\n1 ").notes("limit of 1024 bytes");
    folder.run(&["count", "--max-bytes", "1MiB", "."]).exits(0);
}

#[test]
fn a_compressed_file_is_an_error_and_gets_no_count() {
    let folder = Folder::new();
    folder.write("good", "0");
    for (name, start) in [
        ("gzip", &b"\x1f\x8b\x08\0\0\0\0\0"[..]),
        ("zstd", b"\x28\xb5\x2f\xfd\x04\x58"),
        ("xz", b"\xfd7zXZ\0\0\x04"),
        ("bzip2", b"BZh91AY&SY"),
    ] {
        folder.write("a", start);
        for flag in ["--max-values=80000", "--max-values=1", "--framing=lines"] {
            let run = folder.run(&["count", flag, "a", "good"]).exits(2);
            assert_eq!(run.stdout, "1 good\n");
            assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
            run.notes(&format!("error: cannot count a: this is {name} data"))
                .notes(&format!("{name} -dc"));
        }
        assert_eq!(folder.run(&["count", "--json", "a"]).exits(2).stdout, "");
    }
}

#[test]
fn a_compressed_pipe_is_not_read_to_its_end() {
    let folder = Folder::new();
    let mut command = folder.command(&["count"]);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let is_closed = (0..4096).any(|_| pipe.write_all(&b"\x1f\x8b".repeat(2048)).is_err());
    drop(pipe);
    let run = Run::from(child.wait_with_output().unwrap()).exits(2);
    assert_eq!(run.notes("this is gzip data").stdout, "");
    assert!(is_closed);
}

#[test]
fn a_flaw_after_many_whole_lines_is_found_at_its_offset() {
    let folder = Folder::new();
    let count = |end: &str, max_values| {
        folder.write("a", "{\"a\":1}\n".repeat(40_000) + end);
        folder.run(&["count", "--framing=lines", max_values, "a"])
    };
    assert_eq!(count("", "--max-values=99").prints("80000 a").stderr, "");
    count("[x]\n{}\n", "--max-values=99").notes("not JSON in UTF-8 at offset 320001");
    count("[\n{}\n{}\n{}\n", "--max-values=99").notes("at offset 320005");
    count("[\n", "--max-values=99").notes("it is cut short");
    let long = format!("[x{}]\n", ",0".repeat(99));
    count(&long, "--max-values=99").notes("not-json at offset 320001");
}

#[test]
fn each_nan_counts_toward_the_limit() {
    let folder = Folder::new();
    folder.write("nan", format!("[{}NaN]", "NaN,".repeat(200_000)));
    folder.run(&["count", "nan"]).exits(0).prints("200002 nan");
    folder
        .run(&["count", "--max-values", "80000", "nan"])
        .exits(1)
        .prints("80001 nan")
        .notes("passes the limit of 80000 values");
}

#[test]
fn a_refusal_of_a_file_that_is_not_json_says_that_first() {
    let folder = Folder::new();
    let refusal = |body: &str, flag| {
        let run = folder
            .write("a", body)
            .run(&["count", "--max-values=3", flag, "a"]);
        run.exits(1).stderr
    };
    let start = "refused: a: the input is not JSON (not-json at offset 1: \
                 this byte cannot continue a JSON document in UTF-8)";
    for (flag, rest) in [
        ("--dialect=strict", "and"),
        ("--framing=lines", "and in record 1,"),
        (
            "--dialect=lenient",
            "so from there every byte counts as a value, and",
        ),
    ] {
        let expected = format!("{start}, {rest} it passes the limit of 3 values\n");
        assert_eq!(refusal("[x,0,0,0]", flag), expected);
    }
    // Nothing is said of the bytes after the refusal, nor of a hazard that JSON can hold.
    let deep = "[".repeat(1100);
    assert_eq!(
        refusal("[0,0,0,x]", "--dialect=strict"),
        "refused: a: the JSON passes the limit of 3 values\n"
    );
    let run = folder
        .write("a", deep)
        .run(&["count", "--max-depth=1050", "a"]);
    run.exits(1).notes("refused: a: the JSON passes");
}

#[test]
fn with_a_framing_the_limits_are_on_each_record_and_a_refusal_names_it() {
    let folder = Folder::new();
    folder
        .write("lines", "[0,0]\r\n{\"a\":\"cut\n[0,0,0]\n")
        .write(
            "sse",
            "data: [0,0]\n\nid: a\"b\ndata: [0]\n\nevent: tick\ndata: [0,0,0]\n\n",
        );
    for name in ["lines", "sse"] {
        let count = |flag| folder.run(&["count", "--json", "--framing", name, flag, name]);
        let line = count("--max-values=4").exits(0).json();
        assert_eq!((&line["values"], &line["records"]), (&json!(9), &json!(3)));

        let run = count("--max-values=3")
            .exits(1)
            .notes("in record 3, ")
            .notes("passes the limit of 3 values");
        let refused = json!({"limit": "values", "max": 3, "record": 3, "total": false});
        assert_eq!(run.json()["refused"], refused);
        let run = count("--max-total-values=4").exits(1);
        let refused = json!({"limit": "values", "max": 4, "record": 2, "total": true});
        assert_eq!(run.json()["refused"], refused);
        count("--max-total-bytes=9")
            .exits(1)
            .notes("limit of 9 bytes");
    }
    folder
        .run(&["count", "--max-total-values=4", "lines"])
        .exits(2)
        .notes("--framing");
}

#[test]
fn an_event_stream_gets_a_note_only_if_something_is_wrong_with_it() {
    let folder = Folder::new();
    let count = |body| {
        folder
            .write("a", body)
            .run(&["count", "--framing=sse", "--dialect=lenient", "a"])
            .exits(0)
    };
    assert_eq!(
        count("\u{feff}data: {}\r\n\r\ndata: [DONE]\r\n\r\n").stderr,
        ""
    );
    count("data: {}\n\ndata: {}\n")
        .prints("2 a")
        .notes("cut short");
    count("[0]\n").notes("holds no event");
    count("data: 0\n\ndata: NaN\n\n").notes("in record 2, not-json at offset 0");
}

/// A file is scanned once if that is enough, and a pipe always by a counter and a validator.
#[test]
fn a_file_gives_what_a_pipe_of_its_bytes_gives() {
    let large = "[0,\"abc\"]\n".repeat(450_000);
    let large = ["", "[", "[1e100]", "x[0]"].map(|end| format!("{large}{end}"));
    let small = [
        "[0]",
        "[0",
        "\"a",
        " ",
        "0x0",
        "[x,0,0]",
        "[0,0x]",
        "[\0]",
        "[0,12345]",
        "\u{feff}",
        "\u{feff}[0]",
        "\u{feff}\"abcde\"",
    ];
    let flags = [
        "--json",
        "--max-number-bytes=4",
        "--max-values=0",
        "--max-values=2",
        "--max-bytes=2",
        "--max-string-bytes=4",
        "--dialect=lenient",
    ];
    let large = large.iter().map(|body| (&body[..], &flags[..2]));
    for (body, flags) in small
        .map(|body| (body, &flags[..]))
        .into_iter()
        .chain(large)
    {
        let folder = Folder::new();
        folder.write("FILE", body);
        for flag in flags {
            let file = folder.run(&["count", flag, "FILE"]);
            let mut command = assert_cmd::Command::from_std(folder.command(&["count", flag]));
            let pipe = Run::from(command.write_stdin(body).output().unwrap());
            assert_eq!(
                (
                    file.status,
                    file.stdout.replace("FILE", "-"),
                    file.stderr.replace("FILE", "-")
                ),
                (pipe.status, pipe.stdout, pipe.stderr),
                "{flag} on {} bytes: {body:.20}",
                body.len()
            );
        }
    }
}
