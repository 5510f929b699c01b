//! The sizes from which a decoder rejects or misreads a document, found by asking it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::readings::Split;
use crate::conform::{Extent, deviations};
use crate::decoders::Reads;
use crate::inputs::sweeps::{Measure, SCALES, Scale};
use crate::{Error, Guard, Panel};

/// No service could use a lower limit, and most inputs are within it.
const LEAST: u64 = 8;

/// What a guard can limit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Size {
    Depth,
    Members,
    Name,
    String,
    Values,
}

impl Size {
    pub(super) const ALL: &[Self] = &[
        Self::Depth,
        Self::Members,
        Self::Name,
        Self::String,
        Self::Values,
    ];

    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::Depth => "--max-depth",
            Self::Members => "--max-members",
            Self::Name => "--max-name-bytes",
            Self::String => "--max-string-bytes",
            Self::Values => "--max-values",
        }
    }

    pub(super) fn limit_in(self, Guard { rules, limits }: &Guard) -> u64 {
        match self {
            Self::Depth => limits.max_depth(),
            Self::Members => rules.max_members(),
            Self::Name => rules.max_name_bytes(),
            Self::String => limits.max_string_bytes(),
            Self::Values => limits.max_values(),
        }
    }

    /// The limit that bounds `measure`, and how large an input of this `extent` is by that.
    fn for_measure(measure: Measure, extent: &Extent) -> Option<(Self, u64)> {
        let (size, measure) = match measure {
            Measure::Depth | Measure::ObjectDepth => (Self::Depth, Measure::Depth),
            Measure::Members => (Self::Members, measure),
            Measure::NameBytes => (Self::Name, measure),
            Measure::StringBytes => (Self::String, measure),
            Measure::Elements => (Self::Values, measure),
            _ => return None,
        };
        Some((size, extent.get(measure) as u64))
    }
}

/// What is known of one oracle on one scale.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// The largest size that it has read rightly.
    right: u64,
    /// Whether it fails on the next.
    has_ended: bool,
}

#[derive(Default)]
pub(super) struct Sizes(HashMap<(usize, &'static str), Reach>);

impl Sizes {
    /// For each oracle of `splits` whose reach the valid `input` passes, the limit that keeps it out.
    pub(super) fn passed_by(
        &mut self,
        panel: &mut Panel,
        input: &[u8],
        splits: &[Split],
    ) -> Result<BTreeMap<usize, (Size, u64)>, Error> {
        let (extent, mut limits) = (Extent::of(input, Reads::Document), BTreeMap::new());
        let places = BTreeSet::from_iter(splits.iter().flat_map(|it| it.pair));
        for scale in SCALES {
            let found = Size::for_measure(scale.measure, &extent);
            let Some((size, reached)) = found.filter(|it| it.1 > LEAST) else {
                continue;
            };
            for &place in &places {
                let reach = self.reach(panel, place, scale, reached)?;
                if (LEAST..reached).contains(&reach) {
                    let limit = limits.entry(place).or_insert((size, reach));
                    *limit = (size, reach).min(*limit);
                }
            }
        }
        Ok(limits)
    }

    /// The largest size that an oracle reads rightly, if that is below `wanted`.
    fn reach(
        &mut self,
        panel: &mut Panel,
        place: usize,
        scale: &Scale,
        wanted: u64,
    ) -> Result<u64, Error> {
        let oracle = &panel.oracles()[place];
        let reach = self.0.entry((place, scale.name)).or_default();
        if reach.has_ended || reach.right >= wanted || !scale.suits(oracle.reads) {
            return Ok(reach.right);
        }
        let mut is_right = |size: u64| {
            let document = scale.document(size.into());
            let row = panel.ask_one(&document, &[place], false)?;
            let mut found = deviations(oracle, &document, true, &row.answers[place])?;
            // A struct with the samples' fields holds nothing of these documents.
            found.retain(|it| oracle.fields.is_none() || it.law != crate::Law::Misread);
            Ok::<_, Error>(found.is_empty())
        };
        reach.has_ended = !is_right(wanted)?;
        let mut wrong = wanted + u64::from(!reach.has_ended);
        reach.right = if reach.has_ended { reach.right } else { wanted };
        while wrong - reach.right > 1 {
            let middle = reach.right.midpoint(wrong);
            *(if is_right(middle)? {
                &mut reach.right
            } else {
                &mut wrong
            }) = middle;
        }
        Ok(reach.right)
    }
}
