//! What `src/wasm.js` calls. Input passes through one window, so memory does not grow with it.
//!
//! There is one counter. JavaScript keeps several by saving and restoring its bytes, which leaves
//! nothing to free. A checker of rules and a request are handles, which JavaScript closes.
#![cfg(target_arch = "wasm32")]

mod utf16;

use std::cell::RefCell;

use jsontally::{Breach, Checker, Counter, Dialect, Limits, Refusal, Rules, Tally};
use jsontally_request::{Problem, RequestMeter};

const WINDOW_BYTES: usize = 64 << 10;
/// A UTF-16 unit takes at most three bytes.
const PIECE_UNITS: usize = WINDOW_BYTES / 3;

thread_local! {
    static WINDOW: RefCell<[u8; WINDOW_BYTES]> = const { RefCell::new([0; WINDOW_BYTES]) };
    static UNITS: RefCell<[u16; PIECE_UNITS]> = const { RefCell::new([0; PIECE_UNITS]) };
    static LIMITS: RefCell<Limits> = const { RefCell::new(Limits::DEFAULT) };
    static COUNTER: RefCell<Counter> = RefCell::new(Counter::new(Limits::DEFAULT));
    static RULES: RefCell<Rules> = const { RefCell::new(Rules::NONE) };
    static TEXT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

const _: () = assert!(!std::mem::needs_drop::<Counter>());

#[unsafe(no_mangle)]
extern "C" fn window_address() -> *mut u8 {
    WINDOW.with(|window| window.as_ptr().cast())
}

#[unsafe(no_mangle)]
extern "C" fn window_bytes() -> usize {
    WINDOW_BYTES
}

#[unsafe(no_mangle)]
extern "C" fn units_address() -> *mut u16 {
    UNITS.with(|units| units.as_ptr().cast())
}

#[unsafe(no_mangle)]
extern "C" fn piece_units() -> usize {
    PIECE_UNITS
}

/// Encodes the first `len` units into the window, and returns the length there.
#[unsafe(no_mangle)]
extern "C" fn encode_units(len: usize) -> usize {
    UNITS.with_borrow(|units| WINDOW.with_borrow_mut(|to| utf16::encode(&units[..len], to)))
}

#[unsafe(no_mangle)]
extern "C" fn counter_address() -> *mut Counter {
    COUNTER.with(RefCell::as_ptr)
}

#[unsafe(no_mangle)]
extern "C" fn counter_bytes() -> usize {
    size_of::<Counter>()
}

/// Starts the counter. A negative limit is the default if `has_defaults`, and otherwise none.
#[unsafe(no_mangle)]
extern "C" fn start(
    has_defaults: bool,
    is_lenient: bool,
    values: f64,
    depth: f64,
    bytes: f64,
    string: f64,
    number: f64,
) {
    let base = [Limits::NONE, Limits::DEFAULT][usize::from(has_defaults)];
    // The cast saturates, so `Infinity` is `Limits::UNLIMITED`.
    let or = |max: f64, default: u64| if max < 0.0 { default } else { max as u64 };
    let limits = base
        .with_dialect([Dialect::Strict, Dialect::Lenient][usize::from(is_lenient)])
        .with_max_values(or(values, base.max_values()))
        .with_max_depth(or(depth, base.max_depth()))
        .with_max_bytes(or(bytes, base.max_bytes()))
        .with_max_string_bytes(or(string, base.max_string_bytes()))
        .with_max_number_bytes(or(number, base.max_number_bytes()));
    LIMITS.set(limits);
    COUNTER.set(Counter::new(limits));
}

/// Counts the window's first `len` bytes. Returns 0, or the length of a refusal left in the window.
#[unsafe(no_mangle)]
extern "C" fn feed(len: usize) -> usize {
    let verdict = WINDOW.with_borrow(|it| COUNTER.with_borrow_mut(|to| to.feed(&it[..len])));
    verdict.map_or_else(|refusal| answer(&describe(refusal)), |()| 0)
}

#[unsafe(no_mangle)]
extern "C" fn values() -> f64 {
    COUNTER.with_borrow(Counter::tally).values as f64
}

/// Leaves the counter's hazard in the window, and returns its length.
#[unsafe(no_mangle)]
extern "C" fn hazard() -> usize {
    answer(&hazard_of(COUNTER.with_borrow(Counter::tally)))
}

/// Adds the window's first `len` bytes to the text for the next `set_rules` or `open_request`.
#[unsafe(no_mangle)]
extern "C" fn add_text(len: usize) -> usize {
    WINDOW.with_borrow(|it| TEXT.with_borrow_mut(|to| to.extend_from_slice(&it[..len])));
    0
}

/// Sets the rules of the next checker or request. The text is their list and then each name, all ended
/// by NUL. Returns 0, or the length of a message left in the window.
#[unsafe(no_mangle)]
extern "C" fn set_rules(members: f64, name_bytes: f64) -> usize {
    let text = TEXT.take();
    let text = String::from_utf8_lossy(&text);
    let mut words = text.split_terminator('\0');
    let list = words.next().filter(|it| !it.is_empty());
    match list.map_or(Ok(Rules::NONE), str::parse) {
        Ok(rules) => {
            let rules = rules.with_names(words).with_max_members(members as u64);
            RULES.set(rules.with_max_name_bytes(name_bytes as u64));
            0
        }
        Err(unknown) => answer(&format!("{:?}", unknown.to_string())),
    }
}

#[unsafe(no_mangle)]
extern "C" fn open_checker() -> Box<Checker> {
    Box::new(RULES.take().checker())
}

/// As `feed`, for the rules.
#[unsafe(no_mangle)]
extern "C" fn feed_checker(checker: &mut Checker, len: usize) -> usize {
    judged(WINDOW.with_borrow(|window| checker.feed(&window[..len])))
}

#[unsafe(no_mangle)]
extern "C" fn finish_checker(checker: &mut Checker) -> usize {
    judged(checker.finish())
}

#[unsafe(no_mangle)]
extern "C" fn close_checker(_: Box<Checker>) {}

/// Starts on a request, with the limits of the last `start`. The text is the names and values of its
/// headers, each ended by LF.
#[unsafe(no_mangle)]
extern "C" fn open_request() -> Box<RequestMeter> {
    let headers = TEXT.take();
    let mut lines = headers.split(|&byte| byte == b'\n');
    let pairs = std::iter::from_fn(|| Some((str::from_utf8(lines.next()?).ok()?, lines.next()?)));
    let limits = LIMITS.with_borrow(|limits| *limits);
    Box::new(RequestMeter::new(
        &pairs.collect::<Vec<_>>(),
        limits,
        &RULES.take(),
    ))
}

/// As `feed`, but what it leaves is a response.
#[unsafe(no_mangle)]
extern "C" fn feed_request(request: &mut RequestMeter, len: usize) -> usize {
    let verdict = WINDOW.with_borrow(|window| request.feed(&window[..len]));
    verdict.map_or_else(|problem| answer(&describe_response(&problem)), |()| 0)
}

#[unsafe(no_mangle)]
extern "C" fn finish_request(request: &mut RequestMeter) -> usize {
    (request.finish()).map_or_else(|problem| answer(&describe_response(&problem)), |()| 0)
}

#[unsafe(no_mangle)]
extern "C" fn close_request(_: Box<RequestMeter>) {}

/// Leaves `text`, which is JSON, in the window. Rust quotes printable ASCII as JSON does.
fn answer(text: &str) -> usize {
    WINDOW.with_borrow_mut(|window| window[..text.len()].copy_from_slice(text.as_bytes()));
    text.len()
}

fn describe(refusal: Refusal) -> String {
    let (message, limit, max) = (refusal.to_string(), refusal.limit(), refusal.max());
    let tally = refusal.tally();
    let (count, offset, hazard) = (tally.values, tally.bytes - 1, hazard_of(tally));
    let place = format!(r#""count":{count},"offset":{offset},"hazard":{hazard}"#);
    format!(r#"{{"message":{message:?},"limit":"{limit}","max":{max},{place}}}"#)
}

fn judged(verdict: Result<(), Breach>) -> usize {
    let Err(breach) = verdict else { return 0 };
    let (message, name, max) = (breach.to_string(), breach.name(), breach.max());
    let cause = match max {
        Some(max) => format!(r#""limit":"{name}","max":{max}"#),
        None => format!(r#""limit":"rule","max":0,"rule":"{name}""#),
    };
    let (tally, offset, path) = (
        COUNTER.with_borrow(Counter::tally),
        breach.offset(),
        breach.path(),
    );
    let (count, hazard) = (tally.values, hazard_of(tally));
    let place = format!(r#""count":{count},"offset":{offset},"path":{path:?},"hazard":{hazard}"#);
    answer(&format!(r#"{{"message":{message:?},{cause},{place}}}"#))
}

fn describe_response(problem: &Problem) -> String {
    let (status, headers, body) = (problem.status, &problem.headers, &problem.body);
    format!(r#"{{"status":{status},"headers":{headers:?},"body":{body:?}}}"#)
}

fn hazard_of(tally: Tally) -> String {
    tally.hazard.map_or("null".into(), |hazard| {
        format!(r#"{{"kind":"{}","offset":{}}}"#, hazard.kind, hazard.offset)
    })
}
