use std::error::Error;
use std::io::Write;
use std::iter;

use jsontally::client::{self, Request};
use jsontally::{Call, Dialect, Limit, Limits};
use reqwest::{Method, StatusCode, retry};

use crate::upstream::{Upstream, builder, head, reply, send};
use crate::{call, latch, max_values, zeros};

fn limit(error: &client::Error) -> Limit {
    error.refusal().expect("a refusal").limit()
}

#[test]
fn an_answer_has_its_status_headers_and_counted_bytes() {
    for status in [200, 404] {
        let upstream = Upstream::always(status, "etag: v1\r\n", "[1,2]");
        let call = call(max_values(3));
        let answer = upstream.get(&call, "rows").unwrap();
        assert_eq!(answer.status(), status);
        assert_eq!(answer.headers()["etag"], "v1");
        assert_eq!(answer.unread(), None);
        assert_eq!(answer.into_body(), b"[1,2]");
        assert_eq!(call.budget().unwrap().spent().values, 3);
    }
}

#[test]
fn without_a_budget_nothing_is_refused() {
    let headers = "content-encoding: compress\r\ncontent-type: text/plain; charset=utf-16\r\n";
    let upstream = Upstream::always(200, headers, zeros(600_000));
    let answer = upstream.get(&Call::new(None), "rows").unwrap();
    assert!(answer.body() == zeros(600_000).as_bytes());
}

#[test]
fn the_answer_that_passes_the_bound_is_not_handed_on() {
    let upstream = Upstream::always(200, "", zeros(11));
    let error = upstream.get(&call(max_values(10)), "rows").unwrap_err();
    assert_eq!(
        error.to_string(),
        "the answer to GET rows was refused: over this call's answers, \
         the JSON passes the limit of 10 values"
    );
}

#[test]
fn a_limit_crossed_on_the_last_byte_is_refused() {
    let body = " ".repeat(100_000) + "[0]0";
    let upstream = Upstream::always(200, "", body.clone());
    let exact = max_values(3).with_max_bytes(body.len() as u64);
    upstream.get(&call(exact), "rows").unwrap();
    for (limits, passed) in [
        (exact.with_max_values(2), Limit::Values),
        (exact.with_max_bytes(exact.max_bytes() - 1), Limit::Bytes),
    ] {
        let error = upstream.get(&call(limits), "rows").unwrap_err();
        assert_eq!(limit(&error), passed);
        assert_eq!(error.refusal().unwrap().tally().bytes, exact.max_bytes());
    }
}

