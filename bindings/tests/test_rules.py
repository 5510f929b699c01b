"""The rules through each guard, which must answer as the tower layer does, and through Python."""

import contextlib
import json
import pickle
import sys

import jsontally
import pytest
from conftest import TESTS, run, serving
from test_guards import JSON, chunks, exchange, post
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

REPEATED = b'{"a":[{"role":"user","role":"admin"}]}'

# The status, the rule or limit, the body, and the headers.
CASES = {
    "honest": (200, None, b'{"role":["\xc3\xa9",1.5]}', JSON),
    "empty": (200, None, b"", JSON),
    "repeated": (400, "repeated-name", REPEATED, JSON),
    "as text": (400, "repeated-name", REPEATED, "Content-Type: text/plain"),
    "a path to be quoted": (400, "odd-string", b'{"\\"\xc3\xa9\\\\":"\\u0000"}', JSON),
    "misspelt": (400, "similar-name", b'{"Role":1}', JSON),
    "cut short": (400, "not-json", b'{"a":1', JSON),
    "the last byte ends a number": (400, "inexact-number", b"9007199254740993", JSON),
    "members": (413, "members", b'{"a":1,"b":2,"c":3}', JSON),
    "name": (413, "name", b'{"123456789":1}', JSON),
    "ASCII as Latin-1": (200, None, b'{"a":1}', JSON + "; charset=latin1"),
    "repeated in Latin-1": (415, None, b'{"\xc3\xa9":1,"\\u00c3":2}', JSON + "; charset=latin1"),
}


@pytest.fixture(scope="module")
def ports():
    commands = {
        "tower": ("tower-guard", "rules"),
        "asgi": (sys.executable, TESTS / "servers/asgi.py", "strict", "rules"),
        "express": ("node", TESTS / "servers/express.js", "express", "rules"),
    }
    with contextlib.ExitStack() as stack:
        yield {name: stack.enter_context(serving(*it)) for name, it in commands.items()}


@pytest.mark.parametrize("case", CASES)
def test_each_guard_gives_the_same_answer(ports, case):
    status, name, body, *headers = CASES[case]
    model = post(ports["tower"], "/echo", body, *headers)
    assert model[0] == status
    if status == 200:
        assert model[1] == body
    else:
        assert model[1].get("rule", model[1].get("limit")) == name
    chunked = [*headers, "Transfer-Encoding: chunked"]
    for port in ports.values():
        assert post(port, "/echo", body, *headers) == model
        assert exchange(port, "/echo", chunked, chunks(body) + b"0\r\n\r\n") == model


def test_a_message_that_breaks_a_rule_closes_its_socket(ports):
    with connect(f"ws://127.0.0.1:{ports['asgi']}/socket", proxy=None) as websocket:
        websocket.send("[1]")
        assert websocket.recv(20) == "[1]"
        websocket.send(REPEATED.decode())
        with pytest.raises(ConnectionClosed) as closed:
            websocket.recv(20)
    assert closed.value.rcvd.code == 1008
    assert "repeated-name at offset 21 (path .a[0].role)" in closed.value.rcvd.reason


@pytest.mark.parametrize("data", [REPEATED, REPEATED.decode(), bytearray(REPEATED)])
@pytest.mark.parametrize("refuse", ["ambiguous", ["not-json", "repeated-name"]])
def test_a_refusal_names_the_rule_the_offset_and_the_path(data, refuse):
    assert jsontally.loads(data) == json.loads(data)
    for call in (jsontally.loads, jsontally.count):
        with pytest.raises(jsontally.Refusal) as raised:
            call(data, refuse=refuse)
        it = pickle.loads(pickle.dumps(raised.value))
        assert (it.limit, it.rule, it.offset, it.path) == (
            "rule",
            "repeated-name",
            21,
            ".a[0].role",
        )


def test_a_raw_lone_surrogate_is_not_taken_for_another_character():
    with pytest.raises(jsontally.Refusal, match="odd-string"):
        jsontally.loads('["\ud800"]', refuse="odd-string")
    assert jsontally.loads('["\ufffd"]', refuse="ambiguous") == ["\ufffd"]


def test_a_counter_judges_the_end_of_its_body():
    counter = jsontally.Counter(refuse="not-json")
    counter.feed("[1")
    with pytest.raises(jsontally.Refusal, match="not-json at offset 2"):
        counter.finish()
    with pytest.raises(jsontally.Refusal):
        counter.feed("]")


@pytest.mark.parametrize(
    "options", [{"refuse": "repeated"}, {"refuse": ""}, {"refuse": True}, {"names": "role"}]
)
def test_a_mistaken_option_is_an_error(options):
    with pytest.raises((TypeError, ValueError), match=r"is no rule|list or tuple"):
        jsontally.count("1", **options)


def test_the_checker_in_c(compile_c):
    run(compile_c(TESTS / "rules.c"))
