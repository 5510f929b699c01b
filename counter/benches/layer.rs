//! What `TallyLayer` adds to an axum request that decodes about 1 MiB into a `Value`.
//!
//! `cargo bench -p jsontally --features tower --bench layer [-- FILE...]`
//!
//! Requests go over one loopback connection, and alternate between the same handler with and
//! without the layer. A third route, also without it, shows the noise.

use std::hint::black_box;
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Instant;
use std::{env, fs, thread};

use axum::extract::DefaultBodyLimit;
use axum::routing::post;
use axum::{Json, Router};
use jsontally::server::TallyLayer;
use jsontally::{Counter, Limits};
use serde_json::{Value, json};

const BYTES: usize = 1 << 20;
const WARM_UP: usize = 10;
const ROUNDS: usize = 201;
const ROUTES: [&str; 3] = ["/plain", "/counted", "/again"];

fn main() -> io::Result<()> {
    let mut documents = vec![
        ("records".into(), array(record)),
        (r#"`{"a":0}` rows"#.into(), array(|_| json!({ "a": 0 }))),
        ("numbers".into(), array(|n| json!(n as f64 / 7.0))),
        (
            "one string".into(),
            json!("a".repeat(BYTES - 2)).to_string(),
        ),
    ];
    // cargo passes `--bench`.
    for path in env::args().skip(1).filter(|it| !it.starts_with("--")) {
        let text = fs::read_to_string(&path);
        let text = text.map_err(|error| io::Error::other(format!("{path}: {error}")))?;
        documents.push((path, text));
    }

    let mut connection = BufReader::new(serve()?);
    let backend = Counter::new(Limits::DEFAULT).backend();
    println!("Back end {backend}, medians of {ROUNDS} rounds.\n");
    println!("| body | bytes | without the layer | the layer adds | noise |");
    println!("| --- | ---: | ---: | ---: | ---: |");
    for (name, body) in documents {
        let mut rounds = Vec::new();
        for round in 0..WARM_UP + ROUNDS {
            let mut seconds = [0.0; 3];
            for route in [round, round + 1, round + 2].map(|it| it % 3) {
                seconds[route] = time(&mut connection, ROUTES[route], &body)?;
            }
            rounds.extend((round >= WARM_UP).then_some(seconds));
        }
        let plain = median(rounds.iter().map(|it| it[0] * 1e3));
        let [added, noise] =
            [1, 2].map(|route| median(rounds.iter().map(|it| (it[route] / it[0] - 1.0) * 100.0)));
        let bytes = body.len();
        println!("| {name} | {bytes} | {plain:.2} ms | {added:+.1}% | {noise:+.1}% |");
    }
    Ok(())
}

fn record(id: usize) -> Value {
    json!({
        "id": id,
        "name": format!("Campaign \"{id}\" for the café"),
        "url": format!("https://shop.example/offers/{id}?source=newsletter"),
        "active": !id.is_multiple_of(3),
        "tags": ["search", "mobile"],
        "stats": { "clicks": id * 37, "payout": id as f64 * 0.25 },
    })
}

/// As many items as fit in `BYTES`.
fn array(item: fn(usize) -> Value) -> String {
    let mut bytes = "[".len();
    let items = (0..).map(item).take_while(|item| {
        bytes += item.to_string().len() + ",".len();
        bytes <= BYTES
    });
    items.collect::<Value>().to_string()
}

fn serve() -> io::Result<TcpStream> {
    let limits = Limits::DEFAULT.with_max_values(1 << 30);
    let layer = TallyLayer::new(limits.with_max_bytes(1 << 30));
    let decode = post(|Json(value): Json<Value>| async { drop(black_box(value)) });
    let app = Router::new()
        .route(ROUTES[0], decode.clone())
        .route(ROUTES[1], decode.clone().layer(layer))
        .route(ROUTES[2], decode)
        .layer(DefaultBodyLimit::disable());

    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_io().build()?;
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0"))?;
    let connection = TcpStream::connect(listener.local_addr()?)?;
    connection.set_nodelay(true)?;
    thread::spawn(move || runtime.block_on(async { axum::serve(listener, app).await }));
    Ok(connection)
}

/// The seconds that one request takes.
fn time(connection: &mut BufReader<TcpStream>, route: &str, body: &str) -> io::Result<f64> {
    let head = format!(
        "POST {route} HTTP/1.1\r\nhost: bench\r\ncontent-type: application/json\r\n\
         content-length: {}\r\n\r\n",
        body.len()
    );
    let start = Instant::now();
    connection.get_mut().write_all(head.as_bytes())?;
    connection.get_mut().write_all(body.as_bytes())?;
    let mut answer = String::new();
    while !answer.ends_with("\r\n\r\n") && connection.read_line(&mut answer)? > 0 {}
    let seconds = start.elapsed().as_secs_f64();
    if !answer.starts_with("HTTP/1.1 200 ") {
        return Err(io::Error::other(format!("{route} answered {answer:?}")));
    }
    Ok(seconds)
}

fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<_> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}
