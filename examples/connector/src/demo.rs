//! A small REST API of campaigns, in memory, to stand behind the connector.

use std::collections::BTreeMap;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::net::TcpListener;
use tokio::sync::Mutex;

use crate::api::{ACTING_USER, HAS_MORE};

const CAMPAIGNS: u64 = 250;

type Campaigns = State<Arc<Mutex<BTreeMap<u64, Value>>>>;
type Reply = Result<Json<Value>, (StatusCode, Json<Value>)>;

/// Starts the API on a free loopback port, with fresh data, and returns its URL.
///
/// # Errors
///
/// No port can be bound.
pub async fn start() -> io::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, router()).into_future());
    Ok(url)
}

fn router() -> Router {
    let campaign = |id: u64| {
        let status = if id.is_multiple_of(5) {
            "draft"
        } else {
            "sent"
        };
        (
            id,
            json!({"id": id, "name": format!("Campaign {id}"), "status": status}),
        )
    };
    let campaigns: BTreeMap<_, _> = (1..=CAMPAIGNS).map(campaign).collect();
    Router::new()
        .route("/version", get(Json(json!({"version": "1.0"}))))
        .route("/capabilities", get(Json(json!({"delete": true}))))
        .route("/me", get(me))
        .route("/campaigns", get(list))
        .route("/campaigns/stats", post(stats))
        .route("/campaigns/{id}", get(read).patch(update).delete(delete))
        .route("/campaigns/{id}/delete-preview", post(read))
        .with_state(Arc::new(Mutex::new(campaigns)))
}

fn acting_user(headers: &HeaderMap) -> &str {
    let user = headers.get(ACTING_USER).and_then(|user| user.to_str().ok());
    user.unwrap_or("anonymous")
}

fn not_found(id: u64) -> (StatusCode, Json<Value>) {
    let message = format!("there is no campaign {id}");
    (StatusCode::NOT_FOUND, Json(json!({"message": message})))
}

async fn me(headers: HeaderMap) -> Json<Value> {
    Json(json!({"name": acting_user(&headers)}))
}

#[derive(Deserialize)]
struct Page {
    offset: usize,
    limit: usize,
    status: Option<String>,
}

async fn list(campaigns: Campaigns, Query(page): Query<Page>) -> impl IntoResponse {
    let campaigns = campaigns.lock().await;
    let wanted = |row: &&Value| {
        page.status
            .as_ref()
            .is_none_or(|status| row["status"] == *status)
    };
    let mut rest = campaigns.values().filter(wanted).skip(page.offset);
    let rows: Value = rest.by_ref().take(page.limit).cloned().collect();
    ([(HAS_MORE, rest.next().is_some().to_string())], Json(rows))
}

async fn stats(Json(ids): Json<Vec<u64>>) -> Json<Value> {
    let stats = |id: u64| json!({"id": id, "opens": id % 97, "clicks": id % 13});
    Json(ids.into_iter().map(stats).collect())
}

async fn read(campaigns: Campaigns, Path(id): Path<u64>) -> Reply {
    let campaign = campaigns.lock().await.get(&id).cloned();
    campaign.map(Json).ok_or_else(|| not_found(id))
}

async fn update(
    campaigns: Campaigns,
    Path(id): Path<u64>,
    headers: HeaderMap,
    Json(changes): Json<Map<String, Value>>,
) -> Reply {
    let mut campaigns = campaigns.lock().await;
    let campaign = campaigns.get_mut(&id).ok_or_else(|| not_found(id))?;
    for (name, value) in changes {
        campaign[name] = value;
    }
    campaign["updated_by"] = acting_user(&headers).into();
    Ok(Json(campaign.clone()))
}

async fn delete(campaigns: Campaigns, Path(id): Path<u64>) -> Reply {
    let campaign = campaigns.lock().await.remove(&id);
    campaign.map(Json).ok_or_else(|| not_found(id))
}
