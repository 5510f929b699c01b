"""`jsontally check` holds each binding to the laws, against the decoders that it is for."""

import shlex
import sys

import pytest
from conftest import TESTS, run

SUBJECTS = TESTS / "subjects"


@pytest.mark.parametrize(
    ("language", "dialect", "oracle"),
    [("python", "strict", "python"), ("node", "strict", "node"), ("c", "strict", "serde_json")],
)
def test_check_passes(compile_c, tmp_path, language, dialect, oracle):
    scripts = {
        "python": [sys.executable, SUBJECTS / "subject.py"],
        "node": ["node", SUBJECTS / "subject.js"],
    }
    command = scripts.get(language) or [compile_c(SUBJECTS / "subject.c")]
    options = ["--dialect", dialect, "--oracle", oracle, "--cases", "2000"]
    run("jsontally", "check", "--subject", shlex.join(map(str, command)), *options, cwd=tmp_path)
