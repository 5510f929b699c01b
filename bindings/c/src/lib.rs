//! The C interface. cbindgen turns this crate, comments included, into `include/jsontally.h`.
//!
//! C may store any integer in an enum, so what comes in from C is an integer and is checked.
#![allow(non_camel_case_types, reason = "these are the names in C")]
#![deny(
    clippy::arithmetic_side_effects,
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used
)]

pub mod rules;

use core::ffi::{c_char, c_void};
use core::slice;

use jsontally_scanner::{Counter, Dialect, HazardKind, Limit, Limits, Refusal, Tally};

/// The value of a limit that nothing passes.
pub const JSONTALLY_UNLIMITED: u64 = 0xFFFF_FFFF_FFFF_FFFF;

/// The dialect for decoders that read only JSON, or also NaN and Infinity.
pub const JSONTALLY_STRICT: u32 = 0;

/// The dialect for decoders that accept more, such as comments or bare words.
pub const JSONTALLY_LENIENT: u32 = 1;

/// Decode a body only after JSONTALLY_OK. A later version may add other statuses.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum jsontally_status {
    /// The input is within the limits.
    JSONTALLY_OK = 0,
    /// It has too many values.
    JSONTALLY_OVER_VALUES = 1,
    /// It is nested too deeply.
    JSONTALLY_OVER_DEPTH = 2,
    /// It has too many bytes.
    JSONTALLY_OVER_BYTES = 3,
    /// One of its strings is too long.
    JSONTALLY_OVER_STRING = 4,
    /// One of its numbers is too long.
    JSONTALLY_OVER_NUMBER = 5,
    /// It breaks one of the rules of a checker, or passes one of their limits.
    JSONTALLY_BREACH = 6,
    /// A pointer is NULL that may not be, a length or a dialect is impossible, or the counter is
    /// not started.
    JSONTALLY_BAD_ARGUMENT = -1,
}
use jsontally_status::*;

/// What a body may hold. A limit of 0 means zero, so start from jsontally_limits_default().
#[repr(C)]
#[derive(Clone, Copy)]
pub struct jsontally_limits {
    /// Containers and scalars. The names of members are not values.
    pub max_values: u64,
    /// Nested arrays and objects.
    pub max_depth: u64,
    /// Bytes in all.
    pub max_bytes: u64,
    /// Bytes between the quotes of one string or name.
    pub max_string_bytes: u64,
    /// Bytes in one number.
    pub max_number_bytes: u64,
    /// JSONTALLY_STRICT or JSONTALLY_LENIENT.
    pub dialect: u32,
}

/// What has been counted. After a refusal, that is up to and including the byte that passed the
/// limit, whose offset is therefore `bytes - 1`.
#[repr(C)]
pub struct jsontally_tally {
    /// The values.
    pub values: u64,
    /// The bytes that they were counted in.
    pub bytes: u64,
    /// NULL, or the name of the first hazard, after which every byte counted as a value. It is static.
    pub hazard: *const c_char,
    /// The offset of the byte that completes that hazard.
    pub hazard_offset: u64,
}

/// Counts one body that arrives in chunks. It may be moved or copied, and needs no freeing.
#[repr(C)]
pub struct jsontally_counter {
    /// Private.
    started: u64,
    /// Private.
    state: [u64; 255],
}

/// Tells a started counter from one that is zeroed or has missed a chunk.
const STARTED: u64 = u64::from_le_bytes(*b"jsntally");

const _: () = assert!(size_of::<Counter>() <= size_of::<[u64; 255]>());
const _: () = assert!(!core::mem::needs_drop::<Counter>());
const _: () = assert!(JSONTALLY_UNLIMITED == Limits::UNLIMITED);

/// 80,000 values, depth 128 and 1 MiB, in the strict dialect.
#[unsafe(no_mangle)]
pub extern "C" fn jsontally_limits_default() -> jsontally_limits {
    strict_limits(Limits::DEFAULT)
}

/// Limits that count and never refuse, in the strict dialect.
#[unsafe(no_mangle)]
pub extern "C" fn jsontally_limits_none() -> jsontally_limits {
    strict_limits(Limits::NONE)
}

/// Counts a whole body, and stops at the first byte that passes a limit.
///
/// # Safety
///
/// `data` points to `len` bytes that do not change during the call, or is NULL with a `len` of 0.
/// `limits` may be NULL for the defaults, and `tally` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jsontally_check(
    limits: *const jsontally_limits,
    data: *const c_void,
    len: usize,
    tally: *mut jsontally_tally,
) -> jsontally_status {
    // SAFETY: the caller vouches for each pointer that is not NULL.
    unsafe {
        let arguments = read_limits(limits).zip(read_bytes(data, len));
        report(arguments.map(|(limits, bytes)| limits.check(bytes)), tally)
    }
}

/// Starts `counter` on a new body.
///
/// # Safety
///
/// `counter` points to memory for one. `limits` may be NULL for the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jsontally_counter_start(
    counter: *mut jsontally_counter,
    limits: *const jsontally_limits,
) -> jsontally_status {
    if counter.is_null() {
        return JSONTALLY_BAD_ARGUMENT;
    }
    // SAFETY: the caller vouches for each pointer that is not NULL, and the state has room.
    unsafe {
        (*counter).started = 0;
        let Some(limits) = read_limits(limits) else {
            return JSONTALLY_BAD_ARGUMENT;
        };
        store(counter, Counter::new(limits));
    }
    JSONTALLY_OK
}

