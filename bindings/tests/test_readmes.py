"""Runs each example in the READMEs. A comment `prints: TEXT` says what one must print."""

import re
import sys

import pytest
from conftest import BINDINGS, examples, run


@pytest.mark.parametrize(("folder", "language"), [("python", "python"), ("node", "js"), ("c", "c")])
def test_the_examples_print_what_they_say(compile_c, tmp_path, folder, language):
    for example in examples(folder, language):
        if language == "python":
            printed = run(sys.executable, "-c", example, cwd=tmp_path)
        elif language == "js":
            printed = run("node", "--input-type=module", input=example, cwd=BINDINGS)
        else:
            source = tmp_path / "example.c"
            source.write_text(example)
            printed = run(compile_c(source))
        assert printed.splitlines() == re.findall(r"prints: (.*)", example)
