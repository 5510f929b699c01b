"""Times `jsontally fuzz` and atheris to the hidden quirk of each mock, and prints a table.

Usage: python hidden_quirks.py JSONTALLY [NAME...], with a Python that has atheris.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

MOCKS = Path(__file__).resolve().parent / "mocks"
SECONDS = 60
SEEDS = range(1, 6)


class Trial(NamedTuple):
    is_found: bool
    # Of the fuzzer and all its child processes.
    cpu_seconds: float


class Run(NamedTuple):
    status: int
    output: str
    cpu_seconds: float


def timed(command: list[str]) -> Run:
    """Each run starts with no corpus."""
    environment = os.environ | {"PYTHONPATH": str(MOCKS), "PYTHONDONTWRITEBYTECODE": "1"}
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        child = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read().decode(errors="replace")
    return Run(child.returncode, output, usage.ru_utime + usage.ru_stime)


def ours(jsontally: str, language: str, name: str, kind: str, seed: int) -> Trial:
    """`name` is MODULE:FUNCTION."""
    function = f"{name}@{sys.executable}" if language == "python" else f"{MOCKS}/{name}"
    command = [jsontally, "fuzz", f"--{language}", function, "--oracle=cmd", "--fail-fast"]
    command += ["--json", f"--seconds={SECONDS}", f"--seed={seed}"]
    run = timed(command + ["--conform"] * (kind == "value"))
    if run.status not in (0, 1):
        sys.exit(run.output)
    seconds = json.loads(run.output.splitlines()[-1])["seconds"]
    return Trial(run.status == 1 and (seconds <= SECONDS or "strict" in name), run.cpu_seconds)


def atheris(name: str, seed: int) -> Trial:
    flags = [f"-seed={seed}", f"-max_total_time={SECONDS}"]
    run = timed([sys.executable, str(MOCKS / "with_atheris.py"), name, *flags])
    has_crashed = "Uncaught Python exception" in run.output
    if run.status != 0 and not has_crashed:
        sys.exit(run.output)
    return Trial(has_crashed, run.cpu_seconds)


def cells(trials: list[Trial]) -> str:
    if not trials:
        return "| |"
    seconds = [it.cpu_seconds for it in trials]
    found = sum(it.is_found for it in trials)
    return f"{found} | {statistics.median(seconds):.2f} | {max(seconds):.2f}"


def main() -> None:
    jsontally, *names = sys.argv[1:]
    jsontally, pool = os.path.abspath(jsontally), ThreadPoolExecutor(os.cpu_count())
    mocks = tomllib.loads((MOCKS / "mocks.toml").read_text())["mock"]
    rows = []
    for mock in (it for it in mocks if it["name"] in names or not names):
        name, language, kind = mock["name"], mock["language"], mock["kind"]
        own = [pool.submit(ours, jsontally, language, f"quirks:{name}", kind, it) for it in SEEDS]
        theirs = [pool.submit(atheris, name, it) for it in SEEDS if language == "python"]
        computed = "yes" if mock["computed"] else "no"
        rows.append((f"`{name}` | {language} | {kind} | {computed}", own, theirs))
    in_python = [it for it in rows if it[2]]
    rows.append(
        (
            "all in Python | | |",
            [trial for it in in_python for trial in it[1]],
            [trial for it in in_python for trial in it[2]],
        )
    )
    # A fuzzer that fails on anything would find every quirk.
    for language in ("python", "node") * (not names):
        for kind in ("count", "value"):
            control = pool.submit(ours, jsontally, language, "strict:decode", kind, SEEDS[0])
            rows.append((f"no quirk | {language} | {kind} |", [control], []))
    print("| mock | language | kind | computed | found | median | most | atheris | median | most |")
    print("| --- | --- | --- | --- |" + " --: |" * 6)
    for title, *sides in rows:
        figures = " | ".join(cells([it.result() for it in side]) for side in sides)
        print(f"| {title} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
