"""These tests use the installed packages. `.ci/bindings` installs them, and sets PATH."""

import contextlib
import json
import os
import re
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
BINDINGS = TESTS.parent


def run(*command, **options):
    """What a command that succeeds prints."""
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextlib.contextmanager
def serving(*command):
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            yield int(server.stdout.readline())
        finally:
            server.kill()


def examples(folder, language):
    """The code in a binding's README."""
    readme = (BINDINGS / folder / "README.md").read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```", readme, re.DOTALL | re.MULTILINE)
    assert found
    return found


@pytest.fixture(scope="session")
def vectors():
    lines = (BINDINGS.parent / "corpus/vectors.jsonl").read_text().splitlines()
    assert lines
    return [json.loads(line) for line in lines]


@pytest.fixture(scope="session")
def compile_c(tmp_path_factory):
    def compile_c(source, *flags, static=False):
        program = tmp_path_factory.mktemp("c") / source.stem
        library = run("pkg-config", "--cflags", "--libs", "jsontally").split()
        if static:
            library[library.index("-ljsontally")] = "-l:libjsontally.a"
        strict = ["-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
        run(os.environ.get("CC", "cc"), *strict, source, *flags, *library, "-o", program)
        return program

    return compile_c
