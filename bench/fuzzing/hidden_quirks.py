"""Times `jsontally fuzz` and atheris to the hidden quirk of each mock, and prints a table.

Usage: python hidden_quirks.py JSONTALLY [NAME...], with a Python that has atheris.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

MOCKS = Path(__file__).resolve().parent / "mocks"
SECONDS = 60
SEEDS = range(1, 6)


class Trial(NamedTuple):
    is_found: bool
    # Of the fuzzer and all its child processes.
    cpu_seconds: float


def timed(command: list[str]) -> tuple[subprocess.CompletedProcess[str], float]:
    """Each run starts with no corpus."""
    environment = os.environ | {"PYTHONPATH": str(MOCKS), "PYTHONDONTWRITEBYTECODE": "1"}
    with tempfile.TemporaryDirectory() as folder:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run = subprocess.run(
            command, cwd=folder, env=environment, capture_output=True, text=True, errors="replace"
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return run, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def ours(jsontally: str, language: str, name: str, kind: str, seed: int) -> Trial:
    """`name` is MODULE:FUNCTION."""
    function = f"{name}@{sys.executable}" if language == "python" else f"{MOCKS}/{name}"
    command = [jsontally, "fuzz", f"--{language}", function, "--oracle=cmd", "--fail-fast"]
    command += ["--json", f"--seconds={SECONDS}", f"--seed={seed}"]
    run, cpu_seconds = timed(command + ["--conform"] * (kind == "value"))
    if run.returncode not in (0, 1):
        sys.exit(run.stderr)
    return Trial(run.returncode == 1 and json.loads(run.stdout)["seconds"] <= SECONDS, cpu_seconds)


def atheris(name: str, seed: int) -> Trial:
    flags = [f"-seed={seed}", f"-max_total_time={SECONDS}"]
    run, cpu_seconds = timed([sys.executable, str(MOCKS / "with_atheris.py"), name, *flags])
    has_crashed = "Uncaught Python exception" in run.stdout + run.stderr
    if run.returncode != 0 and not has_crashed:
        sys.exit(run.stderr)
    return Trial(has_crashed, cpu_seconds)


def cells(trials: list[Trial]) -> str:
    if not trials:
        return "| |"
    seconds = [it.cpu_seconds for it in trials]
    found = sum(it.is_found for it in trials)
    return f"{found} | {statistics.median(seconds):.2f} | {max(seconds):.2f}"


def main() -> None:
    jsontally, *names = sys.argv[1:]
    jsontally = os.path.abspath(jsontally)
    print(
        "| mock | language | kind | computed | found | median | most | by atheris | median | most |"
    )
    print("| --- | --- | --- | --- |" + " --: |" * 6, flush=True)
    on_python: tuple[list[Trial], list[Trial]] = [], []
    for mock in tomllib.loads((MOCKS / "mocks.toml").read_text())["mock"]:
        name, language, kind = mock["name"], mock["language"], mock["kind"]
        if names and name not in names:
            continue
        own = [ours(jsontally, language, f"quirks:{name}", kind, seed) for seed in SEEDS]
        theirs = [atheris(name, seed) for seed in SEEDS if language == "python"]
        if theirs:
            on_python[0].extend(own)
            on_python[1].extend(theirs)
        computed = "yes" if mock["computed"] else "no"
        row = f"| `{name}` | {language} | {kind} | {computed} | {cells(own)} | {cells(theirs)} |"
        print(row, flush=True)
    print(f"| all in Python | | | | {cells(on_python[0])} | {cells(on_python[1])} |")
    # A fuzzer that fails on anything would find every quirk.
    for language in ("python", "node") * (not names):
        for kind in ("count", "value"):
            control = ours(jsontally, language, "strict:decode", kind, SEEDS[0])
            print(f"| no quirk | {language} | {kind} | | {cells([control])} | {cells([])} |")


if __name__ == "__main__":
    main()
