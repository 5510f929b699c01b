//! Valid JSON along each axis on which a decoder can go wrong.
//!
//! A [`Scale`] is one shape at many sizes. A [`List`] is many values, packed into few documents.
//! Nearly every document is an object with the member `v`, so that a struct reads it too.

mod characters;
mod numbers;
mod scales;
mod texts;

use std::ops::Range;
use std::sync::LazyLock;

pub(crate) use characters::{Characters, Place};
pub(crate) use scales::{Measure, SCALES, Scale, VARIANTS};
pub(crate) use texts::documents;

/// In the order in which they are tried.
pub(crate) static LISTS: LazyLock<Vec<List>> = LazyLock::new(|| {
    let characters = Characters::all().map(|it| (it.name(), Items::Characters(it)));
    let values = [
        ("numbers", numbers::all()),
        ("lookalikes", texts::lookalikes()),
        ("special-names", texts::special_names()),
        ("similar-names", texts::similar_names()),
    ];
    let values = values.map(|(name, values)| (name, Items::Values(values)));
    Vec::from_iter(
        characters
            .chain(values)
            .map(|(name, items)| List { name, items }),
    )
});

/// Values or characters, each of which can be tried alone.
pub(crate) struct List {
    /// Baselines store it.
    pub(crate) name: &'static str,
    pub(crate) items: Items,
}

pub(crate) enum Items {
    Characters(Characters),
    Values(Vec<String>),
}

/// How much goes into one document.
#[derive(Clone, Copy)]
pub(crate) struct Packing {
    pub(crate) values: usize,
    /// For one string.
    pub(crate) characters: usize,
}

impl Packing {
    pub(crate) const USUAL: Self = Self {
        values: 256,
        characters: 16,
    };
}

impl List {
    /// The items of each document.
    pub(crate) fn packs(&self, packing: Packing) -> impl Iterator<Item = Range<usize>> + use<> {
        let (items, step) = match &self.items {
            Items::Characters(it) => (it.len(), packing.values * it.in_a_string(packing)),
            Items::Values(values) => (values.len(), packing.values),
        };
        (0..items)
            .step_by(step)
            .map(move |start| start..items.min(start + step))
    }

    pub(crate) fn document(&self, items: Range<usize>, packing: Packing) -> Vec<u8> {
        in_an_array(&self.values(items, packing))
    }

    fn values(&self, items: Range<usize>, packing: Packing) -> Vec<u8> {
        match &self.items {
            Items::Characters(characters) => characters.values(items, packing),
            Items::Values(values) => values[items].join(",").into(),
        }
    }
}

/// Every document, as it is before any search.
pub(crate) fn all() -> impl Iterator<Item = Vec<u8>> {
    let scales = SCALES
        .iter()
        .chain(VARIANTS)
        .flat_map(|it| it.sizes().into_iter().map(|size| it.document(size)));
    let lists = LISTS.iter().flat_map(|list| {
        (list.packs(Packing::USUAL)).map(|items| list.document(items, Packing::USUAL))
    });
    scales.chain(lists)
}

/// A few sizes of each scale, smallest first.
pub(crate) fn some_sizes() -> impl Iterator<Item = Vec<u8>> {
    SCALES
        .iter()
        .chain(VARIANTS)
        .flat_map(|it| it.few_sizes().map(|size| it.document(size)))
}

/// Short items from all over each list. The step is prime, so it keeps to no one column of a table.
pub(crate) fn some_items() -> impl Iterator<Item = Vec<u8>> {
    const ITEMS: usize = 600;
    const SHORT_BYTES: usize = 32;
    // What a cache does shows only among very many.
    let lists = LISTS.iter().filter(|it| it.name != "similar-names");
    lists.flat_map(|list| {
        let items = list.packs(Packing::USUAL).last().map_or(0, |it| it.end);
        let is_prime = |step: &usize| (2..*step).all(|it| !step.is_multiple_of(it));
        let step = (items.div_ceil(ITEMS)..).find(is_prime).unwrap_or(1);
        let values = (0..items)
            .step_by(step)
            .map(|at| list.values(at..at + 1, Packing::USUAL));
        let values = Vec::from_iter(values.filter(|it| it.len() <= SHORT_BYTES));
        Vec::from_iter(values.chunks(32).map(|it| in_an_array(&it.join(&b','))))
    })
}

fn in_an_array(values: &[u8]) -> Vec<u8> {
    [br#"{"v":["#, values, b"]}"].concat()
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::laws::recognise_document;

    #[test]
    fn every_document_is_valid_json() {
        for document in all()
            .chain(some_sizes())
            .chain(some_items())
            .chain(documents())
        {
            assert!(
                recognise_document(&document).is_some(),
                "{}",
                crate::text::excerpt(&document)
            );
        }
    }

    #[test]
    fn every_code_point_stands_in_each_place_in_each_spelling() {
        let lists = LISTS
            .iter()
            .filter(|it| matches!(it.items, Items::Characters(it) if !it.is_alone));
        assert_eq!(lists.clone().count(), 4);
        for list in lists {
            let mut seen = HashSet::new();
            for items in list.packs(Packing::USUAL) {
                let document = list.document(items, Packing::USUAL);
                assert!(document.is_ascii() || list.name.starts_with("raw"));
                let document: serde_json::Value = serde_json::from_slice(&document).unwrap();
                for value in document["v"].as_array().unwrap() {
                    let name = value.as_object().and_then(|it| it.keys().next());
                    assert_eq!(name.is_some(), list.name.ends_with("names"));
                    seen.extend(name.map(|it| &**it).or(value.as_str()).unwrap().chars());
                }
            }
            assert_eq!(seen.len(), ('\0'..=char::MAX).count(), "{}", list.name);
        }
    }
}
