"""Serves each set-up as its README prints it, and watches what the decoder is given."""

import contextlib
import gzip
import http.client
import itertools
import json
import math
import sys

import pytest
from conftest import TESTS, examples, serving
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

JSON = {"Content-Type": "application/json"}
GZIP = {**JSON, "Content-Encoding": "gzip"}
BOMB = b"[" + b"{}," * 340_000 + b"{}]"

# What a user might add to the FastAPI set-up.
ADDITIONS = """
from fastapi import Body, WebSocket

@api.middleware("http")
async def log(request, call_next):
    if await request.body():
        await request.json()
    return await call_next(request)

@api.api_route("/upload", methods=["POST", "PUT"])
def raw(data: bytes = Body()):
    return "FastAPI's route"

@api.websocket("/upload")
async def count(socket: WebSocket):
    await socket.accept()
    async for value in socket.iter_json():
        await socket.send_json(len(value))
"""


def printed(folder, language, mark):
    (code,) = (it for it in examples(folder, language) if mark in it)
    return code


FASTAPI = printed("python", "python", "exempt_app=")
RECIPE = printed("python", "python", "FailFast")
EXPRESS = printed("node", "js", "express()")


def asgi(code, root_path=""):
    return serving(sys.executable, TESTS / "servers/probed.py", code, root_path)


def express(code, package):
    return serving("node", TESTS / "servers/probed.js", code, package)


SETUPS = {
    "fastapi": lambda: asgi(FASTAPI),
    "fastapi under a root path": lambda: asgi(FASTAPI, "/api"),
    "fastapi with additions": lambda: asgi(FASTAPI + ADDITIONS),
    "express": lambda: express(EXPRESS, "express"),
    "express4": lambda: express(EXPRESS, "express4"),
}


@pytest.fixture(scope="module", params=SETUPS)
def port(request):
    with SETUPS[request.param]() as port:
        yield port


def ask(port, method, path, body=None, headers=JSON):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as client:
        # A server may answer and close before it has all of a refused body.
        with contextlib.suppress(ConnectionError):
            client.request(method, path, body, headers)
        response = client.getresponse()
        return response.status, response.read()


def probe(port):
    return json.loads(ask(port, "GET", "/probe")[1])


def test_a_body_within_the_limits_is_decoded(port):
    body = json.dumps([0] * 9_999)
    assert ask(port, "POST", "/items", body) == (200, b'{"items":9999}')
    assert probe(port)["decoded"] == len(body)
    assert ask(port, "POST", "/items", json.dumps([0] * 10_000))[0] == 413


def test_an_upload_is_exempt(port):
    assert ask(port, "POST", "/upload", BOMB * 2) == (200, b'{"bytes":%d}' % (2 * len(BOMB)))
    assert probe(port)["decoded"] < len(BOMB)


@pytest.mark.parametrize(
    ("body", "headers"), [(BOMB, JSON), (gzip.compress(BOMB), GZIP)], ids=["plain", "gzip"]
)
def test_no_way_to_the_upload_route_reaches_the_decoder(port, body, headers):
    methods = ["POST", "PUT", "PATCH", "DELETE", "GET", "OPTIONS"]
    paths = ["/upload", "/upload/", "/UPLOAD", "/upload?a", "/%75pload", "//upload", "/upload/a"]
    for method, path in itertools.product(methods, [*paths, "/api/upload", "/items"]):
        status, answer = ask(port, method, path, body, headers)
        assert status in (413, 415) or json.loads(answer) == {"bytes": len(body)}, (method, path)
        assert probe(port)["decoded"] < len(BOMB), (method, path)


def test_a_websocket_at_the_exempt_path_is_guarded():
    with asgi(FASTAPI + ADDITIONS) as port:
        with connect(f"ws://127.0.0.1:{port}/upload", proxy=None) as websocket:
            websocket.send(json.dumps([math.nan] * 200))
            assert websocket.recv(20) == "200"
            websocket.send(BOMB.decode())
            with pytest.raises(ConnectionClosed, match="1009"):
                websocket.recv(20)
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"ws://127.0.0.1:{port}/none", proxy=None)


def test_the_recipe_keeps_validation_errors_small():
    item = dict.fromkeys("abcdefghij", 0)
    many_items = [{}] * 79_999
    one_large_item = [{"z": [{}] * 79_997}]
    with asgi(RECIPE) as port:
        assert ask(port, "POST", "/items", json.dumps([item] * 3)) == (200, b'{"items":3}')
        before = probe(port)["peak"]
        for body in (many_items, one_large_item):
            status, answer = ask(port, "POST", "/items", json.dumps(body, separators=(",", ":")))
            assert (status, json.loads(answer)["detail"][0]["loc"]) == (422, ["body", 0, "a"])
            assert len(answer) < 1000
            assert probe(port)["peak"] - before < 32 << 10
