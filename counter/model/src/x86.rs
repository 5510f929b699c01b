//! Runs the AVX-512 back end on any x86-64 CPU. With `--cfg avx512_model`, the scanner takes this
//! file for its `arch/x86.rs`, and its `arch/avx512.rs` stays as it ships.

#[cfg(test)]
#[path = "hardware.rs"]
mod hardware;
#[path = "intrinsics.rs"]
pub(super) mod intrinsics;

/// AVX-512 is always there and enables no CPU feature. Any other back end is never there.
macro_rules! x86_back_end {
    ($(#[$doc:meta])* Avx512 scans $word:ident with $($feature:tt),*) => {
        // These hide the real ones. One that is missing here does not compile with this `__m512i`.
        use super::x86::intrinsics::{
            __m512i, _mm512_add_epi64, _mm512_alignr_epi64, _mm512_and_si512,
            _mm512_clmulepi64_epi128, _mm512_cmpeq_epi64_mask, _mm512_cvtepi64_epi8,
            _mm512_gf2p8affine_epi64_epi8, _mm512_min_epu8, _mm512_movepi64_mask,
            _mm512_movm_epi64, _mm512_or_si512, _mm512_permutex2var_epi64,
            _mm512_permutexvar_epi8, _mm512_popcnt_epi64, _mm512_shuffle_epi8, _mm512_sllv_epi64,
            _mm512_srlv_epi64, _mm512_sub_epi64, _mm512_test_epi64_mask, _mm512_unpacklo_epi64,
            _mm512_xor_si512,
        };
        x86_back_end!(Avx512 scans $word if true);
    };
    ($(#[$doc:meta])* $name:ident scans $word:ident with $($feature:tt),*) => {
        x86_back_end!($name scans $word if false);
    };
    ($name:ident scans $word:ident if $present:literal) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name;

        impl $name {
            pub(super) const WORD: usize = <$word>::BYTES;

            pub(super) fn new() -> Option<Self> {
                $present.then_some(Self)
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

        #[inline(never)]
        unsafe fn with_features<T>(step: impl FnOnce() -> T) -> T {
            step()
        }
    };
}
