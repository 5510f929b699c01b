//! What a report says of coverage.

use jsontally_oracles::text::quantity;
use jsontally_report::fuzz::{Coverage, Fuzzing};

/// Beyond these, the oracles without coverage are only counted.
const NAMED_ORACLES: usize = 3;

/// Whose code steered the run, and how its coverage grew. Empty if it was no run of `fuzz`.
pub fn notes(fuzzing: Option<&Fuzzing>) -> Vec<String> {
    let Some(fuzzing) = fuzzing else {
        return Vec::new();
    };
    let mut notes = Vec::from_iter(fuzzing.coverage.iter().filter_map(growth));
    let blind = fuzzing.coverage.iter().filter(|it| it.growth.is_empty());
    let names = match Vec::from_iter(blind.map(|it| &*it.oracle)) {
        names if names.len() > NAMED_ORACLES => quantity(names.len(), "oracle"),
        names => names.join(", "),
    };
    notes.extend(
        (!names.is_empty())
            .then(|| format!("no coverage from {names}, whose answers alone steered the run")),
    );
    notes.push(format!(
        "made {} in {:.1} s from seed {}, and added {} to the corpus",
        quantity(fuzzing.inputs, "input"),
        fuzzing.seconds,
        fuzzing.seed,
        fuzzing.added
    ));
    notes
}

fn growth(Coverage { oracle, growth }: &Coverage) -> Option<String> {
    let start = growth
        .first()
        .filter(|it| it.inputs == 0)
        .map_or(0, |it| it.points);
    let end = match growth.last()? {
        last if last.inputs == 0 => "no new input added any".to_owned(),
        last => format!(
            "{} after {:.1} s, when the last was added",
            last.points, last.seconds
        ),
    };
    let start = quantity(start, "point");
    Some(format!(
        "coverage of {oracle}: {start} from the probes and the corpus, and {end}"
    ))
}
