//! What a server guard makes of a request: no header hides a value, and no honest one is refused.

use jsontally::framing::{BodyMeter, Error};
use jsontally::{Budget, Dialect, Limit, Limits};

use crate::{charged, max_values, zeros};

const FORM: &str = "application/x-www-form-urlencoded";
const PARTS: &str = "multipart/form-data; boundary=b";
const NAMED: &str = "Content-Disposition: form-data; name=\"a\"\r\n\r\n";

fn judge(
    content_type: impl AsRef<[u8]>,
    body: impl AsRef<[u8]>,
    limits: Limits,
) -> Result<u64, Error> {
    let headers = [("Content-Type", content_type.as_ref())];
    charged(body.as_ref(), limits, |it| {
        BodyMeter::for_request(headers, it)
    })
}

#[track_caller]
fn count(content_type: impl AsRef<[u8]>, body: impl AsRef<[u8]>) -> u64 {
    judge(content_type, body, Limits::DEFAULT).unwrap()
}

/// As [`count`], for a body that is long or one of many.
#[track_caller]
fn count_in_one_chunk(content_type: &str, body: impl AsRef<[u8]>) -> u64 {
    let budget = Budget::new(Limits::DEFAULT);
    let mut meter = BodyMeter::for_request([("Content-Type", content_type.as_bytes())], &budget);
    meter.feed(body.as_ref()).unwrap();
    budget.spent().values
}

#[track_caller]
fn assert_uncountable(content_type: impl AsRef<[u8]>, body: &str, cause: &str) {
    let error = judge(content_type, body, Limits::DEFAULT).expect_err(cause);
    let is_named = error.refusal().is_none() && error.to_string().contains(cause);
    assert!(is_named, "{error}");
}

fn part(head: &str, content: impl AsRef<[u8]>) -> Vec<u8> {
    [
        b"--b\r\n",
        head.as_bytes(),
        content.as_ref(),
        b"\r\n--b--\r\n",
    ]
    .concat()
}

fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn log() -> String {
    "2027-01-02 12:00:00 INFO read C:\\Users\\ann\\data\\0.txt\n".repeat(200)
}

#[test]
fn a_content_type_outside_the_grammar_is_refused() {
    for content_type in [
        &b"application/json;\xa0charset=utf-7"[..],
        b"application/json;\xa0charset=bz2",
        b"application/json; charset=,utf-7",
        b"application/json; charset = utf-8",
        b"application/json; charset",
        b"application/json; codecs=a,charset=utf-7",
        b"application/json; a=\"b",
        b"application/json, text/plain",
        b"multipart; boundary=b",
        b"multipart/form-data; boundary=a b",
        b"multipart/form-data; boundary=",
    ] {
        assert_uncountable(content_type, "0", "outside RFC 9110's grammar");
    }
}

#[test]
fn each_byte_is_allowed_only_where_the_grammar_has_it() {
    for byte in 0..=u8::MAX {
        let passes = |before: &str, after: &str| {
            let content_type = [before.as_bytes(), &[byte], after.as_bytes()].concat();
            judge(content_type, "0", Limits::DEFAULT).is_ok()
        };
        let is_token = byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
        let is_text = matches!(byte, b'\t' | b' '..=b'~' | 0x80..);
        let is_space = matches!(byte, b' ' | b'\t');
        assert_eq!(passes("a", "a/b"), is_token, "{byte}");
        assert_eq!(
            passes("a/b", ";c=d"),
            is_token || is_space || byte == b';',
            "{byte}"
        );
        assert_eq!(
            passes("a/b;", "c=d"),
            is_token || is_space || byte == b';',
            "{byte}"
        );
        assert_eq!(passes("a/b;c=", "d"), is_token, "{byte}");
        assert_eq!(
            passes("a/b;c=\"", "\""),
            is_text && !b"\"\\".contains(&byte),
            "{byte}"
        );
        assert_eq!(passes("a/b;c=\"\\", "\""), is_text, "{byte}");
    }
}

