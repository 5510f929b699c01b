//! Each rule by example. The law in `oracles/src/agree` holds them to a second implementation.

use jsontally_rules::Rule::{self, *};
use jsontally_rules::{Breach, Rules};

/// The verdict, which no cut of the body may change.
#[track_caller]
fn verdict(rules: &Rules, body: impl AsRef<[u8]>) -> Result<(), Breach> {
    let (body, mut checker) = (body.as_ref(), rules.checker());
    let whole = rules.check(body);
    for size in [1, 2, 3, 5, 17] {
        checker.restart();
        let fed = body.chunks(size).try_for_each(|it| checker.feed(it));
        let shown = body.escape_ascii();
        assert_eq!(fed.and_then(|()| checker.finish()), whole, "{shown}");
    }
    whole
}

/// `^` marks the offset in each of `refused`. The other rules together pass those that are JSON.
#[track_caller]
fn assert_rule(rule: Rule, refused: &[&str], passed: &[&str]) {
    let others = Rule::ALL.iter().copied().filter(|&it| it != rule);
    let others = others.fold(Rules::NONE, Rules::with);
    for marked in refused {
        let body = marked.replacen('^', "", 1);
        for rules in [Rules::NONE.with(rule), Rules::AMBIGUOUS] {
            let breach = verdict(&rules, &body).expect_err(marked);
            let found = (breach.rule(), Some(breach.offset() as usize));
            assert_eq!(found, (Some(rule), marked.find('^')), "{marked}");
        }
        assert!(
            rule == NotJson || others.check(body.as_bytes()).is_ok(),
            "{marked}"
        );
    }
    for body in passed {
        assert_eq!(verdict(&Rules::AMBIGUOUS, body), Ok(()), "{body}");
    }
}

#[test]
fn not_json_is_anything_but_one_whole_document() {
    #[rustfmt::skip]
    let refused = [
        "^", " ^", "^\u{feff}1", "1 ^2", "{}^{}", "[1^", "[1,^]", "[^,1]", "[1^}", "{^]", r#"{"a":1,^}"#,
        r#"{"a"^}"#, "{^a:1}", "0^1", "-^", "1.^", "1.^e1", "1e+^", "^+1", "^.5", "^NaN", "tru^", "nul^x",
        "true^x", "\"a^\n\"", r#""^\x41""#, r#""^\u12""#, r#""a^"#, "^'a'", "1^/**/", "^\u{a0}1", "1^,",
        r#""^\u00g0""#, r#""^\u00gg""#,
    ];
    let passed = [
        "0",
        " \t\r\n-0.0E+0 ",
        "[[],{},true,false,null]",
        r#"{"":"\"\\\/\b\f\n\r\t\u00e9é😀"}"#,
    ];
    assert_rule(NotJson, &refused, &passed);
    for body in [
        &b"\"a\xff\""[..],
        b"\"a\xed\xa0\x80\"",
        b"\"a\xc3",
        b"[]\xc3",
    ] {
        let breach = verdict(&Rules::NONE.with(NotJson), body).unwrap_err();
        assert_eq!(breach.offset(), 2);
    }
}

#[test]
fn only_four_bytes_are_whitespace() {
    for byte in 0..=u8::MAX {
        let passes = Rules::AMBIGUOUS.check(&[b"[] ", &[byte][..]].concat());
        assert_eq!(passes.is_ok(), b" \t\n\r".contains(&byte), "{byte}");
    }
}

#[test]
fn a_misspelt_literal_is_refused_before_the_body_ends() {
    let mut checker = Rules::AMBIGUOUS.checker();
    assert_eq!(checker.feed(b"[nul"), Ok(()));
    assert_eq!(checker.feed(b"x").unwrap_err().offset(), 4);
}

#[test]
fn a_repeated_name_is_found_however_it_is_escaped() {
    let refused = [
        r#"{"a":1,^"a":2}"#,
        r#"{"":1,^"":2}"#,
        r#"{"":1,"b":{"":2,"c":3},^"":4}"#,
        r#"{"é😀/":1,^"\u00E9\ud83d\ude00\/":2}"#,
        r#"[{"a":[{"b":1,"c":{},^"\u0062":2}]}]"#,
    ];
    let passed = [
        r#"{"a":{"a":1,"b":2},"b":[{"a":1},{"a":2}]}"#,
        r#"{"ß":1,"ss":2}"#,
    ];
    assert_rule(RepeatedName, &refused, &passed);
}

