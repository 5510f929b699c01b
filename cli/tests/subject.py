"""A counter for `jsontally check --subject`: the strict dialect, written from the rule alone.

With an argument it has that fault, which the harness has to find.
"""

from __future__ import annotations

import json
import re
import sys

FAULT = sys.argv[1] if len(sys.argv) > 1 else None

STRING = rb'"[^"]*"?' if FAULT == "ignores-escapes" else rb'"(?:[^"\\]|\\.?)*"?'
INTEGER = rb"[0-9]+" if FAULT == "joins-zeros" else rb"(?:0|[1-9][0-9]*)"
NUMBER = rb"-?" + INTEGER + rb"(?:\.[0-9]*)?(?:[eE][+-]?[0-9]*)?|-"
NON_FINITE = rb"NaN|-?Infinity"
OTHER = rb'\\["\\]|[^ \t\r\n]'
TOKEN = re.compile(b"|".join([STRING, NON_FINITE, NUMBER, OTHER]), re.DOTALL)
BROKEN_ESCAPE = re.compile(rb'"(?:[^"\\]|\\[^u]|\\u[^"\\]{4})*\\u[^"\\]{0,3}["\\]')


def is_reserved(name: bytes) -> bool:
    try:
        return bool(json.loads(name.decode()) == "$serde_json::private::RawValue")
    except ValueError:
        return False


def hazard_in(token: bytes, name_behind: bytes) -> int | None:
    """The offset in the token of the byte that completes a hazard."""
    if FAULT == "no-hazards":
        return None
    if token.startswith(b"\\") or (token == b":" and is_reserved(name_behind)):
        return 0
    broken = BROKEN_ESCAPE.match(token)
    ends = [broken.end() - 1] if broken else []
    return min(ends + ([token.index(0)] if 0 in token else []), default=None)


def count(body: bytes) -> int:
    values = 0
    name, after_colon, is_free = b"", False, False
    for match in TOKEN.finditer(body):
        token = match[0]
        hazard = hazard_in(token, name)
        if hazard != 0 and token[0] in b'{["tfnNI-0123456789':
            values += not is_free
        if hazard is not None:
            return values + len(body) - match.start() - hazard
        is_free = token == b":" and name != b""
        if is_free and FAULT == "looks-ahead":
            values, is_free = values - 1, False
        name = token if token.startswith(b'"') and not after_colon else b""
        after_colon = token == b":"
    return values


def is_well_formed(body: bytes) -> bool:
    try:
        json.loads(body)
    except (ValueError, RecursionError):
        return False
    return True


for line in sys.stdin:
    body = bytes.fromhex(line)
    print(0 if FAULT == "gives-up" and not is_well_formed(body) else count(body), flush=True)
