//! The AVX-512 intrinsics that the back end calls, in plain integers.
#![allow(
    unsafe_code,
    clippy::missing_safety_doc,
    reason = "each is as unsafe as the real one"
)]

use core::arch::x86_64::{__m128i, _mm_cvtsi64_si128};
use core::array::from_fn;
use core::mem::transmute;

#[allow(non_camel_case_types)]
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct __m512i(pub [u64; 8]);

impl __m512i {
    fn of_lanes(lane: impl FnMut(usize) -> u64) -> Self {
        Self(from_fn(lane))
    }

    fn of_bytes(byte: impl FnMut(usize) -> u8) -> Self {
        // SAFETY: both types are 64 plain bytes.
        unsafe { transmute::<[u8; 64], Self>(from_fn(byte)) }
    }

    fn bytes(self) -> [u8; 64] {
        // SAFETY: both types are 64 plain bytes.
        unsafe { transmute(self) }
    }
}

fn mask(holds: impl Fn(usize) -> bool) -> u8 {
    (0..8).map(|lane| u8::from(holds(lane)) << lane).sum()
}

/// Declares the intrinsics that make each lane from the same lane of two vectors.
macro_rules! lane_by_lane {
    ($($name:ident: $lane:expr;)*) => {$(
        pub unsafe fn $name(a: __m512i, b: __m512i) -> __m512i {
            let lane: fn(u64, u64) -> u64 = $lane;
            __m512i::of_lanes(|at| lane(a.0[at], b.0[at]))
        }
    )*};
}

lane_by_lane! {
    _mm512_and_si512: |a, b| a & b;
    _mm512_or_si512: |a, b| a | b;
    _mm512_xor_si512: |a, b| a ^ b;
    _mm512_add_epi64: u64::wrapping_add;
    _mm512_sub_epi64: u64::wrapping_sub;
    _mm512_sllv_epi64: |a, count| if count < 64 { a << count } else { 0 };
    _mm512_srlv_epi64: |a, count| if count < 64 { a >> count } else { 0 };
}

pub unsafe fn _mm512_popcnt_epi64(a: __m512i) -> __m512i {
    __m512i::of_lanes(|at| a.0[at].count_ones().into())
}

pub unsafe fn _mm512_min_epu8(a: __m512i, b: __m512i) -> __m512i {
    let (a, b) = (a.bytes(), b.bytes());
    __m512i::of_bytes(|at| a[at].min(b[at]))
}

/// Each byte comes from its own 16, or is zero if its index has the top bit.
pub unsafe fn _mm512_shuffle_epi8(a: __m512i, indices: __m512i) -> __m512i {
    let (a, indices) = (a.bytes(), indices.bytes());
    __m512i::of_bytes(|at| match indices[at] {
        0x80.. => 0,
        index => a[at / 16 * 16 + usize::from(index % 16)],
    })
}

pub unsafe fn _mm512_permutexvar_epi8(indices: __m512i, a: __m512i) -> __m512i {
    let (a, indices) = (a.bytes(), indices.bytes());
    __m512i::of_bytes(|at| a[usize::from(indices[at] % 64)])
}

pub unsafe fn _mm512_permutex2var_epi64(a: __m512i, indices: __m512i, b: __m512i) -> __m512i {
    __m512i::of_lanes(|at| [a.0, b.0].as_flattened()[indices.0[at] as usize % 16])
}

pub unsafe fn _mm512_alignr_epi64<const LANES: i32>(high: __m512i, low: __m512i) -> __m512i {
    __m512i::of_lanes(|at| [low.0, high.0].as_flattened()[at + LANES as usize % 8])
}

pub unsafe fn _mm512_unpacklo_epi64(a: __m512i, b: __m512i) -> __m512i {
    __m512i::of_lanes(|at| [a, b][at % 2].0[at / 2 * 2])
}

/// Bit `i` of a byte is the parity of that byte of `x` and byte `7 - i` of its lane's matrix.
pub unsafe fn _mm512_gf2p8affine_epi64_epi8<const FLIP: i32>(
    x: __m512i,
    matrices: __m512i,
) -> __m512i {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    __m512i::of_lanes(|at| {
        let rows = matrices.0[at].to_be_bytes().into_iter().enumerate();
        let bits = rows.map(|(bit, row)| {
            let products = x.0[at] & (u64::from(row) * EACH_BYTE);
            let parities = [4, 2, 1].iter().fold(products, |it, by| it ^ it >> by);
            (parities & EACH_BYTE) << bit
        });
        bits.sum::<u64>() ^ (FLIP as u64 * EACH_BYTE)
    })
}

/// Each pair of lanes is a carry-less product, of the lanes that bits 0 and 4 of `WHICH` choose.
pub unsafe fn _mm512_clmulepi64_epi128<const WHICH: i32>(a: __m512i, b: __m512i) -> __m512i {
    let products: [u128; 4] = from_fn(|pair| {
        let a = a.0[2 * pair + (WHICH & 1) as usize];
        let b = b.0[2 * pair + (WHICH >> 4 & 1) as usize];
        let bits = (0..64).filter(|bit| b >> bit & 1 == 1);
        bits.fold(0, |product, bit| product ^ u128::from(a) << bit)
    });
    __m512i::of_lanes(|at| (products[at / 2] >> (at % 2 * 64)) as u64)
}

pub unsafe fn _mm512_cvtepi64_epi8(a: __m512i) -> __m128i {
    // SAFETY: every x86-64 CPU has SSE2.
    unsafe { _mm_cvtsi64_si128(i64::from_le_bytes(a.0.map(|lane| lane as u8))) }
}

pub unsafe fn _mm512_test_epi64_mask(a: __m512i, b: __m512i) -> u8 {
    mask(|at| a.0[at] & b.0[at] != 0)
}

pub unsafe fn _mm512_cmpeq_epi64_mask(a: __m512i, b: __m512i) -> u8 {
    mask(|at| a.0[at] == b.0[at])
}

pub unsafe fn _mm512_movepi64_mask(a: __m512i) -> u8 {
    mask(|at| a.0[at] >> 63 == 1)
}

pub unsafe fn _mm512_movm_epi64(mask: u8) -> __m512i {
    __m512i::of_lanes(|at| if mask >> at & 1 == 1 { !0 } else { 0 })
}
