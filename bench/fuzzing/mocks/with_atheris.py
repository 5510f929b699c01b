"""Fuzz one Python mock with atheris: python with_atheris.py NAME [libFuzzer flags]

It crashes when the mock accepts an input that json.loads rejects or reads as another value.
The name `strict` runs the correct decoder, on which it must never crash.
"""

import json
import sys
from collections.abc import Callable

import atheris


def load(name: str) -> Callable[[bytes], object]:
    # The hooks come first, because a mock compiles its patterns on import.
    atheris.enabled_hooks.add("RegEx")
    atheris.enabled_hooks.add("str")
    with atheris.instrument_imports(include=["quirks", "strict"]):
        import quirks
        import strict

    if name == "strict":
        return strict.decode
    if not hasattr(quirks, name):
        sys.exit(f"there is no mock named {name}")
    return getattr(quirks, name)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    mock = load(sys.argv[1])

    def test_one_input(data: bytes) -> None:
        try:
            value = mock(data)
        except Exception:
            return
        # If json.loads rejects the input, its exception is the crash.
        expected = json.loads(data.decode("utf-8"))
        # Unlike ==, repr tells 1 from 1.0 and True.
        if repr(value) != repr(expected):
            raise AssertionError(f"read {value!r}, not {expected!r}")

    atheris.Setup([sys.argv[0], *sys.argv[2:]], test_one_input)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
