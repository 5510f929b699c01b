//! Random changes that know JSON. Most leave a valid input valid.

use std::ops::Range;

use fastrand::Rng;

use crate::inputs::generate::{self, SIGNIFICANT, before_large_array, spelled_out};
use crate::inputs::probes::values::{TEXTS, quoted};
use crate::inputs::vary;
use crate::tree::Tree;

/// What a change can draw on.
pub(super) struct Material<'a> {
    pub(super) random: Rng,
    /// Of a dictionary, or of the decoder's code.
    pub(super) word: Option<&'a [u8]>,
    /// Another input of the corpus.
    pub(super) other: &'a [u8],
}

impl Material<'_> {
    /// Where a value or a name lies.
    fn any_node(&mut self, input: &[u8]) -> Range<usize> {
        let tree = Tree::of(input);
        self.random
            .choice(0..tree.len())
            .map_or(0..0, |it| tree.span(it))
    }

    fn text(&mut self) -> Vec<u8> {
        let known = TEXTS[self.random.usize(..TEXTS.len())];
        self.word
            .filter(|_| self.random.bool())
            .unwrap_or(known)
            .into()
    }

    fn value(&mut self, old: &[u8]) -> Vec<u8> {
        match (self.random.u8(..8), self.word) {
            (0, Some(word)) => word.into(),
            (1, _) => quoted(&self.text()),
            (2, _) => self.other[self.any_node(self.other)].into(),
            (3, _) => [b"{", &*quoted(&self.text()), b":", old, b"}"].concat(),
            (4, _) => [b"[", &*vec![old; self.random.usize(1..6)].join(&b','), b"]"].concat(),
            _ => generate::any_value(&mut self.random),
        }
    }
}

pub(super) fn replace_a_value(input: &mut Vec<u8>, mut material: Material) {
    let node = material.any_node(input);
    let new = material.value(&input[node.clone()]);
    input.splice(node, new);
}

pub(super) fn add_a_neighbour(input: &mut Vec<u8>, mut material: Material) {
    let node = material.any_node(input);
    let value = material.value(&input[node.clone()]);
    let (at, added) = match input[node.end..].trim_ascii_start() {
        [b':', ..] => (
            node.start,
            [&*quoted(&material.text()), b":", &value, b","].concat(),
        ),
        _ if input[..node.start].trim_ascii_end().ends_with(b":") => (
            node.end,
            [b",", &*quoted(&material.text()), b":", &value].concat(),
        ),
        _ => (node.end, [b",", &*value].concat()),
    };
    input.splice(at..at, added);
}

pub(super) fn change_a_string(input: &mut Vec<u8>, mut material: Material) {
    let (node, text) = (material.any_node(input), material.text());
    if let [b'"', .., b'"'] = input[node.clone()] {
        let (start, end) = (node.start + 1, node.end - 1);
        let anywhere = material.random.usize(start..=end);
        let places = [start..start, end..end, anywhere..anywhere, start..end];
        input.splice(places[material.random.usize(..4)].clone(), text);
    } else {
        input.splice(node, quoted(&text));
    }
}

pub(super) fn vary(input: &mut Vec<u8>, mut material: Material) {
    match vary::any(input, &mut material.random) {
        Some(varied) => *input = varied,
        None => change_bytes(input, material),
    }
}

pub(super) fn change_bytes(
    input: &mut Vec<u8>,
    Material {
        mut random, other, ..
    }: Material,
) {
    let at = random.usize(..=input.len());
    let removed = at..(at + [0, 0, 1, 1, 2, 8][random.usize(..6)]).min(input.len());
    let put = match random.u8(..7) {
        0 => Vec::new(),
        1 => vec![random.u8(..)],
        2 => vec![SIGNIFICANT[random.usize(..SIGNIFICANT.len())]],
        3 => spelled_out(&[random.u8(..)]),
        4 => {
            let piece = &other[random.usize(..=other.len())..];
            piece[..random.usize(..=piece.len().min(32))].to_vec()
        }
        // Twice what is miscounted once, or values behind a quote that is, outgrow the margin.
        5 => input[at..input.len().min(at + random.usize(1..8))].repeat(random.usize(2..6)),
        _ => [&before_large_array(b",")[..], b","].concat(),
    };
    input.splice(removed, put);
}
