//! What a decoder may allocate for a body within given limits, and limits for a given memory.
//!
//! # Why the bounds are what they are
//!
//! - `serde_json` pays by the value: an object with one member takes a whole B-tree node.
//! - simd-json pays by the byte. Under the default limits its worst body is 1 MiB of `:`, which counts 0.
//! - When serde finds a string where a type wants something else, it quotes the string in its error. An
//!   unprintable byte then takes up to 20 bytes, so no decoder that uses serde can promise less per byte.
//!
//! # How a peak is measured
//!
//! - Heap is what the decoder asks of the allocator. While a block grows, its old and new sizes both
//!   count, since the allocator may have to move it.
//! - The bodies are the shapes in `jsontally_oracles::shapes`. Each repeats a piece as often as the
//!   limits allow, and fills the remaining bytes with one unprintable string.
//! - A peak is the higher of two runs: one builds a tree, and one fails on a string of the wrong type.
//!   For simd-json only the first is run. A type that holds a tree and then fails on a string pays for
//!   both. It can exceed the measured peak, but a test keeps it under the bound.
//! - sonic-rs keeps a buffer for each thread, and doubles it for a longer body. So it is measured on a
//!   new thread, after a body two bytes shorter.
//!
//! Tests check that every shape stays under the bound, and that each decoder's worst shape reaches half
//! of it. `jsontally check` and the fuzz target `memory` search for other bodies that exceed it.

use core::fmt;

use crate::{Dialect, Limits};

/// A decoder whose peak heap has been measured, building its own tree type or refusing a body for
/// one of yours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Decoder {
    /// serde_json into `serde_json::Value`.
    SerdeJson,
    /// simd-json into a tape, an `OwnedValue` or a `BorrowedValue`, with the copy that it decodes in.
    SimdJson,
    /// sonic-rs into `sonic_rs::Value`.
    SonicRs,
    /// jiter into `JsonValue`.
    Jiter,
    /// json5 into `serde_json::Value`.
    Json5,
}

/// A line that a decoder's peak heap stays under: `per_value × values + per_byte × bytes + fixed`.
///
/// It is in bytes asked of the allocator on a 64-bit machine, and leaves out the body itself and
/// the allocator's own overhead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct HeapBound {
    /// Bytes for each value counted.
    pub per_value: u64,
    /// Bytes for each byte of the body.
    pub per_byte: u64,
    /// Bytes for any body.
    pub fixed: u64,
}

impl HeapBound {
    /// The most heap that decoding a body with this count and length takes.
    #[must_use]
    pub const fn at(&self, values: u64, bytes: u64) -> u64 {
        (self.per_value.saturating_mul(values))
            .saturating_add(self.per_byte.saturating_mul(bytes))
            .saturating_add(self.fixed)
    }
}

impl Decoder {
    /// Every decoder.
    pub const ALL: &[Self] = &[
        Self::SerdeJson,
        Self::SimdJson,
        Self::SonicRs,
        Self::Jiter,
        Self::Json5,
    ];

    /// Its crate's name.
    #[must_use]
    pub const fn name(self) -> &'static str {
        match self {
            Self::SerdeJson => "serde_json",
            Self::SimdJson => "simd-json",
            Self::SonicRs => "sonic-rs",
            Self::Jiter => "jiter",
            Self::Json5 => "json5",
        }
    }

    /// The dialect that its input has to be counted in.
    #[must_use]
    pub const fn dialect(self) -> Dialect {
        match self {
            Self::Json5 => Dialect::Lenient,
            _ => Dialect::Strict,
        }
    }

    /// Its published line. The figures follow the decoder, so a release may change them.
    #[must_use]
    pub const fn heap_bound(self) -> HeapBound {
        // No line has less than 20 per byte. serde quotes a string of the wrong type in its error:
        // up to 6 bytes for each, in a buffer that doubles, beside a doubled one for its escapes.
        // The bytes that a value needs then pay for a part of it.
        let (per_value, per_byte, fixed) = match self {
            // A B-tree node of 632 for an object of one member, which takes five bytes.
            Self::SerdeJson | Self::Json5 => (544, 20, 4_096),
            // Any byte may be a token, with a tape node and an index; three copies of the body.
            Self::SimdJson => (64, 36, 32_768),
            // An arena that may be a third full; a node for every two bytes, in a doubled buffer.
            Self::SonicRs => (128, 20, 4_096),
            // A member on a doubled stack and again in its object.
            Self::Jiter => (96, 20, 4_096),
        };
        HeapBound {
            per_value,
            per_byte,
            fixed,
        }
    }
}

