"""Coverage and comparisons of Python code, by rewriting each module as it is imported."""

from __future__ import annotations

import ast
import builtins
import operator
import os
import re
import sys
import zlib
from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator
from importlib.machinery import SourceFileLoader
from itertools import islice
from types import CodeType
from typing import Any

LONGEST_INPUT = 4096
# The fuzzer wants to hear again of a point when such an input reaches it.
SHORT_INPUT = 24
LONGEST_OPERAND = 128
MOST_MEMBERS = 64
MOST_POINTS_OF_A_SITE = 128
# The methods that look for their argument in their object.
SEARCHES = {"get", "find", "rfind", "index", "count", "replace", "split", "partition"}
SEARCHES |= {"startswith", "endswith", "removeprefix", "match", "fullmatch", "search"}
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep

# Bounded, since a decoder may loop for ever.
hits: deque[Hashable] = deque(maxlen=1 << 18)
# How many comparisons in a row each site has seen succeed.
runs: dict[int, int] = {}
# An operand's slot and its value, in the order of evaluation. It is kept only in a second run.
log: deque[tuple[int, object]] = deque(maxlen=1 << 13)

# What each site or slot is called in every process, whatever the order of imports.
sites: list[tuple[str, int]] = [("", 0)]
# Each comparison, under the slot of its last operand: its kind, and the slots of all.
comparisons: dict[int, list[tuple[str, list[int]]]] = {}
# The value of a literal, or the latest of any other operand.
operands: dict[int, Any] = {}
# For the first site of a function: its module, and its literals and names.
functions: dict[Hashable, tuple[str, list[object], list[str]]] = {}


def call(name: str, *arguments: int | ast.expr) -> ast.expr:
    nodes = [ast.Constant(it) if isinstance(it, int) else it for it in arguments]
    return ast.Call(ast.Name(f"_jsontally_{name}", ast.Load()), nodes, [])


def is_fixed(node: ast.expr) -> bool:
    name: str = getattr(node, "id", "") or getattr(node, "attr", "")
    return isinstance(node, (ast.Constant, ast.UnaryOp)) or name.isupper()


class Rewriter(ast.NodeTransformer):
    """Makes each branch inside a function call `hit`, and passes compared values through `tap`."""

    def __init__(self, module: str) -> None:
        self.module = module
        self.first_site = len(sites)
        self.literals: list[object] | None = None
        self.names: list[str] = []

    def new_site(self) -> int:
        sites.append((self.module, len(sites) - self.first_site))
        return len(sites) - 1

    def mark(self, body: list[ast.stmt], at: int = 0) -> None:
        body.insert(at, ast.Expr(call("hit", self.new_site())))

    def marked(self, value: ast.expr) -> ast.expr:
        return ast.BoolOp(ast.Or(), [call("hit", self.new_site()), value])

    def tapped(self, values: list[ast.expr]) -> tuple[list[ast.expr], list[int]]:
        slots = [self.new_site() for _ in values]
        for at, value in enumerate(values):
            if isinstance(value, ast.Constant):
                operands[slots[at]] = value.value
            else:
                values[at] = call("tap", slots[at], value)
        return values, slots

    def note(self, kind: str, slots: list[int]) -> None:
        last = max((it for it in slots if it not in operands), default=0)
        comparisons.setdefault(last, []).append((kind, slots))

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
            return self.function(node)
        # The words of an error message are in no input.
        if isinstance(node, ast.Raise):
            return node
        sides = [is_fixed(it) for it in getattr(node, "comparators", [])]
        if isinstance(node, ast.Compare):
            sides.insert(0, is_fixed(node.left))
        self.generic_visit(node)
        if self.literals is None:
            return node
        if isinstance(node, ast.Compare):
            return ast.copy_location(self.comparison(node, sides), node)
        if isinstance(node, ast.Constant) and isinstance(node.value, (str, bytes)):
            self.literals.append(node.value)
        elif isinstance(node, ast.Name):
            self.names.append(node.id)
        elif isinstance(node, ast.Call):
            self.search(node)
        else:
            self.branches(node)
        return node

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) -> ast.AST:
        outer = self.literals, self.names
        self.literals, self.names = [], []
        self.generic_visit(node)
        if isinstance(node, ast.Lambda):
            node.body = self.marked(node.body)
        else:
            self.mark(node.body, at=int(ast.get_docstring(node, clean=False) is not None))
        functions[len(sites) - 1] = (self.module, self.literals, self.names)
        self.literals, self.names = outer
        return node

    def branches(self, node: Any) -> None:  # noqa: ANN401
        kind = type(node).__name__
        if kind in {"If", "For", "While", "ExceptHandler", "match_case"}:
            self.mark(node.body)
            rest = getattr(node, "orelse", None)
            if rest and not isinstance(rest[0], ast.If):
                self.mark(rest)
        elif kind == "IfExp":
            node.body, node.orelse = self.marked(node.body), self.marked(node.orelse)
        elif kind == "BoolOp":
            node.values[1:] = map(self.marked, node.values[1:])
        elif kind in {"GeneratorExp", "ListComp"}:
            node.elt = self.marked(node.elt)

    def comparison(self, node: ast.Compare, are_fixed: list[bool]) -> ast.expr:
        kinds = [type(it).__name__ for it in node.ops]
        if kinds in (["Eq"], ["NotEq"]) and not any(are_fixed):
            site = self.new_site()
            self.note("computed", [site])
            return call(kinds[0], site, node.left, node.comparators[0])
        is_membership = kinds in (["In"], ["NotIn"])
        if is_membership or (any(are_fixed) and not kinds[0].startswith("Is")):
            (node.left, *node.comparators), slots = self.tapped([node.left, *node.comparators])
            for at in range(len(kinds)):
                pair = slots[at : at + 2]
                if is_membership:
                    self.note("find" if are_fixed[at] else "get", pair[::-1])
                else:
                    self.note("fixed", pair if are_fixed[at] else pair[::-1])
        return node

    def search(self, node: ast.Call) -> None:
        method, given = node.func, node.args[:2]
        is_plain = given and not any(isinstance(it, ast.Starred) for it in given)
        if isinstance(method, ast.Attribute) and method.attr in SEARCHES and is_plain:
            (method.value, *node.args[:2]), slots = self.tapped([method.value, *given])
            self.note(method.attr, slots)


