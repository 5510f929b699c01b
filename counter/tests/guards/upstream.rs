//! An HTTP server on loopback that writes raw bytes, so that it can also misbehave.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use jsontally::Call;
use jsontally::client::{self, Answer, Error};
use reqwest::{Client, ClientBuilder, Method, RequestBuilder};

pub struct Upstream {
    pub address: SocketAddr,
    pub http: Client,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Upstream {
    /// Calls `answer` with each request's method and path, then closes the connection.
    pub fn new(answer: impl Fn(&str, &mut TcpStream) -> io::Result<()> + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let upstream = Self {
            address: listener.local_addr().unwrap(),
            http: builder().build().unwrap(),
            requests: Arc::default(),
        };
        let requests = upstream.requests.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let Some(first) = head.first() else { continue };
                let request = first.trim_end_matches(" HTTP/1.1");
                requests.lock().unwrap().push(request.to_owned());
                // A client that refuses an answer hangs up.
                let _ = answer(request, &mut stream);
            }
        });
        upstream
    }

    /// Gives every request the same answer. Each of `headers` ends with CRLF.
    pub fn always(status: u16, headers: &str, body: impl Into<Vec<u8>>) -> Self {
        let (headers, body) = (headers.to_owned(), body.into());
        Self::new(move |_, stream| reply(stream, status, &headers, &body))
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = format!("http://{}/{path}", self.address);
        self.http.request(method, url)
    }

    pub fn get(&self, call: &Call, path: &str) -> Result<Answer, Error> {
        send(call, self.request(Method::GET, path))
    }

    pub fn delete(&self, call: &Call, path: &str) -> Result<Answer, Error> {
        send(call, self.request(Method::DELETE, path))
    }

    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }
}

pub fn builder() -> ClientBuilder {
    let builder = Client::builder().no_proxy();
    builder.timeout(Duration::from_secs(60))
}

pub fn send(call: &Call, request: impl Into<client::Request>) -> Result<Answer, Error> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().build().unwrap();
    runtime.block_on(client::send(call, request.into()))
}

pub fn head(stream: &mut TcpStream, status: u16, headers: &str) -> io::Result<()> {
    let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n");
    stream.write_all(head.as_bytes())
}

pub fn reply(stream: &mut TcpStream, status: u16, headers: &str, body: &[u8]) -> io::Result<()> {
    let headers = format!("{headers}content-length: {}\r\n", body.len());
    head(stream, status, &headers)?;
    stream.write_all(body)
}
