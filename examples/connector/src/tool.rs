//! What a tool is, what it runs with, and how its error reads.

use std::sync::Arc;

use anyhow::Result;
use futures_util::future::BoxFuture;
use jsontally::Limits;
use jsontally::tool::{Failure, Tool as Hints};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::Api;
use crate::flows::{Caller, Coded, Engine};

/// One call's view of the world.
pub struct Context {
    pub api: Api,
    pub caller: Arc<Caller>,
    pub engine: Arc<dyn Engine>,
}

type Handler = fn(&Context, JsonObject) -> BoxFuture<'_, Result<Value>>;

pub struct Tool {
    pub listing: rmcp::model::Tool,
    pub hints: Hints<'static>,
    pub run: Handler,
}

impl Tool {
    /// A tool that may change data, with the schema of `Arguments`.
    pub fn new<Arguments: JsonSchema + 'static>(
        hints: Hints<'static>,
        description: impl Into<String>,
        run: Handler,
    ) -> Self {
        let listing = rmcp::model::Tool::new(hints.name(), description.into(), JsonObject::new());
        let listing = listing.with_input_schema::<Arguments>();
        Self {
            listing,
            hints,
            run,
        }
    }

    pub fn read_only(self) -> Self {
        let listing = self
            .listing
            .annotate(ToolAnnotations::new().read_only(true));
        Self { listing, ..self }
    }
}

/// Gives arguments their type. They were counted as raw bytes, before anything built them.
pub fn decode<T: DeserializeOwned>(arguments: JsonObject) -> Result<T, Failure> {
    let text = Value::from(arguments).to_string();
    jsontally::tool::arguments(text.as_bytes(), Limits::NONE)
}

/// The body that tells the caller of `error`: a refusal in its chain comes first, with a hint.
pub fn report(hints: Hints<'_>, context: &Context, error: &anyhow::Error) -> Value {
    let mut body = error_body(&hints.report(&context.api.call, error.as_ref()));
    if let Some(coded) = error.downcast_ref::<Coded>() {
        body["error"]["code"] = coded.code.into();
        body["error"]["status"] = coded.status.as_u16().into();
        body["error"]["details"] = coded.details.clone();
    }
    body
}

pub fn error_body(failure: &Failure) -> Value {
    json!({"ok": false, "error": failure})
}
