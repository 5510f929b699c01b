"""Sends the same requests to each guard and to the tower layer, which must answer alike."""

import contextlib
import gzip
import http.client
import json
import socket
import sys
from urllib.parse import quote

import pytest
from conftest import TESTS, serving
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

GUARDS = {
    "asgi": ("strict", sys.executable, TESTS / "servers/asgi.py", "strict"),
    "asgi-lenient": ("lenient", sys.executable, TESTS / "servers/asgi.py", "lenient"),
    "express": ("strict", "node", TESTS / "servers/express.js", "express"),
    "express4": ("strict", "node", TESTS / "servers/express.js", "express4"),
}

JSON = "Content-Type: application/json"
FORM = "Content-Type: multipart/form-data; boundary=b"
FIELDS = "Content-Type: application/x-www-form-urlencoded"
MANY = b"[" + b"0," * 100 + b"0]"
MOST = b"[" + b"0," * 98 + b"0]"
# UTF-7, in which Express decodes this as MANY.
HIDDEN = b"+AFs-" + b"+ADAALA-" * 100 + b"+ADAAXQ-"


def form(*parts):
    return b"".join(b"--b\r\n%s\r\n\r\n%s\r\n" % part for part in parts) + b"--b--\r\n"


# The status or the limit, the body, and the headers.
CASES = {
    "at the limit": (200, MOST, JSON),
    "empty": (200, b"", JSON),
    "empty and encoded": (200, b"", "Content-Encoding: gzip"),
    "many reads long": (200, b'["%s"]' % (b"x" * 200_000), JSON),
    "byte-order mark": (200, b"\xef\xbb\xbf" + MOST, JSON),
    "harmless headers": (200, MOST, JSON + "; charset=UTF-8", "Content-Encoding: identity"),
    "values": ("values", MANY, JSON),
    "depth": ("depth", b"[" * 9, JSON),
    "bytes": ("bytes", b" " * 300_001, JSON),
    "string": ("string", b'"' + b"x" * 200_001, JSON),
    "number": ("number", b"1" * 151, JSON),
    "values in the last read": ("values", b" " * 200_000 + MANY, JSON),
    "no type": ("values", MANY),
    "a +json type": ("values", MANY, "Content-Type: application/vnd.api+json"),
    "text": ("values", MANY, "Content-Type: text/plain"),
    "after a byte-order mark": ("values", b"\xef\xbb\xbf" + MANY, JSON),
    "undeclared UTF-16": ("values", ('["\u2200",' + "0," * 100).encode("utf-16-le"), JSON),
    "undeclared UTF-32": ("values", ('["\u2200",' + "0," * 100).encode("utf-32"), JSON),
    "lines": ("values", b'"cut\n' + MANY, "Content-Type: application/x-ndjson"),
    "sequence": ("values", b'\x1e"cut\x1e' + MANY, "Content-Type: application/json-seq"),
    "events": ("values", b'data: "\n\ndata: %s\n\n' % MANY, "Content-Type: text/event-stream"),
    "parts": ("values", form((b"A: b", b'"'), (b"A: b", MANY)), FORM),
    "gzip": (415, gzip.compress(MANY), JSON, "Content-Encoding: gzip"),
    "gzip in capitals": (415, gzip.compress(MANY), JSON, "CONTENT-ENCODING: GZIP"),
    "a second coding": (415, b"0", "Content-Encoding: identity", "Content-Encoding: br"),
    "a coding to be quoted": (415, b"0", "Content-Encoding: a\"b\\c'd\te"),
    "UTF-7": (415, HIDDEN, JSON + "; charset=utf-7"),
    "UTF-7 in quotes": (415, HIDDEN, JSON + ';CHARSET="utf\\-7"'),
    "a second charset": (415, HIDDEN, JSON + "; charset=utf-8; charset=utf-7"),
    "UTF-16": (415, b"0\0", JSON + "; charset=utf-16", "Content-Encoding: identity, identity"),
    "no boundary": (415, b"0", "Content-Type: multipart/form-data"),
    "a malformed type": (415, HIDDEN, JSON + "; charset=,utf-7"),
    "a part before the first": (415, b"Content-Disposition: a; name=a\r\n\r\n" + MANY, FORM),
    "fields": ("values", b'"&' + b"a&" * 100 + b'"', FIELDS),
    "JSON in a field": ("values", b"a=" + quote(MANY).encode(), FIELDS),
    "a field with no type": ("values", b"a=" + MANY),
    "a field of Quart's type": ("values", b"a=" + MANY, "Content-Type: application/x-url-encoded"),
    "no type, at the limit": (200, MOST),
    "an encoded part": (415, form((b"Content-Encoding: gzip", b"0")), FORM),
}


@pytest.fixture(scope="module")
def servers():
    """The port of each guard, and that of the tower layer in its dialect."""
    with contextlib.ExitStack() as stack:
        yield {
            name: [stack.enter_context(serving(*it)) for it in (command, ("tower-guard", dialect))]
            for name, (dialect, *command) in GUARDS.items()
        }


