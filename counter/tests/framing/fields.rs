//! What each field of a URL-encoded form is charged.

use jsontally::framing::{BodyMeter, Error};
use jsontally::{Budget, Dialect, HazardKind, Limit, Limits};

use crate::{charged, max_values};

const FORM: &str = "application/x-www-form-urlencoded";
const UNDECLARED: &str = "";

fn judge(content_type: &str, body: impl AsRef<[u8]>, limits: Limits) -> Result<u64, Error> {
    let headers = [("content-type", content_type.as_bytes())];
    charged(body.as_ref(), limits, |it| {
        BodyMeter::for_request(headers, it)
    })
}

#[track_caller]
fn assert_counts<Body: AsRef<[u8]>>(content_type: &str, rows: &[(Body, u64)]) {
    for (body, values) in rows {
        let (counted, shown) = (judge(content_type, body, Limits::NONE), body.as_ref());
        assert_eq!(counted, Ok(*values), "{}", shown.escape_ascii());
    }
}

#[test]
fn a_field_is_one_value_or_as_many_as_its_json_has() {
    let rows = [
        ("a=", 1),
        ("&&", 2),
        ("a=1&", 1),
        ("a=1&b", 2),
        ("a=[0,0]&b=[0]&c=x[0]", 6),
        ("0=1", 1),
        ("0+0=1", 3),
        ("a=1+2%203", 3),
        ("a=11111111111+2%203", 3),
        ("a=%5b%30%2C%30", 3),
        ("a=[\"%\",\"%2\",\"%%22,0]", 5),
    ];
    assert_counts(FORM, &rows);
    assert_counts(UNDECLARED, &rows);
}

#[test]
fn a_malformed_escape_stands_for_itself() {
    let short = Limits::NONE.with_max_string_bytes(3);
    for end in ["", "&"] {
        for (text, passes) in [
            ("ab%", true),
            ("abc%", false),
            ("a%4", true),
            ("ab%4", false),
        ] {
            let verdict = judge(FORM, format!("a=\"{text}\"{end}"), short);
            assert_eq!(verdict.is_ok(), passes, "{text}");
        }
    }
    judge(FORM, "a=\"ab%4&", short).unwrap_err();
}

#[test]
fn a_declared_form_allows_for_parsers_that_split_a_field_further() {
    for (body, declared, undeclared) in [
        ("a=1;b", 2, 1),
        ("a;b;c=1", 3, 1),
        ("a=b=c=d", 3, 1),
        ("a=0=[0,0]", 5, 1),
        ("a=x=[0]x=[0,0]x", 7, 1),
        // qs ends a name at `]=`, so the brackets before that are steps.
        ("a=x[b][c]=", 4, 1),
        ("a=x%5Bb%5D=", 4, 1),
        ("a=x%5bb%5d=", 4, 1),
        ("a=x[b]c=", 2, 1),
        ("a[b]=x[c]=", 4, 2),
        ("a=x;b[c]=", 4, 1),
    ] {
        assert_counts(FORM, &[(body, declared)]);
        assert_counts(UNDECLARED, &[(body, undeclared)]);
    }
}

#[test]
fn a_field_with_a_bare_quote_also_counts_as_it_was_sent() {
    assert_counts(
        FORM,
        &[
            ("a=[\"%22\",0,0]", 4),
            ("a=[\"%22\",%5B0%5D,0]", 5),
            ("a=[\"%22\",0,0]&b=[0]", 6),
            ("a=[%22%22x\",0,0]", 2),
            ("a=[\"=%22\",0,0,0,0]", 7),
            // A lookup passes over an escape before the first name, too.
            ("a={%7Dx\"b\":[0,0,0]}", 5),
            // A quote after every decoder has failed says nothing of the next value.
            ("a=0x\"=\0%3B", 2),
            ("a=\"b\"&c=[%22%22x%22,0,0]", 3),
            ("x\"=[%22a%22,0]", 3),
            ("\"a\"=[\"%22\",0,0]", 4),
        ],
    );
    assert_counts(UNDECLARED, &[("a=[\"%22\",0,0]", 3)]);
    // With no bare quote, only the body as a whole is read as it was sent.
    let lenient = Limits::NONE.with_dialect(Dialect::Lenient);
    assert_eq!(judge(FORM, "a=%31%31%31%31", lenient), Ok(14));
}

