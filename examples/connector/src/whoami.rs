//! `whoami`, which answers with what it can get and a note on the rest.

use anyhow::Result;
use jsontally::tool::{Tool as Hints, note};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::tool::{Context, Tool, decode};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
// Some clients reject a schema without `properties`.
#[schemars(extend("properties" = {}))]
struct NoArguments {}

pub fn tool() -> Tool {
    let description =
        "Names the caller, with its user record and the API's version and capabilities.";
    Tool::new::<NoArguments>(
        Hints::read("whoami", &[]),
        description,
        |context, arguments| Box::pin(whoami(context, arguments)),
    )
    .read_only()
}

async fn whoami(Context { api, caller, .. }: &Context, arguments: JsonObject) -> Result<Value> {
    let NoArguments {} = decode(arguments)?;
    let mut result = json!({"caller": caller.name, "hosted": api.call.budget().is_some()});
    let mut notes = Vec::new();
    for (field, what, answer) in [
        ("user", "The user record", api.user().await),
        ("version", "The version", api.version().await),
        (
            "capabilities",
            "The list of capabilities",
            api.capabilities().await,
        ),
    ] {
        match answer {
            Ok(answer) => result[field] = answer,
            Err(error) => notes.push(note(what, error.as_ref())),
        }
    }
    if !notes.is_empty() {
        result["note"] = notes.join("\n").into();
    }
    Ok(result)
}
