//! Rule 4 and the three limits.

use fastrand::Rng;
use jsontally_scanner::{Counter, Dialect, HazardKind, Limit, Limits};

use crate::seen;

/// The limit passed, and the values and bytes up to the byte that passed it.
fn refusal(limits: Limits, input: impl AsRef<[u8]>) -> Option<(Limit, u64, u64)> {
    let seen = seen(limits, input);
    seen.refused
        .map(|(limit, _)| (limit, seen.values, seen.bytes))
}

#[test]
fn values_pass_at_the_limit_and_not_above() {
    for values in [1, 32, 33, 256, 257, 600] {
        let input = "0,".repeat(values as usize);
        assert_eq!(refusal(Limits::NONE.with_max_values(values), &input), None);
        let expected = Some((Limit::Values, values, 2 * values - 1));
        assert_eq!(
            refusal(Limits::NONE.with_max_values(values - 1), &input),
            expected
        );
    }
}

#[test]
fn depth_passes_at_the_limit_and_not_above() {
    for depth in [1, 2, 63, 64, 65, 128, 600] {
        let input = ("[".repeat(depth as usize) + &"}".repeat(depth as usize)).repeat(9);
        assert_eq!(refusal(Limits::NONE.with_max_depth(depth), &input), None);
        let expected = Some((Limit::Depth, depth, depth));
        assert_eq!(
            refusal(Limits::NONE.with_max_depth(depth - 1), &input),
            expected
        );
    }
}

#[test]
fn the_last_byte_of_an_input_can_pass_the_depth() {
    for depth in [1, 70, 300, 520] {
        let limits = Limits::NONE.with_max_depth(depth - 1);
        let input = "[".repeat(depth as usize);
        assert_eq!(refusal(limits, input), Some((Limit::Depth, depth, depth)));
    }
}

#[test]
fn bytes_pass_at_the_limit_and_not_above() {
    for bytes in [1, 64, 65, 512, 513] {
        let input = " ".repeat(bytes as usize);
        assert_eq!(refusal(Limits::NONE.with_max_bytes(bytes), &input), None);
        let expected = Some((Limit::Bytes, 0, bytes));
        assert_eq!(
            refusal(Limits::NONE.with_max_bytes(bytes - 1), input + "0"),
            expected
        );
    }
}

#[test]
fn closers_at_depth_zero_buy_no_depth() {
    for closers in [1, 30, 64, 200, 512, 700] {
        let input = "]".repeat(closers) + &"[".repeat(101) + &" ".repeat(512);
        let expected = Some((Limit::Depth, 101, closers as u64 + 101));
        assert_eq!(refusal(Limits::NONE.with_max_depth(100), input), expected);
    }
}