impl fmt::Display for Decoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Limits {
    /// Limits under which a body and one decode of it by `decoder` fit in `memory` bytes, or `None`
    /// if not even one value does.
    ///
    /// The byte limit is the default 1 MiB, or less if that would take over half of the memory.
    /// Values get the rest. For several calls or decodes at once, divide `memory` first.
    ///
    /// ```
    /// use jsontally_scanner::{Decoder, Limits};
    ///
    /// let limits = Limits::for_memory(64 << 20, Decoder::SerdeJson).unwrap();
    /// assert!(limits.max_values() > 80_000);
    /// assert_eq!(limits.max_bytes(), 1 << 20);
    /// ```
    #[must_use]
    pub const fn for_memory(memory: u64, decoder: Decoder) -> Option<Self> {
        let bound = decoder.heap_bound();
        let room = memory.saturating_sub(bound.fixed);
        let per_byte_with_body = bound.per_byte + 1;
        let mut bytes = room / 2 / per_byte_with_body;
        if bytes > Self::DEFAULT.max_bytes() {
            bytes = Self::DEFAULT.max_bytes();
        }
        let values = (room - bytes * per_byte_with_body) / bound.per_value;
        if values == 0 {
            return None;
        }
        let limits = Self::DEFAULT.with_dialect(decoder.dialect());
        Some(limits.with_max_values(values).with_max_bytes(bytes))
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::string::ToString;
    use std::vec::Vec;

    use super::*;

    #[test]
    fn limits_use_the_memory_and_no_more() {
        for &decoder in Decoder::ALL {
            for memory in [40 << 10, 1 << 20, 32 << 20, 256 << 20, 1 << 50] {
                let limits = Limits::for_memory(memory, decoder).unwrap();
                let (values, bytes) = (limits.max_values(), limits.max_bytes());
                let needed = |values| decoder.heap_bound().at(values, bytes) + bytes;
                assert!(needed(values) <= memory && needed(values + 1) > memory);
                assert!(bytes == 1 << 20 || needed(0).abs_diff(memory / 2) < 20 << 10);
                assert!(bytes <= 1 << 20);
            }
        }
    }

    #[test]
    fn too_little_memory_gives_no_limits() {
        for &decoder in Decoder::ALL {
            assert_eq!(Limits::for_memory(0, decoder), None);
            assert_eq!(
                Limits::for_memory(decoder.heap_bound().fixed, decoder),
                None
            );
        }
    }

    #[test]
    fn a_lenient_decoder_gets_the_lenient_dialect() {
        let dialect = |decoder| Limits::for_memory(1 << 20, decoder).unwrap().dialect();
        assert_eq!(dialect(Decoder::Json5), Dialect::Lenient);
        assert_eq!(dialect(Decoder::SerdeJson), Dialect::Strict);
    }

    #[test]
    fn a_decoder_goes_by_its_crates_name() {
        let names: Vec<_> = Decoder::ALL.iter().map(Decoder::to_string).collect();
        assert_eq!(names.join(" "), "serde_json simd-json sonic-rs jiter json5");
    }

    #[test]
    fn the_line_saturates() {
        let bound = Decoder::SerdeJson.heap_bound();
        assert_eq!(bound.at(Limits::UNLIMITED, Limits::UNLIMITED), u64::MAX);
    }
}
