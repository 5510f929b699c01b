//! Each law holds for the counter, and is broken by one that is wrong in the way that it forbids.

use std::cell::Cell;

use jsontally_scanner::Dialect::{Lenient, Strict};
use jsontally_scanner::{Backend, Counter, Decoder};

use super::counters::{Answer, BACKENDS, counter};
use super::*;
use crate::{CountingAllocator, Meter, RustOracle, Target};

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

const BODY: &[u8] = br#"{"a":["text",[1234]]}"#;
const RESERVED: &[u8] = br#"{"$serde_json::private::RawValue":0}"#;

/// Counts a whole input in its own way.
pub(super) struct WrongCheck<F: Fn(Limits, &[u8]) -> Answer>(pub F);

impl<F: Fn(Limits, &[u8]) -> Answer> Counting for WrongCheck<F> {
    fn check(&self, limits: Limits, input: &[u8]) -> Answer {
        self.0(limits, input)
    }
}

/// Takes a chunk in its own way.
struct WrongFeed<F: Fn(&mut Counter, &[u8]) -> Answer>(F);

impl<F: Fn(&mut Counter, &[u8]) -> Answer> Counting for WrongFeed<F> {
    fn feed(&self, counter: &mut Counter, chunk: &[u8]) -> Answer {
        self.0(counter, chunk)
    }
}

fn broken(result: Result<(), Violation>) -> Option<Law> {
    result.err().map(|it| it.law)
}

fn stable(counting: &dyn Counting, input: &[u8]) -> Result<(), Violation> {
    judge(counting, Law::Stable, input, Strict, &mut Extent::Every)
}

fn limit(counting: &dyn Counting, input: &[u8]) -> Result<(), Violation> {
    judge(counting, Law::Limit, input, Strict, &mut Extent::Every)
}

fn one_more(answer: Answer) -> Answer {
    answer.map(|it| Tally::new(it.values + 1, it.bytes, it.hazard))
}

/// Counts nothing in `dialect`, and is right in the other.
fn blind_in(dialect: Dialect) -> impl Fn(Limits, &[u8]) -> Answer {
    move |limits, input| {
        limits.check(if limits.dialect() == dialect {
            b""
        } else {
            input
        })
    }
}

/// Is off `by` this much in one limit.
fn misreading(limit: Limit, by: i64) -> impl Fn(Limits, &[u8]) -> Answer {
    move |it, input| {
        let off = |max: u64| max.saturating_add_signed(by);
        let misread = match limit {
            Limit::Depth => it.with_max_depth(off(it.max_depth())),
            Limit::String => it.with_max_string_bytes(off(it.max_string_bytes())),
            _ => it.with_max_number_bytes(off(it.max_number_bytes())),
        };
        misread.check(input)
    }
}

#[test]
fn a_right_counter_breaks_no_law() {
    let inputs: [&[u8]; 9] = [
        BODY, RESERVED, b"", b"0", b"null", b"[NaN]", b"1.5.5", b"[0,\0]", b"\0",
    ];
    for input in inputs {
        assert_eq!(in_full(&Scanner, input), []);
        assert_eq!(one_experiment_each(&Scanner, input), []);
    }
}

#[test]
fn each_back_end_is_the_one_that_counts() {
    for &backend in BACKENDS.iter() {
        assert_eq!(counter(Limits::NONE, backend).backend(), backend);
    }
}

#[test]
fn sound_names_the_oracle_that_built_more_than_a_count_which_bounds_it() {
    let mut oracle = OracleInfo::default();
    let outcome = Outcome::Rejected(3);
    assert_eq!(
        sound(&[(Strict, 3), (Lenient, 4)], &oracle, &outcome),
        Ok(())
    );
    let violation = sound(&[(Strict, 3), (Lenient, 2)], &oracle, &outcome).unwrap_err();
    assert_eq!(violation.oracle.as_ref(), Some(&oracle.name));
    assert_eq!((violation.built, violation.dialect), (Some(3), Lenient));
    oracle.dialect = Lenient;
    assert_eq!(sound(&[(Strict, 2)], &oracle, &outcome), Ok(()));
}