def import_rewritten() -> None:
    original = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        is_standard = loader.path.startswith(STANDARD_LIBRARY) and "-packages" not in loader.path
        if is_standard and name.partition(".")[0] != "json":
            return original(loader, name)
        try:
            tree: Any = Rewriter(name).visit(ast.parse(loader.get_data(loader.path), loader.path))
            code: CodeType = compile(
                ast.fix_missing_locations(tree), loader.path, "exec", dont_inherit=True
            )
        except RecursionError:
            return original(loader, name)
        return code

    SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]


def watching(compare: Callable[[Any, Any], object], if_same: bool) -> Callable[..., object]:
    """A loop that matches a word takes no new branch for its next byte, so a match is a point."""
    hit = hits.append

    def watched(site: int, left: object, right: object) -> object:
        result = compare(left, right)
        if result is not if_same:
            log.append((site, (left, right, runs.pop(site, 0))))
        elif type(left) in (str, int, bytes):
            run = runs[site] = runs.get(site, 0) + 1
            hit((site, run if run < 24 else 24, left))
        return result

    return watched


def keep(slot: int, value: object) -> object:
    log.append((slot, value))
    return value


def members(value: object) -> list[object]:
    value = getattr(value, "__self__", value) if type(value) is type(len) else value
    if isinstance(value, re.Pattern):
        return [value.pattern]
    if type(value) in (set, frozenset):
        # A set has another order in each process.
        return sorted(islice(value, MOST_MEMBERS), key=spelled)  # type: ignore[call-overload]
    if isinstance(value, (dict, list, tuple)):
        return list(islice(value, MOST_MEMBERS))
    return [value]


def wishes(kind: str, values: list[Any]) -> Iterator[tuple[object, object, int]]:
    """What one comparison wanted, what it saw, and how far it had come."""
    if kind == "computed":
        left, right, run = values[0]
        yield from ((right, left, 2 * run), (left, right, 2 * run + 1))
        return
    within, sought, *rest = values
    is_text = isinstance(within, (str, bytes))
    if kind == "fixed" or not is_text:
        yield from ((it, sought, 0) for it in members(within))
    elif kind == "get":
        yield from ((it, sought, 0) for it in within[:MOST_MEMBERS])
    else:
        start = rest[0] if rest and type(rest[0]) is int else 0
        for it in members(sought):
            length = len(it) if isinstance(it, (str, bytes)) else 0
            is_near = kind == "startswith" or len(within) > LONGEST_OPERAND
            yield it, within[start : start + length] if is_near else within, 0


