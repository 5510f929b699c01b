//! `jsontally calibrate`. Most runs name the quickest decoder and a small byte limit.

use serde_json::{Value, json};

use crate::Folder;

/// 1,000 values in 13,001 bytes: 80,653 per MiB.
fn with_sample() -> Folder {
    let folder = Folder::new();
    let elements = vec![r#""0123456789""#; 999].join(",");
    folder.write("a.json", format!("{:13001}", format!("[{elements}]")));
    folder
}

fn calibrate(folder: &Folder, options: &str) -> (i32, Value) {
    let line = format!("calibrate --json {options}");
    let run = folder.run(&line.split(' ').collect::<Vec<_>>());
    (run.status, run.stdout.parse().expect(&run.stderr))
}

#[test]
fn recommends_the_lowest_round_bound_and_measures_it() {
    let (status, report) = calibrate(&with_sample(), "--oracle jiter --max-bytes 64KiB a.json");
    assert_eq!(status, 0);
    assert_eq!(report["samples"][0]["values_per_mib"], 80_653);
    let recommended = json!({"max_values": 6_000, "max_bytes": 65_536});
    assert_eq!(report["recommended"], recommended);
    for candidate in report["candidates"].as_array().unwrap() {
        let figure = |name| candidate["decoders"][0][name].as_u64().unwrap();
        assert!((figure("line") / 2..=figure("line")).contains(&figure("peak")));
    }
    let rows = &report["shapes"][0]["decoders"][0];
    assert!(rows["before"].as_u64().unwrap() > 10 << 20);
    assert_eq!(
        (&rows["after"], &rows["refused"]),
        (&json!(0), &json!("values"))
    );
}

#[test]
fn calls_and_decodes_share_the_memory() {
    let options = "--oracle jiter/partial --memory 8MiB --concurrent 3 --decodes 2 a.json";
    let (status, report) = calibrate(&with_sample(), options);
    assert_eq!(status, 0);
    let limit = |name| report["recommended"][name].as_u64().unwrap();
    let (values, bytes) = (limit("max_values"), limit("max_bytes"));
    let decode = jsontally::Decoder::Jiter.heap_bound().at(values, bytes);
    assert!((4 << 20..=8 << 20).contains(&(3 * (2 * decode + bytes))));
    assert!(bytes >= 13_001 && values > bytes * 1_000 / 13_001);
}

#[test]
fn the_worst_decoder_decides_that_nothing_fits() {
    let (status, report) = calibrate(&with_sample(), "--memory 500KiB --max-bytes 16KiB a.json");
    assert_eq!((status, &report["recommended"]), (1, &Value::Null));
    assert!(report["needs"].as_u64().unwrap() > 640_000);
}

#[test]
fn without_a_file_it_prints_rust_and_draws() {
    let folder = Folder::new();
    let options = [
        "--oracle",
        "jiter",
        "--max-bytes",
        "32KiB",
        "--svg",
        "m.svg",
    ];
    let run = folder.run(&[&["calibrate"], &options[..]].concat());
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert!(run.stdout.contains("generated API rows"));
    let line = "jsontally::Limits::DEFAULT.with_max_values(3_000).with_max_bytes(32_768);";
    assert!(run.stdout.contains(line), "{}", run.stdout);
    let svg = std::fs::read_to_string(folder.path().join("m.svg")).unwrap();
    assert!(svg.starts_with("<svg") && svg.contains(">jiter<"));
    // Four candidates and the legend.
    assert_eq!(svg.matches("<circle").count(), 5);
}

#[test]
fn a_bad_sample_or_option_is_named() {
    let folder = Folder::new();
    folder.write("page", "<html>").write("cut", "[1,");
    folder.write("wide", "[\0]\0").write("blank", "\n");
    for (argument, cause) in [
        ("page", "page is not JSON in UTF-8 from offset 0"),
        ("cut", "cut short"),
        ("wide", "UTF-16"),
        ("blank", "no JSON value"),
        ("absent", "cannot read absent"),
        ("--memory=lots", "such as 65536"),
        ("--max-bytes=0", "from 1 byte"),
        ("--concurrent=0", "--concurrent"),
        ("--oracle=go", "serde_json, simd-json"),
    ] {
        let run = folder.run(&["calibrate", argument]);
        assert_eq!((run.status, &*run.stdout), (2, ""), "{argument}");
        assert!(run.stderr.contains(cause), "{}", run.stderr);
    }
}
