"""Makes oracles of Python's decoders, on bytes.

The arguments are a built-in decoder's module and its way, or a user's MODULE:FUNCTION and the
source of tracer.py.
"""

from __future__ import annotations

import binascii
import importlib
import json
import os
import re
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import Decimal
from enum import Enum
from functools import reduce
from importlib.machinery import PathFinder
from types import MemberDescriptorType
from typing import Any

Decode = Callable[[bytes], object]
# The reply about one input.
Answer = Callable[[bytes], str]

PYTHON = sys.version.split()[0]
WANTS_VALUES = os.environ.get("JSONTALLY_VALUES") == "1"
REJECTIONS = (ValueError, RecursionError)
SCALARS = {str, int, float, bool, type(None)}
MODULES_OF_SCALARS = {"datetime", "fractions", "ipaddress", "pathlib", "uuid"}
MACHINERY = {"__dict__", "__weakref__", "__orig_class__"}
IS_COROUTINE = 0x80
SURROGATE_PAIR = re.compile("([\ud800-\udbff][\udc00-\udfff])")
COUNTED = object()
ESCAPES = {byte: f"\\u{byte:04x}" for byte in range(32)} | {34: '\\"', 92: "\\\\"}
SPELLINGS = {
    "None": "null",
    "True": "true",
    "False": "false",
    "nan": "NaN",
    "inf": "Infinity",
    "-inf": "-Infinity",
}


def plain(value: Any) -> object:  # noqa: ANN401
    """What a value of a user's own type stands for. One that is no JSON never looks like any."""
    if isinstance(value, Enum):
        return plain(value.value)
    if isinstance(value, (bytes, bytearray)):
        return value.decode("utf-8", "surrogateescape")
    if type(value) in SCALARS or isinstance(value, Decimal):
        return value
    for kind, exact in ((str, str.__str__), (int, int.__int__), (float, float.__float__)):
        if isinstance(value, kind):
            # A scalar beside a scalar, such as its spelling, is no value of its own.
            extra = {k: it for k, it in attributes_beside(value).items() if type(it) not in SCALARS}
            bare = exact(value)  # type: ignore[arg-type]
            return [bare, extra] if extra else bare
    if isinstance(value, Mapping):
        return dict(value.items()) | attributes_beside(value)
    if type(value).__module__.partition(".")[0] in MODULES_OF_SCALARS:
        return f"<{type(value).__name__} {value}>"
    if hasattr(value, "__pydantic_fields_set__"):
        # Its iterator also has the members that no field declares.
        return plain(value.root) if value.__pydantic_root_model__ else dict(iter(value))
    if isinstance(value, Collection):
        extra = attributes_beside(value)
        return [*value, extra] if extra else list(value)
    has_fields = hasattr(value, "__slots__") or hasattr(value, "__dict__")
    if isinstance(value, Iterator) or not has_fields:
        sys.exit(f"the function returned a {type(value).__name__}, whose content cannot be read")
    return fields_of(value)


def fields_of(value: object) -> dict[str, object]:
    classes = [it for it in type(value).__mro__ if hasattr(it, "__slots__")]
    names = [*getattr(value, "__dict__", ()), *(name for it in classes for name in slots_of(it))]
    names += ["args"] if isinstance(value, BaseException) else []
    return {it: getattr(value, it) for it in names if it not in MACHINERY and hasattr(value, it)}


def slots_of(kind: type) -> list[str]:
    """Their descriptors have the real names, which are mangled if they are private."""
    return [name for name, it in vars(kind).items() if isinstance(it, MemberDescriptorType)]


def attributes_beside(value: object) -> dict[str, object]:
    """The public ones that a subclass of a JSON type has apart from its content."""
    if not isinstance(value, (dict, list, tuple, str, int, float)):
        return {}
    content = value if isinstance(value, dict) else ()
    attributes = fields_of(value).items()
    return {f"<{name}>": it for name, it in attributes if name[:1] != "_" and name not in content}


