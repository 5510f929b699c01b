//! What a valid document has that a decoder may set a limit on, or that the RFC leaves open.

use std::collections::BTreeSet;

use super::choices::Question;
use super::compare::{has_lone_surrogate, members};
use super::number::{SAFE_INTEGER, is_integer};
use crate::decoders::Reads;
use crate::diff::WANTED;
use crate::inputs::sweeps::{Measure, Place};
use crate::laws::recognise_document;
use crate::number::Decimal;
use crate::text::tokens;
use crate::tree::Tree;

#[derive(Default)]
pub(crate) struct Extent {
    most: [u128; Measure::Small as usize + 1],
    pub(super) values: u128,
    /// Those of each [`Place`].
    pub(super) characters: [BTreeSet<char>; 2],
    pub(super) questions: BTreeSet<Question>,
}

impl Extent {
    pub(crate) fn of(valid: &[u8], reads: Reads) -> Self {
        let (tree, mut extent) = (Tree::of(valid), Self::default());
        let held = recognise_document(valid).unwrap_or_default();
        extent.values = held.values.into();
        extent.reaches(Measure::Bytes, valid.len() as u128);
        extent.reaches(Measure::Depth, held.depth.into());
        extent.reaches(Measure::NumberBytes, held.longest_number.into());
        let (mut end, mut objects) = (0, 0);
        for token in tokens(valid).chain([valid.len()].map(|it| it..it)) {
            extent.reaches(Measure::Whitespace, (token.start - end) as u128);
            end = token.end;
            match valid.get(token.start) {
                Some(b'{') => objects += 1,
                Some(b'}') => objects -= 1,
                _ => {}
            }
            extent.reaches(Measure::ObjectDepth, objects);
        }
        for node in 0..tree.len() {
            match tree.text(node) {
                [b'[', ..] => {
                    extent.reaches(Measure::Elements, tree.children(node).count() as u128)
                }
                [b'{', ..] => {
                    let members = members(&tree, node);
                    extent.reaches(Measure::Members, members.len() as u128);
                    extent.raises(
                        Question::RepeatedName,
                        members.windows(2).any(|it| it[0].0 == it[1].0),
                    );
                }
                [b'"', text @ .., _] => {
                    let (place, measure) = match valid[tree.span(node).end..].trim_ascii_start() {
                        [b':', ..] => (Place::Name, Measure::NameBytes),
                        _ => (Place::String, Measure::StringBytes),
                    };
                    let content = tree.content(node);
                    extent.reaches(measure, text.len() as u128);
                    extent.raises(Question::LoneSurrogate, has_lone_surrogate(&content));
                    extent.characters[place as usize]
                        .extend(content.utf8_chunks().flat_map(|it| it.valid().chars()));
                }
                word => extent.number(&String::from_utf8_lossy(word)),
            }
        }
        let is_only_the_field = tree.len() == 3 && *tree.content(1) == *WANTED;
        let field = String::from_utf8_lossy(tree.text(tree.len() - 1));
        let fits = match reads {
            Reads::Integer => {
                is_only_the_field
                    && field != "-0"
                    && Decimal::parse(&field).is_some()
                    && is_integer(&field)
            }
            Reads::Text => is_only_the_field && field.starts_with('"'),
            _ => true,
        };
        extent.raises(Question::OtherType, !fits);
        extent
    }

    pub(crate) fn get(&self, measure: Measure) -> u128 {
        self.most[measure as usize]
    }

    fn reaches(&mut self, measure: Measure, size: u128) {
        self.most[measure as usize] = self.get(measure).max(size);
    }

    fn raises(&mut self, question: Question, does: bool) {
        self.questions.extend(does.then_some(question));
    }

    fn number(&mut self, word: &str) {
        let Some(decimal) = Decimal::parse(word) else {
            return;
        };
        self.reaches(Measure::Precision, decimal.digits.len() as u128);
        let nearest = decimal.nearest().abs();
        self.raises(
            Question::LargeInteger,
            is_integer(word) && nearest > SAFE_INTEGER,
        );
        self.raises(Question::Overflow, nearest.is_infinite());
        self.raises(
            Question::Underflow,
            nearest == 0.0 && !decimal.digits.is_empty(),
        );
        let mut signed = |number: &str, [positive, negative]: [Measure; 2]| {
            let size = number
                .trim_start_matches(['+', '-'])
                .parse()
                .unwrap_or(u128::MAX);
            self.reaches(
                if number.starts_with('-') {
                    negative
                } else {
                    positive
                },
                size,
            );
        };
        let powers = [Measure::Large, Measure::Small];
        match word.split_once(['e', 'E']) {
            Some((_, exponent)) => signed(exponent, powers),
            None if is_integer(word) => signed(word, [Measure::Positive, Measure::Negative]),
            None => {}
        }
        if !decimal.digits.is_empty() {
            // Away from 1, since a limit lies somewhere between two powers.
            let power = decimal.exponent + decimal.digits.len() as i128 - 1;
            signed(
                &(power + i128::from(power >= 0 && decimal.digits != "1")).to_string(),
                powers,
            );
        }
    }
}
