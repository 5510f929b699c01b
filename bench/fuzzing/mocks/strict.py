"""A correct RFC 8259 decoder, whose methods the mocks override."""

from typing import TypeAlias

Value: TypeAlias = "bool | int | float | str | list[Value] | dict[str, Value] | None"

MAX_DEPTH = 200
WHITESPACE = frozenset(" \t\n\r")
DIGITS = frozenset("0123456789")
HEX_DIGITS = frozenset("0123456789abcdefABCDEF")
ESCAPES = {'"': '"', "\\": "\\", "/": "/", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}


class Decoder:
    """Reads one document. Each `read_` method starts at its first character."""

    def __init__(self, data: bytes) -> None:
        self.text = data.decode("utf-8")
        self.pos = 0
        self.depth = 0

    def decode(self) -> Value:
        self.skip_space()
        value = self.read_value()
        self.skip_space()
        if self.pos < len(self.text):
            raise self.error("text after the document")
        return value

    def error(self, message: str) -> ValueError:
        return ValueError(f"{message} at character {self.pos}")

    def peek(self, ahead: int = 0) -> str:
        """Return one character, or the empty string past the end."""
        at = self.pos + ahead
        return self.text[at : at + 1]

    def take(self, char: str) -> bool:
        if self.peek() != char:
            return False
        self.pos += 1
        return True

    def expect(self, char: str) -> None:
        if not self.take(char):
            raise self.error(f"expected {char}")

    def skip_space(self) -> None:
        while self.peek() in WHITESPACE:
            self.pos += 1

    def read_value(self) -> Value:
        char = self.peek()
        if char == "{" or char == "[":
            self.depth += 1
            if self.depth > MAX_DEPTH:
                raise self.error("nested too deeply")
            value = self.read_object() if char == "{" else self.read_array()
            self.depth -= 1
            return value
        if char == '"':
            return self.read_string_value()
        if char == "-" or "0" <= char <= "9":
            return self.read_number()
        return self.read_word()

    def read_word(self) -> Value:
        for word, value in (("true", True), ("false", False), ("null", None)):
            if self.text[self.pos : self.pos + len(word)] == word:
                self.pos += len(word)
                return value
        raise self.error("expected a value")

    def read_array(self) -> Value:
        items: list[Value] = []
        self.expect("[")
        self.skip_space()
        if self.take("]"):
            return items
        while True:
            self.read_item(items)
            self.skip_space()
            if self.take("]"):
                return items
            self.expect(",")
            self.skip_space()

    def read_item(self, items: list[Value]) -> None:
        items.append(self.read_value())

    def read_object(self) -> Value:
        members: dict[str, Value] = {}
        self.expect("{")
        self.skip_space()
        if self.take("}"):
            return members
        while True:
            name = self.read_string()
            self.skip_space()
            self.expect(":")
            self.skip_space()
            self.store(members, name, self.read_value())
            self.skip_space()
            if self.take("}"):
                return members
            self.expect(",")
            self.skip_space()

    def store(self, members: dict[str, Value], name: str, value: Value) -> None:
        members[name] = value

    def read_string_value(self) -> Value:
        """Read a string that is not a member name."""
        return self.read_string()

    def read_string(self) -> str:
        self.expect('"')
        chars: list[str] = []
        while True:
            char = self.peek()
            if char < " ":
                raise self.error("control character or end of input in a string")
            self.pos += 1
            if char == '"':
                return "".join(chars)
            chars.append(self.read_escape() if char == "\\" else char)

    def read_escape(self) -> str:
        """Read what follows a backslash."""
        char = self.peek()
        if char in ESCAPES:
            self.pos += 1
            return ESCAPES[char]
        unit = self.read_code_unit()
        if 0xD800 <= unit < 0xDC00 and self.peek() == "\\" and self.peek(1) == "u":
            start = self.pos
            self.pos += 1
            low = self.read_code_unit()
            if 0xDC00 <= low < 0xE000:
                return chr(0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00))
            # The grammar allows a lone surrogate, and the next escape may begin a pair.
            self.pos = start
        return chr(unit)

    def read_code_unit(self) -> int:
        self.expect("u")
        digits = self.text[self.pos : self.pos + 4]
        if len(digits) < 4 or not HEX_DIGITS.issuperset(digits):
            raise self.error("expected four hex digits")
        self.pos += 4
        return int(digits, 16)

    def read_number(self) -> Value:
        start = self.pos
        self.take("-")
        if not self.take("0"):
            self.skip_digits()
        integer_end = self.pos
        if self.take("."):
            self.skip_digits()
        if self.take("e") or self.take("E"):
            if not self.take("+"):
                self.take("-")
            self.skip_digits()
        literal = self.text[start : self.pos]
        # int() refuses more than 4,300 digits, which keeps the time linear.
        return int(literal) if self.pos == integer_end else float(literal)

    def skip_digits(self) -> None:
        if self.peek() not in DIGITS:
            raise self.error("expected a digit")
        while self.peek() in DIGITS:
            self.pos += 1


def decode(data: bytes) -> Value:
    """Return the value of a document, or raise ValueError."""
    return Decoder(data).decode()