def values_in(pending: list[object], most: int = sys.maxsize) -> int:
    values = 0
    while pending and values < most:
        value = pending.pop()
        if value is not COUNTED:
            values += 1
            kind = type(value)
            if kind not in SCALARS:
                if kind is not list and kind is not dict:
                    value = plain(value)
                if type(value) is list:
                    pending += value
                elif type(value) is dict:
                    pending += value.values()
    return values


class CountingDecoder(json.JSONDecoder):
    """Counts values as the C scanner hands them to its hooks, so an error does not hide them.

    The hooks see each number and each finished object. Strings, literals and arrays show only
    once the object or document around them is finished.
    """

    def __init__(self) -> None:
        super().__init__(
            object_pairs_hook=self.count_object,
            parse_constant=self.count_number,
            parse_float=self.count_number,
            parse_int=self.count_integer,
        )
        self.built = 0

    def raw_decode(self, s: str, idx: int = 0) -> tuple[object, int]:
        """Counts the document before decode can reject what follows it."""
        document, end = super().raw_decode(s, idx)
        self.built += values_in([document])
        return document, end

    def count_number(self, _number: object) -> object:
        self.built += 1
        return COUNTED

    def count_integer(self, digits: str) -> object:
        """Converts it, since int refuses one that is too long."""
        return self.count_number(int(digits))

    def count_object(self, members: list[tuple[str, object]]) -> object:
        self.built += 1 + values_in([value for _name, value in members])
        return COUNTED

    def count(self, body: bytes) -> tuple[bool, int]:
        self.built = 0
        try:
            # A new decoder for each input would cost more than the parse.
            json.loads(body, cls=lambda: self)  # type: ignore[arg-type]
        except REJECTIONS:
            return False, self.built
        return True, self.built


def built_in(name: str, _way: str) -> tuple[str, Answer]:
    module = importlib.import_module(name)
    if name == "json":
        count = CountingDecoder().count

        def answer(body: bytes) -> str:
            accepted, built = count(body)
            if not accepted:
                return f"rejected {built}\n"
            return f"ok {built} {hex_of(json.loads(body))}\n" if WANTS_VALUES else f"ok {built}\n"

        return PYTHON, answer
    path = {"msgspec": "json.decode", "pydantic_core": "from_json"}.get(name, "loads")
    return module.__version__, of_finished_trees(attribute(module, path), REJECTIONS)


def attribute(module: object, path: str) -> Any:  # noqa: ANN401
    return reduce(getattr, path.split("."), module)


def of_finished_trees(decode: Decode, rejections: tuple[type[Exception], ...]) -> Answer:
    # Until a user's function accepts something, the reason may lie in how it is called.
    says_why = rejections == (Exception,)

    def answer(body: bytes) -> str:
        nonlocal says_why
        try:
            tree = decode(body)
        except rejections as error:
            why = f" {ascii(error)[:300].encode().hex()}" if says_why else ""
            return f"rejected 0{why}\n"
        says_why = False
        if tree is None and not body.strip():
            return "ok 0\n"
        # Far more than any count, and the end of a walk through a value that holds itself.
        most = 4 * len(body) + (1 << 16)
        built = values_in([tree], most)
        return f"ok {built} {hex_of(tree)}\n" if WANTS_VALUES and built < most else f"ok {built}\n"

    return answer


def awaited(start: Decode) -> Decode:
    loop = importlib.import_module("asyncio").new_event_loop()
    return lambda body: loop.run_until_complete(start(body))