#[test]
fn exact_allows_a_higher_count_only_at_a_hazard() {
    let nested = |depth| ["[".repeat(depth), "]".repeat(depth)].concat().into_bytes();
    for (input, dialect, values, has_hazard) in [
        (BODY.to_vec(), Lenient, 5, false),
        (RESERVED.to_vec(), Strict, 2, true),
        (nested(1024), Lenient, 1024, false),
        (nested(1025), Lenient, 1025, true),
        (nested(1025), Strict, 1025, false),
    ] {
        let built = |count| exact(&input, dialect, count).map_err(|it| it.built);
        assert_eq!(built(values - 1), Err(Some(values)));
        assert_eq!(built(values), Ok(()));
        assert_eq!(built(values + 1).is_ok(), has_hazard, "{values} {dialect}");
    }
}

#[test]
fn a_limit_that_is_off_by_one_breaks_exact() {
    for by in [-1, 1] {
        for limit in [Limit::Depth, Limit::String, Limit::Number] {
            let found = in_full(&WrongCheck(misreading(limit, by)), BODY);
            assert_eq!(found[0].law, Law::Exact, "{limit} {by}");
        }
    }
}

#[test]
fn the_rule_takes_only_its_own_counts_and_hazard() {
    let holds = |input, counted| rule(input, Strict, tally(counted, Strict)).is_ok();
    let counted: [&[u8]; 5] = [b"", b"0", b"0 0", b"0 0 0", b"\0"];
    let held = counted.map(|it| holds(b"1.5.5", it));
    assert_eq!(held, [false, true, true, false, false]);
}

#[test]
fn the_count_without_hazards_trusts_what_follows_each_of_them() {
    let inputs: [&[u8]; 5] = [
        BODY,
        RESERVED,
        br#"{\"v":[0,0,0]}"#,
        br#"["\u",0]"#,
        b"[\0 0]",
    ];
    assert_eq!(inputs.map(count_without_hazards), [5, 2, 2, 3, 2]);
}

#[test]
fn one_experiment_finds_a_wrong_count_in_either_dialect() {
    for &dialect in Dialect::ALL {
        let found = one_experiment_each(&WrongCheck(blind_in(dialect)), b"[0,");
        let found = Vec::from_iter(found.iter().map(|it| (it.law, it.dialect)));
        assert_eq!(found, [(Law::Rule, dialect)]);
    }
}

#[test]
fn any_back_end_that_differs_breaks_stable_and_limit() {
    for &backend in BACKENDS.iter() {
        let wrong = move |counter: &mut Counter, chunk: &[u8]| match Scanner.feed(counter, chunk) {
            answer if counter.backend() == backend => one_more(answer),
            answer => answer,
        };
        let found = [stable, limit].map(|law| law(&WrongFeed(wrong), BODY));
        assert_eq!(found.map(broken), [Some(Law::Stable), Some(Law::Limit)]);
    }
}

#[test]
fn chunks_that_differ_from_the_whole_break_stable() {
    let wrong = WrongFeed(|it, chunk| one_more(Scanner.feed(it, chunk)));
    let found = stable(&wrong, BODY);
    assert!(found.unwrap_err().detail.contains("one call on the whole"));
}

#[test]
fn a_count_that_falls_breaks_stable() {
    let forgetful = |counter: &mut Counter, chunk: &[u8]| {
        if chunk == b"1" {
            *counter = Counter::new(Limits::NONE);
        }
        Scanner.feed(counter, chunk)
    };
    let found = stable(&WrongFeed(forgetful), BODY);
    assert!(found.unwrap_err().detail.contains("lower the count"));
}

#[test]
fn stable_feeds_only_a_short_input_a_byte_at_a_time() {
    for (length, is_short) in [(128, true), (129, false)] {
        let single_bytes = Cell::new(0);
        let watched = |counter: &mut Counter, chunk: &[u8]| {
            let is_seen = chunk.len() == 1 && counter.backend() == Backend::Scalar;
            single_bytes.update(|it| it + usize::from(is_seen));
            Scanner.feed(counter, chunk)
        };
        stable(&WrongFeed(watched), &vec![b' '; length]).unwrap();
        assert_eq!(single_bytes.get() >= length, is_short);
    }
}

