//! Validates the order of tokens. Only brackets are visited one by one; the rest follows from the
//! token before and the container that it is in.

use crate::HazardKind;
use crate::block::bytes::Bytes;
use crate::block::carry::{Carry, History};
use crate::block::strings::Strings;
use crate::block::word::Word;
use crate::nesting::Nesting;

#[derive(Clone, Debug, Default)]
pub(super) struct StructureCarries {
    nesting: Nesting,
    value_end: History,
    to_name: Carry,
    through_name: Carry,
    to_colon: Carry,
    to_value: Carry,
    to_separator: Carry,
}

/// What the stack says about each byte.
struct Containers<W> {
    in_object: W,
    in_none: W,
    mismatched: W,
    too_deep: W,
}

impl StructureCarries {
    /// Marks the misplaced tokens, and the openers that nest too deep.
    #[inline(always)]
    pub(super) fn faults<W: Word>(
        &mut self,
        bytes: &Bytes<W>,
        strings: &Strings<W>,
        past_scalars: W,
    ) -> (W, W) {
        let (len, space) = (bytes.len, bytes.whitespace());
        let openers = bytes.openers() & strings.outside;
        let closers = bytes.closers() & strings.outside;
        let commas = bytes.are(b',') & strings.outside;
        let colons = bytes.are(b':') & strings.outside;
        let curly = bytes.planes[5];
        let containers = self.containers(openers, closers, curly);

        let before_names = openers & curly | commas & containers.in_object;
        let names = self.to_name.next(before_names, space, len);
        let name_ends = (self.through_name).next(names & strings.opening, strings.content, len);
        let expected_colons = self.to_colon.next(name_ends, space, len);
        let after_separators = self.to_value.next(commas | colons, space, len);

        let value_ends = strings.closing & !name_ends | closers;
        let past_values = self.value_end.after(value_ends, len) | past_scalars;
        let separators = (self.to_separator).skip(past_values & !containers.in_none, space, len);

        let misplaced = names & !(strings.opening | closers)
            | expected_colons ^ colons
            | after_separators & closers
            | separators & !(commas | closers)
            | commas & !separators
            | past_values & containers.in_none & !space;
        (misplaced | containers.mismatched, containers.too_deep)
    }

    #[inline(always)]
    fn containers<W: Word>(&mut self, openers: W, closers: W, curly: W) -> Containers<W> {
        let (openers, closers, curly) = (openers.lanes(), closers.lanes(), curly.lanes());
        let [mut in_object, mut in_none, mut mismatched, mut too_deep] = [W::zero().lanes(); 4];
        let nesting = &mut self.nesting;
        'lanes: for lane in 0..W::LANES {
            let (opening, curly) = (openers.as_ref()[lane], curly.as_ref()[lane]);
            let mut brackets = opening | closers.as_ref()[lane];
            let (mut object, mut none) = (fill(nesting.in_object()), fill(nesting.is_empty()));
            let mut moved = Ok(());
            while brackets != 0 && moved.is_ok() {
                let bracket = brackets & brackets.wrapping_neg();
                brackets ^= bracket;
                moved = match opening & bracket {
                    0 => nesting.close(curly & bracket != 0),
                    _ => nesting.open(curly & bracket != 0),
                };
                match moved {
                    Ok(()) => {}
                    Err(HazardKind::TooDeep) => too_deep.as_mut()[lane] = bracket,
                    Err(_) => mismatched.as_mut()[lane] = bracket,
                }
                let later = bracket ^ bracket.wrapping_neg();
                object = object & !later | fill(nesting.in_object()) & later;
                none = none & !later | fill(nesting.is_empty()) & later;
            }
            (in_object.as_mut()[lane], in_none.as_mut()[lane]) = (object, none);
            if moved.is_err() {
                break 'lanes;
            }
        }
        Containers {
            in_object: W::from_lanes(in_object),
            in_none: W::from_lanes(in_none),
            mismatched: W::from_lanes(mismatched),
            too_deep: W::from_lanes(too_deep),
        }
    }
}

#[inline(always)]
fn fill(bit: bool) -> u64 {
    u64::from(bit).wrapping_neg()
}
