"""What Django, its REST framework, Werkzeug and Starlette build. services.rs has the protocol."""

import contextlib
import io
import json
import logging
import re
import sys

import django
import starlette.requests
import werkzeug.wrappers
from django.conf import settings
from django.core.handlers.wsgi import WSGIRequest

settings.configure(DATA_UPLOAD_MAX_NUMBER_FIELDS=None, DATA_UPLOAD_MAX_NUMBER_FILES=None)
django.setup()
logging.disable()

from rest_framework import negotiation, parsers  # noqa: E402
from rest_framework.request import Request  # noqa: E402

# RFC 9110, and what browsers send besides: bare lists of codecs, and any bytes in a name.
TOKEN = r"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
TEXT = r"[\t -~\x80-\xff]"
QUOTED = rf'"(?:(?!["\\]){TEXT}|\\{TEXT})*"'
CODECS = rf"(?i:codecs)=(?:{TOKEN[:-1]}|,)+"
PARAMETERS = rf"(?:[ \t]*;[ \t]*(?:{TOKEN}=(?:{TOKEN}|@)|{CODECS})?)*"
HTTP, HTML = (PARAMETERS.replace("@", quoted) for quoted in (QUOTED, '"[^"]*"'))
GRAMMARS = {
    "content-type": f"(?:{TOKEN}/{TOKEN}{HTTP})?",
    "content-disposition": f"{TOKEN}(?:{HTTP}|{HTML})",
}


def size(value):
    """The values and the levels of a tree."""
    if not isinstance(value, (list, dict)):
        return 1, 0
    values, depth = total(map(size, value.values() if isinstance(value, dict) else value))
    return values + 1, depth + 1


def total(sizes):
    sizes = list(sizes)
    return sum(it[0] for it in sizes), max((it[1] for it in sizes), default=0)


def decoded(text, content_type=""):
    if "ndjson" in (content_type or "").partition(";")[0]:
        return total(map(decoded, text.splitlines()))
    try:
        return size(json.loads(text))
    except ValueError:
        return 0, 0


def field(name, text, content_type=""):
    in_name = decoded(name or "")
    return total([max((1, 0), decoded(text, content_type)), in_name if in_name[0] > 1 else (0, 0)])


def form(pairs):
    return total(
        field(name, it) if isinstance(it, str) else field("", it.read(), it.content_type)
        for name, it in pairs
    )


def items(*multidicts):
    return [(name, it) for each in multidicts for name, values in each.lists() for it in values]


def environ(headers, body):
    variables = {}
    for name, value in headers:
        key = "CONTENT_TYPE" if name == "content-type" else "HTTP_" + name.upper().replace("-", "_")
        variables[key] = f"{variables[key]},{value}" if key in variables else value
    request = {"REQUEST_METHOD": "POST", "CONTENT_LENGTH": str(len(body))}
    return {**variables, **request, "wsgi.input": io.BytesIO(body)}


def django_form(*request):
    request = WSGIRequest(environ(*request))
    return form(items(request.POST, request.FILES))


def django_body(*request):
    request = WSGIRequest(environ(*request))
    return decoded(request.body, request.content_type)


def rest_framework(*classes):
    def read(*request):
        negotiator = negotiation.DefaultContentNegotiation()
        request = WSGIRequest(environ(*request))
        data = Request(request, [it() for it in classes], negotiator=negotiator).data
        return form(items(data)) if hasattr(data, "lists") else size(data)

    return read


def werkzeug_form(*request):
    with werkzeug.wrappers.Request(environ(*request)) as request:
        return form(items(request.form, request.files))


def werkzeug_json(*request):
    return size(werkzeug.wrappers.Request(environ(*request)).get_json(force=True))


def in_starlette(method, headers, body):
    async def receive():
        return {"type": "http.request", "body": body}

    async def call():
        raw = [(name.encode(), value.encode("latin-1")) for name, value in headers]
        request = starlette.requests.Request({"type": "http", "headers": raw}, receive)
        return await getattr(request, method)()

    # Nothing waits, so one step runs it to its end.
    try:
        call().send(None)
    except StopIteration as end:
        return end.value


def starlette_form(*request):
    return total(
        field(name, it) if isinstance(it, str) else field("", it.file.read(), it.content_type)
        for name, it in in_starlette("form", *request).multi_items()
    )


READERS = {
    "django/form": django_form,
    "django/body": django_body,
    "rest-framework": rest_framework(
        parsers.JSONParser, parsers.FormParser, parsers.MultiPartParser
    ),
    "rest-framework/form": rest_framework(parsers.FormParser),
    "werkzeug/form": werkzeug_form,
    "werkzeug/json": werkzeug_json,
    "starlette/form": starlette_form,
    "starlette/json": lambda *request: size(in_starlette("json", *request)),
}


def malformed(headers, body):
    """The first header outside its grammar, of the request or of a file in it."""
    lines = list(headers)
    with contextlib.suppress(Exception):
        for _, it in in_starlette("form", headers, body).multi_items():
            lines += [] if isinstance(it, str) else it.headers.items()
    for name, value in lines:
        if not re.fullmatch(GRAMMARS.get(name, f"{TEXT}*"), value.strip(" \t")):
            return f"{name}: {value}"
    return None


print("ready", flush=True)
for line in sys.stdin.buffer:
    fields = json.loads(line)
    request = fields["headers"], bytes.fromhex(fields["body"])
    built = dict.fromkeys(READERS, (0, 0))
    for name, read in READERS.items():
        with contextlib.suppress(Exception):
            built[name] = read(*request)
    print(json.dumps({"built": built, "malformed": malformed(*request)}), flush=True)
