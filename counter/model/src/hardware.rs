//! Holds the model to the CPU, where that has the instructions.
#![allow(unsafe_code)]

use core::arch::x86_64 as real;
use core::array::from_fn;
use core::mem::transmute;
use core::{ptr, slice};
use std::io::{Write, stderr};

use super::intrinsics as model;

/// Lanes of any bits, and those that shifts, masks and comparisons treat apart.
fn lanes(random: &mut fastrand::Rng) -> [u64; 8] {
    from_fn(|_| match random.u8(..6) {
        0 => random.u64(..70),
        1 => 1 << random.u8(..64),
        2 => [0, !0][random.usize(..2)],
        _ => random.u64(..),
    })
}

/// `result` must have no padding.
unsafe fn bytes<T>(result: &T) -> &[u8] {
    // SAFETY: without padding, each of its bytes is initialised.
    unsafe { slice::from_raw_parts(ptr::from_ref(result).cast(), size_of::<T>()) }
}

/// Calls each intrinsic on both sides. An argument has the same bytes on both.
macro_rules! compare {
    ($($name:ident $(<$constant:literal>)? ($($argument:ident),*);)*) => {$(
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        // SAFETY: the test has found the CPU features, and each type is plain bytes.
        unsafe {
            assert_eq!(
                bytes(&model::$name$(::<$constant>)?($(transmute($argument)),*)),
                bytes(&real::$name$(::<$constant>)?($(transmute($argument)),*)),
                "{} of {:x?}", stringify!($name), [$($argument),*],
            );
        }
    )*};
}

macro_rules! detected {
    ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
}

#[test]
fn each_intrinsic_gives_what_the_cpu_gives() {
    if !detected!("avx512bw" "avx512dq" "avx512vbmi" "avx512vpopcntdq" "gfni" "vpclmulqdq") {
        return writeln!(stderr(), "SKIP: no AVX-512 to hold its model to").unwrap();
    }
    let mut random = fastrand::Rng::with_seed(1);
    for mask in (0..=u8::MAX).cycle().take(20_000) {
        let [a, b, c] = from_fn(|_| lanes(&mut random));
        compare! {
            _mm512_add_epi64(a, b);
            _mm512_alignr_epi64<2>(a, b);
            _mm512_alignr_epi64<7>(a, b);
            _mm512_and_si512(a, b);
            _mm512_clmulepi64_epi128<0x00>(a, b);
            _mm512_clmulepi64_epi128<0x01>(a, b);
            _mm512_clmulepi64_epi128<0x10>(a, b);
            _mm512_cmpeq_epi64_mask(a, b);
            _mm512_cvtepi64_epi8(a);
            _mm512_gf2p8affine_epi64_epi8<0>(a, b);
            _mm512_gf2p8affine_epi64_epi8<0x63>(a, b);
            _mm512_min_epu8(a, b);
            _mm512_movepi64_mask(a);
            _mm512_movm_epi64(mask);
            _mm512_or_si512(a, b);
            _mm512_permutex2var_epi64(a, b, c);
            _mm512_permutexvar_epi8(a, b);
            _mm512_popcnt_epi64(a);
            _mm512_shuffle_epi8(a, b);
            _mm512_sllv_epi64(a, b);
            _mm512_srlv_epi64(a, b);
            _mm512_sub_epi64(a, b);
            _mm512_test_epi64_mask(a, b);
            _mm512_unpacklo_epi64(a, b);
            _mm512_xor_si512(a, b);
        }
    }
}
