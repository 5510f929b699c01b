//! Why a file's count may not be what its user takes it for.

use jsontally::framing;
use jsontally::{Counter, Dialect, Hazard, HazardKind, Limits, Tally};

use crate::compression;

/// The strict dialect does not validate, so a lenient counter reads along to say what is not JSON.
pub const VALIDATING: Limits = Limits::NONE.with_dialect(Dialect::Lenient);

/// Two more documents can follow a whole one, and nothing that is still open.
const MORE_DOCUMENTS: &[u8] = b"\n0 0";

pub fn compression(start: &[u8]) -> Option<String> {
    let name = compression::format(start)?;
    Some(format!(
        "this is {name} data, so a count would say nothing of the JSON in it; \
         use `{name} -dc FILE | jsontally count`"
    ))
}

/// The text of `error`, which first says that the file is not JSON if the validator `found` so.
pub fn refusal(error: &framing::Error, found: Option<Hazard>) -> String {
    let rules_out_json = |hazard: &Hazard| hazard.kind.rules_out_json();
    let own = error.refusal().and_then(|it| it.tally().hazard);
    let text = error.to_string();
    match (own.filter(rules_out_json), found.filter(rules_out_json)) {
        (None, Some(hazard)) if error.breach().is_none() => {
            let rest = text.replacen("the JSON passes", "it passes", 1);
            format!("the input is not JSON ({hazard}), and {rest}")
        }
        _ => text,
    }
}

/// Whether `validator` is far enough from its limits for [`not_whole_json`].
pub fn can_tell(mut validator: Counter) -> bool {
    validator.feed(MORE_DOCUMENTS).is_ok()
}

/// Whether `validator` has read one or more whole documents, and nothing else.
pub fn is_whole(mut validator: Counter) -> bool {
    validator.tally().values > 0
        && validator.feed(MORE_DOCUMENTS).is_ok()
        && validator.tally().hazard.is_none()
}

/// Why the file that `validator` has read, all but `spared` valid bytes, is not whole JSON.
pub fn not_whole_json(mut validator: Counter, spared: u64) -> Option<String> {
    let not_json = |tally: Tally| tally.hazard.filter(|it| it.kind == HazardKind::NotJson);
    let tally = validator.tally();
    if let Some(Hazard { offset, .. }) = not_json(tally) {
        let offset = offset + spared;
        return Some(format!(
            "this is not JSON in UTF-8 at offset {offset}; a decoder that accepts it may build more, \
             so count with --dialect lenient"
        ));
    }
    if tally.values == 0 {
        return Some("it is empty: it holds no JSON value".into());
    }
    validator.feed(MORE_DOCUMENTS).ok()?;
    not_json(validator.tally()).map(|_| "this is not whole JSON: it is cut short".into())
}