#[test]
fn each_limit_that_is_not_enforced_breaks_limit() {
    use Limit::{Bytes, Depth, Number, String, Values};
    for lax in [Values, Depth, Bytes, String, Number] {
        let wrong = move |counter: &mut Counter, chunk: &[u8]| match Scanner.feed(counter, chunk) {
            Err(refusal) if refusal.limit() == lax => Ok(refusal.tally()),
            answer => answer,
        };
        let found = limit(&WrongFeed(wrong), BODY);
        assert_eq!(broken(found), Some(Law::Limit), "{lax}");
    }
}

/// Its tree takes more heap than its bytes alone allow.
fn dense() -> Vec<u8> {
    format!("[{}0]", r#"{"":0},"#.repeat(200)).into()
}

fn memory_of(name: &str, count: u64, input: &[u8], heap: u64) -> Result<(), Option<String>> {
    let oracle = &RustOracle::named(name).unwrap().info;
    memory(&[(Lenient, 0), (Strict, count)], oracle, input, heap).map_err(|it| it.oracle)
}

#[test]
fn memory_names_the_oracle_that_is_over_its_line() {
    let (name, line) = ("serde_json/value", Decoder::SerdeJson.heap_bound().at(2, 3));
    assert_eq!(memory_of(name, 2, b"[0]", line), Ok(()));
    assert_eq!(memory_of(name, 2, b"[0]", line + 1), Err(Some(name.into())));
    assert_eq!(memory(&[], &OracleInfo::default(), b"", u64::MAX), Ok(()));
}

#[test]
fn memory_judges_the_costliest_call_and_not_the_one_that_was_made() {
    let (oracle, input) = (
        RustOracle::tree_of(Decoder::SonicRs),
        format!("[{}0]", "[[[[0]]]],".repeat(9_000)).into_bytes(),
    );
    let costliest = Meter::new().unwrap().costliest_call(oracle, &input);
    let warm = [(); 2].map(|()| oracle.decode(&input).heap.unwrap())[1];
    let line = |count| Decoder::SonicRs.heap_bound().at(count, input.len() as u64);
    let enough = (0..).find(|&count| line(count) >= costliest).unwrap();
    assert!(warm < line(enough - 1), "{warm}, {costliest}");
    assert!(memory_of(&oracle.info.name, enough, &input, warm).is_ok());
    assert!(memory_of(&oracle.info.name, enough - 1, &input, warm).is_err());
}

#[test]
fn an_earlier_call_adds_no_more_heap_than_is_allowed_for() {
    let shapes = crate::shapes::Shape::ALL
        .iter()
        .flat_map(|it| [1, 40].map(|units| it.with_units(units)));
    for input in crate::inputs::generate::seeded(5).take(200).chain(shapes) {
        for oracle in RustOracle::counting() {
            let warm = [(); 2].map(|()| oracle.decode(&input).heap.unwrap())[1];
            let most = warm + Meter::most_from_earlier_calls(&oracle.info.decoder, &input);
            let costliest = Meter::new().unwrap().costliest_call(oracle, &input);
            assert!(
                costliest <= most,
                "{}: {}",
                oracle.info.name,
                input.escape_ascii()
            );
        }
    }
}

#[test]
fn a_target_holds_the_count_to_its_own_oracles_and_laws() {
    let cut_short = &dense()[..7];
    for (target, blind, input, law) in [
        (Target::Decoders, Strict, cut_short, Some(Law::Sound)),
        (Target::Lenient, Strict, cut_short, None),
        (Target::Lenient, Lenient, cut_short, Some(Law::Sound)),
        (Target::Backends, Strict, cut_short, Some(Law::Rule)),
        (Target::Backends, Lenient, cut_short, None),
        (Target::Edges, Lenient, b"0", Some(Law::Exact)),
    ] {
        let found = target.judge(&WrongCheck(blind_in(blind)), input, &mut Extent::Every);
        assert_eq!(broken(found), law, "{target:?} {blind}");
    }
}
