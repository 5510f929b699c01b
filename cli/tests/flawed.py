"""An adapter for Python's json with one flaw, at a size or a code point.

`flawed.py FLAW N` names them. `flawed.py SEED` draws a fault and its N, and `flawed.py` has none.
"""

from __future__ import annotations

import json
import math
import os
import random
import re
import sys
import time
from collections.abc import Callable
from typing import Any

Read = Callable[[str], Any]

MIB = 1 << 20
CODE_POINT = 0
NAMES: dict[str, str] = {}
PROTOTYPE = ["constructor", "toString", "valueOf", "hasOwnProperty", "__proto__", "isPrototypeOf"]


def refuse(_: object = None) -> object:
    raise ValueError


def crash() -> object:
    os._exit(70)


def loads(text: str, **hooks: Any) -> object:  # noqa: ANN401
    return json.loads(text, parse_constant=refuse, **hooks)


def changing(kind: type, change: Callable[[Any], object]) -> Read:
    def walk(value: object) -> object:
        if type(value) is list:
            value = [it if type(it) is int else walk(it) for it in value]
        elif type(value) is dict:
            value = {name: walk(it) for name, it in value.items()}
        return change(value) if type(value) is kind else value

    return lambda text: walk(loads(text))


def naming(change: Callable[[str], object]) -> Read:
    return lambda text: loads(text, object_pairs_hook=lambda it: {change(k): v for k, v in it})


def integers(change: Callable[[str], object]) -> Read:
    return lambda text: loads(text, parse_int=change)


def floats(change: Callable[[str], object]) -> Read:
    return lambda text: loads(text, parse_float=change)


def editing(change: Callable[[str], object]) -> Read:
    return lambda text: loads(str(change(text)))


def nesting(most: int, deeper: Callable[[], object]) -> Read:
    def walk(value: object, depth: int) -> object:
        if not isinstance(value, (list, dict)):
            return value
        if depth > most:
            return deeper()
        if isinstance(value, list):
            return [walk(it, depth + 1) for it in value]
        return {name: walk(it, depth + 1) for name, it in value.items()}

    return lambda text: walk(loads(text), 1)


def escape_of(point: int) -> re.Pattern[str]:
    return re.compile(re.escape(json.dumps(chr(point))[1:-1]), re.IGNORECASE)


def clamped(number: str, most: int) -> float:
    digits, _, exponent = number.lower().partition("e")
    return float(f"{digits}e{max(-most, min(most, float(exponent or 0))):.0f}")


def expanded(text: str) -> str:
    anchor = re.match(r'{"v": \[&a ({.*?})', text)
    return text.replace("&a ", "").replace("*a", anchor[1]) if anchor else text


def precise(text: str, most: int) -> str:
    def number(word: str) -> object:
        digits = re.sub("[eE].*|[-.]", "", word).strip("0")
        return refuse() if len(digits) > most else None

    loads(text, parse_int=number, parse_float=number)
    return text


def slowly(text: str, cut_length: int) -> str:
    if len(text) == cut_length // 4:
        time.sleep(0.6)
    return text[1:] if len(text) == cut_length else text


def dawdling(text: str, word: str) -> object:
    if word not in text:
        return text
    time.sleep(4)
    return refuse()


