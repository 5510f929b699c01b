//! What the server allocates, from its start to its end, on a thread that runs nothing else.
//!
//! The figures are sums of all allocations, which no peak can pass. `--nocapture` shows them.

use std::thread::{self, JoinHandle};

use allocation_counter::AllocationInfo;
use connector::Connector;
use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

use crate::support::api::{MIB_OF_ROWS, MockApi, rows};
use crate::support::client::Client;
use crate::support::{assert_has, listen, options};

const ALLOWED_BYTES: u64 = 4_000_000;

struct Measured {
    stop: oneshot::Sender<()>,
    thread: JoinHandle<AllocationInfo>,
}

type Serve = Box<dyn FnOnce(Connector) -> BoxFuture<'static, anyhow::Result<()>> + Send>;

impl Measured {
    fn start(api: &MockApi, hosted: bool, serve: Serve) -> Self {
        let options = options(api, hosted);
        let (stop, stopped) = oneshot::channel();
        let run = async {
            tokio::select! {
                biased;
                _ = stopped => {}
                served = serve(Connector::new(options).unwrap()) => served.unwrap(),
            }
        };
        let thread = thread::spawn(|| {
            let mut runtime = tokio::runtime::Builder::new_current_thread();
            allocation_counter::measure(|| runtime.enable_all().build().unwrap().block_on(run))
        });
        Self { stop, thread }
    }

    async fn http(api: &MockApi, hosted: bool) -> (Self, Client) {
        let (listener, url) = listen().await;
        let listener = listener.into_std().unwrap();
        let serve =
            |connector: Connector| connector.serve_http(TcpListener::from_std(listener).unwrap());
        (
            Self::start(api, hosted, Box::new(serve)),
            Client::http(&url, None).await,
        )
    }

    async fn stdio(api: &MockApi) -> (Self, Client) {
        let (to_server, input) = tokio::io::duplex(64 * 1024);
        let (output, from_server) = tokio::io::duplex(64 * 1024);
        let serve =
            |connector: Connector| connector.serve_stdio(None, Box::pin(input), Box::pin(output));
        let server = Self::start(api, true, Box::new(serve));
        (
            server,
            Client::stdio((Box::pin(from_server), Box::pin(to_server))).await,
        )
    }

    fn allocated(self, case: &str) -> u64 {
        self.stop.send(()).unwrap();
        let AllocationInfo {
            bytes_total,
            bytes_max,
            ..
        } = self.thread.join().unwrap();
        println!("{case}: {bytes_total} bytes allocated, {bytes_max} at the peak");
        bytes_total
    }
}

#[tokio::test]
async fn a_hosted_call_against_a_mib_of_rows_allocates_under_4_mb() {
    let api = MockApi::start().await;
    api.on("GET /campaigns", 200, rows(MIB_OF_ROWS));
    let (server, client) = Measured::http(&api, true).await;
    let error = client.error("campaign_list", json!({})).await;
    assert_has(&error["message"], "80000 values");
    assert!(server.allocated("1 MiB of rows, hosted") < ALLOWED_BYTES);
}

#[tokio::test]
async fn without_hosted_it_returns_every_row_and_allocates_far_more() {
    let api = MockApi::start().await;
    api.on("GET /campaigns", 200, rows(MIB_OF_ROWS));
    let (server, client) = Measured::http(&api, false).await;
    let result = client.ok("campaign_list", json!({})).await;
    let campaigns = result["campaigns"].as_array().unwrap();
    let row = json!({"a": 0});
    assert!(campaigns.len() == MIB_OF_ROWS && campaigns.iter().all(|each| *each == row));
    assert!(server.allocated("1 MiB of rows, not hosted") > 10 * ALLOWED_BYTES);
}

#[tokio::test]
async fn a_mib_of_arguments_is_refused_in_under_4_mb_and_the_connection_lives() {
    let api = MockApi::start().await;
    let many_values: Value = serde_json::from_str(&rows(MIB_OF_ROWS)).unwrap();
    let one_string = json!("a".repeat(1 << 20));
    for (shape, ids, limit) in [
        ("rows", many_values, "1000 values"),
        ("one string", one_string, "1048576 bytes"),
    ] {
        for (transport, (server, client)) in [
            ("HTTP", Measured::http(&api, true).await),
            ("stdio", Measured::stdio(&api).await),
        ] {
            let error = client.error("campaign_delete", json!({"ids": ids})).await;
            assert_has(&error["message"], limit);
            assert_eq!(api.routes(), [""; 0]);
            assert_eq!(
                client.ok("campaign_delete", json!({"ids": [1]})).await["deleted"][0],
                1
            );
            api.seen();
            let case = format!("1 MiB of arguments as {shape}, over {transport}");
            assert!(server.allocated(&case) < ALLOWED_BYTES);
        }
    }
}
