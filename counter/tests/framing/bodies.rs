//! Bodies whose declared type is framed, and which are handed on whole.

use jsontally::framing::{BodyMeter, Error};
use jsontally::{Budget, Dialect, Limit, Limits};

use crate::{charged, max_values, zeros};

const LINES: &str = "application/x-ndjson";
const SEQUENCE: &str = "application/json-seq";
const EVENTS: &str = "text/event-stream";
const FORM: &str = "multipart/form-data; boundary=--Boundary12";

fn charge(content_type: &str, body: impl AsRef<[u8]>, limits: Limits) -> Result<u64, Error> {
    let headers = [("Content-Type", content_type.as_bytes())];
    charged(body.as_ref(), limits, |it| BodyMeter::new(headers, it))
}

/// A form of these headers and contents.
fn form(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut body = Vec::new();
    for (headers, content) in parts {
        let head = format!(
            "----Boundary12\r\nContent-Disposition: form-data; name=\"f\"\r\n{headers}\r\n"
        );
        body.extend([head.as_bytes(), content, b"\r\n"].concat());
    }
    [&body[..], b"----Boundary12--\r\n"].concat()
}

/// Checks that an array in place of `@` passes while it is small, and is refused when it is not.
#[track_caller]
fn assert_not_hidden(content_type: &str, template: &str) -> Error {
    let with = |values| {
        charge(
            content_type,
            template.replace('@', &zeros(values)),
            max_values(100),
        )
    };
    with(2).expect(template);
    let error = with(101).expect_err(template);
    assert_eq!(error.refusal().unwrap().limit(), Limit::Values);
    error
}

#[test]
fn a_stray_quote_hides_no_later_line() {
    for content_type in [
        LINES,
        "Application/JSONL; charset=utf-8",
        "application/jsonlines",
    ] {
        let error = assert_not_hidden(content_type, "{\"a\":\"cut\n@\n");
        assert_eq!(
            error.to_string(),
            "up to record 2, the JSON passes the limit of 100 values"
        );
    }
    assert_eq!(
        assert_not_hidden(SEQUENCE, "\u{1e}\"cut\n\u{1e}@\n").record(),
        Some(2)
    );
}

#[test]
fn a_stray_quote_hides_no_later_event() {
    assert_eq!(
        assert_not_hidden(EVENTS, "id: a\"b\ndata: @\n\n").record(),
        Some(1)
    );
    assert_eq!(
        assert_not_hidden(EVENTS, "data: \"\n\ndata: @").record(),
        Some(2)
    );
}

#[test]
fn a_stray_quote_hides_no_later_part() {
    let body = String::from_utf8(form(&[("", b"5\" disk"), ("", b"@")])).unwrap();
    assert_eq!(assert_not_hidden(FORM, &body).record(), Some(2));
    let lines = form(&[("Content-Type: application/x-ndjson\r\n", b"\"cut\n@")]);
    assert_not_hidden(FORM, str::from_utf8(&lines).unwrap());
}

#[test]
fn a_framed_type_hides_nothing_from_a_service_that_reads_the_body_whole() {
    for content_type in [LINES, SEQUENCE, EVENTS, FORM] {
        assert_not_hidden(content_type, "\u{feff} @");
        let deep = charge(content_type, "[\n\u{1e}".repeat(129), Limits::DEFAULT).unwrap_err();
        assert_eq!(deep.refusal().unwrap().limit(), Limit::Depth);
    }
    // A decoder that skips a member may pass over what is no JSON, or misread its escapes.
    assert_not_hidden(EVENTS, "{\"a\":[x],\"b\":@}");
    assert_not_hidden(EVENTS, "{\"a\":\"\\u\"}x!\",\"b\":@}");
}

#[test]
fn a_line_break_that_only_some_parsers_know_hides_nothing() {
    for separator in ["\r", "\u{c}", "\u{1e}", "\u{85}", "\u{2028}"] {
        let error = assert_not_hidden(LINES, &format!("\"{separator}@{separator}\"\n"));
        assert!(
            error
                .to_string()
                .contains("a line break that parsers disagree on"),
            "{error}"
        );
    }
    assert_not_hidden(SEQUENCE, "\u{1e}\"\n@\n");
}

#[test]
fn an_event_that_clients_read_in_different_ways_hides_nothing() {
    for template in [
        "data: \"\ndata: @\n\n",
        "data: [\r@]\n\n",
        "data: {\"a\"\r\r:@}\n\n",
        ":\rdata: \"\ndata: @\n\n",
        ":\u{2028}data: @\n\n",
        "id: 1\n data: @\n\n",
        "id: 1\nDATA: @\n\n",
        "id: 1\n@\n\n",
    ] {
        assert_not_hidden(EVENTS, template);
    }
}

#[test]
fn honest_records_are_charged_what_they_hold() {
    for ending in ["\n", "\r\n", "\r"] {
        let event = "event: content_block_delta\nid: 12\n: tick\ndata: {\"a\":[1]}\n\n"
            .replace('\n', ending);
        assert_eq!(charge(EVENTS, event.repeat(200), max_values(600)), Ok(600));
        let line = format!("{{\"a\":[1]}}{ending}");
        assert_eq!(charge(LINES, line.repeat(200), max_values(600)), Ok(600));
    }
    assert_eq!(
        charge(
            SEQUENCE,
            "\u{1e}{\n  \"a\": [1]\n}\n".repeat(9),
            max_values(27)
        ),
        Ok(27)
    );
    assert_eq!(
        charge(
            FORM,
            form(&[("", b"[1,-2]"), ("", b""), ("", b"{}")]),
            max_values(5)
        ),
        Ok(5)
    );
}