#[test]
fn a_parameter_that_parsers_could_find_elsewhere_is_refused() {
    for parameters in [
        "charset=utf-8; charset=utf-7",
        "charset*=utf-8''utf-7",
        r#"x="\\"; y=";charset=utf-7;""#,
    ] {
        assert_uncountable(format!("a/b; {parameters}"), "0", "one plain charset");
    }
    let quoted = "multipart/form-data; boundary=\"a%22b\"";
    assert_uncountable(quoted, "0", "one plain boundary");

    let two = |second: &'static str| {
        let headers = [
            ("content-type", &b"a/b"[..]),
            ("Content_Type", second.as_bytes()),
        ];
        BodyMeter::for_request(headers, Limits::DEFAULT).feed(b"0")
    };
    assert!(two("a/b").is_ok() && two(FORM).is_err());
}

#[test]
fn the_types_that_clients_send_pass() {
    for content_type in [
        "",
        "*/*",
        "application/json;charset=UTF-8;",
        "application/ld+json; profile=\"https://example.com/a?charset\"",
        "text/csv; charset=windows-1251",
        "image/png; charset=binary",
        "video/webm;codecs=vp8,opus",
        "video/mp4; codecs=\"avc1.4d002a, mp4a.40.2\"",
        "multipart/form-data; boundary=----WebKitFormBoundary7MA4YWxkTrZu0gW",
        "multipart/form-data; charset=utf-8; boundary=*****",
        r#"multipart/related; boundary="--=_Boundary=1"; start-info="a/b; action=\"c\"""#,
    ] {
        assert_eq!(count(content_type, "0"), 1, "{content_type}");
    }
    for head in [
        "Content-Disposition: form-data; name=\"a%22\\\"; filename=\"é \x01.txt\"",
        "Content-Disposition: form-data; name=\"a\\\"b\"",
        "content-disposition: form-data; name=a; filename*=utf-8''%C3%A9",
        "Content-Disposition: form-data; name=a\r\nContent-Type: message/rfc822",
        "Content-Disposition: form-data; name=a\r\nContent-Type: multipart/related",
    ] {
        let mail = "\r\n\r\nFrom: a@example.com\r\nSubject: [1]\r\n\r\nHello";
        assert_eq!(count(PARTS, part(head, mail)), 1, "{head}");
    }
}

#[test]
fn the_text_around_the_parts_is_counted_or_refused() {
    let (big, parts) = (zeros(200), format!("--b\r\n{NAMED}0\r\n--b--\r\n"));
    for body in [
        format!("{NAMED}{big}\r\n{parts}"),
        format!("{parts}{NAMED}{big}"),
        format!("{NAMED}{big}"),
    ] {
        assert_uncountable(PARTS, &body, "outside its parts");
    }
    assert_eq!(
        count(PARTS, format!("A MIME message.\r\n{parts}{big}")),
        201
    );
    assert_eq!(count(PARTS, "--b--\r\n"), 1);
}

#[test]
fn a_framing_is_known_by_a_word_of_its_type() {
    assert_eq!(
        count("text/x-multipart; boundary=b", part(NAMED, zeros(200))),
        200
    );
    for content_type in ["text/urlencoded", "*/*"] {
        assert_eq!(count(content_type, "a=1&b=2"), 2);
    }
}

#[test]
fn each_field_of_a_form_is_a_value() {
    assert_eq!(count(FORM, "name=Ann+Lee&note=to+do&empty=&flag"), 4);
    let quoted = format!("\"&{}\"", "a=&".repeat(2_500));
    let error = judge(FORM, quoted, max_values(800)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "up to record 801, the JSON passes the limit of 800 values (its Content-Type declares a form)"
    );
}

#[test]
fn json_in_a_field_counts_once_it_is_unescaped() {
    let big = zeros(200);
    let escaped: String = big.bytes().map(|byte| format!("%{byte:02x}")).collect();
    assert_eq!(count(FORM, format!("\"&payload={big}&\"")), 202);
    assert_eq!(count(FORM, format!("a=+{escaped}")), 200);
    assert_eq!(count(FORM, format!("a=1&{escaped}")), 202);
}

