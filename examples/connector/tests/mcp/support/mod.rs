//! A connector and everything around it.

pub mod api;
pub mod client;
pub mod flows;

use std::sync::Arc;

use connector::flows::MemoryEngine;
use connector::{Connector, Options};
use serde_json::Value;
use tokio::net::TcpListener;

use api::MockApi;
use client::Client;

pub async fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    (listener, url)
}

pub fn options(api: &MockApi, hosted: bool) -> Options {
    Options {
        upstream: api.url.clone(),
        hosted,
        config: None,
        engine: Arc::new(MemoryEngine::default()),
    }
}

/// Serves HTTP until the test ends, and returns the base URL.
pub async fn serve(options: Options) -> String {
    let (listener, url) = listen().await;
    tokio::spawn(Connector::new(options).unwrap().serve_http(listener));
    url
}

/// An API, and an anonymous client of a hosted connector in front of it.
pub async fn hosted() -> (MockApi, Client) {
    let api = MockApi::start().await;
    let url = serve(options(&api, true)).await;
    (api, Client::http(&url, None).await)
}

#[track_caller]
pub fn assert_has(text: &Value, part: &str) {
    let found = text.as_str().is_some_and(|text| text.contains(part));
    assert!(found, "{text} lacks {part:?}");
}

pub const LOOK_FIRST: &str = "Look with `campaign_list`";
pub const NOTHING_SENT: &str = "Nothing that changes data was sent";