#[test]
fn endless_small_pages_end_at_the_bound() {
    let upstream = Upstream::always(200, "", r#"{"rows":[1,2],"more":true}"#);
    let call = call(max_values(102));
    let pages = (0..100).map(|_| upstream.get(&call, "rows"));
    assert_eq!(pages.take_while(Result::is_ok).count(), 20);
    assert_eq!(upstream.requests().len(), 21);
}

#[test]
fn a_body_that_never_ends_is_refused() {
    for (piece, passed) in [("0,", Limit::Values), ("  ", Limit::Bytes)] {
        let upstream = Upstream::new(move |_, stream| {
            head(stream, 200, "")?;
            loop {
                stream.write_all(piece.repeat(4096).as_bytes())?;
            }
        });
        let error = upstream.get(&call(Limits::DEFAULT), "rows").unwrap_err();
        assert_eq!(limit(&error), passed);
    }
}

fn cut_short(status: u16) -> Upstream {
    Upstream::new(move |_, stream| {
        head(stream, status, "content-length: 100\r\n")?;
        stream.write_all(b"[1,2]")
    })
}

#[test]
fn a_body_cut_short_is_not_handed_on_and_does_not_latch() {
    let call = call(Limits::DEFAULT);
    let error = cut_short(200).delete(&call, "rows/1").unwrap_err();
    assert!(error.transport().is_some() && error.refusal().is_none());
    let start = "the write DELETE rows/1 was accepted (200 OK), but its answer could not be read";
    assert!(error.to_string().starts_with(start), "{error}");

    let answer = cut_short(503).get(&call, "rows").unwrap();
    assert_eq!((answer.status().as_u16(), answer.body()), (503, &b""[..]));
    assert!(answer.unread().is_some());
    assert_eq!(call.refusal(), None);
}

#[test]
fn the_lenient_dialect_holds_for_answers() {
    let upstream = Upstream::always(200, "", "['a','b','c']");
    upstream.get(&call(max_values(3)), "rows").unwrap();
    let lenient = call(max_values(3).with_dialect(Dialect::Lenient));
    let error = upstream.get(&lenient, "rows").unwrap_err();
    assert!(error.to_string().contains("not-json"), "{error}");
}

#[test]
fn an_error_answer_past_the_bound_keeps_its_status_and_loses_its_body() {
    // The message comes in a chunk of its own, which is within the bound.
    let upstream = Upstream::new(|_, stream| {
        head(
            stream,
            500,
            "transfer-encoding: chunked\r\nretry-after: 3\r\n",
        )?;
        for chunk in [r#"{"message":"disk full"}"#, &zeros(20), ""] {
            write!(stream, "{:x}\r\n{chunk}\r\n", chunk.len())?;
        }
        Ok(())
    });
    let call = call(max_values(10));
    let answer = upstream.get(&call, "rows").unwrap();
    assert_eq!(answer.status(), StatusCode::INTERNAL_SERVER_ERROR);
    assert_eq!(answer.headers()["retry-after"], "3");
    assert_eq!(answer.body(), b"");
    assert!(answer.unread().unwrap().contains("limit of 10 values"));
    assert!(call.refusal().is_some());
}

#[test]
fn nothing_is_sent_after_the_latch() {
    let upstream = Upstream::always(200, "", zeros(11));
    let call = call(max_values(10));
    upstream.get(&call, "campaigns").unwrap_err();
    let error = upstream.delete(&call, "campaigns/2").unwrap_err();
    assert_eq!(upstream.requests(), ["GET /campaigns"]);
    let start = "DELETE campaigns/2 was not sent: ";
    assert!(error.to_string().starts_with(start), "{error}");
    assert!(!error.was_sent() && !call.sent_write());
}

/// The requests that one DELETE makes if it is answered with `status`, and its result.
fn followed_up(status: u16, latches: bool) -> (Vec<String>, Result<u16, String>) {
    let call = call(max_values(10));
    let other_task = call.clone();
    let mut upstream = Upstream::new(move |request, stream| {
        if latches {
            latch(&other_task);
        }
        match request {
            "DELETE /first" => reply(stream, status, "location: /second\r\n", b""),
            _ => reply(stream, 200, "", b"{}"),
        }
    });
    let policy = retry::for_host("127.0.0.1").classify_fn(|exchange| match exchange.status() {
        Some(StatusCode::SERVICE_UNAVAILABLE) => exchange.retryable(),
        _ => exchange.success(),
    });
    let policy = policy.no_budget().max_retries_per_request(1);
    upstream.http = builder().retry(policy).build().unwrap();
    let result = upstream.delete(&call, "first");
    let result = result.map(|answer| answer.status().as_u16());
    // Connections are served in order, so any follow-up is logged before this one.
    upstream.get(&Call::new(None), "end").unwrap();
    (upstream.requests(), result.map_err(|it| it.to_string()))
}

#[test]
fn the_latch_stops_redirects_and_retries() {
    for (status, second, last_status) in [
        (303, "GET /second", 200),
        (307, "DELETE /second", 200),
        (503, "DELETE /first", 503),
    ] {
        let (requests, result) = followed_up(status, false);
        assert_eq!(requests, ["DELETE /first", second, "GET /end"]);
        assert_eq!(result, Ok(last_status));

        let (requests, result) = followed_up(status, true);
        assert_eq!(requests, ["DELETE /first", "GET /end"]);
        let start = "DELETE first was abandoned, and may have taken effect: ";
        assert!(result.unwrap_err().starts_with(start));
    }
}

#[test]
fn a_write_is_remembered_whatever_its_answer() {
    let hangs_up = Upstream::new(|_, _| Ok(()));
    let fails = Upstream::always(500, "", "{}");
    for upstream in [Upstream::always(204, "", ""), fails, hangs_up] {
        let call = call(Limits::DEFAULT);
        let _ = upstream.get(&call, "rows/1");
        assert!(!call.sent_write());
        let _ = upstream.delete(&call, "rows/1");
        assert!(call.sent_write());
    }
}

#[test]
fn a_write_that_times_out_may_have_taken_effect() {
    let upstream = Upstream::new(|_, stream| std::io::copy(stream, &mut std::io::sink()).map(drop));
    let request = upstream.request(Method::PUT, "rows/1");
    let request = request.timeout(std::time::Duration::from_millis(20));
    let call = call(Limits::DEFAULT);
    let error = send(&call, request).unwrap_err();
    assert!(error.transport().unwrap().is_timeout());
    assert!(error.was_sent() && call.sent_write());
    let start = "PUT rows/1 failed, and may have taken effect: ";
    assert!(error.to_string().starts_with(start), "{error}");
}

#[test]
fn the_caller_declares_what_is_a_write() {
    let upstream = Upstream::always(200, "", "");
    let request = |method| upstream.request(method, "rows");
    for (request, is_write) in [
        (request(Method::HEAD).into(), false),
        (request(Method::OPTIONS).into(), false),
        (request(Method::from_bytes(b"QUERY").unwrap()).into(), false),
        (request(Method::POST).into(), true),
        (request(Method::PATCH).into(), true),
        (Request::read(request(Method::POST)), false),
        (Request::read(request(Method::DELETE)).named("it"), false),
        (Request::write(request(Method::GET)), true),
    ] {
        let call = call(Limits::DEFAULT);
        send(&call, request).unwrap();
        assert_eq!(call.sent_write(), is_write);
    }
}

#[test]
fn the_refusal_of_a_writes_answer_says_that_it_was_accepted() {
    let upstream = Upstream::always(202, "", zeros(11));
    let error = upstream.delete(&call(max_values(10)), "campaigns/1");
    let error = error.unwrap_err();
    let start =
        "the write DELETE campaigns/1 was accepted (202 Accepted), but its answer was refused";
    assert!(error.to_string().starts_with(start), "{error}");
    assert_eq!(error.status(), Some(StatusCode::ACCEPTED));

    let preview = Request::read(upstream.request(Method::DELETE, "campaigns/1"));
    let error = send(&call(max_values(10)), preview).unwrap_err();
    assert!(!error.to_string().contains("accepted"), "{error}");
}

#[test]
fn errors_show_no_secret_of_the_url() {
    let redirects = Upstream::always(302, "location: /rows?again=SECRET\r\n", "");
    let too_long = Upstream::always(200, "", zeros(11));
    let hangs_up = Upstream::new(|_, _| Ok(()));
    for upstream in [redirects, too_long, hangs_up, cut_short(200)] {
        let url = format!(
            "http://me:SECRET@{}/rows?key=SECRET#SECRET",
            upstream.address
        );
        let request = Request::from(upstream.http.get(url));
        assert!(!format!("{request:?}").contains("SECRET"));
        let error = send(&call(max_values(10)), request).unwrap_err();
        assert!(error.to_string().contains("GET rows "), "{error}");
        for link in iter::successors(Some(&error as &dyn Error), |&link| link.source()) {
            let shown = format!("{link} {link:?}");
            assert!(!shown.contains("SECRET"), "{shown}");
        }
    }
}

#[test]
fn a_request_that_cannot_be_built_is_no_write() {
    let call = call(Limits::DEFAULT);
    let request = builder().build().unwrap().delete("SECRET:x");
    let error = send(&call, request).unwrap_err();
    assert!(!error.was_sent() && !call.sent_write());
    assert!(
        !format!("{error} {error:?}")
            .to_uppercase()
            .contains("SECRET")
    );
}

#[test]
fn a_requests_name_is_short_and_on_one_line() {
    let upstream = Upstream::always(200, "", "");
    let call = call(max_values(1));
    latch(&call);
    let name = |request: Request| {
        let message = send(&call, request).unwrap_err().to_string();
        message.split(" was not sent").next().unwrap().to_owned()
    };
    let get = |path: &str| Request::from(upstream.request(Method::GET, path));
    assert_eq!(name(get("")), "GET /");
    assert_eq!(name(get("a b\u{1b}c")), "GET a%20b%1Bc");
    assert_eq!(name(get("token").named("a\n\u{1b}b")), r"GET a\n\u{1b}b");
    let long = "x".repeat(5_000);
    assert_eq!(name(get(&long)), format!("GET {}…", &long[..200]));
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn sixty_four_tasks_cannot_overdraw_one_budget() {
    let upstream = Upstream::always(200, "", zeros(100));
    for (bound, fits) in [(6_400, true), (6_399, false), (1_000, false)] {
        let call = call(max_values(bound));
        let mut tasks = tokio::task::JoinSet::new();
        for _ in 0..64 {
            let (call, request) = (call.clone(), upstream.request(Method::GET, "rows"));
            tasks.spawn(async move { client::send(&call, request).await });
        }
        let mut handed_on = 0;
        for result in tasks.join_all().await {
            match result {
                Ok(answer) => handed_on += jsontally::count(answer.body()),
                Err(error) => assert_eq!(limit(&error), Limit::Values),
            }
        }
        assert!(handed_on <= bound);
        assert_eq!(handed_on == 6_400, fits);
        assert_eq!(call.refusal().is_none(), fits);
    }
}

#[test]
fn debug_output_leaves_out_what_may_be_secret() {
    let upstream = Upstream::always(200, "set-cookie: SECRET\r\n", "\"SECRET\"");
    let request = Request::read(upstream.request(Method::POST, "SECRET")).named("search");
    assert_eq!(
        format!("{request:?}"),
        r#"Request { is_write: Some(false), target: Some("search"), .. }"#
    );
    let answer = send(&call(Limits::DEFAULT), request).unwrap();
    assert_eq!(
        format!("{answer:?}"),
        "Answer { status: 200, bytes: 8, unread: None, .. }"
    );
}

#[test]
fn a_url_that_the_client_turns_down_was_not_sent() {
    let upstream = Upstream::always(200, "", "");
    let https_only = builder().https_only(true).build().unwrap();
    for (http, scheme) in [(&upstream.http, "ftp"), (&https_only, "http")] {
        let call = call(Limits::DEFAULT);
        let request = http.delete(format!("{scheme}://{}/rows", upstream.address));
        let error = send(&call, request).unwrap_err();
        assert!(
            error.to_string().starts_with("DELETE rows was not sent"),
            "{error}"
        );
        assert!(!error.was_sent() && !call.sent_write());
    }
}

#[test]
fn the_status_after_a_redirect_does_not_say_that_a_write_was_accepted() {
    let upstream = Upstream::new(|request, stream| match request {
        "POST /rows" => reply(stream, 302, "location: /login\r\n", b""),
        _ => reply(stream, 200, "", zeros(11).as_bytes()),
    });
    let post = |path, values| {
        send(
            &call(max_values(values)),
            upstream.request(Method::POST, path),
        )
    };
    let error = post("rows", 10).unwrap_err();
    let start = "the write POST rows was redirected, and may have taken effect";
    assert!(error.to_string().starts_with(start), "{error}");
    assert_eq!(error.status(), None);
    assert!(post("rows", 11).unwrap().was_redirected());
    assert!(!post("other?a=%20é#top", 11).unwrap().was_redirected());
}

fn among_sources<T: Error + 'static>(error: &client::Error) -> Option<&T> {
    iter::successors(error.source(), |&link| link.source()).find_map(|link| link.downcast_ref())
}

#[test]
fn the_sources_hold_the_refusal_or_reqwests_error() {
    let get = |upstream: Upstream| upstream.get(&call(max_values(10)), "rows").unwrap_err();
    for headers in ["", "content-type: application/x-ndjson\r\n"] {
        let error = get(Upstream::always(200, headers, zeros(11)));
        assert_eq!(among_sources(&error), Some(&error.refusal().unwrap()));
        assert_eq!(error.source().unwrap().to_string(), "refused by jsontally");
    }
    let error = get(cut_short(200));
    assert!(among_sources::<reqwest::Error>(&error).is_some());
    assert_eq!(error.source().unwrap().to_string(), "a transport error");
}

#[test]
fn a_token_is_held_to_its_limit_in_each_answer_alone() {
    let upstream = Upstream::new(|request, stream| match request {
        "GET /short" => reply(stream, 200, "", b"123"),
        _ => reply(stream, 200, "", b"1234"),
    });
    let call = call(Limits::DEFAULT.with_max_number_bytes(3));
    upstream.get(&call, "short").unwrap();
    upstream.get(&call, "short").unwrap();
    assert_eq!(
        upstream.get(&call, "long").unwrap_err().to_string(),
        "the answer to GET long was refused: in one of this call's answers, \
         the JSON passes the limit of 3 bytes in one number"
    );
    assert!(!upstream.get(&call, "short").unwrap_err().was_sent());
}

#[test]
fn a_failure_to_connect_shows_no_host() {
    /// Fails with a TLS library's words before anything is looked up or connected to.
    struct Fails(&'static str);
    impl reqwest::dns::Resolve for Fails {
        fn resolve(&self, _: reqwest::dns::Name) -> reqwest::dns::Resolving {
            Box::pin(std::future::ready(Err(self.0.into())))
        }
    }
    for (message, shown) in [
        (
            "invalid peer certificate: certificate not valid for name \"secret.test\"; certificate is only valid for DnsName(\"secret.invalid\")",
            "invalid peer certificate: certificate not valid for name",
        ),
        ("no record found for secret.test.", "no record found for"),
        ("no such host: secret", "no such host"),
    ] {
        let host = if message.ends_with("secret") {
            "secret"
        } else {
            "secret.test"
        };
        let http = builder().dns_resolver(Fails(message)).build().unwrap();
        let error = send(
            &call(Limits::DEFAULT),
            http.get(format!("http://{host}/rows")),
        )
        .unwrap_err();
        assert_eq!(error.to_string(), format!("GET rows failed: {shown}"));
        assert_eq!(
            format!("{error:?}"),
            format!("Error({:?})", error.to_string())
        );
    }
}

#[test]
fn the_systems_reason_for_a_failure_to_connect_is_shown_whole() {
    fn reason() -> std::io::Error {
        std::io::Error::from_raw_os_error(13)
    }
    struct Fails;
    impl reqwest::dns::Resolve for Fails {
        fn resolve(&self, _: reqwest::dns::Name) -> reqwest::dns::Resolving {
            Box::pin(std::future::ready(Err(reason().into())))
        }
    }
    let http = builder().dns_resolver(Fails).build().unwrap();
    let error = send(&call(Limits::DEFAULT), http.get("http://secret.test/rows")).unwrap_err();
    assert_eq!(error.to_string(), format!("GET rows failed: {}", reason()));
}

#[test]
fn a_framed_answer_is_counted_by_its_records() {
    let big = zeros(300_001);
    let part = "--b\r\ncontent-disposition: form-data; name=a\r\n\r\n";
    for (content_type, body, record) in [
        (
            "multipart/form-data; boundary=b",
            format!("{part}5\" disk\r\n{part}{big}\r\n--b--"),
            2,
        ),
        ("application/x-ndjson", format!("{{\"a\":\"cut\n{big}"), 2),
        ("text/event-stream", format!("id: a\"b\ndata: {big}\n\n"), 1),
    ] {
        let upstream = Upstream::always(200, &format!("content-type: {content_type}\r\n"), body);
        let call = call(Limits::DEFAULT);
        let error = upstream.get(&call, "rows").unwrap_err();
        assert_eq!(
            (limit(&error), error.record()),
            (Limit::Values, Some(record))
        );
        assert_eq!(call.refusal(), error.refusal());
    }
}
