//! Requests that are under way when another answer latches the budget.

use std::io::{self, BufRead, BufReader, Read};
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::task::{Context, Wake, Waker};
use std::thread;

use jsontally::{Limits, client};
use reqwest::Method;

use crate::upstream::{Upstream, builder, head, reply, send};
use crate::{call, latch, max_values};

#[test]
fn the_latch_wakes_a_call_that_waits_for_a_status_or_a_body() {
    for sends_head in [false, true] {
        let call = call(max_values(10));
        let other_task = call.clone();
        let upstream = Upstream::new(move |_, stream| {
            if sends_head {
                head(stream, 200, "")?;
                io::Write::write_all(stream, b"[")?;
                while other_task.budget().unwrap().spent().values == 0 {
                    thread::yield_now();
                }
            }
            latch(&other_task);
            io::copy(stream, &mut io::sink()).map(drop)
        });
        // Only the latch can end this request: the timeout's own wake-up would come in a day.
        let request = upstream.request(Method::GET, "rows");
        let request = request.timeout(std::time::Duration::from_secs(86_400));
        let (done, result) = mpsc::channel();
        thread::spawn(move || done.send(send(&call, request)));
        let error = result
            .recv_timeout(std::time::Duration::from_secs(60))
            .unwrap()
            .unwrap_err();
        assert!(error.refusal().is_some(), "{error}");
        assert_eq!(error.status().is_some(), sends_head);
    }
}

/// Keeps a request waiting before anything is looked up or connected to.
struct NeverResolves;

impl reqwest::dns::Resolve for NeverResolves {
    fn resolve(&self, _: reqwest::dns::Name) -> reqwest::dns::Resolving {
        Box::pin(std::future::pending())
    }
}

#[derive(Default)]
struct Task {
    was_woken: AtomicBool,
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.was_woken.store(true, Ordering::SeqCst);
    }
}

#[tokio::test]
async fn the_budget_wakes_each_task_that_waits_and_holds_none_that_gave_up() {
    let call = call(max_values(10));
    let [first, second, (quitter, given_up)] = [(); 3].map(|()| {
        let http = builder().dns_resolver(NeverResolves).build().unwrap();
        let mut request = Box::pin(client::send(&call, http.get("http://upstream.test")));
        let task = Arc::new(Task::default());
        let waker = Waker::from(task.clone());
        assert!(
            request
                .as_mut()
                .poll(&mut Context::from_waker(&waker))
                .is_pending()
        );
        (task, request)
    });
    drop(given_up);
    assert_eq!(Arc::strong_count(&quitter), 1);

    let woken = || [&first, &second].map(|(task, _)| task.was_woken.load(Ordering::SeqCst));
    assert_eq!(woken(), [false; 2]);
    latch(&call);
    assert_eq!(woken(), [true; 2]);
}

#[tokio::test]
async fn the_latch_ends_a_long_upload() {
    const LENGTH: u64 = 64 << 20;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/rows", listener.local_addr().unwrap());
    let call = call(max_values(10));
    let other_task = call.clone();
    let server = tokio::task::spawn_blocking(move || {
        let mut stream = listener.accept().unwrap().0;
        stream.read_exact(&mut [0; 1024]).unwrap();
        latch(&other_task);
        io::copy(&mut stream, &mut io::sink()).unwrap()
    });
    let request = builder().build().unwrap().post(url);
    let error = client::send(&call, request.body(vec![0; LENGTH as usize])).await;
    let message = error.unwrap_err().to_string();
    assert!(message.starts_with("POST rows was abandoned"), "{message}");
    // What the kernel's buffers had taken still arrives.
    let received = server.await.unwrap();
    assert!(received < LENGTH / 2, "{received}");
}

#[test]
fn a_long_upload_keeps_its_length_and_follows_a_307() {
    const LENGTH: u64 = 2 << 20;
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/old", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let lines = reader.by_ref().lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            assert!(head.contains(&format!("content-length: {LENGTH}")));
            assert_eq!(
                io::copy(&mut reader.take(LENGTH), &mut io::sink()).unwrap(),
                LENGTH
            );
            let status = if head[0].contains("/old") { 307 } else { 201 };
            reply(&mut stream, status, "location: /new\r\n", b"").unwrap();
        }
    });
    let request = builder()
        .build()
        .unwrap()
        .post(url)
        .body(vec![0; LENGTH as usize]);
    assert_eq!(send(&call(Limits::DEFAULT), request).unwrap().status(), 201);
}
