//! Where the parts of a multipart body begin and end, and what each is charged.

use jsontally::framing::{BodyMeter, Error};
use jsontally::{Limit, Limits};

use crate::{charged, max_values};

/// `body` has LF for each CRLF, and `␊` for a bare LF.
fn charge_with(boundary: &str, body: &str, limits: Limits) -> Result<u64, Error> {
    let content_type = format!("multipart/mixed; boundary=\"{boundary}\"");
    let headers = [("content-type", content_type.as_bytes())];
    let body = body.replace('\n', "\r\n").replace('␊', "\n");
    charged(body.as_bytes(), limits, |it| BodyMeter::new(headers, it))
}

/// As [`charge_with`]. In `body`, `@` begins a part that has only a type.
fn charge(body: &str, limits: Limits) -> Result<u64, Error> {
    charge_with(
        "b",
        &body.replace('@', "--b\ncontent-type: a/b\n\n"),
        limits,
    )
}

#[test]
fn each_part_is_charged_its_json_and_its_further_headers() {
    for (body, values) in [
        ("@\n@x\n@[0,0]\n--b--\n", 5),
        ("x\n@0\n--b--", 1),
        ("\n@0\n--b--␊[0]", 3),
        ("[0,0]\n@0\n--b--\n[0]", 6),
        ("@1-2 -\n-3\r4\n--b--", 5),
        ("@[0] \u{feff}[0]\n--b--", 2),
        ("@0 -1", 2),
        ("@[0]x[0]\n@[\\]\n@[0]\n--b--", 5),
        ("--b\na: 1\nb:\ncontent-type: a/b\n\n[0]\n--b--", 4),
        (
            "--b\ncontent-disposition: a\ncontent-disposition: a\ncontent-disposition: a\n\n",
            3,
        ),
        ("--b\ncontent-type: a/json\n\nx[0,0]\n@x[0,0]\n--b--", 4),
        (
            "--b\ncontent-type: a/urlencoded\n\na=1&b=[0]\n@a&b\n--b--",
            4,
        ),
        ("--b\ncontent-disposition: a; b=\"c]\"; d=\"e:f\"\n\n", 1),
        ("--b\ncontent-disposition: a; b=\"c]d]e%5D[f\"\n\n", 4),
    ] {
        assert_eq!(charge(body, Limits::DEFAULT), Ok(values), "{body:?}");
    }
}

#[test]
fn a_body_that_cannot_be_split_names_the_part_at_fault() {
    for (body, record, cause) in [
        ("x--b\n", None, "boundary elsewhere"),
        ("␊--b\n", None, "boundary elsewhere"),
        ("--b--x", None, "boundary elsewhere"),
        ("a:", None, "a colon"),
        ("@--b\n", Some(1), "boundary elsewhere"),
        ("@0␊--b\n", Some(1), "boundary elsewhere"),
        ("@0\n--b\rx", Some(1), "boundary elsewhere"),
        ("@0\n--b--\n--b\n", Some(1), "boundary elsewhere"),
        ("--b\na: --b\n", Some(1), "boundary elsewhere"),
        ("@0\n--b\n--b: a\n", Some(2), "boundary elsewhere"),
        ("@0\n@0\n--b\na: b\rc", Some(3), "`name: value`"),
        ("@0\n--b\n\n", Some(2), "without headers"),
    ] {
        let error = charge(body, Limits::DEFAULT).expect_err(body);
        assert_eq!(error.record(), record, "{body:?}");
        assert!(error.to_string().contains(cause), "{body:?}: {error}");
    }
}

#[test]
fn a_refusal_stays_on_its_part() {
    let shallow = Limits::DEFAULT.with_max_depth(2);
    for (body, limits, limit, record) in [
        (
            "x\n@0\n@[[[]]]\n@0\n@0\n--b--",
            shallow,
            Limit::Depth,
            Some(2),
        ),
        (
            "@0\n--b\na: [[[\n\n\n@0\n--b--",
            shallow,
            Limit::Depth,
            Some(2),
        ),
        ("@0\n--b--\n[[[", shallow, Limit::Depth, Some(1)),
        (
            "--b\ncontent-type: a/json\n\n[[[]]]\n@0\n--b--",
            shallow,
            Limit::Depth,
            Some(1),
        ),
        ("[[[\n@0", shallow, Limit::Depth, None),
        ("@0\n@[0,0]\n--b\n\n", max_values(3), Limit::Values, Some(2)),
        ("@0\n--b--\n[0,0]:", max_values(3), Limit::Values, Some(1)),
    ] {
        let error = charge(body, limits).expect_err(body);
        let found = (error.refusal().map(|it| it.limit()), error.record());
        assert_eq!(found, (Some(limit), record), "{body:?}");
    }
    assert_eq!(charge("--b\na: [[\n\n", shallow), Ok(4));
}

#[test]
fn a_part_may_have_16_kib_of_headers() {
    let with = |bytes: usize| {
        let value = "a".repeat(bytes - "a:b\r\nc:\r\n\r\n".len());
        charge(&format!("--b\na:b\nc:{value}\n\n"), Limits::DEFAULT)
    };
    assert_eq!(with(16 << 10), Ok(3));
    assert_eq!(with((16 << 10) + 1).unwrap_err().refusal(), None);
}

#[test]
fn a_boundary_may_have_256_plain_bytes() {
    for (boundary, passes) in [
        (&*"b".repeat(256), true),
        (&"b".repeat(257), false),
        ("a (),/:=?b", true),
        ("a;b", false),
        (" b", false),
    ] {
        let verdict = charge_with(boundary, "0", Limits::DEFAULT);
        assert_eq!(verdict.is_ok(), passes, "{boundary}");
    }
}
