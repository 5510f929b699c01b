//! How names are compared.

use casefold::simple_fold_char;

const ONES: u64 = u64::MAX / 0xFF;
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// The same for names that are equal, or if it `folds` similar. Anyone can make two collide.
#[inline(always)]
pub(crate) fn hash(name: &str, folds: bool) -> u64 {
    match hash_of_bytes(name.as_bytes()) {
        (_, false) if folds => hash_of_bytes(folded(name).as_bytes()).0,
        (hash, _) => hash,
    }
}

/// It ignores ASCII's case, and also says whether all the bytes are ASCII.
#[inline(always)]
fn hash_of_bytes(bytes: &[u8]) -> (u64, bool) {
    let (mut hash, mut bits) = (bytes.len() as u64, 0);
    let mut add = |word: u64| {
        let lower = word | (word & (ONES * 0x40)) >> 1;
        hash = (hash.rotate_left(29) ^ lower).wrapping_mul(MULTIPLIER);
        bits |= word;
    };
    let half = |it: &[u8; 4]| u64::from(u32::from_le_bytes(*it));
    if let Some(last) = bytes.last_chunk() {
        let words = bytes[..bytes.len() - 1].as_chunks().0;
        words.iter().for_each(|it| add(u64::from_le_bytes(*it)));
        add(u64::from_le_bytes(*last));
    } else if let (Some(first), Some(last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        add(half(first) << 32 | half(last));
    } else if let (Some(&first), Some(&last)) = (bytes.first(), bytes.last()) {
        add(half(&[0, first, bytes[bytes.len() / 2], last]));
    }
    (hash, bits & (ONES * 0x80) == 0)
}

pub(crate) fn folded(name: &str) -> String {
    casefold::simple_fold(name.into())
}

pub(crate) fn are_similar(name: &str, other: &str) -> bool {
    (name.chars().map(simple_fold_char)).eq(other.chars().map(simple_fold_char))
}

/// Whether a runtime acts on `name`. `owner` names the member whose value is its object.
#[inline(always)]
pub(crate) fn is_special<'a>(name: &str, owner: impl FnOnce() -> Option<&'a str>) -> bool {
    match name {
        // JavaScript's merges and assignments, and Ruby's `JSON.load`.
        "__proto__" | "json_class" => true,
        "prototype" => owner() == Some("constructor"),
        _ => name.starts_with("$serde_json::private::"),
    }
}

/// The names that a service reads, in the order of their hashes.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct KnownNames(Vec<(u64, String)>);

impl KnownNames {
    pub(crate) fn of(names: impl Iterator<Item = String>) -> Option<Self> {
        let mut names = Vec::from_iter(names.map(|it| (hash(&it, true), it)));
        names.sort_unstable();
        names.dedup();
        (!names.is_empty()).then_some(Self(names))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| &*it.1)
    }

    /// Whether `name` is similar to one of them, and is none of them.
    #[inline]
    pub(crate) fn is_misspelt(&self, name: &str, hash: u64) -> bool {
        let from = &self.0[self.0.partition_point(|it| it.0 < hash)..];
        let alike = || from.iter().take_while(|it| it.0 == hash);
        alike().all(|it| it.1 != name) && alike().any(|it| are_similar(&it.1, name))
    }
}
