//! Measures peak heap, per thread, in programs that choose [`CountingAllocator`].

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;
use std::sync::OnceLock;
use std::thread;

use jsontally_scanner::Decoder;

use super::{Reads, RustOracle};

/// The system allocator, with a count per thread. This crate never installs it; a program does:
///
/// ```
/// use jsontally_oracles::{CountingAllocator, Meter};
///
/// #[global_allocator]
/// static ALLOCATOR: CountingAllocator = CountingAllocator;
///
/// let meter = Meter::new().unwrap();
/// assert_eq!(meter.peak(|| vec![0_u8; 1_000]).1, 1_000);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CountingAllocator;

static ON_EXHAUSTION: OnceLock<fn() -> !> = OnceLock::new();

impl CountingAllocator {
    /// Calls `end`, which must not allocate, where the program would abort for want of memory.
    pub fn on_exhaustion(end: fn() -> !) {
        ON_EXHAUSTION.get_or_init(|| end);
    }
}

fn granted(block: *mut u8) -> *mut u8 {
    if let (true, Some(end)) = (block.is_null(), ON_EXHAUSTION.get()) {
        end();
    }
    block
}

// Constant and without a destructor, so using them neither allocates nor fails. Signed, because a
// thread may free what another allocated.
thread_local! {
    static LIVE: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

fn record(allocated: usize, then_freed: usize) {
    let live = LIVE.get().wrapping_add_unsigned(allocated);
    PEAK.set(PEAK.get().max(live));
    LIVE.set(live.wrapping_sub_unsigned(then_freed));
}

#[expect(unsafe_code, reason = "an allocator cannot be written without it")]
// SAFETY: every call goes to `System` unchanged, and nothing around it allocates or unwinds.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        record(layout.size(), 0);
        // SAFETY: the caller's promises are the ones that `System` needs.
        granted(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        record(layout.size(), 0);
        // SAFETY: as in `alloc`.
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // An allocator that has to move the block holds both for a moment.
        record(new_size, layout.size());
        // SAFETY: as in `alloc`, and `block` came from `System`.
        granted(unsafe { System.realloc(block, layout, new_size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        record(0, layout.size());
        // SAFETY: as in `realloc`.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Proof that [`CountingAllocator`] is installed, so that a peak of zero is a measurement.
#[derive(Clone, Copy, Debug)]
pub struct Meter(());

impl Meter {
    /// `None` unless this program's global allocator is [`CountingAllocator`].
    #[must_use]
    pub fn new() -> Option<Self> {
        let ((), peak) = Self(()).peak(|| drop(black_box(Box::new(0_u8))));
        (peak > 0).then_some(Self(()))
    }

    /// Runs `work`, and gives the most heap that it held at once on this thread.
    pub fn peak<T>(self, work: impl FnOnce() -> T) -> (T, u64) {
        let before = LIVE.get();
        let outer_peak = PEAK.replace(before);
        let result = black_box(work());
        let peak = PEAK.get();
        PEAK.set(peak.max(outer_peak));
        (result, peak.abs_diff(before) as u64)
    }

    /// The peak heap of `decoder` building `input` into a tree or refusing it for a type, whichever is higher.
    #[must_use]
    pub fn decoding(self, decoder: Decoder, input: &[u8]) -> u64 {
        let peaks = costliest_oracles(decoder).map(|it| self.costliest_call(it, input));
        peaks[0].max(peaks[1])
    }

    /// [`Meter::decoding`] without the refusal, whose cost follows from the longest string alone.
    #[must_use]
    pub fn building(self, decoder: Decoder, input: &[u8]) -> u64 {
        let trees = costliest_oracles(decoder)
            .into_iter()
            .filter(|it| it.info.reads == Reads::Document);
        trees
            .map(|it| self.costliest_call(it, input))
            .fold(0, u64::max)
    }

    /// The peak heap of `oracle`, after the earlier call that makes it highest.
    #[must_use]
    pub(crate) fn costliest_call(self, oracle: &RustOracle, input: &[u8]) -> u64 {
        let measure = || oracle.decode(input).heap.unwrap_or(0);
        if Self::most_from_earlier_calls(&oracle.info.decoder, input) == 0 {
            return measure();
        }
        let after_a_shorter_body = || {
            let shorter = vec![b' '; input.len().saturating_sub(2)];
            drop(RustOracle::tree_of(Decoder::SonicRs).decode(&shorter));
            measure()
        };
        let peak = thread::scope(|scope| scope.spawn(after_a_shorter_body).join());
        peak.expect("an oracle catches its decoder's panic")
    }

    /// By how much [`Meter::costliest_call`] can pass any other call. sonic-rs keeps a buffer per
    /// thread, with 16 bytes for every two of input. One that is a node too short is doubled.
    pub(crate) fn most_from_earlier_calls(decoder: &str, input: &[u8]) -> u64 {
        u64::from(decoder == Decoder::SonicRs.name()) * (16 * input.len() as u64 + 256)
    }
}

impl RustOracle {
    /// The way of `decoder` that builds its usual tree.
    #[must_use]
    pub fn tree_of(decoder: Decoder) -> &'static Self {
        costliest_oracles(decoder)[0]
    }
}

fn costliest_oracles(decoder: Decoder) -> [&'static RustOracle; 2] {
    let listed = COSTLIEST_WAYS.iter().find(|(it, _)| *it == decoder);
    let (_, ways) = listed.expect("every decoder is listed");
    ways.map(|way| RustOracle::named(&format!("{decoder}/{way}")).expect("it is a way"))
}

/// The oracles that keep what they build, or quote it in an error. simd-json's trees are made from
/// its tape, so they cover it. The length keeps a new decoder from compiling until it is listed.
const COSTLIEST_WAYS: [(Decoder, [&str; 2]); Decoder::ALL.len()] = [
    (Decoder::SerdeJson, ["value", "mistyped"]),
    (Decoder::SimdJson, ["owned", "borrowed"]),
    (Decoder::SonicRs, ["value", "mistyped"]),
    (Decoder::Jiter, ["partial", "mistyped"]),
    (Decoder::Json5, ["value", "mistyped"]),
];
