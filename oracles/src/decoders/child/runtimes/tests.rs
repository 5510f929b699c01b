//! Talks to each adapter directly, as the harness would.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::{env, thread};

use super::table::DECODERS;

/// These have no single tree.
const STREAMS: &str = "go/decoder go/token jackson/tokens oj/stream yajl/events";

/// An input, and the oracles that read each value in it. One that is not named rejects it.
type Case = (&'static [u8], &'static [(&'static [u8], &'static str)]);

const CASES: &[Case] = &[
    (
        br#"{"v":[2.5,-0.0,"\u00e9\n\"\\\/",true,false,null,{},[]]}"#,
        &[(
            r#"{"v":[2.5,-0.0,"é\u000a\"\\/",true,false,null,{},[]]}"#.as_bytes(),
            "*",
        )],
    ),
    (
        br#"{"v":"1","V":"2","v":"3"}"#,
        &[
            (br#"{"v":"3"}"#, "go/struct"),
            (br#"{"v":"1","V":"1"}"#, "cjson/lookup"),
            (
                br#"{"v":"1","V":"2"}"#,
                "yajl/lookup rapidjson/lookup simdjson/lookup",
            ),
            (
                br#"{"v":"1","V":"2","v":"3"}"#,
                "cjson yajl rapidjson simdjson",
            ),
            (br#"{"V":"2","v":"3"}"#, "go nlohmann"),
            (br#"{"v":"3","V":"2"}"#, "*"),
        ],
    ),
    (
        br#"{"x":null}"#,
        &[(b"{}", "go/struct"), (br#"{"x":null}"#, "*")],
    ),
    (
        br#"{"v":9007199254740993}"#,
        &[
            (br#"{"v":9007199254740992.0}"#, "node"),
            (br#"{"v":9.007199254740992e+15}"#, "go cjson"),
            (br#"{"v":9007199254740993}"#, "*"),
        ],
    ),
    (
        br#"{"v":"a\u0000b"}"#,
        &[
            (b"", "jansson"),
            (br#"{"v":"a"}"#, "cjson yajl"),
            (br#"{"v":"a\u0000b"}"#, "*"),
        ],
    ),
    (
        br#"{"v":"\ud800"}"#,
        &[
            (br#"{"v":"\ud800"}"#, "node python ujson jackson gson"),
            ("{\"v\":\"\u{fffd}\"}".as_bytes(), "go json-c"),
            (br#"{"v":"?"}"#, "yajl"),
        ],
    ),
    (
        b"{\"v\":\"\xff\"}",
        &[
            (b"{\"v\":\"\xff\"}", "ruby oj cjson json-c rapidjson"),
            ("{\"v\":\"\u{fffd}\"}".as_bytes(), "go node gson"),
        ],
    ),
];

/// What json-c's tokener and Jackson's table of names carry over, if they are used again.
const CARRIED_OVER: [[&[u8]; 2]; 2] = [
    [br#""\ud800\u"#, br#""a\u0001b""#],
    [br#"{"q":1}"#, b"{\"\xffq\":1}"],
];

#[test]
fn each_adapter_answers_at_once_with_the_value_that_its_decoder_built() {
    thread::scope(|scope| {
        for decoder in DECODERS {
            scope.spawn(|| match decoder.language.prepare(&|| {}) {
                Ok(adapter) => {
                    for (way, ..) in decoder.ways.iter().filter(|it| !it.2.is_typed()) {
                        examine(decoder.name, way, &mut adapter.command(way));
                    }
                }
                Err(cause) => skip(decoder.name, &cause.to_string()),
            });
        }
    });
}

fn examine(decoder: &str, way: &str, command: &mut std::process::Command) {
    let name = format!("{decoder}/{way}");
    let is_among = |names: &str| {
        names
            .split(' ')
            .any(|it| ["*", decoder, &name].contains(&it))
    };
    command.env("JSONTALLY_VALUES", "1");
    let mut child = match command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn() {
        Ok(child) => child,
        Err(cause) => return skip(&name, &cause.to_string()),
    };
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    if answers.next().is_none() {
        return skip(&name, &format!("it ended with {}", child.wait().unwrap()));
    }
    let mut ask = |input: &[u8]| {
        let line = hex::encode(input) + "\n";
        let questions = child.stdin.as_mut().unwrap();
        questions.write_all(line.as_bytes()).unwrap();
        let answer = answers.next().expect(&name).unwrap();
        let value = answer.split(' ').nth(2).unwrap_or_default();
        (answer.starts_with("ok "), hex::decode(value).unwrap())
    };

    for (input, readings) in CASES {
        let reading = readings.iter().find(|(_, names)| is_among(names));
        let expected = reading.filter(|_| !is_among(STREAMS));
        assert_eq!(
            ask(input).1.escape_ascii().to_string(),
            expected.map_or(String::new(), |it| it.0.escape_ascii().to_string()),
            "{name} on {}",
            input.escape_ascii()
        );
    }
    // An earlier input changes no answer.
    for [earlier, input] in CARRIED_OVER {
        let alone = ask(input);
        ask(earlier);
        assert_eq!(ask(input), alone, "{name} on {}", input.escape_ascii());
    }
    let deep = format!(r#"{{"v":{}{}}}"#, "[".repeat(50_000), "]".repeat(50_000));
    let (accepted, value) = ask(deep.as_bytes());
    let has_value = accepted && !is_among(STREAMS);
    assert!(value == deep.as_bytes() || !has_value, "{name}");

    // Looking up both names would double the value at each level.
    let doubling = format!("{}0{}", r#"{"a":"#.repeat(30), r#","A":0}"#.repeat(30));
    let (accepted, value) = ask(doubling.as_bytes());
    assert!(accepted && value.len() < 1_000, "{name}");
    assert!(child.wait().unwrap().success(), "{name}");
}

fn skip(name: &str, cause: &str) {
    let required = env::var_os("JSONTALLY_REQUIRE_ALL").is_some_and(|value| value == "1");
    assert!(!required, "{name}: {cause}");
    // The test harness hides `eprintln!` from a test that passes.
    let mut uncaptured = std::io::stderr();
    writeln!(uncaptured, "SKIP: {name}: {cause}").unwrap();
}