#[test]
fn brackets_in_strings_do_not_nest() {
    let limits = Limits::NONE.with_max_depth(1);
    assert_eq!(refusal(limits, r#"["[{"]"#), None);
    assert_eq!(refusal(limits, r#"["]}",[]]"#), Some((Limit::Depth, 3, 7)));
}

/// Every order of eight brackets and spaces, at shifting places in a lane, followed by a climb that
/// shows the depth they leave.
#[test]
fn depth_follows_any_order_of_brackets() {
    for order in 0..3_usize.pow(8) {
        let brackets = (0..8).map(|place| b"[] "[order / 3_usize.pow(place) % 3]);
        let mut input = vec![b' '; order % 61];
        input.extend(brackets);
        input.resize(512, b' ');
        input.extend(b"[[[[[");
        let limits = Limits::NONE.with_max_depth(order as u64 % 2 + 3);
        let mut results = crate::backends().map(|b| crate::scan(b, limits, [&input[..]]));
        let scalar = results.next().unwrap();
        assert!(
            results.all(|seen| seen == scalar),
            "{}",
            input.escape_ascii()
        );
    }
}

#[test]
fn a_lane_with_as_many_openers_as_closers_can_pass_the_depth() {
    let peaks = ("[".repeat(32) + &"]".repeat(32)).repeat(8);
    let input = format!("{:512}{peaks}", "[".repeat(40));
    assert_eq!(refusal(Limits::NONE.with_max_depth(72), &input), None);
    let expected = Some((Limit::Depth, 51, 523));
    assert_eq!(refusal(Limits::NONE.with_max_depth(50), &input), expected);
}

/// Each lane has its own share of openers and of closers, from none to all.
#[test]
fn the_deepest_point_of_a_random_walk_is_the_limit_that_it_needs() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let most = *rng.choice(&[3, 6, 12, 64]).unwrap();
        let mut input = vec![b'['; rng.usize(..80)];
        input.resize(512, b' ');
        for _ in 0..rng.usize(8..24) {
            let (ups, downs) = (rng.u8(..most), rng.u8(..most));
            input.extend((0..64).map(|_| match rng.u8(..64) {
                roll if roll < ups => b'[',
                roll if roll < ups + downs => b']',
                _ => b' ',
            }));
        }
        // The climb shows a depth that was lost on the way.
        input.extend(vec![b'['; rng.usize(..2) * 100]);
        let depths = input.iter().scan(0_u64, |depth, &byte| {
            *depth = (*depth + u64::from(byte == b'[')).saturating_sub(u64::from(byte == b']'));
            Some(*depth)
        });
        let deepest = depths.max().unwrap();
        for backend in crate::backends() {
            let scan = |max| crate::scan(backend, Limits::NONE.with_max_depth(max), [&input[..]]);
            assert_eq!(scan(deepest).refused, None, "{backend}, seed {seed}");
            if let Some(max) = deepest.checked_sub(1) {
                let expected = Some((Limit::Depth, max));
                assert_eq!(scan(max).refused, expected, "{backend}, seed {seed}");
            }
        }
    }
}

#[test]
fn the_earliest_byte_decides_and_ties_go_to_values_then_depth() {
    let limits = |values, depth, bytes| {
        Limits::NONE
            .with_max_values(values)
            .with_max_depth(depth)
            .with_max_bytes(bytes)
    };
    assert_eq!(
        refusal(limits(2, 2, 2), "[[[["),
        Some((Limit::Values, 3, 3))
    );
    assert_eq!(refusal(limits(3, 2, 2), "[[[["), Some((Limit::Depth, 3, 3)));
    assert_eq!(refusal(limits(3, 3, 2), "[[[["), Some((Limit::Bytes, 3, 3)));
    assert_eq!(refusal(limits(0, 0, 0), ""), None);
}

#[test]
fn a_refusal_names_only_a_hazard_that_it_reached() {
    let hazard = |max| seen(Limits::NONE.with_max_values(max), "[0\0").hazard;
    assert_eq!(hazard(1), None);
    assert_eq!(hazard(2), Some((HazardKind::NulByte, 2)));
}

#[test]
fn a_refusal_is_final() {
    let mut counter = Counter::new(Limits::NONE.with_max_values(1));
    let refusal = counter.feed(b"[0,0]").unwrap_err();
    assert_eq!(counter.feed(b""), Err(refusal));
    assert_eq!(counter.feed(b"0"), Err(refusal));
    assert_eq!(counter.tally(), refusal.tally());
}

#[test]
fn a_refusal_says_the_limit_its_value_and_the_hazard() {
    let message = |limits: Limits, input| limits.check(input).unwrap_err().to_string();
    let none = Limits::NONE;
    assert_eq!(
        message(none.with_max_values(1), b"[0"),
        "the JSON passes the limit of 1 value"
    );
    assert_eq!(
        message(none.with_max_bytes(1), b"[0"),
        "the JSON passes the limit of 1 byte"
    );
    assert_eq!(
        message(none.with_max_depth(0), b"\0["),
        "the input is not JSON (nul-byte at offset 0: this looks like UTF-16, UTF-32 or binary, \
         and JSON must be UTF-8), so from there no level closes, and it passes the limit of 0 \
         levels of depth"
    );
}

#[test]
fn a_refusal_of_what_is_not_json_says_that_first() {
    let lenient = Limits::NONE.with_dialect(Dialect::Lenient);
    for (input, hazard) in [
        (r#""\u"    "#, "broken-escape at offset 3"),
        (r"[\      ", "stray-backslash at offset 1"),
        ("[\0      ", "nul-byte at offset 1"),
        ("[x      ", "not-json at offset 1"),
    ] {
        for (limits, end) in [
            (
                lenient.with_max_values(3),
                "), so from there every byte counts as a value, and it passes the limit of 3 values",
            ),
            (
                lenient.with_max_string_bytes(3),
                "), so from there every byte counts toward a string, \
                 and it passes the limit of 3 bytes in one string",
            ),
            // A hazard adds no bytes, so it is not given as the cause.
            (
                lenient.with_max_bytes(5),
                "), and it passes the limit of 5 bytes",
            ),
        ] {
            let message = limits.check(input.as_bytes()).unwrap_err().to_string();
            let start = format!("the input is not JSON ({hazard}: ");
            assert!(message.starts_with(&start), "{message}");
            assert!(message.ends_with(end), "{message}");
        }
    }
}

#[test]
fn a_refusal_of_valid_json_with_a_hazard_does_not_deny_that_it_is_json() {
    let reserved = r#"{"$serde_json::private::RawValue":"#.to_owned() + &" ".repeat(2000) + "0}";
    let deep = "[".repeat(1100) + &"]".repeat(1100);
    let limits = Limits::NONE.with_dialect(Dialect::Lenient);
    for (input, hazard) in [(reserved, "reserved-name"), (deep, "too-deep")] {
        let refusal = limits.with_max_values(1500).check(input.as_bytes());
        let message = refusal.unwrap_err().to_string();
        let start = "the JSON passes the limit of 1500 values (every byte counts as a value after";
        assert!(
            message.starts_with(&format!("{start} {hazard}")),
            "{message}"
        );
    }
}

#[test]
fn the_defaults_and_names_are_the_published_ones() {
    let parts = |l: Limits| {
        (
            l.max_values(),
            l.max_depth(),
            l.max_bytes(),
            l.dialect().to_string(),
        )
    };
    assert_eq!(
        parts(Limits::default()),
        (80_000, 128, 1_048_576, "strict".into())
    );
    assert_eq!(
        parts(Limits::ARGUMENTS),
        (1_000, 128, 1_048_576, "strict".into())
    );

    fn names(all: &[impl ToString]) -> String {
        all.iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    }
    assert_eq!(
        names(&[Limit::Values, Limit::Depth, Limit::Bytes]),
        "values depth bytes"
    );
    assert_eq!(names(jsontally_scanner::Dialect::ALL), "strict lenient");
    assert_eq!(
        names(jsontally_scanner::Backend::ALL),
        "scalar portable avx2 avx512 neon simd128"
    );
    assert_eq!(
        names(HazardKind::ALL),
        "broken-escape stray-backslash reserved-name nul-byte not-json too-deep"
    );
}