/// Counts the next chunk. There is nothing to finish: the tally is right after every chunk. Once a
/// call has failed, each later one fails in the same way until the counter is started again.
///
/// # Safety
///
/// `counter` is started or zeroed, and no other thread is using it. `data`, `len` and `tally` are as
/// for jsontally_check().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jsontally_counter_feed(
    counter: *mut jsontally_counter,
    data: *const c_void,
    len: usize,
    tally: *mut jsontally_tally,
) -> jsontally_status {
    // SAFETY: the caller vouches for each pointer that is not NULL.
    unsafe {
        let arguments = take(counter).zip(read_bytes(data, len));
        let verdict = arguments.map(|(mut state, bytes)| {
            let verdict = state.feed(bytes).map(|()| state.tally());
            store(counter, state);
            verdict
        });
        report(verdict, tally)
    }
}

/// A static name for any status: "ok", "values", "depth", "bytes", "string", "number", "breach" or
/// "bad argument".
#[unsafe(no_mangle)]
pub extern "C" fn jsontally_status_name(status: i32) -> *const c_char {
    let names = [
        c"ok", c"values", c"depth", c"bytes", c"string", c"number", c"breach",
    ];
    let name = usize::try_from(status).ok().and_then(|at| names.get(at));
    name.unwrap_or(&c"bad argument").as_ptr()
}

fn strict_limits(limits: Limits) -> jsontally_limits {
    jsontally_limits {
        max_values: limits.max_values(),
        max_depth: limits.max_depth(),
        max_bytes: limits.max_bytes(),
        max_string_bytes: limits.max_string_bytes(),
        max_number_bytes: limits.max_number_bytes(),
        dialect: JSONTALLY_STRICT,
    }
}

unsafe fn read_limits(limits: *const jsontally_limits) -> Option<Limits> {
    // SAFETY: the caller vouches for a pointer that is not NULL.
    let Some(limits) = (unsafe { limits.as_ref() }) else {
        return Some(Limits::DEFAULT);
    };
    let dialect = match limits.dialect {
        JSONTALLY_STRICT => Dialect::Strict,
        JSONTALLY_LENIENT => Dialect::Lenient,
        _ => return None,
    };
    let limits = Limits::NONE
        .with_max_values(limits.max_values)
        .with_max_depth(limits.max_depth)
        .with_max_bytes(limits.max_bytes)
        .with_max_string_bytes(limits.max_string_bytes)
        .with_max_number_bytes(limits.max_number_bytes);
    Some(limits.with_dialect(dialect))
}

/// A length past `isize::MAX` is most often the -1 of a failed `read`.
unsafe fn read_bytes<'a>(data: *const c_void, len: usize) -> Option<&'a [u8]> {
    match len {
        0 => Some(&[]),
        _ if data.is_null() || isize::try_from(len).is_err() => None,
        // SAFETY: the caller vouches for `len` bytes at a pointer that is not NULL.
        _ => Some(unsafe { slice::from_raw_parts(data.cast(), len) }),
    }
}

/// Leaves the counter stopped until its state is stored again.
unsafe fn take(counter: *mut jsontally_counter) -> Option<Counter> {
    // SAFETY: only `store` writes `STARTED`, after a state.
    unsafe {
        (!counter.is_null() && (&raw mut (*counter).started).replace(0) == STARTED).then(|| {
            (&raw const (*counter).state)
                .cast::<Counter>()
                .read_unaligned()
        })
    }
}

unsafe fn store(counter: *mut jsontally_counter, state: Counter) {
    // SAFETY: the caller gives memory for a counter, whose state has room.
    unsafe {
        (&raw mut (*counter).state)
            .cast::<Counter>()
            .write_unaligned(state);
        (*counter).started = STARTED;
    }
}

/// No verdict stands for a bad argument.
unsafe fn report(
    verdict: Option<Result<Tally, Refusal>>,
    out: *mut jsontally_tally,
) -> jsontally_status {
    let (status, tally) = match verdict {
        Some(Ok(tally)) => (JSONTALLY_OK, tally),
        Some(Err(refusal)) => (status_of(refusal.limit()), refusal.tally()),
        None => (JSONTALLY_BAD_ARGUMENT, Tally::default()),
    };
    let tally = jsontally_tally {
        values: tally.values,
        bytes: tally.bytes,
        hazard: (tally.hazard).map_or(core::ptr::null(), |it| name_of(it.kind)),
        hazard_offset: tally.hazard.map_or(0, |it| it.offset),
    };
    if !out.is_null() {
        // SAFETY: the caller vouches for a pointer that is not NULL.
        unsafe { out.write(tally) };
    }
    status
}

fn status_of(limit: Limit) -> jsontally_status {
    match limit {
        Limit::Values => JSONTALLY_OVER_VALUES,
        Limit::Depth => JSONTALLY_OVER_DEPTH,
        Limit::Bytes => JSONTALLY_OVER_BYTES,
        Limit::String => JSONTALLY_OVER_STRING,
        Limit::Number => JSONTALLY_OVER_NUMBER,
        // `read_limits` sets no other.
        _ => JSONTALLY_BAD_ARGUMENT,
    }
}

fn name_of(kind: HazardKind) -> *const c_char {
    let name = match kind {
        HazardKind::BrokenEscape => c"broken-escape",
        HazardKind::StrayBackslash => c"stray-backslash",
        HazardKind::ReservedName => c"reserved-name",
        HazardKind::NulByte => c"nul-byte",
        HazardKind::NotJson => c"not-json",
        HazardKind::TooDeep => c"too-deep",
        _ => c"other",
    };
    name.as_ptr()
}