def users_function(name: str, tracer_source: str) -> tuple[str, Answer]:
    module_name, _, path = name.partition(":")
    tracer = None
    if os.environ.get("JSONTALLY_COVERAGE") == "1":
        scope: dict[str, Any] = {"__name__": "tracer"}
        exec(compile(tracer_source, "tracer.py", "exec"), scope)
        tracer = scope["Tracer"]()
    # No import of ours may stand in for a module of the user's, or keep json from being traced.
    tops = {it.partition(".")[0] for it in sys.modules} - {"__main__"}
    found = (PathFinder.find_spec(it, [os.getcwd()]) for it in tops)
    hidden = {"json"} | {it.name for it in found if it and it.origin}
    for it in [it for it in sys.modules if it.partition(".")[0] in hidden]:
        del sys.modules[it]
    sys.path.insert(0, os.getcwd())
    decode = attribute(importlib.import_module(module_name), path)
    if not callable(decode):
        sys.exit(f"{name} is no function")
    if getattr(getattr(decode, "__code__", None), "co_flags", 0) & IS_COROUTINE:
        decode = awaited(decode)
    release = getattr(sys.modules[module_name.partition(".")[0]], "__version__", "")
    version = " ".join(f"{name} {release} on Python {PYTHON}".split())
    answer = of_finished_trees(decode, (Exception,))
    if tracer is None:
        return version, answer
    begin, report = tracer.begin, tracer.report

    def traced(body: bytes) -> str:
        begin()
        reply = answer(body)
        return f"{report(body, answer)}{reply}"

    return version, traced


def quoted(text: str) -> str:
    return f'"{text.translate(ESCAPES)}"'


def spelled(value: object) -> str:
    if type(value) is str:
        return quoted(value)
    # `repr` refuses a long integer, and the limit on that is the decoder's too.
    is_long = type(value) is int and value.bit_length() > 1024
    spelling = str(Decimal(value) if is_long else value)  # type: ignore[arg-type]
    return SPELLINGS.get(spelling, spelling)


def pieces(tree: object) -> Iterator[str]:
    """Walks without recursion. Each value waits on the stack with the text that goes before it."""
    pending = [("", tree)]
    while pending:
        before, value = pending.pop()
        if type(value) not in SCALARS and type(value) not in (list, dict) and value is not COUNTED:
            value = plain(value)
        if type(value) is list:
            yield f"{before}["
            pending.append(("]", COUNTED))
            pending += reversed([("," if at else "", it) for at, it in enumerate(value)])
        elif type(value) is dict:
            yield f"{before}{{"
            pending.append(("}", COUNTED))
            items = enumerate(value.items())
            pending += reversed([(f"{',' * (at > 0)}{named(n)}:", it) for at, (n, it) in items])
        else:
            yield before if value is COUNTED else before + spelled(value)


def named(name: object) -> str:
    name = name if type(name) is str else plain(name)
    return quoted(name if type(name) is str else f"<{name}>")


def hex_of(tree: object) -> str:
    # To Python two surrogates are not the character that their escapes spell, so they stay raw.
    parts = enumerate(SURROGATE_PAIR.split("".join(pieces(tree))))
    ways = ("backslashreplace", "surrogatepass")
    return "".join(part.encode("utf-8", ways[at % 2]).hex() for at, part in parts)


def batches(source: int) -> Iterator[list[bytes]]:
    """Yields the whole lines that have come, and never waits for more while it holds one."""
    unfinished: list[bytes] = []
    while block := os.read(source, 1 << 16):
        unfinished.append(block)
        if b"\n" in block:
            *lines, rest = b"".join(unfinished).split(b"\n")
            unfinished = [rest]
            yield lines


def main() -> None:
    # A decoder that prints or reads must not get between the questions and the replies.
    source, replies = os.dup(0), os.fdopen(os.dup(1), "w", 1 << 16)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    arguments, sys.argv = [it for it in sys.argv[1:] if it != "--"], sys.argv[:1]
    load = users_function if ":" in arguments[0] else built_in
    try:
        version, answer = load(*arguments)
    except (ImportError, AttributeError) as error:
        sys.exit(str(error))
    print(version, file=replies, flush=True)
    for lines in batches(source):
        due = time.monotonic() + 0.02
        for line in lines:
            replies.write(answer(binascii.a2b_hex(line)))
            # The time-out is for one answer, not for a batch.
            if time.monotonic() > due:
                replies.flush()
                due = time.monotonic() + 0.02
        replies.flush()


if __name__ == "__main__":
    main()