#[test]
fn an_escape_is_undone_after_a_plain_run_of_any_length() {
    for length in 0..600 {
        let run = "a".repeat(length);
        let body = format!("a=[\"{run}%22,\"{run}\",+0%2C0]");
        assert_eq!(count_in_one_chunk("", body), 5, "{length}");
    }
}

#[test]
fn a_field_that_parsers_read_in_different_ways_hides_nothing() {
    for template in ["a=x]=@", "a=x;b=@", "a=[\"%22%\",@]", "a=%5B\"%5C%\",@%5D"] {
        let body = template.replace('@', &zeros(200));
        assert!((200..230).contains(&count(FORM, body)), "{template}");
    }
}

#[test]
fn what_node_makes_of_bytes_outside_ascii_counts() {
    let big = zeros(200);
    let high_bits = Vec::from_iter(format!("a=1&b={big}").bytes().map(|byte| byte | 0x80));
    assert_eq!(count(FORM, high_bits), 201);
    assert_eq!(count(FORM, format!("a=\u{15b}\"%FF\u{126}\",{big}]")), 202);
    let cut = [b"a=[\"%FF\xc4\"\xc4\xac", big.as_bytes(), b"]"].concat();
    assert_eq!(count(FORM, cut), 202);

    // curl sends these bytes as they are.
    let text = String::from_iter('\u{4e00}'..'\u{5000}');
    let row = format!("{{\"a\":\"{text}\\n\",\"b\":[\"â\",\"\\n\"]}},");
    assert!(count(FORM, format!("[{}0]", row.repeat(200))) < 5_000);
}

#[test]
fn a_nested_name_counts_what_it_builds() {
    assert_eq!(count(FORM, "a[b]%5Bc%5D=1"), 3);
    assert_eq!(count(FORM, "a=x[b][c]=1"), 4);
    let named = |name: &str| {
        part(
            &format!("Content-Disposition: a; name=\"{name}\"\r\n\r\n"),
            "1",
        )
    };
    assert_eq!(count(PARTS, named("a[b][c]")), 3);
    let limit = |result: Result<u64, Error>| result.unwrap_err().refusal().unwrap().limit();
    let deep = format!("a{}", "[b]".repeat(129));
    assert_eq!(
        limit(judge(PARTS, named(&deep), Limits::DEFAULT)),
        Limit::Depth
    );
    assert_eq!(
        limit(judge(FORM, deep, Limits::DEFAULT.with_max_depth(31))),
        Limit::Depth
    );
}

/// The values are those that Rack 2.2.22 builds, besides the hash of all fields.
#[test]
fn a_name_counts_what_rack_builds() {
    for (name, values) in [
        ("a]b]c]d", 4),
        ("a]]]b", 2),
        ("a[b]c", 3),
        ("a[]b[]c", 5),
        ("a[0].b", 3),
        ("a]", 1),
        ("a.b.c", 1),
        ("a[]", 2),
        ("a[][b]", 3),
        ("items[0][qty]", 3),
        (&format!("a{}", "]b".repeat(99)), 100),
    ] {
        let escaped = name.replace('[', "%5B").replace(']', "%5d");
        for body in [format!("{name}=1"), format!("{escaped}=1"), name.into()] {
            assert_eq!(count(FORM, &body), values, "{body}");
            assert_eq!(count("", &body), values, "{body}");
        }
        let head = format!("Content-Disposition: a; name=\"{name}\"; filename=\"a:b\"\r\n\r\n");
        assert_eq!(count(PARTS, part(&head, "1")), values, "{name}");
    }
    assert_eq!(count(FORM, "a]%3D]%26=1"), 3);
    assert_eq!(count(FORM, "a=b]c]d"), 1);
    let error = judge(FORM, "a]b]c]d=1", Limits::DEFAULT.with_max_depth(2)).unwrap_err();
    assert_eq!(error.refusal().unwrap().limit(), Limit::Depth);
}

