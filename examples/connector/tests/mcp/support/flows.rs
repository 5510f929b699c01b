//! A hosted connector with a catalog that tests edit and an engine that they watch.

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use connector::Options;
use connector::flows::{Api, Engine, MemoryEngine, Outcome, Run, Signal};
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tempfile::NamedTempFile;
use tokio::sync::Barrier;

use super::api::MockApi;
use super::client::{Client, http_client};

/// `MORE` is the place for a test's own lines about the action.
const CATALOG: &str = r#"
[users]
alice = { token = "alice", scopes = ["actions:execute"], permissions = ["edit"] }
bob = { token = "bob", scopes = ["actions:execute"], permissions = ["edit"] }
unscoped = { token = "unscoped", permissions = ["edit"] }

[flows]
relaunch = [
    { screen = [{ name = "name", type = "text", required = true }] },
    { screen = [{ name = "budget", type = "number" }] },
    { update = ["name", "budget"] },
]
timer = [{ wait = "timer" }]
approval = [{ wait = "approval" }]

[[actions]]
name = "relaunch"
object = "campaigns"
flow = "relaunch"
exposed_to_ai = true
permissions = ["edit"]
needs_confirmation = true
# MORE
"#;

/// An action that is open to all, as TOML.
pub fn open_action(name: &str, object: &str, flow: &str) -> String {
    format!(
        "[[actions]]\nname = {name:?}\nobject = {object:?}\nflow = {flow:?}\nexposed_to_ai = true\n"
    )
}

/// The real engine, unless it has been given an answer.
#[derive(Default)]
pub struct Spy {
    real: MemoryEngine,
    resumes: AtomicUsize,
    pub answer: Mutex<Option<Outcome>>,
    /// The object that every run is said to be on.
    pub object: Mutex<Option<&'static str>>,
    /// Holds each resume, past every check, until the other of a race has come as far.
    pub barrier: Mutex<Option<Arc<Barrier>>>,
}

impl Spy {
    pub fn resumes(&self) -> usize {
        self.resumes.load(Ordering::SeqCst)
    }
}

impl Engine for Spy {
    fn start<'a>(&'a self, api: &'a Api, run: Run) -> BoxFuture<'a, Outcome> {
        self.real.start(api, run)
    }

    fn paused_run(&self, id: &str) -> Option<Run> {
        let run = self.real.paused_run(id)?;
        let object = self.object.lock().unwrap().map_or(run.object, Into::into);
        Some(Run { object, ..run })
    }

    fn resume<'a>(&'a self, api: &'a Api, id: &'a str, signal: Signal) -> BoxFuture<'a, Outcome> {
        self.resumes.fetch_add(1, Ordering::SeqCst);
        let answer = self.answer.lock().unwrap().take();
        let barrier = self.barrier.lock().unwrap().clone();
        Box::pin(async move {
            if let Some(barrier) = barrier {
                barrier.wait().await;
            }
            match answer {
                Some(answer) => answer,
                None => self.real.resume(api, id, signal).await,
            }
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Door {
    Mcp,
    Rest,
}

pub const DOORS: [Door; 2] = [Door::Mcp, Door::Rest];

pub struct Paused {
    pub flow: String,
    pub id: String,
}

pub struct World {
    pub api: MockApi,
    pub engine: Arc<Spy>,
    pub url: String,
    pub alice: Client,
    config: NamedTempFile,
}

impl World {
    pub async fn new() -> Self {
        let (api, engine) = (MockApi::start().await, Arc::new(Spy::default()));
        let config = NamedTempFile::new().unwrap();
        fs::write(&config, CATALOG).unwrap();
        let url = super::serve(Options {
            config: Some(config.path().into()),
            engine: engine.clone(),
            ..super::options(&api, true)
        })
        .await;
        let alice = Client::http(&url, Some("alice")).await;
        Self {
            api,
            engine,
            url,
            alice,
            config,
        }
    }

    /// Saves the catalog with these replacements, and with no earlier ones.
    pub fn edit(&self, edits: &[(&str, &str)]) {
        let replace = |text: String, &(from, to): &(&str, &str)| {
            assert!(text.contains(from), "the catalog lacks {from:?}");
            text.replacen(from, to, 1)
        };
        fs::write(&self.config, edits.iter().fold(CATALOG.into(), replace)).unwrap();
    }

    /// Alice runs the action named after `flow` on record 7.
    pub async fn start(&self, flow: &str) -> Paused {
        let arguments = json!({"action": flow, "recordId": 7, "confirm": true});
        let result = &self.alice.ok("run_action", arguments).await["result"];
        assert_eq!(result["status"], "paused");
        let id = result["runId"].as_str().unwrap().into();
        Paused {
            flow: flow.into(),
            id,
        }
    }

    /// Alice's run of `relaunch`, on the screen after which it writes.
    pub async fn on_last_screen(&self) -> Paused {
        let run = self.start("relaunch").await;
        self.resume(Door::Mcp, "alice", &run, json!({"name": "Spring"}))
            .await
            .unwrap();
        self.api.seen();
        run
    }

    /// The envelope or the `error`. Over MCP the call is confirmed.
    pub async fn resume(
        &self,
        door: Door,
        user: &str,
        run: &Paused,
        values: Value,
    ) -> Result<Value, Value> {
        match door {
            Door::Mcp => {
                let arguments = json!({"runId": run.id, "values": values, "confirm": true});
                let client = Client::http(&self.url, Some(user)).await;
                client.try_call("resume_run", arguments).await.unwrap()
            }
            Door::Rest => {
                let response = self
                    .post(Some(user), run, json!({"values": values}).to_string())
                    .await;
                let status = response.status().as_u16();
                let mut body: Value = response.json().await.unwrap();
                if status == 200 {
                    return Ok(body);
                }
                assert_eq!(body["error"]["status"], status);
                Err(body["error"].take())
            }
        }
    }

    pub async fn post(&self, token: Option<&str>, run: &Paused, body: String) -> reqwest::Response {
        let url = format!(
            "{}/automation/{}/runs/{}/resume",
            self.url, run.flow, run.id
        );
        let mut request = http_client().post(url).body(body);
        if let Some(token) = token {
            request = request.bearer_auth(token);
        }
        request.send().await.unwrap()
    }

    /// Checks that a resume gets this refusal, never reaches the engine, and leaves the run parked.
    pub async fn refused(
        &self,
        door: Door,
        user: &str,
        run: &Paused,
        expected: (u16, &str),
    ) -> Value {
        let (resumes, parked) = (
            self.engine.resumes(),
            self.engine.paused_run(&run.id).is_some(),
        );
        let answer = self
            .resume(door, user, run, json!({"name": "Spring"}))
            .await;
        let error = answer.expect_err(&format!("{door:?} let {user} through"));
        assert_code(&error, expected);
        assert_eq!(
            self.engine.resumes(),
            resumes,
            "{door:?} reached the engine"
        );
        assert_eq!(self.engine.paused_run(&run.id).is_some(), parked);
        error
    }

    /// Undoes every edit, and checks that the run is still on the first screen of `relaunch`.
    pub async fn assert_resumable(&self, run: &Paused) {
        self.edit(&[]);
        let answer = self
            .resume(Door::Mcp, "alice", run, json!({"name": "Spring"}))
            .await;
        assert_eq!(
            answer.unwrap()["result"]["screen"]["fields"][0]["name"],
            "budget"
        );
    }
}

#[track_caller]
pub fn assert_code(error: &Value, (status, code): (u16, &str)) {
    assert_eq!(
        (&error["status"], &error["code"]),
        (&json!(status), &json!(code)),
        "{error}"
    );
}
