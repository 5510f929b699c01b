//! The model that bounds each real decoder.

use anyhow::{Context, Result};
use jsontally_oracles::OracleInfo;
use jsontally_theorems::model::*;

/// Each decoder, and the ways of running it that need another model than the rest. A model that is
/// more generous than it has to be would hide a new habit.
const ASSIGNED: &[(&str, &Model)] = &[
    ("serde_json", &RFC_8259),
    ("serde_json/value", &REPARSING),
    ("serde_json/stream", &STREAM),
    ("serde_json/loop", &STREAM),
    ("serde_json/struct", &LAX),
    ("simd-json", &RFC_8259),
    ("sonic-rs", &RFC_8259),
    ("sonic-rs/stream", &LAX),
    ("sonic-rs/struct", &SKIPPING),
    ("sonic-rs/get", &LOOKUP),
    ("sonic-rs/get-index", &SKIPPING),
    ("jiter", &RFC_8259),
    ("jiter/inf-nan", &NON_FINITE),
    ("json5", &FORGIVING),
    ("go", &LAX),
    ("node", &LAX),
    ("python", &PYTHON),
    ("jackson", &TRANSCODING),
    ("gson", &FORGIVING),
    ("orjson", &RFC_8259),
    ("ujson", &PYTHON),
    ("msgspec", &RFC_8259),
    ("pydantic-core", &NON_FINITE),
    ("ruby", &FORGIVING),
    ("oj", &FORGIVING),
    ("php", &RFC_8259),
    ("cjson", &LAX),
    ("jansson", &LAX),
    ("json-c", &FORGIVING),
    ("yajl", &FORGIVING),
    ("yajl/events", &LAX),
    ("rapidjson", &LAX),
    ("nlohmann", &RFC_8259),
    ("simdjson", &RFC_8259),
];

/// The name of an oracle or a decoder, and its model.
pub type Assignment = (String, &'static Model);

/// The model of `oracle`: from `chosen` before the table, and by its way before its decoder.
pub fn model_of(oracle: &OracleInfo, chosen: &[Assignment]) -> Option<&'static Model> {
    let find = |table: &[(&str, &'static Model)]| {
        let named = |name| table.iter().find(|(it, _)| it == name);
        let entry = named(&oracle.name).or_else(|| named(&oracle.decoder));
        entry.map(|&(_, model)| model)
    };
    let chosen = Vec::from_iter(chosen.iter().map(|(name, model)| (&**name, *model)));
    find(&chosen).or_else(|| find(ASSIGNED))
}

pub fn parse(text: &str) -> Result<Assignment> {
    let (name, model) = text.split_once('=').context("it has no `=`")?;
    Ok((name.to_owned(), model_named(model)?))
}

pub fn model_named(name: &str) -> Result<&'static Model> {
    let model = Model::ALL.iter().find(|it| it.name == name);
    model.copied().with_context(|| {
        let names = Vec::from_iter(Model::ALL.iter().map(|it| it.name));
        format!("the models are {}", names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_way_comes_before_its_decoder_and_a_new_decoder_has_no_model() {
        let model = |decoder: &str, way, chosen| {
            let mut oracle = OracleInfo::default();
            (oracle.name, oracle.decoder) = (format!("{decoder}/{way}"), decoder.into());
            model_of(&oracle, chosen).map(|it| it.name)
        };
        let chosen = [parse("sonic-rs=lax").unwrap()];
        assert_eq!(model("sonic-rs", "get", &[]), Some("lookup"));
        assert_eq!(model("sonic-rs", "new", &[]), Some("rfc8259"));
        assert_eq!(model("sonic-rs", "get", &chosen), Some("lax"));
        assert_eq!(model("new", "get", &chosen), None);
    }
}
