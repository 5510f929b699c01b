//! The proof, a claim or a few to a test, so that a leg can name one that is quick.

use jsontally_scanner::Dialect::{self, Lenient, Strict};
use jsontally_scanner::HazardKind;
use jsontally_theorems::{Claim, Failure, Model, Nesting, Theorem, model, need_for};

fn prove(is_meant: impl Fn(&Claim) -> bool) {
    let claims = Vec::from_iter(Claim::all().into_iter().filter(is_meant));
    assert!(!claims.is_empty());
    for claim in claims {
        match claim.prove() {
            Ok(_) => {}
            Err(Failure::Counterexample(theorem, input)) => {
                let (figures, input) = (claim.figures(theorem, &input), input.escape_ascii());
                panic!("{theorem} fails on {input}, where {figures}: {claim:?}")
            }
            Err(Failure::Undecided) => panic!("undecided: {claim:?}"),
        }
    }
}

fn is(claim: &Claim, dialect: Dialect, model: &Model) -> bool {
    claim.dialect == dialect && claim.model == model
}

#[test]
fn every_claim_holds() {
    prove(|_| true);
}

#[test]
fn strict_bounds_a_stream() {
    prove(|claim| is(claim, Strict, &model::STREAM));
}

#[test]
fn strict_bounds_a_lookup() {
    prove(|claim| is(claim, Strict, &model::LOOKUP));
}

#[test]
fn strict_is_exact_and_bounds_a_second_parse() {
    prove(|claim| is(claim, Strict, &model::REPARSING));
}

#[test]
fn strict_bounds_python() {
    prove(|claim| is(claim, Strict, &model::PYTHON));
}

#[test]
fn strict_is_exact_on_nan_and_infinity() {
    prove(|claim| {
        is(claim, Strict, &model::NON_FINITE_REPARSING) && claim.theorems.contains(&Theorem::Exact)
    });
}

#[test]
fn lenient_bounds_anything_across_a_word_of_its_stack() {
    prove(|claim| matches!(claim.nesting, Nesting::Between { floor: 63, .. }));
}

#[test]
fn each_hazard_is_needed() {
    for &hazard in HazardKind::ALL {
        let (model, input) = need_for(hazard).unwrap_or_else(|| panic!("{hazard}"));
        let limits = jsontally_scanner::Limits::NONE;
        let dialect = if model.is_bounded_by(Strict) {
            Strict
        } else {
            Lenient
        };
        let tally = limits.with_dialect(dialect).check(&input).unwrap();
        assert_eq!(tally.hazard.map(|it| it.kind), Some(hazard));
        assert!(tally.values >= model.builds(&input));
    }
}

#[test]
fn a_false_claim_gives_its_shortest_counterexample() {
    let refute = |model, theorems| {
        let claim = Claim {
            dialect: Strict,
            model,
            nesting: Nesting::Any(1),
            theorems,
        };
        match claim.prove() {
            Err(Failure::Counterexample(_, input)) => String::from_utf8(input).unwrap(),
            other => panic!("{other:?}"),
        }
    };
    assert_eq!(refute(&model::FORGIVING, &[Theorem::Sound]), ":");
    assert_eq!(refute(&model::FORGIVING, &[Theorem::Deep]), "]");
    assert_eq!(refute(&model::LAX, &[Theorem::Exact]), "\0");
    assert_eq!(refute(&model::LOOKUP, &[Theorem::ExactDepth]), "{[");
    assert_eq!(refute(&model::FORGIVING, &[Theorem::String]), ":");
    assert_eq!(refute(&model::FORGIVING, &[Theorem::Number]), ":");
    assert_eq!(refute(&model::LAX, &[Theorem::ExactString]), "\0");
    assert_eq!(refute(&model::STREAM, &[Theorem::ExactNumber]), "00");
    let reserved = r#"{"$serde_json::private::RawValue":"#;
    assert_eq!(refute(&model::RFC_8259, &[Theorem::Exact]), reserved);
}

#[test]
fn a_counterexample_comes_with_both_figures() {
    let claim = Claim {
        dialect: Strict,
        model: &model::FORGIVING,
        nesting: Nesting::Any(1),
        theorems: &[],
    };
    for (theorem, input, what, ours, models) in [
        (Theorem::Sound, "[,,", "count", 1, 3),
        (Theorem::Deep, "[[}", "depth", 1, 2),
        (Theorem::String, "[\"abc\",'a", "string length", 0, 2),
        (Theorem::Number, "[\"abc\",12x3", "number length", 1, 4),
    ] {
        let expected = format!("the scanner's {what} is {ours} and the model's is {models}");
        assert_eq!(claim.figures(theorem, input.as_bytes()), expected);
    }
}

#[test]
fn each_model_builds_more_than_the_one_that_it_extends() {
    use model::*;
    let cases: [(&Model, &Model, &[u8], [u64; 2]); 10] = [
        (&RFC_8259, &STREAM, b"00truefalse", [1, 4]),
        (&STREAM, &LAX, b"[01,\x0b\"\\q\xff\",0]", [2, 4]),
        (&LAX, &SKIPPING, br#"["\u"abc",0]"#, [2, 3]),
        (&SKIPPING, &LOOKUP, br#"{\"v":[0]}"#, [1, 3]),
        (
            &RFC_8259,
            &REPARSING,
            br#"{"\u0024serde_json::private::RawValue":"0"}"#,
            [2, 5],
        ),
        (&LAX, &TRANSCODING, b"\xff\xfe0\0", [0, 2]),
        (
            &RFC_8259,
            &NON_FINITE,
            b"[NaN,Infinity,-Infinity,0]",
            [1, 5],
        ),
        (
            &REPARSING,
            &NON_FINITE_REPARSING,
            b"[-Infinity,NaN]",
            [2, 3],
        ),
        (&TRANSCODING, &PYTHON, b"0NaNNaNInfinitytrue", [1, 5]),
        (&REPARSING, &FORGIVING, b"[,,,]", [1, 5]),
    ];
    for (weaker, stronger, input, built) in cases {
        assert_eq!(
            [weaker, stronger].map(|it| it.builds(input)),
            built,
            "{}",
            stronger.name
        );
    }
}