#[test]
fn a_name_after_a_semicolon_nests_too() {
    assert_eq!(count(FORM, "a=x;b]c%5Bd"), 4);
    assert_eq!(count(FORM, "a=x;\"%20]c]d"), 4);
    assert_eq!(count(FORM, "a=x;\u{e9}=y[[["), 3);
    let name = format!(";b{}", "]c".repeat(99));
    assert_eq!(count(FORM, format!("a=x{}", name.repeat(3))), 301);
}

#[test]
fn a_part_counts_a_name_wherever_rack_finds_one() {
    for (head, values) in [
        (r#"Content-Disposition: a; name="a]\"]%22""#, 3),
        (r#"Content-Disposition: a; filename="a%5Db%5bc""#, 3),
        ("Content-Disposition: a; filename*=utf-8''a%5Db%5Dc", 3),
        (r#"Content-Disposition: a; b="Content-ID:c]"; d="]""#, 3),
        // Rack appends `[]` to a type that it takes for the name. That array is not counted.
        (r#"Content-Disposition: a; b="Content-Type: ]"; d="]""#, 3),
        (r#"Content-Type: a/b; c="]"; d="[e""#, 3),
        // Each of these has a further header, which is a value too.
        (r#"Content-ID: a]"[b"#, 4),
        ("Content-ID:\r\nContent-Disposition: a; b=\"]\"; c=\"]\"", 4),
        (r#"X: Content-Disposition:; name="a[b[c""#, 4),
    ] {
        let body = part(&format!("{head}\r\n\r\n"), "1");
        assert_eq!(count(PARTS, body), values, "{head}");
    }
}

#[test]
fn honest_forms_pass() {
    let items: Vec<_> = (0..200).map(|it| format!("items[{it}][qty]=1")).collect();
    assert_eq!(count(FORM, items.join("&")), 600);
    // curl calls this a form.
    let json = format!(
        "{{\"url\":\"?a=%22b%22&c\",\"rows\":[{}0]}}",
        "[0],".repeat(200)
    );
    assert_eq!(count(FORM, &json), jsontally::count(json.as_bytes()));
    let empty_rows = format!("[{}0]", "[],".repeat(1_000));
    assert_eq!(count(FORM, empty_rows), 1_102);
    assert!(count(FORM, format!("[\"a&{{{}\"]", "\\n".repeat(130))) < 10);
}

#[test]
fn what_no_decoder_can_read_passes() {
    let json_lines = "{\"path\":\"C:\\\\a\"}\n".repeat(40);
    let table = format!("x\ty\n{}", "12\t3\n".repeat(60_000));
    let utf16: Vec<_> = format!("\u{feff}{table}").encode_utf16().collect();
    for body in [
        log().into_bytes(),
        format!("[INFO] {}", log()).into(),
        format!("{json_lines}{}", log()).into(),
        format!("{json_lines}[INFO] {}", log()).into(),
        format!("{{\\rtf1{{\\f0}}{}", "\\par".repeat(200)).into(),
        format!("{{\\rtf1 {}}}", "\\par ".repeat(200)).into(),
        format!(
            "\" A script whose comments begin with a quote\n\" {}",
            log()
        )
        .into(),
        utf16.iter().flat_map(|it| it.to_le_bytes()).collect(),
        table.into(),
        "1,2\n".repeat(60_000).into(),
        "\"a\",\"b\"\n".repeat(60_000).into(),
        [b"\x89PNG\r\n", &noise(1, 12_000)[..]].concat(),
        [b"\0\0\0\x20ftyp", &noise(1, 12_000)[..]].concat(),
        [b"\n\"", &[0; 90_000][..]].concat(),
        vec![0; 90_000],
    ] {
        let start = body[..8].escape_ascii();
        assert!(count("text/plain", &body) < 100, "{start}");
        assert!(count(PARTS, part(NAMED, &body)) < 100, "{start}");
    }
}

#[test]
fn random_bytes_pass_whatever_they_begin_with() {
    for seed in 0..2048 {
        let body = [&[seed as u8], &noise(seed, 4_000)[..]].concat();
        assert!(count_in_one_chunk("", body) < 4_000, "{seed}");
    }
}

#[test]
fn json_under_a_false_type_counts() {
    let big = zeros(200);
    assert_eq!(count("image/png", &big), 200);
    assert_eq!(
        count("text/plain", format!("[\"{}\",NaN,{big}]", "a".repeat(999))),
        203
    );
    // A lookup passes over what stands before the first name.
    assert!(count("text/plain", format!("{{x]]\"v\":{big}}}")) >= 200);
    // To a streaming decoder, a table with no heading is one document for each number.
    assert_eq!(
        count("text/tab-separated-values", "1\t2\n".repeat(100)),
        200
    );
    let text = format!("[\"\u{7822}\",{big}]");
    for width in [2, 4] {
        let unit = |it: char| u32::from(it).to_be_bytes()[4 - width..].to_vec();
        let big_endian = text.chars().flat_map(unit);
        let little_endian = text.chars().flat_map(|it| unit(it).into_iter().rev());
        assert!(count("a/b", Vec::from_iter(big_endian)) > 200);
        assert!(count("a/b", Vec::from_iter(little_endian)) > 200);
    }
}

#[test]
fn a_malformed_body_counts_to_its_end_if_it_is_json_or_an_answer_or_may_be_read_leniently() {
    judge("application/json", log(), Limits::DEFAULT).unwrap_err();
    let lenient = max_values(1_000).with_dialect(Dialect::Lenient);
    judge("text/plain", log(), lenient).unwrap_err();
    for content_type in ["text/plain", FORM] {
        let headers = [("content-type", content_type.as_bytes())];
        let mut answer = BodyMeter::new(headers, Limits::DEFAULT);
        answer.feed(log().as_bytes()).unwrap_err();
    }
}

#[test]
fn a_refusal_of_what_is_not_json_says_that_first() {
    let message =
        |content_type, limits| judge(content_type, log(), limits).unwrap_err().to_string();
    assert_eq!(
        message("text/plain", Limits::DEFAULT.with_max_bytes(999)),
        "the input is not JSON, and it passes the limit of 999 bytes"
    );
    assert!(message("application/json", Limits::DEFAULT).starts_with("the input is not JSON"));
}

#[test]
fn a_line_separator_in_a_string_costs_no_more_than_what_follows_it() {
    let json = format!(
        "{{\"a\":\"b\u{2028}do\u{2029}\",\"c\":[{}0]}}",
        "[],".repeat(200)
    );
    for (content_type, body) in [
        ("application/x-ndjson", format!("{json}\n")),
        ("text/event-stream", format!("data: {json}\n\n")),
    ] {
        assert_eq!(count(content_type, body), 205);
    }
}

/// No type in each way of sending none, and a type that the guard does not know.
const UNDECLARED: [&[(&str, &[u8])]; 4] = [
    &[],
    &[("content-type", b"")],
    &[("content-type", b" ")],
    &[("content-type", b"application/x-form")],
];

fn undeclared(body: impl AsRef<[u8]>, limits: Limits) -> Result<u64, Error> {
    let [first, others @ ..] = UNDECLARED.map(|headers| {
        charged(body.as_ref(), limits, |it| {
            BodyMeter::for_request(headers.iter().copied(), it)
        })
    });
    assert!(others.iter().all(|it| *it == first));
    first
}

#[test]
fn the_form_type_of_quart_and_old_werkzeug_is_a_form() {
    let content_type = "application/x-url-encoded";
    let body = format!("a={}", zeros(200_002));
    let error = judge(content_type, body, Limits::DEFAULT).unwrap_err();
    assert!(error.to_string().ends_with("declares a form)"), "{error}");
    assert_eq!(count(content_type, "a=1&b=2"), 2);
}

#[test]
fn a_request_of_no_known_type_counts_as_a_form_too() {
    let error = undeclared(format!("a={}", zeros(200_002)), Limits::DEFAULT).unwrap_err();
    assert_eq!(
        error.to_string(),
        "up to record 1, the JSON passes the limit of 80000 values (without a known Content-Type, it may be read as a form)"
    );
    let big = zeros(200);
    let escaped: String = big.bytes().map(|byte| format!("%{byte:02x}")).collect();
    let quoted = format!("\"&a={escaped}&\"");
    for (body, values) in [
        (format!("a=+{escaped}").into_bytes(), 200),
        (escaped.into(), 200),
        (quoted.clone().into(), 203),
        ("a&".repeat(200).into(), 200),
        ("a[b]%5Bc%5D=1".into(), 3),
        (format!("a={{x]]\"v\":{big}}}").into(), 201),
        ([b"\x89PNG\r\n\0&a=", big.as_bytes()].concat(), 201),
    ] {
        let counted = undeclared(&body, Limits::DEFAULT).unwrap();
        assert!((values - 1..values + 3).contains(&counted), "{counted}");
    }
    let error = undeclared("a=[[[0]]]", Limits::DEFAULT.with_max_depth(2)).unwrap_err();
    assert_eq!(error.refusal().unwrap().limit(), Limit::Depth);
    undeclared(quoted, max_values(199).with_dialect(Dialect::Lenient)).unwrap_err();
}

#[test]
fn a_type_that_only_some_frameworks_see_is_refused() {
    let headers = [("Content_Type", &b"text/plain"[..])];
    let verdict = BodyMeter::for_request(headers, Limits::DEFAULT).feed(b"a=[0]");
    assert!(verdict.unwrap_err().refusal().is_none());
}

#[test]
fn a_form_that_is_named_in_a_parameter_is_refused() {
    for content_type in [
        "text/plain; a=urlencoded",
        "application/json; URLencoded=1",
        "image/png; a=\"application/x-www-form-urlencoded\"",
        "text/plain; a=multipart; boundary=b",
        "multipart/form-data; boundary=urlencoded",
    ] {
        assert_uncountable(content_type, "0", "two framings");
    }
    assert_eq!(count("multipart/form-data; boundary=multipart", "0"), 1);
    let head = "Content-Type: text/plain; name=multipart.txt\r\n\r\n";
    assert_eq!(count(PARTS, part(head, "0")), 1);
}

#[test]
fn honest_bodies_of_no_known_type_pass() {
    let rows = "{\"a\":[],\"b\":\"%22\\n\"},".repeat(200);
    for json in ["[]".into(), zeros(200), format!("[{rows}0]")] {
        let values = jsontally::count(json.as_bytes());
        let limits = max_values(values).with_max_depth(3);
        assert_eq!(undeclared(&json, limits), Ok(values));
    }
    let error = undeclared(zeros(200), max_values(199)).unwrap_err();
    assert_eq!(error.to_string(), "the JSON passes the limit of 199 values");

    let lines = "[INFO] a=\"b\" c=[1]; d={\"e\":\"\\n\"}\n".repeat(30_000);
    for text in [log(), lines, "[INFO] up\n".repeat(90_000)] {
        assert!(count_in_one_chunk("", text) < 300);
    }
    for seed in 0..8 {
        let picture = [b"\x89PNG\r\n", &noise(seed, 1_000_000)[..]].concat();
        assert!(count_in_one_chunk("", picture) < 10_000);
    }
}

#[test]
fn a_type_that_is_known_to_be_no_form_has_no_fields() {
    for content_type in [
        "Text/CSV",
        "image/png",
        "application/octet-stream",
        "application/soap+xml",
        "application/vnd.ms-excel",
    ] {
        assert_eq!(count(content_type, "a&".repeat(200)), 0, "{content_type}");
    }
    assert_eq!(count(PARTS, part(NAMED, "a&".repeat(200))), 1);
    let mut answer = BodyMeter::new([], max_values(1));
    answer.feed(b"\"&a=[0,0]&\"").unwrap();
}
