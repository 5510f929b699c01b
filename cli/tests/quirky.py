"""An adapter for Python's json with one quirk, which its argument names."""

from __future__ import annotations

import decimal
import json
import math
import os
import re
import struct
import sys
import unicodedata
from collections.abc import Callable
from typing import Any

Members = list[tuple[str, Any]]
Read = Callable[[bytes], Any]

NAMES: dict[str, str] = {}
STRING = r'"(?:[^"\\]|\\.)*"?'


def loads(**hooks: Callable[[Any], object] | bool) -> Read:
    options: dict[str, Any] = {"parse_constant": refuse, **hooks}
    return lambda body: json.loads(body.decode(), **options)


def refuse(_: object) -> object:
    raise ValueError


def changing(kind: type, change: Callable[[Any], object], names: bool = False) -> Read:
    """Changes every value of one kind, and also every name if asked to."""

    def walk(value: object) -> object:
        if isinstance(value, list):
            value = [walk(item) for item in value]
        if isinstance(value, dict):
            value = {change(name) if names else name: walk(it) for name, it in value.items()}
        return change(value) if type(value) is kind else value

    return lambda body: walk(loads()(body))


def editing(pattern: str, replacement: str) -> Read:
    """Edits the text outside strings before it is decoded."""
    outside = re.compile(f"({STRING})|{pattern}", re.DOTALL)
    return lambda body: loads()(
        outside.sub(lambda it: it[1] or replacement, body.decode()).encode()
    )


def merging(key: Callable[[str], str]) -> Read:
    """Takes names with the same key for one name, which keeps its first spelling."""

    def merge(members: Members) -> object:
        spellings: dict[str, str] = {}
        return {spellings.setdefault(key(name), name): value for name, value in members}

    return loads(object_pairs_hook=merge)


def cached_name(name: str) -> str:
    """Takes a name for the first that it ever read with the same letters in any case."""
    return NAMES.setdefault(name.lower(), name)


def unrepeated(members: Members) -> object:
    return dict(members) if len(dict(members)) == len(members) else refuse(members)


def depth(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(depth, value), default=0) if isinstance(value, list) else 0


def only_if(test: Callable[[Any], bool]) -> Read:
    return lambda body: value if test(value := loads()(body)) else refuse(value)


def single(number: float) -> object:
    return struct.unpack("f", struct.pack("f", number))[0] if abs(number) < 1e38 else number


QUIRKS: dict[str, Read] = {
    "first-wins": loads(object_pairs_hook=lambda members: dict(reversed(members))),
    "merges-cases": merging(str.lower),
    "merges-normal-forms": merging(lambda name: unicodedata.normalize("NFC", name)),
    "caches-names": changing(dict, lambda it: {cached_name(k): v for k, v in it.items()}),
    "moody": changing(int, lambda it: it + (not os.path.exists("ran"))),
    "cuts-at-200": changing(str, lambda it: it[:200]),
    "doubles": loads(parse_int=float),
    "wraps-32-bits": changing(int, lambda it: (it + 2**31) % 2**32 - 2**31),
    "single-floats": changing(float, single),
    "drops-fractions": changing(float, lambda it: int(it) if math.isfinite(it) else it),
    "adds-one": changing(int, lambda it: it + 1),
    "cuts-at-nul": changing(str, lambda it: it.split("\0")[0], names=True),
    "replaces-surrogates": changing(str, lambda it: re.sub("[\ud800-\udfff]", "?", it), True),
    "trims": changing(str, lambda it: it.strip(" "), names=True),
    "lower-case": changing(str, str.lower, names=True),
    "upper-case": changing(str, str.upper),
    "short-strings": changing(str, lambda it: it[:8], names=True),
    "ascii-only": changing(str, lambda it: it.encode("ascii", "ignore").decode(), names=True),
    "drops-nulls": changing(dict, lambda it: {k: v for k, v in it.items() if v is not None}),
    "empty-is-array": changing(dict, lambda it: it or []),
    "reverses": changing(list, lambda it: it[::-1]),
    "sorts": changing(list, lambda it: sorted(it, key=repr) if len(it) > 1 else it),
    "truth-is-one": changing(bool, int),
    "nan": loads(parse_constant=float),
    "raw-controls": loads(strict=False),
    "comments": editing(r"/\*.*?\*/|//[^\n]*", " "),
    "trailing-commas": editing(r",(?=\s*[\]}])", ""),
    "semicolons": editing(";", ","),
    "trailing-bytes": lambda body: json.JSONDecoder(parse_constant=refuse).raw_decode(
        body.decode().lstrip(" \t\r\n")
    )[0],
    "refuses-repeats": loads(object_pairs_hook=unrepeated),
    "refuses-scalars": only_if(lambda it: isinstance(it, (list, dict))),
    "shallow": only_if(lambda it: depth(it) <= 64),
}


def respell(value: object) -> str:
    """The same value as another encoder might print it."""
    if isinstance(value, dict):
        members = [f"{respell(name)} : {respell(it)}" for name, it in reversed(value.items())]
        return "{ " + " ,\n".join(members) + " }"
    if isinstance(value, list):
        return "[ " + " , ".join(map(respell, value)) + " ]"
    if isinstance(value, str):
        units = value.encode("utf-16-be", "surrogatepass").hex()
        return '"' + re.sub("....", r"\\u\g<0>", units) + '"'
    if isinstance(value, float) and math.isfinite(value):
        return f"{value:.17g}"
    return f"{decimal.Decimal(value):E}" if type(value) is int else json.dumps(value)


def main(quirk: str) -> None:
    # Far above the depth of any input, so that no walk here is a quirk of its own.
    sys.setrecursionlimit(20_000)
    read = QUIRKS.get(quirk, loads())
    write = respell if quirk == "respells" else json.dumps
    print("quirky 1", flush=True)
    for line in sys.stdin:
        try:
            value = write(read(bytes.fromhex(line))).encode().hex()
            print("ok 1" if quirk == "silent" else f"ok 1 {value}", flush=True)
        except ValueError:
            print("rejected 0", flush=True)
        if quirk == "moody":
            open("ran", "w").close()


if __name__ == "__main__":
    main(sys.argv[1])
