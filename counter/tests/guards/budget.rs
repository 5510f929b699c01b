use std::sync::Barrier;
use std::thread;

use jsontally::{Budget, Dialect, HazardKind, Limit, Limits};

use crate::{max_values, zeros};

#[test]
fn answers_that_pass_only_together_are_refused() {
    let budget = Budget::new(max_values(10));
    assert_eq!(budget.check(zeros(6).as_bytes()).unwrap().values, 6);
    let refusal = budget.check(zeros(6).as_bytes()).unwrap_err();
    assert_eq!((refusal.limit(), refusal.max()), (Limit::Values, 10));
    assert_eq!(refusal.tally().values, 11);
    assert_eq!(budget.spent().values, 6);
}

#[test]
fn bytes_add_up_and_depth_does_not() {
    let budget = Budget::new(Limits::NONE.with_max_depth(2).with_max_bytes(6));
    for _ in 0..3 {
        budget.check(b"[[").unwrap();
    }
    assert_eq!(budget.check(b" ").unwrap_err().limit(), Limit::Bytes);
}

#[test]
fn a_refusal_latches() {
    let limits = max_values(5).with_max_depth(2).with_max_bytes(20);
    for (answer, limit) in [
        ("[0,0,0,0,0]", Limit::Values),
        ("[[[", Limit::Depth),
        (&" ".repeat(21), Limit::Bytes),
    ] {
        let budget = Budget::new(limits);
        let mut under_way = budget.meter();
        let refusal = budget.check(answer.as_bytes()).unwrap_err();
        assert_eq!(refusal.limit(), limit);
        assert_eq!(budget.check(b"0"), Err(refusal));
        assert_eq!(budget.clone().check(b""), Err(refusal));
        assert_eq!(under_way.feed(b"0"), Err(refusal));
        assert_eq!(budget.refusal(), Some(refusal));
    }
}

#[test]
fn budgets_share_nothing() {
    Budget::new(max_values(0)).check(b"0").unwrap_err();
    assert_eq!(Budget::new(max_values(0)).refusal(), None);
}

#[test]
fn an_open_quote_hides_nothing_in_the_next_answer() {
    let budget = Budget::new(Limits::DEFAULT);
    budget.check(b"\"open").unwrap();
    assert_eq!(budget.check(b"[0,0,0]").unwrap().values, 4);
    budget.check(br#"{"name":"#).unwrap();
    assert_eq!(budget.check(b"0").unwrap().values, 1);
}

#[test]
fn interleaved_answers_keep_their_own_state() {
    let budget = Budget::new(Limits::DEFAULT);
    let (mut text, mut rows) = (budget.meter(), budget.meter());
    text.feed(b"\"1,").unwrap();
    rows.feed(b"[1,2").unwrap();
    text.feed(b"2,3\"").unwrap();
    rows.feed(b"2,3]").unwrap();
    assert_eq!(budget.spent().values, 5);
}

#[test]
fn the_dialect_holds_for_every_answer() {
    let budget = Budget::new(max_values(10).with_dialect(Dialect::Lenient));
    assert_eq!(budget.check(b"[0,0]").unwrap().hazard, None);
    let refusal = budget.check(b"['a','b','c']").unwrap_err();
    let hazard = refusal.tally().hazard.unwrap();
    assert_eq!((hazard.kind, hazard.offset), (HazardKind::NotJson, 1));
    Budget::new(max_values(1)).check(b"['a','b','c']").unwrap();
}

/// However an answer is split, it is refused as by a counter that has only what was left.
#[test]
fn a_refusal_names_the_first_byte_past_what_was_left() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut refused = Vec::new();
    for _ in 0..5_000 {
        let alphabet = b"[[]{}\"\":,,01t  \\";
        let mut pick = || alphabet[rng.usize(..alphabet.len())];
        let answer: Vec<_> = (0..60).map(|_| pick()).collect();
        let left = max_values(rng.u64(..40))
            .with_max_depth(rng.u64(1..20))
            .with_max_bytes(rng.u64(..80))
            .with_dialect(Dialect::ALL[rng.usize(..2)]);
        let budget = Budget::new(
            left.with_max_values(left.max_values() + 3)
                .with_max_bytes(left.max_bytes() + 5),
        );
        budget.check(b"[0,0]").unwrap();

        let mut meter = budget.meter();
        let mut chunks = answer.chunks(rng.usize(1..70));
        let actual = chunks.try_for_each(|chunk| meter.feed(chunk)).err();
        let actual = actual.map(|it| (it.limit(), it.tally().values, it.tally().bytes));
        let expected = left.check(&answer).err();
        let expected = expected.map(|it| (it.limit(), it.tally().values + 3, it.tally().bytes + 5));
        assert_eq!(actual, expected, "{left:?} {}", answer.escape_ascii());
        refused.push(actual.map(|(limit, ..)| limit));
    }
    for limit in [Limit::Values, Limit::Depth, Limit::Bytes] {
        assert!(refused.contains(&Some(limit)));
    }
    assert!(refused.contains(&None));
}

#[test]
fn concurrent_answers_cannot_overdraw() {
    const THREADS: usize = 64;
    let budget = Budget::new(max_values(100_000));
    let start = Barrier::new(THREADS);
    let draw = || {
        start.wait();
        let answers = (0..100_000).map(|_| budget.check(b"[0,0]"));
        answers.take_while(Result::is_ok).count()
    };
    let accepted: usize = thread::scope(|scope| {
        let threads: Vec<_> = (0..THREADS).map(|_| scope.spawn(draw)).collect();
        threads.into_iter().map(|it| it.join().unwrap()).sum()
    });
    assert_eq!(accepted, 33_333);
    assert_eq!(budget.spent().values, 99_999);
}
