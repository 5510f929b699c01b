//! The tower layer as `test_guards.py` expects a server. It prints its port.

use axum::{Json, Router, body::Bytes, routing::post};
use jsontally::server::TallyLayer;
use jsontally::{Dialect, Limits, Rules};
use serde_json::Value;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let limits = Limits::DEFAULT
        .with_max_values(100)
        .with_max_depth(8)
        .with_max_bytes(300_000)
        .with_max_string_bytes(200_000)
        .with_max_number_bytes(150);
    let is_lenient = std::env::args().any(|argument| argument == "lenient");
    let dialect = [Dialect::Strict, Dialect::Lenient][usize::from(is_lenient)];
    let mut tally = TallyLayer::new(limits.with_dialect(dialect));
    if std::env::args().any(|argument| argument == "rules") {
        let rules = Rules::AMBIGUOUS.with_names(["role"]);
        tally = tally.refuse(&rules.with_max_members(2).with_max_name_bytes(8));
    }
    let app = Router::new()
        .route("/json", post(|json: Json<Value>| async { json }))
        .route("/echo", post(|body: Bytes| async { body }))
        .route("/upload", post(|body: Bytes| async { body }))
        .route_layer(tally.exempt(|head| head.uri.path() == "/upload"));
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("{}", listener.local_addr()?.port());
    Ok(axum::serve(listener, app).await?)
}
