//! One file per instruction set, and the choice between them. Only those files may use `unsafe`.

use crate::block::Progress;
use crate::{Backend, Limit, Limits};

/// Gives a vector type `&`, `|`, `^` and `!`, through its file's `simd!`.
#[allow(unused_macros, reason = "some targets have no vector back end")]
macro_rules! bit_operators {
    ($word:ident: $and:ident, $or:ident, $xor:ident) => {
        bit_operators!($word, BitAnd, bitand, $and);
        bit_operators!($word, BitOr, bitor, $or);
        bit_operators!($word, BitXor, bitxor, $xor);

        impl core::ops::Not for $word {
            type Output = Self;

            #[cfg_attr(not(quick_build), inline(always))]
            fn not(self) -> Self {
                self ^ Self::splat(!0)
            }
        }
    };
    ($word:ident, $operator:ident, $method:ident, $intrinsic:ident) => {
        impl core::ops::$operator for $word {
            type Output = Self;

            #[cfg_attr(not(quick_build), inline(always))]
            fn $method(self, other: Self) -> Self {
                Self(simd!($intrinsic(self.0, other.0)))
            }
        }
    };
}

/// A back end that needs nothing beyond the target that it was built for.
macro_rules! built_in_back_end {
    ($name:ident scans $word:ty) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name;

        impl $name {
            pub(super) const WORD: usize = <$word>::BYTES;

            pub(super) fn new() -> Option<Self> {
                Some(Self)
            }

            pub(super) fn scan(
                self,
                progress: &mut Progress,
                words: &[u8],
                len: usize,
                limits: &Limits,
            ) -> Result<(), Limit> {
                progress.scan::<$word>(words, len, limits)
            }
        }
    };
}

/// Declares each back end of this target, fastest first.
macro_rules! instruction_sets {
    ($(#[cfg($target:meta)] $name:ident in $file:ident,)*) => {
        /// An instruction set that this machine is known to have.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum InstructionSet {
            $(#[cfg($target)] $name($file::$name),)*
        }

        impl InstructionSet {
            #[inline]
            pub(crate) fn best() -> Self {
                None$(.or_else(|| Self::new(Backend::$name)))*
                    .unwrap_or(Self::Portable(portable::Portable))
            }

            #[inline]
            pub(crate) fn new(backend: Backend) -> Option<Self> {
                match backend {
                    $(#[cfg($target)] Backend::$name => $file::$name::new().map(Self::$name),)*
                    _ => None,
                }
            }

            pub(crate) fn backend(self) -> Backend {
                match self {
                    $(#[cfg($target)] Self::$name(_) => Backend::$name,)*
                }
            }

            /// The bytes in one of its words: a power of two.
            #[inline]
            pub(crate) fn word(self) -> usize {
                match self {
                    $(#[cfg($target)] Self::$name(_) => $file::$name::WORD,)*
                }
            }

            #[inline]
            pub(crate) fn scan(
                self,
                progress: &mut Progress,
                words: &[u8],
                len: usize,
                limits: &Limits,
            ) -> Result<(), Limit> {
                match self {
                    _ if words.is_empty() => Ok(()),
                    $(#[cfg($target)] Self::$name(set) => set.scan(progress, words, len, limits),)*
                }
            }
        }
    };
}

// With neither detection nor AVX2 at build time, these could never run.
#[cfg(all(
    target_arch = "x86_64",
    target_feature = "sse2",
    any(feature = "std", target_feature = "avx2")
))]
#[cfg_attr(avx512_model, path = "../../../model/src/x86.rs")]
#[macro_use]
mod x86;

#[cfg(all(
    target_arch = "x86_64",
    target_feature = "sse2",
    any(feature = "std", target_feature = "avx2")
))]
mod avx2;
#[cfg(all(
    target_arch = "x86_64",
    target_feature = "sse2",
    any(feature = "std", target_feature = "avx2")
))]
mod avx512;
#[cfg(all(
    target_arch = "aarch64",
    target_feature = "neon",
    target_endian = "little"
))]
mod neon;
mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128;

instruction_sets! {
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", any(feature = "std", target_feature = "avx2")))] Avx512 in avx512,
    #[cfg(all(target_arch = "x86_64", target_feature = "sse2", any(feature = "std", target_feature = "avx2")))] Avx2 in avx2,
    #[cfg(all(target_arch = "aarch64", target_feature = "neon", target_endian = "little"))] Neon in neon,
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))] Simd128 in simd128,
    #[cfg(all())] Portable in portable,
}

/// The table for `Word::fill_lanes`, where no instruction does it.
#[allow(dead_code, reason = "some targets have no vector back end")]
const fn filled_lanes<const LANES: usize, const ENTRIES: usize>() -> [[u64; LANES]; ENTRIES] {
    let mut table = [[0; LANES]; ENTRIES];
    let mut cells = table.as_flattened_mut();
    while let [earlier @ .., cell] = cells {
        let (bits, lane) = (earlier.len() / LANES, earlier.len() % LANES);
        *cell = if bits >> lane & 1 == 1 { !0 } else { 0 };
        cells = earlier;
    }
    table
}
