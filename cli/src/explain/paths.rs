//! The values at each path, in a tree that forgets its lightest paths when it is full.
//!
//! A path that is forgotten may come back. Its parent remembers the most that any forgotten child
//! held, and a new child starts with that as its possible error, as in lossy counting. Paths are
//! forgotten by the most that they can hold, so a heavy one stays however late it comes.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use serde::Serialize;

pub const MOST_PATHS: usize = 32_768;

#[derive(Default)]
pub struct Path {
    /// At and below this path, since it was last added to the tree.
    pub values: u64,
    /// The most that it can have held before then.
    missed: u64,
    /// The most that a child which is not in `children` can have held.
    heaviest_forgotten: u64,
    /// By the step that leads to each.
    pub children: HashMap<String, Path>,
}

#[derive(Serialize)]
pub struct Listed {
    pub path: String,
    pub values: u64,
    pub at_most: u64,
}

impl Path {
    pub fn new_child(&self) -> Self {
        Self {
            missed: self.heaviest_forgotten,
            heaviest_forgotten: self.heaviest_forgotten,
            ..Self::default()
        }
    }

    fn at_most(&self) -> u64 {
        self.values + self.missed
    }

    /// Adds the most that each path below this one can hold to `weights`.
    pub fn weigh(&self, weights: &mut Vec<u64>) {
        for child in self.children.values() {
            weights.push(child.at_most());
            child.weigh(weights);
        }
    }

    /// Forgets the paths below this one that hold at most `light`, and returns how many are left.
    pub fn forget(&mut self, light: u64) -> usize {
        let mut left = 0;
        self.children.retain(|_, child| {
            if child.at_most() <= light {
                self.heaviest_forgotten = self.heaviest_forgotten.max(child.at_most());
                return false;
            }
            left += 1 + child.forget(light);
            true
        });
        self.children.shrink_to_fit();
        left
    }

    /// The `top` heaviest paths from this one, the root. No child is heavier than its parent, so
    /// only the paths that are listed are ever spelled out.
    pub fn heaviest(&self, top: u64) -> Vec<Listed> {
        let mut listed: Vec<(String, &Self)> = Vec::new();
        let mut candidates = BinaryHeap::new();
        let mut next = Some((String::new(), self));
        while let Some((steps, path)) = next.filter(|_| (listed.len() as u64) < top) {
            let children = path.children.iter();
            candidates
                .extend(children.map(|(step, it)| (it.values, Reverse((listed.len(), step)))));
            listed.push((steps, path));
            next = candidates.pop().map(|(_, Reverse((parent, step)))| {
                let (steps, parent) = &listed[parent];
                (format!("{steps}{step}"), &parent.children[step])
            });
        }
        let spelled = |(steps, path): (String, &Self)| Listed {
            path: format!(".{}", steps.strip_prefix('.').unwrap_or(&steps)),
            values: path.values,
            at_most: path.at_most(),
        };
        listed.into_iter().map(spelled).collect()
    }
}