def spelled(value: object) -> str:
    if type(value) is int and abs(value) < 1 << 64:
        return f"#{value}"
    if type(value) is float:
        value = repr(value)
    if isinstance(value, str) and len(value) <= LONGEST_OPERAND:
        return value.encode("utf-8", "backslashreplace").hex()
    return value.hex() if isinstance(value, bytes) and len(value) <= LONGEST_OPERAND else ""


class Tracer:
    def __init__(self) -> None:
        # For long inputs and for short ones: each site with each number of hits that was seen.
        self.seen: list[set[tuple[Hashable, int]]] = [set(), set()]
        # The points that those came to, and whether they were reported for a short input.
        self.points: dict[int, bool] = {}
        self.matches: set[Hashable] = set()
        self.reports: Counter[Hashable] = Counter()
        # It returns its second argument, and costs no Python frame.
        self.pass_on = dict[int, object]().get
        self.lend(hit=hits.append, tap=self.pass_on)
        self.lend(Eq=watching(operator.eq, True), NotEq=watching(operator.ne, False))
        # Room for the frames that tracing adds, so that nothing is rejected for their sake.
        sys.setrecursionlimit(sys.getrecursionlimit() + 4)
        import_rewritten()

    @staticmethod
    def lend(**functions: object) -> None:
        vars(builtins).update({f"_jsontally_{name}": it for name, it in functions.items()})

    @staticmethod
    def begin() -> None:
        hits.clear()
        runs.clear()

    def report(self, body: bytes, decode: Callable[[bytes], object]) -> str:
        """The lines on what was new since `begin`. To learn its comparisons, it decodes again."""
        counts = Counter(hits).items()
        is_short = len(body) <= SHORT_INPUT
        if self.seen[is_short].issuperset(counts) or len(body) > LONGEST_INPUT:
            return ""
        new = [it for it in counts if it not in self.seen[is_short]]
        points = [str(point) for it in new if (point := self.new_point(it, is_short)) is not None]
        if not points:
            return ""
        lines = [f"cover {' '.join(points)}\n"]
        for site, _ in new:
            lines += (f"compare {it}\n" for it in self.constants(site))
        self.begin()
        log.clear()
        self.lend(tap=keep)
        decode(body)
        self.lend(tap=self.pass_on)
        return "".join(lines) + "".join(f"compare {it}\n" for it in self.compared())

    def new_point(self, counted: tuple[Hashable, int], is_short: bool) -> int | None:
        site, count = counted
        number, *match = site if isinstance(site, tuple) else (site,)
        if match and site not in self.matches:
            if not self.is_below(MOST_POINTS_OF_A_SITE, number):
                return None
            self.matches.add(site)
        self.seen[is_short].add(counted)
        bucket = count if count <= 8 else 8 + min(count.bit_length(), 8)
        point = zlib.crc32(ascii((sites[number], match or bucket)).encode())
        if self.points.get(point, -1) >= is_short:
            return None
        self.points[point] = is_short
        return point

    def is_below(self, most: int, key: Hashable) -> bool:
        is_below = self.reports[key] < most
        self.reports[key] += is_below
        return is_below

    def constants(self, site: Hashable) -> Iterator[str]:
        """Those of a function that has just run for the first time, and of the globals it names."""
        module, literals, names = functions.pop(site, ("", [], []))
        scope = getattr(sys.modules.get(module), "__dict__", {})
        values = literals + [it for name in names for it in members(scope.get(name))]
        texts = (spelled(it) for it in values if isinstance(it, (str, bytes)))
        return filter(None, dict.fromkeys(texts))

    def compared(self) -> Iterator[str]:
        """The last ones are the likeliest to have stopped the decoder, and come first."""
        made: dict[Hashable, tuple[int, str, list[object]]] = {}
        for slot, value in list(log):
            operands[slot] = value
            for kind, slots in comparisons.get(slot, ()):
                values = [operands.get(it) for it in slots]
                if kind == "computed" or self.reports[slot, kind] < 12:
                    made[(slot, *map(id, values))] = (slot, kind, values)
        for slot, kind, values in reversed(made.values()):
            self.reports[slot, kind] += 1
            for wanted, seen, run in wishes(kind, values):
                if self.reports[slot, run] < 96 and (text := spelled(wanted)):
                    other = spelled(seen)
                    if other != text and self.is_below(3, (slot, run, text)):
                        self.reports[slot, run] += 1
                        yield f"{text} {other}"