#[test]
fn every_reading_of_a_field_is_held_to_the_limit_on_depth() {
    for body in [
        &b"a=@"[..],
        b"x&%20@",
        b"a=x=@",
        b"a=[\"%22\",[[0]]]",
        b"a=\xdb\xdb\xdb",
        "a=\u{15b}\u{15b}\u{15b}".as_bytes(),
        b"a[b][c][d]=1",
    ] {
        let body = body.split(|&it| it == b'@').collect::<Vec<_>>();
        let with = |depth| {
            judge(
                FORM,
                body.join(&b"[[[0]]]"[..]),
                max_values(99).with_max_depth(depth),
            )
        };
        assert!(with(3).is_ok(), "{body:?}");
        assert_eq!(
            with(2).unwrap_err().refusal().unwrap().limit(),
            Limit::Depth
        );
    }
}

#[test]
fn a_name_counts_at_most_32_levels_and_none_if_the_form_is_not_declared() {
    let deep = format!("a{}=1", "[b]".repeat(300));
    assert_eq!(judge(FORM, &deep, Limits::NONE.with_max_depth(32)), Ok(301));
    let flat = Limits::NONE.with_max_depth(0);
    assert_eq!(judge(UNDECLARED, &deep, flat), Ok(201));
    assert_counts(UNDECLARED, &[("]]a=1", 1), ("x&[a[b]=1", 3)]);
}

#[test]
fn the_forms_that_node_makes_are_split_only_at_an_ampersand() {
    assert_counts(
        FORM,
        &[
            (&b"a=\xa6\xa6b"[..], 3),
            (b"a=x\xbb\xbb\xbd\xbd\xdb\xdd\xbd", 1),
            (b"a\xdbb\xdd\xdbc=1", 3),
            (b"a=x;b\xdb\xdb\xdb", 2),
            (b"a=\xfb\"a\":x,0,0,0", 2),
            ("a=[\"\u{1f422},0,0,0]".as_bytes(), 5),
            ("a=[\"\u{2022}\u{12c}0,0,0]".as_bytes(), 5),
            (b"a=[\"\xff\xc4\xa2,0,0,0]", 5),
            (b"a=[\"\xe2\xc4\xa2,0,0,0]", 5),
        ],
    );
    assert_counts(UNDECLARED, &[(b"a=\xa6\xa6b", 1)]);
}

#[test]
fn a_lenient_decoder_may_read_all_of_each_form_that_node_makes() {
    let lenient = max_values(40).with_dialect(Dialect::Lenient);
    judge(FORM, b"a=\xa2\xa2", lenient).unwrap();
    let body = [b"\"\xc2\xa2".as_slice(), &[b'x'; 60], b"\""].concat();
    judge(FORM, body, lenient).unwrap_err();
}

#[test]
fn a_refusal_blames_an_undeclared_form_only_if_the_body_as_json_would_pass() {
    let shallow = Limits::DEFAULT.with_max_depth(2);
    for (body, limits, record) in [
        ("a&b=[[[", shallow, Some(2)),
        ("[[[", shallow, None),
        ("\"%22\" 0 0 0 0 0 0 \"&a=[[[", shallow, Some(2)),
        ("a&b&c&d", max_values(3), Some(4)),
        ("0 0 0 0", max_values(3), None),
        ("a&b&c&d", Limits::DEFAULT.with_max_bytes(3), None),
    ] {
        let error = judge(UNDECLARED, body, limits).unwrap_err();
        assert_eq!(error.record(), record, "{body}");
    }
    let shared = Budget::new(max_values(3));
    shared.check(b"[0]").unwrap();
    let verdict = BodyMeter::for_request([], &shared).feed(b"[0]");
    assert_eq!(verdict.unwrap_err().record(), None);
}

#[test]
fn a_hazard_in_a_field_is_reported() {
    let budget = Budget::new(Limits::DEFAULT);
    let mut meter = BodyMeter::for_request([("content-type", FORM.as_bytes())], &budget);
    meter.feed(b"a={\"b\":%5C").unwrap();
    let kind = budget.spent().hazard.map(|it| it.kind);
    assert_eq!(kind, Some(HazardKind::StrayBackslash));
}
