"""What real clients send passes each guard, and the JSON in it is still counted.

Every client posts a picture and a text as multipart, and the text as a URL-encoded form.
"""

import json
import random
import re
import subprocess
import sys

import pytest
import requests
from conftest import TESTS, run, serving

SERVERS = {
    "asgi": (sys.executable, TESTS / "servers/asgi.py", "strict"),
    "express": ("node", TESTS / "servers/express.js", "express"),
    "tower": ("tower-guard",),
}
NAME = 'items[0]["é"]\\'
FILE_NAME = 'a "b"; é [1].png'
LOG = "read C:\\Users\\ann; 100% = [ok] & done\r\n" * 200

# A script for Node and Chromium, which defines `post` first.
FORMS = """
const parts = new FormData();
parts.append(name, text);
parts.append("file", new File([new Uint8Array(bytes)], fileName, { type: "image/png" }));
const statuses = [post(parts), post(new URLSearchParams([[name, text]]))];
"""


def constants(url, text, picture):
    values = [url, NAME, text, FILE_NAME, list(picture.read_bytes())]
    return f"const [url, name, text, fileName, bytes] = {json.dumps(values)};"


def curl(url, text, picture):
    quoted = FILE_NAME.replace('"', '\\"')
    parts = ["--form-string", f"{NAME}={text}", "--form", f'file=@{picture};filename="{quoted}"']
    status = ["--silent", "--noproxy", "*", "--output", "/dev/null", "--write-out", "%{http_code}"]
    forms = [parts, ["--data-urlencode", f"items[0]={text}"]]
    return [int(run("curl", *status, *form, url)) for form in forms]


def python(url, text, picture):
    with requests.Session() as session:
        session.trust_env = False
        files = [{"file": (FILE_NAME, picture.read_bytes(), "image/png")}, None]
        return [session.post(url, {NAME: text}, files=it).status_code for it in files]


def fetch(url, text, picture):
    post = """const post = async (form) => {
      const request = new Request(url, { method: "POST", body: form });
      return (await fetch(request, { body: await request.clone().arrayBuffer() })).status;
    };"""
    end = "console.log(JSON.stringify(await Promise.all(statuses)));"
    script = constants(url, text, picture) + post + FORMS + end
    return json.loads(run("node", "--input-type=module", input=script))


def chromium(url, text, picture):
    post = """const post = (body) => {
      const request = new XMLHttpRequest();
      request.open("POST", url, false);
      request.send(body);
      return request.status;
    };"""
    page = picture.with_name("page.html")
    script = constants(url, text, picture) + post + FORMS + "document.title = statuses;"
    page.write_text(f"<script>{script}</script>")
    flags = [
        *("--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"),
        *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
        *("--disable-web-security", f"--user-data-dir={picture.with_name('profile')}"),
    ]
    title = re.search("<title>(.*)</title>", run("chromium", *flags, "--dump-dom", page.as_uri()))
    return json.loads(f"[{title[1]}]")


def go(url, text, picture):
    program = TESTS / "clients/form.go"
    return json.loads(run("go", "run", program, url, NAME, text, FILE_NAME, picture))


@pytest.fixture(scope="module", params=SERVERS)
def url(request):
    with serving(*SERVERS[request.param]) as port:
        yield f"http://127.0.0.1:{port}/echo"


@pytest.mark.parametrize("client", [curl, python, fetch, chromium, go])
def test_a_form_passes_unless_its_json_is_over_a_limit(url, client, tmp_path):
    picture = tmp_path / "picture.png"
    picture.write_bytes(b"\x89PNG\r\n" + random.Random(1).randbytes(12_000))
    assert client(url, LOG, picture) == [200, 200]
    # A server may close as it refuses, so this is short enough to be sent by then.
    picture.write_bytes(b"x")
    assert client(url, json.dumps([0] * 100), picture) == [413, 413]


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/plain", LOG),
        ("text/tab-separated-values", "x\ty\n" + "12\t3\n" * 59_000),
        ("application/x-ndjson", '{"a":"b\u2028c","d":[' + "[]," * 90 + "0]}\n"),
        ("application/json", json.dumps([float("nan"), float("-inf")] * 49)),
    ],
    ids=["log", "table", "line separator", "not finite"],
)
def test_an_honest_body_passes(url, content_type, body):
    header = f"Content-Type: {content_type}"
    command = ["curl", "--silent", "--noproxy", "*", "--header", header, "--data-binary", "@-", url]
    assert subprocess.check_output(command, input=body.encode()) == body.encode()