#[test]
fn every_name_of_a_large_object_is_remembered() {
    // The second kind all have one hash.
    let colliding = |it: usize| format!("{it:012b}").replace('0', "^").replace('1', "~");
    for name in [|it: usize| it.to_string(), colliding] {
        let members = String::from_iter((0..700).map(|it| format!(r#""{}":{{"x":0}},"#, name(it))));
        for (last, is_new) in [(0, false), (20, false), (699, false), (700, true)] {
            let object = format!(r#"{{{members}"{}":0}}"#, name(last));
            let twice = format!(r#"[{{{members}"inner":{object}}},{object}]"#);
            assert_eq!(Rules::AMBIGUOUS.check(twice.as_bytes()).is_ok(), is_new);
        }
    }
}

#[test]
fn similar_names_are_equal_under_simple_case_folding() {
    let refused = [
        r#"{"role":1,^"ROLE":2}"#,
        r#"{"params":1,^"paramſ":2}"#,
        r#"{"\u212aind":1,^"Kind":2}"#,
        r#"{"σ":1,^"ς":2}"#,
        r#"{"Рим":1,"Р":2,^"р":3}"#,
        r#"{"𐐀":1,^"𐐨":2}"#,
    ];
    assert_rule(
        SimilarName,
        &refused,
        &[r#"{"[":1,"{":2,"i":3,"İ":4,"ı":5}"#],
    );
}

#[test]
fn a_name_that_the_service_reads_has_one_spelling() {
    let rules = Rules::NONE.with_names(["params", "id"]).with_names(["ID"]);
    assert!(verdict(&rules, r#"[{"\u0070arams":1,"id":2,"Other":3},{"ID":4}]"#).is_ok());
    for body in [r#"{"Params":1}"#, r#"[{"x":{"paramſ":1}}]"#, r#"{"Id":1}"#] {
        assert_eq!(verdict(&rules, body).unwrap_err().rule(), Some(SimilarName));
    }
}

#[test]
fn an_odd_string_has_a_lone_surrogate_or_a_nul() {
    let refused = [
        r#""a^\u0000""#,
        r#"{"^\u0000":1}"#,
        r#""^\ud800""#,
        r#""^\uDBFF\u0041""#,
        r#""^\ud800\ud800\udc00""#,
        r#"{"\ud83d\ude00^\udfff":1}"#,
    ];
    assert_rule(
        OddString,
        &refused,
        &[r#""\\u0000\u0001\ud7ff\ue000\udbff\udfff""#],
    );
}

#[test]
fn an_inexact_number_is_one_that_a_double_does_not_hold() {
    let (long, longest) = (
        format!("^0.{}1", "0".repeat(48)),
        format!("0.{}1", "0".repeat(47)),
    );
    #[rustfmt::skip]
    let refused = [
        "^9007199254740992", "[^-9007199254740992]", "^100000000000000000000", "^9007199254740993.0",
        "^9.007199254740993e15", "^1.8e308", "^-1e999999999999", "^0e309", "^2e-324", "^1e-999999999999",
        "^1.00000000000000000", "^-0.123456789012345678", &long,
        "^1.7976931348623158e308", "^-17976931348623158e292",
    ];
    #[rustfmt::skip]
    let passed = [
        "9007199254740991", "-9007199254740991", "9007199254740992.0", "1e19", "6.02e23", "5e-324",
        "1.7976931348623157e308", "0e-999", "-0", "9007199254740991.1",
        "-0.00012345678901234567", longest.as_str(),
    ];
    assert_rule(InexactNumber, &refused, &passed);
}

#[test]
fn a_special_name_is_one_that_a_runtime_acts_on() {
    let refused = [
        r#"{^"__proto__":{}}"#,
        r#"[{"a":1,^"\u005f_proto__":1}]"#,
        r#"{"constructor":{"a":{},^"prototype":{}}}"#,
        r#"{^"$serde_json::private::RawValue":"1"}"#,
        r#"{^"$serde_json::private::Number":"1"}"#,
        r#"{^"json_class":"Range"}"#,
    ];
    let passed = [r#"{"constructor":[{"prototype":"__proto__"}],"prototype":{"$ref":1}}"#];
    assert_rule(SpecialName, &refused, &passed);
}

#[test]
fn members_names_and_levels_are_refused_at_the_first_over_their_limit() {
    let place = |rules: Rules, body: &str| {
        let breach = verdict(&rules, body).err()?;
        Some((breach.name(), breach.max()?, breach.offset()))
    };
    let body = r#"{"a":{"b":[1,2,3],"\n1":2},"c":3}"#;
    assert_eq!(place(Rules::NONE.with_max_members(2), body), None);
    assert_eq!(
        place(Rules::NONE.with_max_members(1), body),
        Some(("members", 1, 18))
    );
    assert_eq!(place(Rules::NONE.with_max_name_bytes(3), body), None);
    assert_eq!(
        place(Rules::NONE.with_max_name_bytes(2), body),
        Some(("name", 2, 18))
    );
    let deep = "[".repeat(65_537);
    assert_eq!(
        place(Rules::AMBIGUOUS, &deep),
        Some(("depth", 65_536, 65_536))
    );
}

#[test]
fn text_that_is_not_json_passes_only_if_it_cannot_break_the_rule() {
    for (rule, refused, passed) in [
        (RepeatedName, r#"[NaN,{"a":1,"a":2}]"#, r#"[{"a":1},NaN]"#),
        (RepeatedName, r#"{"a":1,/**/"a":2}"#, "a=1&a=2"),
        (SpecialName, "{__proto__:1}", "\u{feff}{}"),
        (OddString, r"['\ud800']", r#"["\n",]"#),
        (InexactNumber, "[0xFFFFFFFFFFFFFFFF]", r#"["1",NaN]"#),
    ] {
        let rules = Rules::NONE.with(rule);
        assert_eq!(verdict(&rules, refused).unwrap_err().rule(), Some(rule));
        assert_eq!(verdict(&rules, passed), Ok(()), "{passed}");
    }
    assert_eq!(verdict(&Rules::NONE, "{{{"), Ok(()));
    assert_eq!(verdict(&Rules::NONE.with(OddString), "{{{"), Ok(()));
    for (rules, limit) in [
        (Rules::NONE.with_max_members(9), "members"),
        (Rules::NONE.with_max_name_bytes(9), "name"),
    ] {
        assert_eq!(verdict(&rules, "[NaN,{}]").unwrap_err().name(), limit);
    }
}

#[test]
fn a_breach_says_what_where_and_why() {
    let said = |rules: Rules, body: &str| rules.check(body.as_bytes()).unwrap_err().to_string();
    assert_eq!(
        said(Rules::AMBIGUOUS, r#"{"a":1,"a":2}"#),
        "the body breaks the rule repeated-name at offset 7 (path .a): its object already has this name"
    );
    assert_eq!(
        said(Rules::NONE.with_max_members(1), r#"[{"a":1,"b":2}]"#),
        "the body passes the limit of 1 member in one object at offset 8 (path .[0])"
    );
    assert_eq!(
        said(Rules::NONE.with_max_name_bytes(2), r#"{"abc":1}"#),
        "the body passes the limit of 2 bytes in one name at offset 1 (path .)"
    );
    assert!(said(Rules::AMBIGUOUS, r#""\u0000""#).ends_with(": this is U+0000"));
    assert!(said(Rules::AMBIGUOUS, r#""\ud800""#).ends_with(": this is a lone surrogate"));
}

#[test]
fn a_checker_says_whether_it_has_work_and_shows_no_name() {
    assert!(!Rules::NONE.checker().is_active());
    let mut checker = Rules::AMBIGUOUS.checker();
    checker.feed(br#"{"secret":"#).unwrap();
    assert!(checker.is_active());
    assert_eq!(format!("{checker:?}"), "Checker { .. }");
}

#[test]
fn a_path_is_short_and_printable_whatever_the_names() {
    let long = "n".repeat(61);
    for (body, path) in [
        ("x".into(), ".".into()),
        (
            r#"[0,{"a":1,"b_2":[[],[0,x"#.into(),
            ".[1].b_2[1][1]".into(),
        ),
        (r#"{"a":{"b":1,"\u0000"#.into(), ".a".into()),
        (
            r#"{"2":{"é\u001b\"😀":x"#.into(),
            r#".["2"]["\u00e9\u001b\"\ud83d\ude00"]"#.into(),
        ),
        (
            format!(r#"{{"{long}":x"#),
            format!(r#".["{}..."]"#, &long[1..]),
        ),
        ("[".repeat(17), format!(".{}...", "[0]".repeat(16))),
    ] as [(String, String); _]
    {
        for rules in [Rules::AMBIGUOUS, Rules::NONE.with(NotJson).with(OddString)] {
            assert_eq!(verdict(&rules, &body).unwrap_err().path(), path);
        }
    }
}

#[test]
fn a_list_holds_only_the_names_of_rules() {
    let both = Rules::NONE.with(NotJson).with(OddString);
    assert_eq!("odd-string, not-json".parse(), Ok(both));
    assert_eq!("ambiguous,not-json".parse(), Ok(Rules::AMBIGUOUS));
    for list in ["", "not-json,", "NOT-JSON"] {
        let said = list.parse::<Rules>().unwrap_err().to_string();
        assert!(said.contains("is no rule; there are not-json, "), "{said}");
    }
}

#[test]
fn memory_follows_what_is_open_and_not_the_length() {
    let peak = |rules: Rules, [start, unit]: [&str; 2]| {
        let chunk = unit.repeat(1000);
        let measured = allocation_counter::measure(|| {
            let mut checker = rules.checker();
            checker.feed(start.as_bytes()).unwrap();
            (0..100).for_each(|_| checker.feed(chunk.as_bytes()).unwrap());
        });
        assert!(measured.bytes_max < 4096, "{start}{unit}: {measured:?}");
    };
    peak(
        Rules::AMBIGUOUS,
        ["[", r#"{"a":{"^":1,"~":"x"},"b":[1.5]},"#],
    );
    peak(Rules::AMBIGUOUS, ["\"", r"long \u00e9 "]);
    peak(Rules::AMBIGUOUS, ["1", "0"]);
    peak(Rules::NONE.with(SimilarName), ["{", r#""a":1,"#]);
    peak(Rules::NONE.with(NotJson), ["{\"", "name"]);
}
