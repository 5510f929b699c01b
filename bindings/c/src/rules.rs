//! The rules, which unlike the counter allocate.

use core::ffi::{CStr, c_char, c_void};
use core::slice;
use std::ffi::CString;

use ::jsontally_rules::{Breach, Checker, Rules};

use crate::jsontally_status::{self, *};
use crate::{JSONTALLY_UNLIMITED, read_bytes};

/// What to refuse beyond the limits. A limit of 0 means zero, so start from jsontally_rules_of().
#[repr(C)]
pub struct jsontally_rules {
    /// The names of rules with commas between them, "ambiguous" for all, or NULL for none.
    pub refuse: *const c_char,
    /// The names that the service reads, in UTF-8. With any, similar-name is on.
    pub names: *const *const c_char,
    /// How many they are.
    pub names_len: usize,
    /// Members in one object.
    pub max_members: u64,
    /// Bytes between the quotes of one name.
    pub max_name_bytes: u64,
}

/// Why a checker refused a body. Its text is printable ASCII, and lives until the checker is
/// restarted or freed.
#[repr(C)]
pub struct jsontally_breach {
    /// The name of the rule, or of the limit: "members", "name" or "depth".
    pub name: *const c_char,
    /// Such as ".users[2].role".
    pub path: *const c_char,
    /// A sentence with all of this.
    pub message: *const c_char,
    /// Where the name, the number or the escape begins, or where the body stops being JSON.
    pub offset: u64,
}

/// Holds one body at a time to the rules. Count each chunk first, so that the limits bound its memory.
pub struct jsontally_checker {
    checker: Checker,
    /// It has missed a chunk, so no later verdict counts.
    is_spoilt: bool,
    texts: Option<[CString; 3]>,
}

/// The rules in `refuse`, with no names and no limits.
#[unsafe(no_mangle)]
pub extern "C" fn jsontally_rules_of(refuse: *const c_char) -> jsontally_rules {
    jsontally_rules {
        refuse,
        names: core::ptr::null(),
        names_len: 0,
        max_members: JSONTALLY_UNLIMITED,
        max_name_bytes: JSONTALLY_UNLIMITED,
    }
}

/// A new checker, which keeps no pointer of `rules`. It is NULL if `rules` is, or has a word that is no
/// rule, or a name that is NULL or not UTF-8.
///
/// # Safety
///
/// Each string ends in a NUL, and `names` points to `names_len` of them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jsontally_checker_new(
    rules: *const jsontally_rules,
) -> *mut jsontally_checker {
    // SAFETY: the caller vouches for each pointer that is not NULL.
    let rules = unsafe { rules.as_ref().and_then(|it| read_rules(it)) };
    rules.map_or(core::ptr::null_mut(), |rules| {
        Box::into_raw(Box::new(jsontally_checker {
            checker: rules.checker(),
            is_spoilt: false,
            texts: None,
        }))
    })
}

/// Reads the next chunk, and ends the body if it `is_last`. Decode a body only after JSONTALLY_OK for its
/// last chunk, which may be empty. Once a call has failed, each later one fails until a restart.
///
/// # Safety
///
/// No other thread is using `checker`. `data` and `len` are as for jsontally_check(). `breach` may be
/// NULL, and is written only with JSONTALLY_BREACH.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jsontally_checker_feed(
    checker: *mut jsontally_checker,
    data: *const c_void,
    len: usize,
    is_last: bool,
    breach: *mut jsontally_breach,
) -> jsontally_status {
    // SAFETY: the caller vouches for each pointer that is not NULL.
    let (Some(state), bytes) = (unsafe { (checker.as_mut(), read_bytes(data, len)) }) else {
        return JSONTALLY_BAD_ARGUMENT;
    };
    state.is_spoilt |= bytes.is_none();
    let Some(bytes) = bytes.filter(|_| !state.is_spoilt) else {
        return JSONTALLY_BAD_ARGUMENT;
    };
    let verdict = match state.checker.feed(bytes) {
        Ok(()) if is_last => state.checker.finish(),
        verdict => verdict,
    };
    let Err(found) = verdict else {
        return JSONTALLY_OK;
    };
    let [name, path, message] = state.texts.get_or_insert_with(|| texts_of(&found));
    let found = jsontally_breach {
        name: name.as_ptr(),
        path: path.as_ptr(),
        message: message.as_ptr(),
        offset: found.offset(),
    };
    if !breach.is_null() {
        // SAFETY: the caller vouches for a pointer that is not NULL.
        unsafe { breach.write(found) };
    }
    JSONTALLY_BREACH
}

/// Starts `checker` on another body.
///
/// # Safety
///
/// `checker` is NULL, or no other thread is using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jsontally_checker_restart(checker: *mut jsontally_checker) {
    // SAFETY: the caller vouches for a pointer that is not NULL.
    if let Some(state) = unsafe { checker.as_mut() } {
        state.checker.restart();
        (state.is_spoilt, state.texts) = (false, None);
    }
}

/// Frees `checker`.
///
/// # Safety
///
/// `checker` is NULL, or comes from jsontally_checker_new() and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jsontally_checker_free(checker: *mut jsontally_checker) {
    if !checker.is_null() {
        // SAFETY: the caller hands back what `jsontally_checker_new` made.
        drop(unsafe { Box::from_raw(checker) });
    }
}

fn texts_of(breach: &Breach) -> [CString; 3] {
    [breach.name(), breach.path(), &breach.to_string()]
        .map(|it| CString::new(it).unwrap_or_default())
}

unsafe fn read_rules(given: &jsontally_rules) -> Option<Rules> {
    // SAFETY: the caller vouches for a string at a pointer that is not NULL.
    let text = |it: *const c_char| (!it.is_null()).then(|| unsafe { CStr::from_ptr(it) });
    let rules = match text(given.refuse) {
        Some(list) => list.to_str().ok()?.parse().ok()?,
        None => Rules::NONE,
    };
    let names = match given.names_len {
        0 => &[],
        _ if given.names.is_null() => return None,
        // SAFETY: the caller vouches for this many pointers.
        len => unsafe { slice::from_raw_parts(given.names, len) },
    };
    let names = names.iter().map(|&it| text(it)?.to_str().ok());
    let rules = rules.with_names(names.collect::<Option<Vec<_>>>()?);
    Some((rules.with_max_members(given.max_members)).with_max_name_bytes(given.max_name_bytes))
}
