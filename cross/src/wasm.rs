//! What `run.mjs` calls. Bytes pass both ways through one buffer.

use std::cell::RefCell;

use jsontally_scanner::Limits;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Resizes the buffer and returns its address.
#[unsafe(no_mangle)]
extern "C" fn buffer(len: usize) -> *mut u8 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.resize(len, 0);
        buffer.as_mut_ptr()
    })
}

/// Replaces a job, a back end's name and the lines after them with the results, and returns the length.
#[unsafe(no_mangle)]
extern "C" fn answer() -> usize {
    let request = String::from_utf8(BUFFER.take()).expect("text");
    let (first, inputs) = request.split_once('\n').expect("a first line");
    let (job, backend) = first.split_once(' ').expect("a job and a back end");
    BUFFER.set(crate::run(job, backend, inputs).into_bytes());
    BUFFER.with_borrow(Vec::len)
}

/// Decodes the buffer with serde_json, unless `bounded` and the default limits refuse it.
#[unsafe(no_mangle)]
extern "C" fn is_refused(bounded: bool) -> bool {
    BUFFER.with_borrow(|body| {
        let is_refused = bounded && Limits::DEFAULT.check(body).is_err();
        if !is_refused {
            drop(std::hint::black_box(serde_json::from_slice::<
                serde_json::Value,
            >(body)));
        }
        is_refused
    })
}
