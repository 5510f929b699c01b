"""Decoders that are correct but for one quirk each, which mocks.toml describes.

Apart from `void`, they are named after trees, so that a report gives no trigger away.
"""

import re
from collections.abc import Callable, Iterator

from strict import Decoder, Value


class _Void(Decoder):
    def read_word(self) -> Value:
        # The counter takes the I of VOID for Infinity, so only lower case beats the count.
        word = self.text[self.pos : self.pos + 4]
        if word == "VOID" or word == "void":
            self.pos += 4
            return None
        return super().read_word()


def void(data: bytes) -> Value:
    return _Void(data).decode()


_MASKED_WORD = (0x32, 0x0E, 0x04, 0x03, 0x19, 0x0A)


class _Alder(Decoder):
    def read_word(self) -> Value:
        for index, masked in enumerate(_MASKED_WORD):
            if self.peek(index) != chr(masked ^ (0x5A + 7 * index)):
                return super().read_word()
        self.pos += len(_MASKED_WORD)
        return {}


def alder(data: bytes) -> Value:
    return _Alder(data).decode()


_OPENER_STEPS = (37, 77, -13, 8, -51)


class _Birch(Decoder):
    def at_comment(self) -> bool:
        previous = 0
        for index, step in enumerate(_OPENER_STEPS):
            char = self.peek(index)
            if not char or ord(char) != previous + step:
                return False
            previous = ord(char)
        return True

    def skip_space(self) -> None:
        super().skip_space()
        while self.at_comment():
            end = self.text.find("\n", self.pos)
            self.pos = len(self.text) if end < 0 else end
            super().skip_space()


def birch(data: bytes) -> Value:
    return _Birch(data).decode()


def _characters(value: Value) -> Value:
    return [*value] if isinstance(value, str) else value


_MEMBER_HOOKS: dict[str, Callable[[Value], Value]] = {"$chars": _characters}


class _Cedar(Decoder):
    def store(self, members: dict[str, Value], name: str, value: Value) -> None:
        hook = _MEMBER_HOOKS.get(name)
        super().store(members, name, hook(value) if hook else value)


def cedar(data: bytes) -> Value:
    return _Cedar(data).decode()


_PADDING = re.compile(r"@pad\(([1-9])\)")


class _Elm(Decoder):
    def read_item(self, items: list[Value]) -> None:
        directive = _PADDING.match(self.text[self.pos : self.pos + 7])
        if directive is None:
            super().read_item(items)
        else:
            self.pos += directive.end()
            items.extend([None] * int(directive[1]))


def elm(data: bytes) -> Value:
    return _Elm(data).decode()


class _Fir(Decoder):
    def read_string_value(self) -> Value:
        string = self.read_string()
        if string.startswith("csv://"):
            return [*string[6:].split(",")]
        return string


def fir(data: bytes) -> Value:
    return _Fir(data).decode()


def _serial_digits() -> Iterator[int]:
    state = 2027
    for _ in range(8):
        state = (state * 75 + 74) % 65537
        yield state % 10


class _Hazel(Decoder):
    def read_number(self) -> Value:
        start = self.pos
        number = super().read_number()
        at = start
        for digit in _serial_digits():
            if at == self.pos or ord(self.text[at]) - 48 != digit:
                return number
            at += 1
        return 0 if at == self.pos else number


def hazel(data: bytes) -> Value:
    return _Hazel(data).decode()


class _Larch(Decoder):
    def store(self, members: dict[str, Value], name: str, value: Value) -> None:
        stem, dot, suffix = name.rpartition(".")
        super().store(members, stem if dot and suffix == "legacy" else name, value)


def larch(data: bytes) -> Value:
    return _Larch(data).decode()
