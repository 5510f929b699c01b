//! No code in the connector can read an answer's body, because none can get a `reqwest::Response`.
//!
//! It is the only test that reads the source, and it looks at nothing else in it.

use std::fs;
use std::path::{Path, PathBuf};

/// The only file that may name reqwest.
const API: &str = "src/api.rs";
/// Its one import, and its one way to send.
const ALLOWED: [&str; 2] = [
    "usereqwest::{Client,Method,RequestBuilder,Url};",
    "client::send(",
];
/// The ways to a response: by path, from a builder, from a client, and through tower.
const IN_API: [&str; 8] = [
    "reqwest",
    ".send(",
    "::send",
    "execute",
    "Service",
    "oneshot",
    "hyper",
    "TcpStream",
];
const ELSEWHERE: [&str; 5] = ["reqwest", ".send()", ".execute(", "hyper", "TcpStream"];

fn offences(is_api: bool, source: &str) -> Vec<&'static str> {
    let code = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    let mut code: String = code.flat_map(str::split_whitespace).collect();
    let mut forbidden = ELSEWHERE.to_vec();
    if is_api {
        code = ALLOWED
            .iter()
            .fold(code, |code, allowed| code.replace(allowed, ""));
        forbidden = IN_API.to_vec();
    }
    forbidden.retain(|word| code.contains(word));
    forbidden
}

fn files(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.into()];
    }
    let entries = fs::read_dir(path).unwrap();
    entries
        .flat_map(|entry| files(&entry.unwrap().path()))
        .collect()
}

#[test]
fn only_the_library_reads_a_body() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut files = files(&root.join("src"));
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rs"));
    assert!(files.contains(&root.join(API)));
    for file in files {
        let found = offences(file == root.join(API), &fs::read_to_string(&file).unwrap());
        assert!(
            found.is_empty(),
            "{} could read a body: {found:?}",
            file.display()
        );
    }
}

#[test]
fn each_way_to_a_response_is_seen() {
    for code in [
        "request\n    .send()\n    .await?.bytes().await",
        "http.execute(request).await?.text().await",
        "reqwest::get(url).await?.json().await",
    ] {
        assert!(
            !offences(true, code).is_empty() && !offences(false, code).is_empty(),
            "{code}"
        );
    }
    assert!(!offences(true, "RequestBuilder::send(request).await").is_empty());
    assert!(offences(true, "client::send(&self.call, request).await?.body()").is_empty());
}
