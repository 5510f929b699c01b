//! A body or one of its parts, counted in each way that its type lets a service read it.

use std::boxed::Box;

use super::document::{Document, Reach};
use super::error::{Doubt, Place};
use super::form::Form;
use super::forms::Forms;
use super::media::Layout;
use super::wary::Wary;
use crate::{Limits, Refusal, Tally};

#[derive(Clone)]
pub(super) struct Readings {
    pub(super) whole: Document,
    records: Records,
}

#[derive(Clone)]
enum Records {
    None,
    Separated(Box<Wary>),
    Fields(Box<Forms>),
}

impl Records {
    fn new(layout: Layout, limits: Limits) -> Self {
        match layout {
            Layout::Other | Layout::Json | Layout::Multipart => Self::None,
            Layout::Form => Self::Fields(Box::new(Forms::new(Form::new(limits)))),
            Layout::Undeclared => Self::Fields(Box::new(Forms::new(Form::undeclared(limits)))),
            _ => Wary::new(layout, limits).map_or(Self::None, |it| Self::Separated(Box::new(it))),
        }
    }
}

impl Readings {
    pub(super) fn new(layout: Layout, limits: Limits, reach: Reach) -> Self {
        Self {
            whole: Document::new(limits, reach),
            records: Records::new(layout, limits),
        }
    }

    /// Starts on the next part.
    pub(super) fn restart(&mut self, layout: Layout, limits: Limits) {
        let is_json = layout == Layout::Json;
        (self.whole).restart(if is_json {
            Reach::End
        } else {
            Reach::of(limits)
        });
        self.records = Records::new(layout, limits);
    }

    pub(super) fn feed(&mut self, chunk: &[u8], is_last: bool) {
        if is_last {
            self.whole.complete(chunk);
        } else {
            self.whole.feed(chunk);
        }
        match &mut self.records {
            Records::Separated(records) => records.feed(chunk),
            Records::Fields(forms) => forms.feed(chunk),
            Records::None => {}
        }
    }

    pub(super) fn verdict(&mut self) -> Result<(), Refusal> {
        let by_records = match &mut self.records {
            Records::None => None,
            Records::Separated(it) => it.tallies.verdict().err().and_then(|it| it.refusal()),
            Records::Fields(forms) => forms.verdict.err(),
        };
        self.whole.verdict().and(by_records.map_or(Ok(()), Err))
    }

    /// The values and the hazard of the reading that counts higher, as of the last verdict.
    pub(super) fn tally(&self) -> Tally {
        let whole = self.whole.tally();
        let by_records = match &self.records {
            Records::None => return whole,
            Records::Separated(it) => Tally::new(it.tallies.values(), 0, it.tallies.own().hazard),
            Records::Fields(forms) => forms.tally(),
        };
        higher(whole, by_records)
    }

    /// The current record.
    pub(super) fn place(&self, is_total: bool) -> Option<Place> {
        match &self.records {
            Records::None => None,
            Records::Separated(records) => Some(records.tallies.place(is_total)),
            Records::Fields(forms) => {
                let (doubt, is_to_blame) = match forms.is_declared() {
                    true => (Doubt::Form, true),
                    false if is_total => {
                        let is_higher = forms.tally().values > self.whole.tally().values;
                        (Doubt::Undeclared, is_higher)
                    }
                    false => (Doubt::Undeclared, self.whole.clone().verdict().is_ok()),
                };
                is_to_blame.then(|| Place {
                    record: forms.number(),
                    is_total,
                    doubt: Some(doubt),
                })
            }
        }
    }
}

pub(super) fn higher(whole: Tally, by_records: Tally) -> Tally {
    std::cmp::max_by_key(whole, by_records, |tally| tally.values)
}
