//! Differences on a varied sample, whose cause and place are known from how it was made.

use std::collections::hash_map::{Entry, HashMap};

use super::causes::Evidence;
use super::readings::{Readings, pairs};
use super::search::Search;
use crate::inputs::Input;
use crate::{Case, Error, Panel};

/// Two oracles that differ even without the change get no cause from it.
pub(super) fn judge(
    Search {
        causes, remedies, ..
    }: &mut Search,
    panel: &mut Panel,
    inputs: &[Input],
    readings: &[Readings],
) -> Result<(), Error> {
    let (oracles, mut unchanged) = (panel.oracles(), HashMap::new());
    for (input, readings) in inputs.iter().zip(readings) {
        let Some(variation) = input.variation() else {
            continue;
        };
        let mut splits = Vec::from_iter(pairs(oracles.len()).filter_map(|it| readings.split(it)));
        if splits.is_empty() {
            continue;
        }
        remedies.add(panel, &input.bytes, None, &splits)?;
        let honest = match unchanged.entry(&variation.honest) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let rows = panel.ask(std::slice::from_ref(&variation.honest), &panel.everyone())?;
                new.insert(Readings::of(&oracles, &variation.honest, &rows[0])?)
            }
        };
        splits.retain(|&it| !honest.show(it));
        remedies.add(panel, &input.bytes, Some(variation.cause), &splits)?;
        let evidence = Evidence {
            case: Case::alone(input.bytes.clone()),
            from: input.to_string(),
            is_unshrunk: true,
            changed_at: input
                .bytes
                .iter()
                .zip(&*variation.honest)
                .take_while(|(a, b)| a == b)
                .count(),
            readings: readings.clone(),
        };
        causes.add_varied(variation, &evidence, &splits);
    }
    Ok(())
}
