//! What section 9 of RFC 8259 lets a decoder reject, as it was measured.

use std::collections::BTreeSet;

use super::exam::Exam;
use super::extent::Extent;
use super::rows::{Origin, row};
use crate::inputs::sweeps::{Measure, Packing, Place, Scale};

/// How many runs of characters a row names.
const SHOWN_RUNS: usize = 8;

/// An escaped surrogate pair.
const BYTES_PER_CHARACTER: u128 = 12;

/// No sweep goes further, so none can have measured a limit past this.
const SWEPT_BYTES: u128 = 1 << 20;

#[derive(Default)]
pub(super) struct Limits {
    sizes: Vec<Size>,
    /// For each [`Place`], those that it rejects raw and those that it rejects as escapes.
    pub(super) characters: [[BTreeSet<char>; 2]; 2],
}

struct Size {
    id: &'static str,
    measure: Measure,
    /// That of the smallest document that was rejected, and its length.
    rejected: u128,
    bytes: u128,
}

impl Limits {
    /// The ids of the rows that explain a rejection of a document.
    pub(super) fn reached_by<'a>(
        &'a self,
        extent: &'a Extent,
    ) -> impl Iterator<Item = &'static str> {
        let sizes = self
            .sizes
            .iter()
            .filter(|it| extent.get(it.measure) >= it.rejected);
        let places = [Place::String, Place::Name].into_iter();
        let places = places.filter(|&it| {
            !self.characters[it as usize][0].is_disjoint(&extent.characters[it as usize])
        });
        sizes.map(|it| it.id).chain(places.map(id_of))
    }

    /// A limit on one array or object may really be one on all the values of a document. One on
    /// depth may be the end of a stack, which another shape reaches a little sooner.
    fn perhaps_reached_by(&self, extent: &Extent) -> Option<&'static str> {
        let is_reached = |it: &&Size| match it.measure {
            Measure::Elements | Measure::Members => extent.values >= it.rejected,
            Measure::Depth | Measure::ObjectDepth => {
                extent.get(Measure::Depth) >= it.rejected - it.rejected / 16
            }
            _ => false,
        };
        self.sizes.iter().find(is_reached).map(|it| it.id)
    }

    /// Documents that stay within them.
    pub(super) fn packing(&self) -> Packing {
        let most = |measures: [Measure; 2], divisor: u128, usual: usize| {
            let sizes = self
                .sizes
                .iter()
                .filter(|it| measures.contains(&it.measure));
            sizes
                .map(|it| ((it.rejected - 1) / divisor).max(1) as usize)
                .fold(usual, usize::min)
        };
        let characters = most(
            [Measure::StringBytes, Measure::NameBytes],
            BYTES_PER_CHARACTER,
            Packing::USUAL.characters,
        );
        let values = most(
            [Measure::Elements, Measure::Members],
            6,
            Packing::USUAL.values,
        );
        let values = most(
            [Measure::Bytes; 2],
            BYTES_PER_CHARACTER * characters as u128 + 16,
            values,
        );
        Packing { values, characters }
    }
}

