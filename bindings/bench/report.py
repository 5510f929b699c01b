"""Writes the report. `.ci/bindings --report DOCUMENTS` installs the packages and runs it."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

DOCUMENTS = ["twitter.json", "citm_catalog.json", "canada.json"]
HERE = Path(__file__).parent
RUNTIMES: dict[str, list[str | Path]] = {
    "Python": [sys.executable, HERE / "measure.py"],
    "Node": ["node", HERE / "measure.js"],
}

TEMPLATE = """\
# What the bindings cost

- Command: .ci/bindings --report ../shared/data/real
- Hardware: {cpu}, {cores} cores, {machine}
- Versions: jsontally {jsontally}; Python {python}; orjson {orjson}; Node {node}

## Time

Each cell is the time of the count as a share of the decoder's, which is what the guard adds, and
then the speed of the count. Both times are the least of many runs that take turns, in three
processes. The documents come from serde-rs/json-benchmark.

| decoder | input | {documents} |
| --- | --- | ---: | ---: | ---: |
{times}

- Every decoder is guarded in the strict dialect. Python runs the best back end of the machine, and
  Node runs wasm with SIMD.
- The scanner reads UTF-8, so a string that is not all ASCII has to be encoded first. Of these
  documents only canada.json is all ASCII. Pass the bytes if you have them.
- For bytes, the decoder's time includes turning them into text. orjson keeps the UTF-8 of a `str`
  from its first run, so its time leaves out the encoding that the count's includes.
- Python's garbage collector is off and its results are freed untimed, which favours the decoders.

## Small requests

The CPU time of one request with a body of {body_bytes:,} bytes, in microseconds. It includes
making or fetching the message, and in the last row all of the server's work. Each figure is the
median of rounds that take turns, after a warm-up.

| message | `.json()` | `readJson` | added |
| --- | ---: | ---: | ---: |
{requests}

## Memory

The MiB by which a new process's peak resident memory grows, given 1 MiB of `{{"a":0}}` in an array.

| runtime | peak before | refused by the default limits | decoded without them |
| --- | ---: | ---: | ---: |
{peaks}
"""


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def measure(runtime: str, job: str, path: Path) -> Any:  # noqa: ANN401
    return json.loads(output(*RUNTIMES[runtime], job, path))


def time_rows(folder: Path) -> Iterator[str]:
    rows: dict[str, list[str]] = {}
    for path in (folder / name for name in DOCUMENTS):
        for runtime in RUNTIMES:
            runs = [measure(runtime, "times", path) for _ in range(3)]
            for row in runs[0]:
                decoding, counting = (min(run[row][job] for run in runs) for job in (0, 1))
                speed = path.stat().st_size / counting / 1e9
                rows.setdefault(row, []).append(f"+{counting / decoding:.0%}, {speed:.1f} GB/s")
    for row, cells in rows.items():
        decoder, kind = row.split()
        yield f"| `{decoder}` | `{kind}` | {' | '.join(cells)} |"


def request_rows(rows: dict[str, list[float]]) -> Iterator[str]:
    for row, (plain, guarded) in rows.items():
        yield f"| {row} | {plain:.0f} | {guarded:.0f} | {guarded / plain - 1:+.0%} |"


def peak_rows() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        body = Path(folder, "body.json")
        body.write_text("[" + ",".join(['{"a":0}'] * (2**17 - 1)) + "]")
        for runtime in RUNTIMES:
            before, refused, decoded = (kib / 1024 for kib in measure(runtime, "peaks", body))
            growth = f"+{refused - before:.1f} | +{decoded - before:.1f}"
            yield f"| {runtime} | {before:.1f} | {growth} |"


if __name__ == "__main__":
    documents, report = map(Path, sys.argv[1:])
    requests = json.loads(output("node", HERE / "requests.js"))
    text = TEMPLATE.format(
        cpu=re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0],
        cores=os.cpu_count(),
        machine=platform.machine(),
        jsontally=version("jsontally"),
        python=platform.python_version(),
        orjson=version("orjson"),
        node=output("node", "--version").lstrip("v"),
        documents=" | ".join(DOCUMENTS),
        times="\n".join(time_rows(documents)),
        body_bytes=requests["bytes"],
        requests="\n".join(request_rows(requests["rows"])),
        peaks="\n".join(peak_rows()),
    )
    report.write_text(text)
