//! The published lines: high enough for every shape, and low enough to be of use.

use jsontally_oracles::laws::{Effort, Judgement};
use jsontally_oracles::shapes::Shape;
use jsontally_oracles::{Law, Meter, Violation};
use jsontally_scanner::{Decoder, Limits};

const MIB: u64 = 1 << 20;

fn meter() -> Meter {
    Meter::new().unwrap()
}

fn memory(input: &[u8]) -> Result<(), Violation> {
    let mut broken = crate::judge(input, None, Effort::OraclesOnly)
        .1
        .violations
        .into_iter();
    broken.find(|it| it.law == Law::Memory).map_or(Ok(()), Err)
}

/// The peak of the costliest shape that `limits` admit, the body included.
fn worst(decoder: Decoder, limits: Limits) -> u64 {
    let peak = |shape: &Shape, limits| {
        let body = shape.at(limits)?;
        Some(meter().decoding(decoder, &body) + body.len() as u64)
    };
    // Ranking small bodies is quicker, but there sonic-rs's doubled buffer hides the differences.
    if decoder == Decoder::SonicRs {
        let peaks = Shape::ALL.iter().filter_map(|shape| peak(shape, limits));
        return peaks.max().unwrap();
    }
    let small = limits
        .with_max_values(limits.max_values() / 64)
        .with_max_bytes(limits.max_bytes() / 64);
    let costliest = Shape::ALL.iter().max_by_key(|shape| peak(shape, small));
    // What the string costs turns on its exact length, so a small one does not rank it.
    let finalists = [costliest.unwrap(), shape("one long string")];
    finalists
        .map(|it| peak(it, limits).unwrap())
        .into_iter()
        .max()
        .unwrap()
}

fn shape(name: &str) -> &'static Shape {
    Shape::ALL.iter().find(|it| it.name() == name).unwrap()
}

#[test]
fn every_shape_stays_under_the_line() {
    for shape in Shape::ALL {
        // One past a full vector or hash table, where the most room is unused.
        for units in [1, 5, 57, 129, 1_793, 4_097, 65_537] {
            let body = shape.with_units(units);
            assert_eq!(memory(&body), Ok(()), "{}", shape.name());
            if body.len() > 20_000 {
                break;
            }
        }
    }
}

#[test]
fn the_worst_shape_comes_within_twice_the_line() {
    for &decoder in Decoder::ALL {
        let limits = Limits::DEFAULT.with_dialect(decoder.dialect());
        let line = decoder.heap_bound().at(limits.max_values(), MIB);
        let peak = worst(decoder, limits) - MIB;
        assert!(
            (line / 2..=line).contains(&peak),
            "{decoder}: {peak} of {line}"
        );
    }
}

#[test]
fn limits_for_a_memory_keep_the_worst_shape_within_it() {
    for memory in [32 * MIB, 64 * MIB, 256 * MIB] {
        for &decoder in Decoder::ALL {
            let peak = worst(decoder, Limits::for_memory(memory, decoder).unwrap());
            assert!(peak <= memory, "{decoder}: {peak} of {memory}");
        }
    }
}

#[test]
fn a_shape_over_the_bound_is_refused_without_allocating() {
    let mut refused = 0;
    for shape in Shape::ALL {
        let body = shape.filling(MIB as usize);
        let is_over = jsontally_scanner::count(&body) > Limits::DEFAULT.max_values();
        let (verdict, peak) = meter().peak(|| Limits::DEFAULT.check(&body));
        assert_eq!((verdict.is_err(), peak), (is_over, 0), "{}", shape.name());
        refused += usize::from(is_over);
    }
    // Colons and one long string have next to no values.
    assert_eq!(refused, Shape::ALL.len() - 2);
}

