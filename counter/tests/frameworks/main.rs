//! Damages requests, and asks real frameworks what they build from each one that a guard passes.
//!
//! `JSONTALLY_REQUESTS` sets how many are tried, and `JSONTALLY_SEED` which.

mod requests;
mod services;

use std::collections::BTreeMap;
use std::{env, thread};

use jsontally::framing::BodyMeter;
use jsontally::{Budget, Limits};

use requests::{PAYLOAD_VALUES, Request};
use services::Service;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |value| value.parse().expect(name))
}

/// The values that a server guard counts, if the request passes.
fn count(request: &Request, limits: Limits) -> Option<u64> {
    let budget = Budget::new(limits);
    let headers = request
        .headers
        .iter()
        .map(|(name, value)| (*name, &**value));
    let mut meter = BodyMeter::for_request(headers, &budget);
    let mut chunks = request.body.chunks(request.chunk_bytes);
    chunks.try_for_each(|chunk| meter.feed(chunk)).ok()?;
    Some(budget.spent().values)
}

fn nothing_is_hidden_from(service: Option<Service>) {
    let Some(Service { mut input, answers }) = service else {
        return;
    };
    let total = setting("JSONTALLY_REQUESTS", 12_000);
    let passing = move || {
        let mut rng = fastrand::Rng::with_seed(setting("JSONTALLY_SEED", 1));
        let all = (0..total).map(move |_| Request::random(&mut rng));
        let all = all.filter(|request| !request.body.is_empty());
        all.filter_map(|request| Some((count(&request, Limits::NONE)?, request)))
    };
    thread::spawn(move || passing().try_for_each(|(_, request)| input.send(&request)));

    let (mut passed, mut payloads) = (0, BTreeMap::new());
    for ((counted, request), answer) in passing().zip(answers) {
        passed += 1;
        assert_eq!(answer.malformed, None, "{request} passed");
        for (reader, (values, depth)) in answer.built {
            assert!(
                values <= counted,
                "{reader} built {values} values, and {counted} were counted, in {request}"
            );
            let shallower = depth
                .checked_sub(1)
                .map(|it| Limits::NONE.with_max_depth(it));
            assert!(
                shallower.and_then(|it| count(&request, it)).is_none(),
                "{reader} built {depth} levels, and fewer were counted, in {request}"
            );
            *payloads.entry(reader).or_insert(0) += u64::from(values >= PAYLOAD_VALUES);
        }
    }
    println!("{passed} of {total} requests passed. The payload was built by {payloads:?}");
    assert!(passed > total / 4 && !payloads.is_empty());
    for (reader, times) in payloads {
        assert!(times > total / 200, "{reader} built only {times} payloads");
    }
}

#[test]
fn django_werkzeug_and_starlette_build_no_more_than_was_counted() {
    nothing_is_hidden_from(Service::python());
}

#[test]
fn express_multer_and_formidable_build_no_more_than_was_counted() {
    nothing_is_hidden_from(Service::node());
}

#[test]
fn go_builds_no_more_than_was_counted() {
    nothing_is_hidden_from(Service::go());
}
