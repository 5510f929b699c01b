//! Documents that are made of the values on which decoders differ.

use std::iter;

use fastrand::Rng;

use super::SIGNIFICANT;
use crate::inputs::probes::values::{LOOKALIKES, TEXTS, VALUES, quoted};

/// The endless stream for `seed`: the parts of the probes and random numbers, put together at
/// random. Some then have a byte changed.
pub fn of_values(seed: u64) -> impl Iterator<Item = Vec<u8>> {
    let mut random = Rng::with_seed(seed);
    iter::repeat_with(move || {
        let mut bytes = container(&mut random, 0);
        if random.usize(..4) == 0 {
            let at = random.usize(1..bytes.len());
            let (removed, added) = (random.usize(..2), random.usize(..2));
            bytes.splice(
                at..at + removed,
                iter::repeat_n(pick(&mut random, SIGNIFICANT), added),
            );
        }
        bytes
    })
}

pub(crate) fn any_value(random: &mut Rng) -> Vec<u8> {
    value(random, 2)
}

fn container(random: &mut Rng, depth: u32) -> Vec<u8> {
    let is_object = random.usize(..3) > 0;
    let items = (0..random.usize(1..4)).map(|_| {
        let name = match random.usize(..8) {
            _ if !is_object => return value(random, depth),
            0 => string(random),
            1 => quoted(pick(random, LOOKALIKES.as_flattened()).as_bytes()),
            _ => quoted(&[pick(random, b"vvxabc")]),
        };
        [name, value(random, depth)].join(&b':')
    });
    let items = items.collect::<Vec<_>>().join(&b',');
    match is_object {
        true => [b"{", &*items, b"}"].concat(),
        false => [b"[", &*items, b"]"].concat(),
    }
}

fn value(random: &mut Rng, depth: u32) -> Vec<u8> {
    match random.usize(..10) {
        0..2 if depth < 3 => container(random, depth + 1),
        2 => pick(random, VALUES).into(),
        3 => string(random),
        4 => (random.i128(..) >> random.u32(50..120)).to_string().into(),
        5 => {
            let digits = random.u64(..) >> random.u32(..64);
            format!(
                "{}.{digits}e{}",
                random.u8(1..10),
                random.i32(-320..300) >> random.u32(..8)
            )
            .into()
        }
        _ => random.u8(..10).to_string().into(),
    }
}

fn string(random: &mut Rng) -> Vec<u8> {
    let parts: Vec<_> = (0..random.usize(1..3))
        .map(|_| pick(random, TEXTS))
        .collect();
    quoted(&parts.concat())
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}