impl Exam<'_> {
    /// `most` is the last size that it accepts, and `rejected` the extent of the next.
    pub(super) fn add_limit(&mut self, scale: &Scale, most: u128, rejected: &Extent) {
        let accepted = Extent::of(&scale.document(most), self.oracle.reads);
        let (bytes, sizes) = (rejected.get(Measure::Bytes), &mut self.limits.sizes);
        // Whitespace and a string that end at the same length show a limit on the document.
        if let [size] = &mut **sizes
            && (size.measure, scale.measure, size.bytes)
                == (Measure::Whitespace, Measure::StringBytes, bytes)
        {
            (size.id, size.measure, size.rejected) = ("size", Measure::Bytes, bytes);
            let row = &mut self.report.limits[0];
            (row.id, row.most) = (size.id.into(), Some((bytes - 1).to_string()));
            row.detail = format!("accepts up to {} bytes in a document", bytes - 1);
        }
        let is_the_same = |it: &Size| {
            (accepted.get(it.measure) + 1..=rejected.get(it.measure)).contains(&it.rejected)
        };
        if let Some(same) = sizes
            .iter()
            .find(|it| accepted.get(it.measure) < u128::MAX && is_the_same(it))
        {
            if (same.measure, scale.measure) == (Measure::Depth, Measure::ObjectDepth) {
                let rows = self.report.limits.iter_mut().filter(|it| it.id == same.id);
                rows.for_each(|it| it.detail = format!("accepts up to {most} levels of nesting"));
            }
            return;
        }
        let (id, measure) = (scale.name, scale.measure);
        sizes.push(Size {
            id,
            measure,
            rejected: rejected.get(measure),
            bytes,
        });
        let detail = format!("accepts up to {}", scale.what(most));
        let mut row = row(
            id,
            detail,
            &scale.document(most + 1),
            None,
            &Origin::axis(id),
        );
        row.most = Some(most.to_string());
        self.report.limits.push(row);
    }

    /// Says whether a limit explains a rejection, and notes that in its row.
    pub(super) fn is_past_a_limit(&mut self, extent: &Extent, origin: &Origin) -> bool {
        let ids = Vec::from_iter(self.limits.reached_by(extent));
        origin.note_in(
            self.report
                .limits
                .iter_mut()
                .filter(|it| ids.contains(&&*it.id)),
        );
        !ids.is_empty()
    }

    /// The same for an input that no smaller one could stand in for.
    pub(super) fn is_perhaps_past_a_limit(&mut self, input: &[u8], origin: &Origin) -> bool {
        let extent = Extent::of(input, self.oracle.reads);
        let id = match self.limits.perhaps_reached_by(&extent) {
            Some(id) => id,
            None if extent.get(Measure::Bytes) > SWEPT_BYTES => "past-the-sweeps",
            None => return false,
        };
        let rows = &mut self.report.limits;
        if !rows.iter().any(|it| it.id == id) {
            rows.push(row(
                id,
                "rejects a document that is larger than any sweep".into(),
                input,
                None,
                origin,
            ));
        }
        origin.note_in(rows.iter_mut().filter(|it| it.id == id));
        true
    }

    pub(super) fn report_characters(&mut self) {
        for (place, noun, after) in [
            (Place::String, "strings", "]"),
            (Place::Name, "names", ":1}"),
        ] {
            let [raw, escaped] = &self.limits.characters[place as usize];
            let Some(&first) = raw.first() else { continue };
            let unless = if raw.is_subset(escaped) {
                ""
            } else {
                ", where they are not escaped"
            };
            let detail = format!("rejects {} in {noun}{unless}", runs(raw));
            let before = if place == Place::Name { '{' } else { '[' };
            let input = format!("{before}{}{after}", serde_json::json!(first));
            self.report.limits.push(row(
                id_of(place),
                detail,
                input.as_bytes(),
                None,
                &Origin::axis("characters"),
            ));
        }
    }
}

fn id_of(place: Place) -> &'static str {
    match place {
        Place::String => "characters-in-strings",
        Place::Name => "characters-in-names",
    }
}

fn runs(characters: &BTreeSet<char>) -> String {
    let characters = Vec::from_iter(characters.iter().copied());
    let runs = Vec::from_iter(characters.chunk_by(|&a, &b| (a..b).count() == 1));
    let shown = runs.iter().take(SHOWN_RUNS).map(|run| match run {
        [first, .., last] => format!("U+{:04X} to U+{:04X}", *first as u32, *last as u32),
        _ => format!("U+{:04X}", run[0] as u32),
    });
    let more = runs
        .iter()
        .skip(SHOWN_RUNS)
        .map(|it| it.len())
        .sum::<usize>();
    Vec::from_iter(shown.chain((more > 0).then(|| format!("and {more} more")))).join(", ")
}
