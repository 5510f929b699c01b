//! The fuzz targets' laws on seeded inputs.

use jsontally_framing_laws::{self as laws, Laws};

const CASES: usize = 3_000;

fn holds(laws: &Laws) {
    let mut rng = fastrand::Rng::with_seed(18);
    let mut input = || -> Vec<u8> {
        let size = rng.u8(..8);
        let fragments = (0..rng.usize(..24)).map(|_| rng.u8(0x80..));
        [size].into_iter().chain(fragments).collect()
    };
    (0..CASES).for_each(|_| laws.check_one(&input()));
    let with_several = (0..CASES).filter(|_| laws.check(&input()) > 1).count();
    assert!(
        with_several > CASES / 20,
        "only {with_several} inputs held several documents"
    );
}

#[test]
fn lines_agree_with_std_and_serde_json() {
    holds(&laws::LINES);
}

#[test]
fn sequences_agree_with_std_and_serde_json() {
    holds(&laws::SEQUENCE);
}

#[test]
fn events_agree_with_eventsource_stream() {
    holds(&laws::EVENT_STREAM);
}

#[test]
fn multipart_agrees_with_multer() {
    holds(&laws::MULTIPART);
}

#[test]
fn forms_agree_with_form_urlencoded() {
    holds(&laws::FORM);
}

/// A client may ignore the case of a field's name, but `True` in its data is still no value.
#[test]
fn the_data_of_an_event_keeps_its_case() {
    assert_eq!(laws::EVENT_STREAM.check(b"\0data: True\n\n"), 1);
    let found =
        b"\xa4\xa4\xa4[[,,\xa4\xa4\xa4\xa4\xa4True\xa4\xa4\xa4\xa4\xa3\xa3\xa3\xa3,\xa3\xa3]\
        \xa3\xa3\xa3\xa3\xa3\xa3\xa3\xa3\xa3\xa3\xa3\xa30\xa4[[[[[[]]]]]]]]]]]]way=/";
    assert_eq!(laws::EVENT_STREAM.check(found), 11);
}
