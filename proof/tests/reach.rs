//! A server guard stops counting a body where every strict decoder has failed. This holds it to the
//! models of those decoders.

use jsontally::framing::BodyMeter;
use jsontally::{Budget, Dialect, Limits};
use jsontally_theorems::model::{Model, TRANSCODING};

#[rustfmt::skip]
const FRAGMENTS: &[&[u8]] = &[
    b"[", b"[", b"]", b"{", b"}", b"\"", b"\"", b"\"a\"", b"{\"a\":", b":", b",", b",", b"0", b"1",
    b"-", b"+", b".", b"e", b"true", b"NaN", b"Infinity", b"x", b" ", b"\n", b"\0", b"\x01", b"\xff",
    b"\xef\xbb\xbf", b"\\", b"\\u", b"\\u00",
];

/// What may follow valid JSON of any length, and leaves it in each kind of place.
#[rustfmt::skip]
const PLACES: &[&str] = &[
    "]", "] 1", "] -", "] 1e", "] tr", "] {", ",", ",1", ",-", ",{", ",{ ", ",{\"a\"", ",{\"a\":", ",\"",
    ",\"\\", ",\"\\u", ",\"\\u00", ",[[",
];

/// Each ends the documents of some model with many more values.
const ENDS: &[&str] = &["", ",", "\",", "\":", "\"a\":", "\"],"];

fn count(body: &[u8], chunk_bytes: usize) -> u64 {
    let budget = Budget::new(Limits::NONE);
    let mut meter = BodyMeter::for_request([("content-type", &b"text/plain"[..])], &budget);
    (body.chunks(chunk_bytes)).for_each(|chunk| meter.feed(chunk).unwrap());
    budget.spent().values
}

#[test]
fn a_guard_reads_on_wherever_a_strict_model_does() {
    let mut rng = fastrand::Rng::with_seed(24);
    let (mut stopped, mut read_on) = (0, 0);
    for _ in 0..30_000 {
        let mut body = Vec::new();
        if rng.bool() {
            let (padding, place) = ("a".repeat(rng.usize(..600)), rng.choice(PLACES).unwrap());
            body.extend(format!("[\"{padding}\"{place}").bytes());
        }
        for _ in 0..rng.usize(..6) {
            body.extend(*rng.choice(FRAGMENTS).unwrap());
        }
        body.extend(format!("{}[{}0]", rng.choice(ENDS).unwrap(), "0,".repeat(50)).bytes());

        let (counted, shown) = (count(&body, usize::MAX), body.escape_ascii());
        assert_eq!(count(&body, rng.usize(1..80)), counted, "{shown}");
        let strict = Model::ALL
            .iter()
            .filter(|it| it.is_bounded_by(Dialect::Strict));
        // These models build anything after a NUL, wherever it stands. The real decoders look only
        // at the first four bytes, and the test `frameworks` sends them UTF-16 and UTF-32.
        let transcodes = |model: &Model| model.builds(b"\0xx") == TRANSCODING.builds(b"\0xx");
        for model in strict.filter(|it| !(transcodes(it) && body.contains(&0))) {
            let built = model.builds(&body);
            assert!(
                built <= counted,
                "{} builds {built} from {shown}, which counts {counted}",
                model.name
            );
            read_on += u32::from(built > 50);
        }
        stopped += u32::from(counted < 50);
    }
    assert!(stopped > 3_000 && read_on > 3_000, "{stopped}, {read_on}");
}