@pytest.fixture(params=GUARDS)
def ports(request, servers):
    return servers[request.param]


def send(port, path, headers, body):
    connection = socket.create_connection(("127.0.0.1", port), timeout=20)
    head = "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *headers, "", ""])
    # A server may answer and close before it has all of a refused body.
    with contextlib.suppress(ConnectionError):
        connection.sendall(head.encode("latin-1") + body)
    return connection


def exchange(*request):
    """The status, then the body, or else the problem and its headers."""
    with send(*request) as connection, http.client.HTTPResponse(connection) as response:
        response.begin()
        if response.status == 200:
            return 200, response.read()
        headers = map(response.getheader, ["content-type", "accept-encoding"])
        return response.status, json.loads(response.read()), *headers


def post(port, path, body, *headers):
    return exchange(port, path, [*headers, f"Content-Length: {len(body)}"], body)


def chunks(body):
    step = 1 + len(body) // 7
    pieces = (body[at : at + step] for at in range(0, len(body), step))
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces)


@pytest.mark.parametrize("case", CASES)
def test_a_guard_answers_as_the_tower_layer_does(ports, case):
    expected, body, *headers = CASES[case]
    answer, model = (post(port, "/echo", body, *headers) for port in ports)
    assert answer == model
    if expected == 200:
        assert answer == (200, body)
    else:
        assert answer[1].get("limit", answer[0]) == expected
    headers.append("Transfer-Encoding: chunked")
    assert exchange(ports[0], "/echo", headers, chunks(body) + b"0\r\n\r\n") == model


def test_the_framework_decodes_a_body_that_passed(ports):
    status, body = post(ports[0], "/json", '{"é":[1,null]}'.encode(), JSON)
    assert (status, json.loads(body)) == (200, {"é": [1, None]})
    assert post(ports[0], "/json", MANY, JSON)[0] == 413


def test_an_exempt_path_is_not_counted(ports):
    assert post(ports[0], "/upload", MANY * 2000) == (200, MANY * 2000)


def test_a_second_content_type_hides_nothing(ports):
    """Node drops the second header, and the body is then not JSON to its parser either."""
    headers = [JSON, JSON + "; charset=utf-7", f"Content-Length: {len(HIDDEN)}"]
    with send(ports[0], "/json", headers, HIDDEN) as connection:
        assert connection.recv(12)[-3:] in (b"400", b"413", b"415")


def test_a_byte_that_only_python_takes_for_a_space_hides_nothing(ports):
    assert post(ports[0], "/json", HIDDEN, JSON + ";\xa0charset=utf-7")[0] == 415


def test_a_refusal_does_not_wait_for_the_rest(ports):
    assert exchange(ports[0], "/echo", ["Content-Length: 9999"], MANY)[0] == 413
    assert exchange(ports[0], "/echo", ["Transfer-Encoding: chunked"], chunks(MANY))[0] == 413


def test_a_client_that_asks_first_is_refused_before_it_sends(ports):
    headers = ["Expect: 100-continue", "Content-Length: 300001"]
    answer, model = (exchange(port, "/echo", headers, b"") for port in ports)
    assert answer == model
    assert answer[1]["limit"] == "bytes"


def test_bytes_past_the_declared_length_never_reach_the_handler(ports):
    with send(ports[0], "/echo", ["Content-Length: 3"], b"[0]" + MANY + b"\r\n\r\n") as connection:
        received = connection.makefile("rb").read()
    assert received.startswith((b"HTTP/1.1 200", b"HTTP/1.1 400"))
    assert b"0,0" not in received


def test_a_body_that_breaks_off_never_reaches_the_handler(ports):
    with send(ports[0], "/echo", ["Content-Length: 9"], b"[0]") as connection:
        connection.shutdown(socket.SHUT_WR)
        assert connection.recv(12) in (b"", b"HTTP/1.1 400")
    assert post(ports[0], "/echo", b"[0]") == (200, b"[0]")


def test_bodies_that_arrive_together_are_counted_apart(ports):
    with send(ports[0], "/echo", ["Content-Length: 4"], b'"a') as slow:
        assert post(ports[0], "/echo", MANY)[0] == 413
        slow.sendall(b'b"')
        assert slow.recv(12) == b"HTTP/1.1 200"


@pytest.mark.parametrize("message", [MANY, MANY.decode()])
def test_each_websocket_message_is_held_to_the_limits(servers, message):
    with connect(f"ws://127.0.0.1:{servers['asgi'][0]}/socket", proxy=None) as websocket:
        for _ in range(2):
            websocket.send(MOST.decode())
            assert websocket.recv(20) == MOST.decode()
        websocket.send(message)
        with pytest.raises(ConnectionClosed) as closed:
            websocket.recv(20)
    frame = closed.value.rcvd
    assert (frame.code, frame.reason) == (1009, "the JSON passes the limit of 100 values")
