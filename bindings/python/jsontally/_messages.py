"""Judges a WebSocket message."""

import contextlib
import json
import re
from collections.abc import Iterator

from ._limits import Limits
from ._native import RequestMeter

_CLOSE_REASON_BYTES = 123
_POLICY_VIOLATION = 1008
_MESSAGE_TOO_BIG = 1009

# With no type it would also be counted as a form, which nothing takes a message for.
_HEADERS = [("content-type", b"application/octet-stream")]

# The type, attachments, namespace and id. Like python-socketio, `\d` takes any script's digits.
_SOCKET_IO_PREFIX = re.compile(r"\d+-?(?:/[^,]*,)?\d*")
_ENGINE_IO_STRING = re.compile(r'\d[ \t\n\r]*"')


def closing(payload: str | bytes, limits: Limits) -> dict[str, object] | None:
    """The code and the reason to close with, if the message is refused."""
    for reading in _readings(payload):
        if problem := RequestMeter(_HEADERS, **limits).feed(reading, is_last=True):
            fields = json.loads(problem[2])
            code = _POLICY_VIOLATION if "rule" in fields else _MESSAGE_TOO_BIG
            return {"code": code, "reason": _shorten(fields["detail"])}
    return None


def _readings(payload: str | bytes) -> Iterator[str | bytes]:
    """What a server may give to its decoder. Each is made only once those before it have passed."""
    yield payload
    if not isinstance(payload, str):
        return
    # python-engineio decodes a JSON string after its type, which may hold the packet.
    if _ENGINE_IO_STRING.match(payload):
        with contextlib.suppress(ValueError):
            payload = str(json.loads(payload[1:]))
    if prefix := _SOCKET_IO_PREFIX.match(payload):
        yield payload[prefix.end() :]


def _shorten(detail: str) -> str:
    """A close frame has no room for the hazard. The text is ASCII."""
    if limit := re.search(r"passes the limit of [^(]*", detail):
        is_json = not detail.startswith("the input is not JSON")
        detail = f"{'the JSON' if is_json else 'the input is not JSON, and'} {limit[0].rstrip()}"
    return detail[:_CLOSE_REASON_BYTES]
