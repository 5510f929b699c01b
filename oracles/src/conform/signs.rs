//! What is unusual where an input is misread, by which one fault is known on many inputs.

use super::compare::{Deviation, Part};
use crate::Law;
use crate::diff::{Feature, Features, survey};

/// In a document of this size, whatever is unusual is likely to matter.
const SMALL_BYTES: usize = 64;

pub(super) struct Signs {
    /// `None` if the part is plain, and the features are those of the document around it.
    part: Option<Part>,
    pub(super) features: Features,
    /// Of a deviation that was found on a scale, the length of the part.
    pub(super) least_bytes: Option<usize>,
}

impl Signs {
    pub(super) fn of(input: &[u8], deviation: &Deviation, is_on_a_scale: bool) -> Self {
        let own = in_the_part(input, deviation);
        let around = (own == Features::NONE).then(|| around(input, deviation));
        let around = around.filter(|it| *it != Features::NONE);
        Self {
            part: around.is_none().then_some(deviation.part),
            features: around.unwrap_or(own),
            least_bytes: is_on_a_scale.then(|| deviation.written.len()),
        }
    }

    /// Whether another deviation has at least these.
    pub(super) fn are_in(&self, input: &[u8], deviation: &Deviation) -> bool {
        let Some(part) = self.part else {
            return around(input, deviation).includes(self.features);
        };
        let has_features = self.features != Features::NONE;
        let is_as_long = match self.least_bytes {
            // The size at which crashes start is not searched for.
            Some(least) => {
                deviation.written.len() >= least || has_features && deviation.law == Law::Crash
            }
            None => has_features,
        };
        part == deviation.part
            && is_as_long
            && in_the_part(input, deviation).includes(self.features)
    }
}

pub(super) fn in_the_part(input: &[u8], deviation: &Deviation) -> Features {
    let features = survey(&input[deviation.written.clone()]).features;
    match deviation.part {
        Part::Document => without_filling(features),
        _ => without_filling(features).without(Feature::TopLevelScalar),
    }
}

/// Of a larger document, only the depth at which an array or object stands.
fn around(input: &[u8], deviation: &Deviation) -> Features {
    let deep = Features::only(Feature::Depth);
    let before = &input[..deviation.written.start];
    match deviation.part {
        _ if input.len() <= SMALL_BYTES => {
            without_filling(survey(input).features).without(Feature::TopLevelScalar)
        }
        Part::Structure if before.len() < 1 << 16 && survey(before).features.includes(deep) => deep,
        _ => Features::NONE,
    }
}

/// These stand where any value would do.
fn without_filling(features: Features) -> Features {
    features
        .without(Feature::Literal)
        .without(Feature::EmptyContainer)
}
