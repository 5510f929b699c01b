"""What the ASGI guard has that the others lack: warnings, root paths and WebSockets."""

import asyncio
import contextlib
import json
import random
import sys
import warnings

import pytest
from conftest import TESTS, serving
from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from jsontally.asgi import TallyMiddleware, route_path
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

SOCKET_IO = """
import socketio
from jsontally.asgi import TallyMiddleware

server = socketio.AsyncServer(async_mode="asgi", namespaces="*", transports=["websocket"])
for namespace in ("/", '/a"b'):
    async def rows(sid, rows, *_, namespace=namespace):
        await server.emit("rows", len(rows), to=sid, namespace=namespace)
    server.on("rows", rows, namespace)
app = TallyMiddleware(socketio.ASGIApp(server), max_values=1000)
"""


def run(app, scope, *messages):
    """What `app` sends."""
    sent, messages = [], iter(messages)

    async def receive():
        return next(messages)

    async def send(message):
        sent.append(message)

    asyncio.run(app(scope, receive, send))
    return sent


def warnings_at_start(app):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for _ in range(2):
            steps = ({"type": f"lifespan.{step}"} for step in ("startup", "shutdown"))
            assert len(run(app, {"type": "lifespan"}, *steps)) == 2
    return [str(it.message) for it in caught]


def test_middleware_that_could_read_a_body_before_the_guard_is_warned_of():
    def application(*steps):
        app = FastAPI()
        for step in steps:
            step(app)
        return app

    def guard(app):
        app.add_middleware(TallyMiddleware)

    def cors(app):
        app.add_middleware(CORSMiddleware)

    def function(app):
        app.middleware("http")(pytest.fail)

    def other(app):
        app.add_middleware(lambda app: app)

    assert warnings_at_start(application(function, other, guard, cors)) == []
    assert warnings_at_start(TallyMiddleware(application(function))) == []
    (warning,) = warnings_at_start(application(guard, function, cors, other))
    assert warning.startswith("<lambda>, BaseHTTPMiddleware can read a body before")


def test_exempt_without_an_application_of_its_own_is_warned_of():
    with pytest.warns(UserWarning, match="give exempt_app"):
        TallyMiddleware(FastAPI(), exempt=bool)
    assert warnings_at_start(TallyMiddleware(FastAPI(), exempt=bool, exempt_app=pytest.fail)) == []
    with pytest.raises(TypeError, match="exempt_app needs exempt"):
        TallyMiddleware(FastAPI(), exempt_app=pytest.fail)


@pytest.mark.parametrize(
    ("root", "path", "expected"),
    [("", "/a", "/a"), ("/api", "/api/a", "/a"), ("/api", "/a", "/a"), ("/a", "/ab", "/ab")],
)
def test_the_route_path_is_without_the_root_path(root, path, expected):
    assert route_path({"root_path": root, "path": path}) == expected


def close_reason(payload, **options):
    async def app(scope, receive, send):
        assert "method" not in scope
        await receive()

    message = {
        "type": "websocket.receive",
        "text" if isinstance(payload, str) else "bytes": payload,
    }
    sent = run(TallyMiddleware(app, **options), {"type": "websocket"}, message)
    return sent[0]["reason"] if sent else None


def test_a_rule_that_exempts_get_exempts_no_websocket():
    options = {"exempt": lambda scope: scope["method"] == "GET", "exempt_app": pytest.fail}
    assert close_reason("[0]", max_values=1, **options) == "the JSON passes the limit of 1 value"


@pytest.mark.parametrize(
    ("limit", "words"),
    [("max_values", "9 values"), ("max_string_bytes", "9 bytes in one string")],
)
def test_a_close_reason_names_the_limit_and_not_the_hazard(limit, words):
    reason = close_reason("/" * 20, dialect="lenient", **{limit: 9})
    assert reason == f"the input is not JSON, and passes the limit of {words}"


def test_a_message_is_no_form():
    assert close_reason('"a&b&c"', max_values=1) is None


def test_a_binary_message_passes_unless_it_is_json_over_a_limit():
    assert close_reason(random.Random(1).randbytes(14_000)) is None
    assert close_reason(b"[0,0]", max_values=2) == "the JSON passes the limit of 2 values"


@pytest.fixture(scope="module")
def socket_io():
    with serving(sys.executable, TESTS / "servers/probed.py", SOCKET_IO, "") as port:
        yield f"ws://127.0.0.1:{port}/socket.io/?EIO=4&transport=websocket"


@contextlib.contextmanager
def joined(url):
    with connect(url, proxy=None) as websocket:
        assert websocket.recv(20).startswith("0{")
        for packet in ("40", '40/a"b,'):
            websocket.send(packet)
            assert websocket.recv(20).startswith(packet)
        yield websocket


PACKETS = {
    "plain": lambda data: [f"42{data}"],
    "id": lambda data: [f"4217{data}"],
    "namespace": lambda data: [f'42/a"b,{data}'],
    "attachment": lambda data: [f'451-/a"b,17{data}', b"0"],
    "other digits": lambda data: [f'\u0664\u0665\u0661-/a"b,\u0667{data}', b"0"],
    "in a string": lambda data: ["4 " + json.dumps(f"2{data}")],
}


@pytest.mark.parametrize("form", PACKETS)
def test_the_json_of_a_socket_io_packet_passes_and_is_bounded(socket_io, form):
    def packets(rows):
        return PACKETS[form](json.dumps(["rows", [{"a": 0}] * rows]))

    with joined(socket_io) as websocket:
        for packet in packets(130):
            websocket.send(packet)
        assert websocket.recv(20).endswith('["rows",130]')
    with joined(socket_io) as websocket, pytest.raises(ConnectionClosed, match="1000 values"):
        for packet in packets(499):
            websocket.send(packet)
        websocket.recv(20)