# Each has the largest N, or CODE_POINT.
FAULTS: dict[str, tuple[int, Callable[[int], Read]]] = {
    "cuts-strings": (MIB, lambda n: changing(str, lambda it: it[:n])),
    "cuts-names": (MIB, lambda n: naming(lambda it: it[:n])),
    "wraps-names": (MIB, lambda n: naming(lambda it: it[: len(it) % n])),
    "cuts-arrays": (MIB // 2, lambda n: changing(list, lambda it: it[:n])),
    "cuts-objects": (MIB // 8, lambda n: changing(dict, lambda it: dict([*it.items()][:n]))),
    "cuts-nesting": (400, lambda n: nesting(n, lambda: None)),
    "crashes-deep": (400, lambda n: nesting(n, crash)),
    "crashes-long": (MIB, lambda n: changing(str, lambda it: crash() if len(it) > n else it)),
    "rejects-some-lengths": (
        MIB // 4,
        lambda n: changing(str, lambda it: refuse() if n <= len(it) < 2 * n else it),
    ),
    "stops-in-whitespace": (MIB, lambda n: editing(lambda it: "{}" if " " * n in it else it)),
    "wraps-integers": (1 << 64, lambda n: integers(lambda it: int(it) % n)),
    "cuts-digits": (4000, lambda n: integers(lambda it: int(it[:n]))),
    "cuts-fractions": (
        MIB,
        lambda n: floats(lambda it: float(re.sub(rf"(\.\d{{{n}}})\d+", r"\1", it))),
    ),
    "clamps-exponents": (MIB, lambda n: floats(lambda it: clamped(it, n))),
    "unquotes-digits": (
        40,
        lambda n: changing(str, lambda it: re.sub(rf"^\d{{{n},}}$", r"\g<0>n", it)),
    ),
    "caches-prefixes": (200, lambda n: naming(lambda it: NAMES.setdefault(it[:n], it))),
    "rejects-a-name": (
        60,
        lambda n: naming(lambda it: refuse() if it == PROTOTYPE[n % len(PROTOTYPE)] else it),
    ),
    "drops-in-strings": (CODE_POINT, lambda n: changing(str, lambda it: it.replace(chr(n), ""))),
    "replaces-in-names": (CODE_POINT, lambda n: naming(lambda it: it.replace(chr(n), "?"))),
    "replaces-raw": (CODE_POINT, lambda n: editing(lambda it: it.replace(chr(n), "?"))),
    "replaces-escape": (CODE_POINT, lambda n: editing(lambda it: escape_of(n).sub("?", it))),
    "rejects-escape": (
        CODE_POINT,
        lambda n: editing(lambda it: refuse() if escape_of(n).search(it) else it),
    ),
    "crashes-on": (CODE_POINT, lambda n: changing(str, lambda it: crash() if chr(n) in it else it)),
}

# What RFC 8259 allows, and faults that are not drawn.
OTHERS: dict[str, Callable[[int], Read]] = {
    "none": lambda _: loads,
    "limits-size": lambda n: editing(lambda it: refuse() if len(it.encode()) > n else it),
    "limits-depth": lambda n: nesting(n, refuse),
    "limits-strings": lambda n: changing(str, lambda it: refuse() if len(it) > n else it),
    "limits-names": lambda n: naming(lambda it: refuse() if len(it) > n else it),
    "limits-integers": lambda n: integers(lambda it: refuse() if int(it) > n else int(it)),
    "limits-characters": lambda n: changing(str, lambda it: refuse() if chr(n) in it else it),
    "nulls-a-word": lambda n: changing(str, lambda it: None if it in (f"WORD{n}", "BASE") else it),
    "rejects-a-word": lambda n: changing(str, lambda it: refuse() if it == f"WORD{n}" else it),
    "rejects-alone": lambda n: changing(str, lambda it: refuse() if it == chr(n) else it),
    "one-set-of-names": lambda _: editing(lambda it: refuse() if it.count('"id"') > 1 else it),
    "leaks-depth": lambda n: editing(lambda it: refuse() if it.count("[]") > n else it),
    "joins-line-ends": lambda _: changing(str, lambda it: it.replace("\r\n", "\n")),
    "limits-precision": lambda n: editing(lambda it: precise(it, n)),
    "slow-and-cuts-one-length": lambda n: changing(str, lambda it: slowly(it, n)),
    "dawdles-over-a-word": lambda n: editing(lambda it: dawdling(it, f"WORD{n}")),
    "anchors": lambda _: editing(expanded),
    "rounds": lambda _: floats(
        lambda it: math.nextafter(float(it), 0) if it == "0.25" else float(it)
    ),
}


def drawn(seed: int) -> tuple[str, int]:
    chance = random.Random(seed)
    flaw = chance.choice(list(FAULTS))
    if most := FAULTS[flaw][0]:
        return flaw, round(math.exp(chance.uniform(math.log(2), math.log(most))))
    point = chance.randrange(0x80, chance.choice([0x800, 0x10000, 0x110000]))
    return flaw, point - 0x800 if 0xD800 <= point < 0xE000 else point


def main(arguments: list[str]) -> None:
    flaw, n = "none", 0
    if len(arguments) == 1:
        flaw, n = drawn(int(arguments[0]))
    elif arguments:
        flaw, n = arguments[0], int(arguments[1])
    read = (FAULTS[flaw][1] if flaw in FAULTS else OTHERS[flaw])(n)
    print(flaw, n, flush=True)
    for line in sys.stdin:
        try:
            text = json.dumps(read(bytes.fromhex(line).decode()), ensure_ascii=False)
            # Near enough for `check` to see an anchor.
            count = text.count(",") + text.count("[") + text.count("{") + 1
            print("ok", count, text.encode(errors="backslashreplace").hex(), flush=True)
        except (ValueError, RecursionError):
            print("rejected 0", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