#[test]
fn a_binary_upload_passes() {
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: Vec<u8> = (0..200_000).map(|_| rng.u8(..)).collect();
    for start in [
        &b""[..],
        b"\x89PNG\r\n",
        b"\xff\xd8\xff\xe0",
        b"%PDF-",
        b"\0\0\0\x20ftyp",
        b"[x",
        b"\0\0\0\0\0",
    ] {
        let file = [start, &noise].concat();
        let body = form(&[("Content-Type: image/png\r\n", &file), ("", b"[1]")]);
        assert!(charge(FORM, body, Limits::DEFAULT).unwrap() < 100);
    }
}

#[test]
fn a_part_is_counted_whatever_it_calls_itself() {
    let text = format!("[\"\u{5d22}\u{2121}\",{}]", zeros(101));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let marked = [b"\xff\xfe(\x20", &utf16[..]].concat();
    for content in [format!("\u{1}\u{a0}{text}").as_bytes(), &utf16, &marked] {
        let body = form(&[("Content-Type: image/png\r\n", content)]);
        charge(FORM, body, max_values(100)).unwrap_err();
    }
    let commented = form(&[("", format!("/**/{}", zeros(900)).as_bytes())]);
    charge(
        FORM,
        commented,
        max_values(800).with_dialect(Dialect::Lenient),
    )
    .unwrap_err();
}

#[test]
fn multipart_that_parsers_would_split_differently_is_refused_by_name() {
    let refused = |content_type: &str, body: &[u8], cause: &str| {
        let error = charge(content_type, body, Limits::DEFAULT).expect_err(cause);
        assert!(
            error.refusal().is_none() && error.to_string().contains(cause),
            "{error}"
        );
    };
    for parameters in [
        "",
        "; boundary=a; boundary=b",
        "; x=\"boundary=a\"; boundary=b",
        "; boundary*0=a",
        "; boundary=\"a\\b\"",
        "; boundary=\"a \"",
        "; boundary=\"\"",
    ] {
        refused(
            &format!("multipart/mixed{parameters}"),
            b"0",
            "one plain boundary",
        );
    }
    refused("multipart/x-ndjson", b"0", "two framings");
    for content in [
        "\"\n----Boundary12\r\n",
        "\r\n----Boundary12x",
        "\r\n----Boundary12 \r\n",
        "\r\n----Boundary12--\r\n",
    ] {
        refused(
            FORM,
            &form(&[("", content.as_bytes())]),
            "its boundary elsewhere",
        );
    }
    refused(FORM, b"----Boundary12\r\n\r\n0", "without headers");
    for (headers, cause) in [
        ("a: b\n\n[0]", "`name: value`"),
        ("[0]\r\n", "`name: value`"),
        ("Content-Type: a/b;\r\n charset=utf-7\r\n", "`name: value`"),
        ("A: \x01\r\n", "`name: value`"),
        (
            "Content-Disposition: a; b=\"c\r\n",
            "the Content-Disposition",
        ),
        (
            "Content-Type: a/b\r\nContent-Type: a/c\r\n",
            "two Content-Type",
        ),
        (
            "Content-Type: a/b; charset=utf-7\r\n",
            "in record 2, the body is declared in the charset \"utf-7\"",
        ),
        (
            "Content-Transfer-Encoding: quoted-printable\r\n",
            "\"quoted-printable\"",
        ),
        ("Content-Encoding: gzip\r\n", "\"gzip\""),
        (
            "Content-Type: multipart/mixed; boundary=c\r\n",
            "\"multipart/mixed\"",
        ),
        ("Content-Type: application/http\r\n", "\"application/http\""),
    ] {
        refused(FORM, &form(&[("", b"0"), (headers, b"0")]), cause);
    }
    let quoted = "multipart/related; boundary=\"--Boundary12\"; type=\"application/json\"";
    assert_eq!(
        charge(
            quoted,
            form(&[("Content-Transfer-Encoding: binary\r\n", b"[0]")]),
            Limits::DEFAULT
        ),
        Ok(3)
    );
}

#[test]
fn framed_bodies_share_a_budget() {
    let budget = Budget::new(max_values(5));
    let meter = || BodyMeter::new([("content-type", EVENTS.as_bytes())], &budget);
    meter().feed(b"data: [0,0]\n\n").unwrap();
    assert_eq!(
        meter()
            .feed(b"data: 0\n\ndata: [0]\n\ndata: 0\n\n")
            .unwrap_err()
            .record(),
        Some(2)
    );
    assert_eq!(meter().feed(b"").unwrap_err().record(), None);
}

#[test]
fn a_long_token_is_refused_in_its_own_record() {
    let limits = Limits::DEFAULT
        .with_max_string_bytes(8)
        .with_max_number_bytes(8);
    let parts = String::from_utf8(form(&[("", b"\"a"), ("", b"@")])).unwrap();
    for (content_type, template) in [
        (LINES, "\"a\n@\n"),
        (SEQUENCE, "\x1e\"a\"\n\x1e@\n"),
        (EVENTS, "id: 123456789\ndata: \"a\n\ndata: @\n\n"),
        (FORM, &parts),
    ] {
        let with = |token| charge(content_type, template.replace('@', token), limits);
        with("\"1\"").expect(template);
        assert_eq!(
            with("\"a b c d e\"").expect_err(template).to_string(),
            "in record 2, the JSON passes the limit of 8 bytes in one string"
        );
    }
    let error = charge(EVENTS, "data: \"a\rretry: 1\"", limits).unwrap_err();
    assert_eq!(
        error.to_string(),
        "in record 1, the JSON passes the limit of 8 bytes in one string \
         (every byte counts toward it after a line break that parsers disagree on)"
    );
}
