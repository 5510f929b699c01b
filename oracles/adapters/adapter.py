"""Makes an oracle of json.loads on bytes."""

from __future__ import annotations

import json
import platform
import sys

COUNTED = object()


class CountingDecoder(json.JSONDecoder):
    """Counts values as the C scanner hands them to its hooks, so an error does not hide them.

    The hooks see each number and each finished object. Strings, literals and arrays show only
    once the object or document around them is finished.
    """

    built = 0

    def __init__(self) -> None:
        super().__init__(
            object_pairs_hook=self.count_object,
            parse_constant=self.count_number,
            parse_float=self.count_number,
            parse_int=self.count_number,
        )

    def raw_decode(self, s: str, idx: int = 0) -> tuple[object, int]:
        """Counts the document before loads can reject what follows it."""
        document, end = super().raw_decode(s, idx)
        self.count_rest([document])
        return document, end

    @classmethod
    def count_number(cls, _text: str) -> object:
        cls.built += 1
        return COUNTED

    @classmethod
    def count_object(cls, members: list[tuple[str, object]]) -> object:
        cls.built += 1
        cls.count_rest([value for _name, value in members])
        return COUNTED

    @classmethod
    def count_rest(cls, pending: list[object]) -> None:
        while pending:
            value = pending.pop()
            if value is not COUNTED:
                cls.built += 1
                if isinstance(value, list):
                    pending.extend(value)


def answer(body: bytes) -> str:
    CountingDecoder.built = 0
    try:
        json.loads(body, cls=CountingDecoder)
    except (ValueError, RecursionError):
        return f"rejected {CountingDecoder.built}"
    return f"ok {CountingDecoder.built}"


def main() -> None:
    print(platform.python_version(), flush=True)
    for line in sys.stdin:
        print(answer(bytes.fromhex(line)), flush=True)


if __name__ == "__main__":
    main()