#[test]
fn a_shape_uses_up_its_limits() {
    let limits = Limits::DEFAULT.with_max_values(1_000).with_max_bytes(9_000);
    let rows = Shape::ALL[0];
    let tally = limits.check(&rows.at(limits).unwrap()).unwrap();
    assert_eq!((tally.values, tally.bytes), (999, 9_000));
    assert_eq!(rows.at(limits.with_max_values(4)), None);
    assert_eq!(rows.filling(24), br#"[{"a":0},{"a":0}]"#);
}

#[test]
fn the_meter_sees_the_peak_and_not_the_end() {
    let block = |bytes| std::hint::black_box(vec![1_u8; bytes]);
    let ((), peak) = meter().peak(|| {
        drop((block(300), block(400)));
        assert_eq!(meter().peak(|| block(500)).1, 500);
    });
    assert_eq!(peak, 700);
    assert_eq!(meter().peak(|| block(100).reserve_exact(100)).1, 300);
}

#[test]
fn a_greedy_decoder_breaks_the_law() {
    let (mut row, _) = crate::judge(b"0", None, Effort::Full);
    row.answers[0].heap = Some(MIB);
    let broken = Judgement::of(&crate::ORACLES, b"0", &row, Effort::Full).violations;
    assert_eq!(
        Vec::from_iter(broken.iter().map(|it| it.law)),
        [Law::Memory]
    );
}

#[test]
fn the_line_covers_sonic_rs_doubling_the_buffer_of_an_earlier_call() {
    for bytes in [9_504, 100_000, 393_000] {
        let input = format!("\u{feff}{}", " ".repeat(bytes - 3));
        let peak = meter().decoding(Decoder::SonicRs, input.as_bytes());
        assert!(peak > 16 * bytes as u64, "{peak} for {bytes} bytes");
        assert_eq!(memory(input.as_bytes()).err(), None);
    }
}

#[test]
fn the_line_covers_an_error_that_quotes_a_string() {
    let worst = shape("one long string").with_units(100_000);
    for &decoder in Decoder::ALL.iter().filter(|it| **it != Decoder::SimdJson) {
        let peak = meter().decoding(decoder, &worst);
        assert!(peak > 19 * 100_000, "{decoder}: {peak}");
    }
    // At these lengths the message doubles for its last bytes.
    let strings = [530, 8_528].map(|length| format!(r#""{}\n""#, "\x7f".repeat(length)));
    for input in strings.map(String::into_bytes).iter().chain([&worst]) {
        assert_eq!(memory(input).err(), None);
    }
}

#[test]
fn the_line_covers_a_tree_that_is_held_while_a_string_is_refused() {
    type Held<Tree> = (Tree, u32);
    type Decode = fn(&str) -> bool;
    let tree = String::from_utf8(shape("objects 100 deep").with_units(100)).unwrap();
    let string = String::from_utf8(shape("one long string").with_units(100_000)).unwrap();
    let body = format!("[{tree},{string}]");
    let decodes: [(Decoder, Decode); 4] = [
        (Decoder::SerdeJson, |body| {
            serde_json::from_str::<Held<serde_json::Value>>(body).is_ok()
        }),
        (Decoder::Json5, |body| {
            json5::from_str::<Held<serde_json::Value>>(body).is_ok()
        }),
        (Decoder::SonicRs, |body| {
            sonic_rs::from_str::<Held<sonic_rs::Value>>(body).is_ok()
        }),
        (Decoder::SimdJson, |body| {
            simd_json::from_slice::<Held<simd_json::OwnedValue>>(&mut body.as_bytes().to_vec())
                .is_ok()
        }),
    ];
    for (decoder, decode) in decodes {
        let (accepted, peak) = meter().peak(|| decode(&body));
        let values = jsontally_scanner::count(body.as_bytes());
        let line = decoder.heap_bound().at(values, body.len() as u64);
        assert!(!accepted && peak <= line, "{decoder}: {peak} of {line}");
        if decoder == Decoder::SerdeJson {
            assert!(peak > line / 20 * 19, "the costs add up: {peak} of {line}");
        }
    }
}

/// They are a byte shorter than serde_json's, and fit its line because a bare name is a hazard.
#[test]
fn the_line_covers_json5s_objects_of_four_bytes() {
    let nested = format!("{}0{},", "{a:".repeat(100), "}".repeat(100));
    let input = format!("[{}]", nested.repeat(50));
    assert!(meter().decoding(Decoder::Json5, input.as_bytes()) > 5_000 * 632);
    assert_eq!(memory(input.as_bytes()).err(), None);
}
