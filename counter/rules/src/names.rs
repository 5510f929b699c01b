//! The names of the open objects.
//!
//! All of them share one hash table. A bucket is a chain from its latest name to its earliest, so a
//! search ends where the innermost object's names do, and closing that object unlinks only heads.
//!
//! The hash has no secret. So a name that collides with another, or finds its chain long, goes to a
//! search tree instead, where no choice of names is slow.

use std::collections::btree_map::{self, BTreeMap};
use std::ops::Range;

use crate::path::SHOWN_BYTES;
use crate::spelling::{are_similar, folded};

const LONGEST_CHAIN: usize = 8;
const FIRST_BUCKETS: usize = 64;

#[derive(Default)]
pub(crate) struct Names {
    text: String,
    objects: Vec<Object>,
    entries: Vec<Entry>,
    /// For each bucket, one more than the index of its latest entry, or 0.
    heads: Vec<usize>,
    /// By the number of open objects, and the name as it is compared.
    crowded: BTreeMap<(usize, String), Range<usize>>,
}

struct Object {
    first_entry: usize,
    first_byte: usize,
    latest: Range<usize>,
}

struct Entry {
    hash: u64,
    /// What its bucket's head was before it.
    earlier: usize,
    name: Range<usize>,
}

/// How a name relates to the earlier ones of its object.
#[derive(PartialEq)]
pub(crate) enum Kin {
    None,
    Repeated,
    Similar,
}

impl Names {
    #[inline]
    pub(crate) fn open(&mut self) {
        self.objects.push(Object {
            first_entry: self.entries.len(),
            first_byte: self.text.len(),
            latest: 0..0,
        });
    }

    #[inline]
    pub(crate) fn close(&mut self) {
        let level = self.objects.len();
        let Some(object) = self.objects.pop() else {
            return;
        };
        self.text.truncate(object.first_byte);
        let buckets = self.heads.len();
        for entry in self.entries.drain(object.first_entry..).rev() {
            self.heads[bucket(entry.hash, buckets)] = entry.earlier;
        }
        if !self.crowded.is_empty() {
            while let Some(last) = self.crowded.last_entry().filter(|it| it.key().0 == level) {
                last.remove();
            }
        }
    }

    pub(crate) fn open_objects(&self) -> usize {
        self.objects.len()
    }

    /// The latest name of the open object at `level`, from 0.
    pub(crate) fn latest(&self, level: usize) -> &str {
        &self.text[self.objects[level].latest.clone()]
    }

    /// For rules that compare no names: keeps only enough of this one to show it in a path.
    #[inline]
    pub(crate) fn replace(&mut self, name: &str) {
        if let Some(object) = self.objects.last_mut() {
            self.text.truncate(object.first_byte);
            (self.text).push_str(&name[..name.ceil_char_boundary(SHOWN_BYTES + 1)]);
            object.latest = object.first_byte..self.text.len();
        }
    }

    /// Adds a name to the innermost object. Similar names are found only if it `folds`.
    #[inline(always)]
    pub(crate) fn add(&mut self, name: &str, hash: u64, folds: bool) -> Kin {
        if self.entries.len() * 2 >= self.heads.len() {
            self.grow();
        }
        let Some(object) = self.objects.last_mut() else {
            return Kin::None;
        };
        let own = self.text.len()..self.text.len() + name.len();
        self.text.push_str(name);
        object.latest = own.clone();

        let bucket = bucket(hash, self.heads.len());
        let (mut link, mut steps, mut twin) = (self.heads[bucket], 0, None);
        while link > object.first_entry && twin.is_none() {
            let entry = &self.entries[link - 1];
            twin = (entry.hash == hash).then(|| entry.name.clone());
            (link, steps) = (entry.earlier, steps + 1);
        }
        let has_room = twin.is_none() && steps < LONGEST_CHAIN;
        if !(has_room && self.crowded.is_empty())
            && let Some(kin) = self.look_further(name, twin, has_room, folds)
        {
            return kin;
        }
        let earlier = self.heads[bucket];
        self.entries.push(Entry {
            hash,
            earlier,
            name: own,
        });
        self.heads[bucket] = self.entries.len();
        Kin::None
    }

    /// `twin` has the same hash as the latest name. `None` if that is new, and its chain `has_room`.
    #[cold]
    fn look_further(
        &mut self,
        name: &str,
        twin: Option<Range<usize>>,
        has_room: bool,
        folds: bool,
    ) -> Option<Kin> {
        let own = self.text.len() - name.len()..self.text.len();
        let is_kin = |it: &Range<usize>| match folds {
            true => are_similar(&self.text[it.clone()], name),
            false => self.text[it.clone()] == *name,
        };
        let key = (
            self.objects.len(),
            if folds { folded(name) } else { name.into() },
        );
        let found = match twin.filter(is_kin) {
            Some(twin) => twin,
            None if has_room => self.crowded.get(&key)?.clone(),
            None => match self.crowded.entry(key) {
                btree_map::Entry::Occupied(found) => found.get().clone(),
                btree_map::Entry::Vacant(place) => {
                    place.insert(own);
                    return Some(Kin::None);
                }
            },
        };
        Some(if self.text[found.clone()] == *name {
            // Where repeats are allowed, they take no memory.
            self.text.truncate(own.start);
            self.objects.last_mut()?.latest = found;
            Kin::Repeated
        } else {
            Kin::Similar
        })
    }

    #[cold]
    fn grow(&mut self) {
        let buckets = (self.heads.len() * 4).max(FIRST_BUCKETS);
        self.heads = vec![0; buckets];
        self.entries.reserve_exact(buckets / 2 - self.entries.len());
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let head = &mut self.heads[bucket(entry.hash, buckets)];
            entry.earlier = std::mem::replace(head, index + 1);
        }
    }
}

/// By the high bits, so that a larger table only splits chains.
#[inline(always)]
fn bucket(hash: u64, buckets: usize) -> usize {
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_collide_leave_a_table_that_is_at_most_half_full() {
        let mut names = Names::default();
        names.open();
        let colliding = ["^", "~"].map(String::from);
        for name in colliding
            .into_iter()
            .chain((0..3000).map(|it| it.to_string()))
        {
            names.add(&name, crate::spelling::hash(&name, false), false);
            // Growing by a factor keeps the cost of a name constant.
            assert!(names.heads.len().is_power_of_two());
            assert!(names.entries.capacity() <= names.heads.len() / 2);
        }
        assert_eq!(names.crowded.len(), 1);
    }

    #[test]
    fn no_chain_grows_long_whatever_the_hashes() {
        let hashes: [fn(u64) -> u64; 3] = [|_| 7, |it| it, |it| it << 52];
        for hash in hashes {
            let mut names = Names::default();
            names.open();
            let mut add = |it: u64| names.add(&it.to_string(), hash(it), false);
            assert!((0..3000).all(|it| add(it) == Kin::None));
            assert!((0..3000).all(|it| add(it) == Kin::Repeated));
            let earlier = |link: &usize| Some(names.entries[link.checked_sub(1)?].earlier);
            let links = |&head| std::iter::successors(Some(head), earlier).count() - 1;
            assert!(names.heads.iter().map(links).max() <= Some(LONGEST_CHAIN));
            names.close();
            assert!(names.crowded.is_empty() && names.heads.iter().all(|&it| it == 0));
        }
    }
}
