//! The counter on trial, and the back ends of this machine.

use std::sync::LazyLock;

use jsontally_scanner::{Backend, Counter, Limits, Refusal, Tally};

/// The back ends that run here, scalar first.
pub(super) static BACKENDS: LazyLock<Vec<Backend>> = LazyLock::new(|| {
    let all = Backend::ALL.iter().copied();
    all.filter(|it| it.is_available()).collect()
});

/// The best back end's counter comes from `Counter::new`, as a service's does.
pub(super) fn counter(limits: Limits, backend: Backend) -> Counter {
    if backend == Backend::best() {
        return Counter::new(limits);
    }
    Counter::with_backend(limits, backend).expect("it is one of BACKENDS")
}

pub(crate) type Answer = Result<Tally, Refusal>;

/// The two ways to count. The laws take it as a parameter, so that a test can give them a wrong one.
///
/// They take it as `dyn`, since each fuzz target would compile generic laws again.
pub(crate) trait Counting {
    fn check(&self, limits: Limits, input: &[u8]) -> Answer {
        limits.check(input)
    }

    fn feed(&self, counter: &mut Counter, chunk: &[u8]) -> Answer {
        counter.feed(chunk).map(|()| counter.tally())
    }
}

/// jsontally's own counter.
pub(crate) struct Scanner;

impl Counting for Scanner {}
