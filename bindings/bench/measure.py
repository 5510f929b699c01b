"""Python's half of report.py. Prints JSON."""

import gc
import json
import re
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import jsontally
import orjson

ROUNDS = 20
DECODERS: list[tuple[str, Callable[[bytes | str], object]]] = [
    ("json.loads", json.loads),
    ("orjson.loads", orjson.loads),
]


def least_times(*jobs: Callable[[], object]) -> list[float]:
    """In seconds. The jobs take turns, so that a busy machine slows all alike."""
    least = [float("inf")] * len(jobs)
    for _ in range(ROUNDS):
        for at, job in enumerate(jobs):
            start = time.thread_time()
            result = job()
            least[at] = min(least[at], time.thread_time() - start)
            del result
    return least


def times(body: bytes) -> dict[str, list[float]]:
    gc.disable()
    inputs: list[bytes | str] = [body, body.decode()]
    return {
        f"{name} {type(data).__name__}": least_times(
            partial(decoder, data), partial(jsontally.count, data)
        )
        for name, decoder in DECODERS
        for data in inputs
    }


def peak() -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def peaks(body: bytes) -> list[int]:
    before = peak()
    try:
        jsontally.loads(body)
    except jsontally.Refusal:
        refused = peak()
        jsontally.loads(body, max_values=None)
        return [before, refused, peak()]
    raise SystemExit("the body was not refused")


if __name__ == "__main__":
    job, path = sys.argv[1:]
    print(json.dumps((times if job == "times" else peaks)(Path(path).read_bytes())))
