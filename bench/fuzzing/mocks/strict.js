// A correct RFC 8259 decoder, whose methods the mocks override.
"use strict";

const MAX_DEPTH = 200;
// ignoreBOM keeps a byte-order mark in the text, where it is an error.
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const WORDS = [
  ["true", true],
  ["false", false],
  ["null", null],
];
const ESCAPES = new Map([
  ['"', '"'],
  ["\\", "\\"],
  ["/", "/"],
  ["b", "\b"],
  ["f", "\f"],
  ["n", "\n"],
  ["r", "\r"],
  ["t", "\t"],
]);

function isDigit(char) {
  return char >= "0" && char <= "9";
}

/** Reads one document. Each `read` method starts at its first character. */
class Decoder {
  constructor(data) {
    this.text = UTF8.decode(data);
    this.pos = 0;
    this.depth = 0;
  }

  decode() {
    this.skipSpace();
    const value = this.readValue();
    this.skipSpace();
    if (this.pos < this.text.length) throw this.error("text after the document");
    return value;
  }

  error(message) {
    return new SyntaxError(`${message} at character ${this.pos}`);
  }

  /** Returns one character, or the empty string past the end. */
  peek() {
    return this.text.charAt(this.pos);
  }

  take(char) {
    if (this.peek() !== char) return false;
    this.pos++;
    return true;
  }

  expect(char) {
    if (!this.take(char)) throw this.error(`expected ${char}`);
  }

  skipSpace() {
    for (;;) {
      const char = this.peek();
      if (char !== " " && char !== "\t" && char !== "\n" && char !== "\r") return;
      this.pos++;
    }
  }

  readValue() {
    const char = this.peek();
    if (char === "{" || char === "[") {
      if (++this.depth > MAX_DEPTH) throw this.error("nested too deeply");
      const value = char === "{" ? this.readObject() : this.readArray();
      this.depth--;
      return value;
    }
    if (char === '"') return this.readStringValue();
    if (char === "-" || isDigit(char)) return this.readNumber();
    return this.readWord();
  }

  readWord() {
    for (const [word, value] of WORDS) {
      if (this.text.startsWith(word, this.pos)) {
        this.pos += word.length;
        return value;
      }
    }
    throw this.error("expected a value");
  }

  readArray() {
    const items = [];
    this.expect("[");
    this.skipSpace();
    if (this.take("]")) return items;
    for (;;) {
      items.push(this.readValue());
      this.skipSpace();
      if (this.take("]")) return items;
      this.expect(",");
      this.skipSpace();
    }
  }

  readObject() {
    const members = {};
    this.expect("{");
    this.skipSpace();
    if (this.take("}")) return members;
    for (;;) {
      const name = this.readString();
      this.skipSpace();
      this.expect(":");
      this.skipSpace();
      this.store(members, name, this.readValue());
      this.skipSpace();
      if (this.take("}")) return members;
      this.expect(",");
      this.skipSpace();
    }
  }

  store(members, name, value) {
    // An assignment to __proto__ would set the prototype.
    Object.defineProperty(members, name, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
  }

  /** Reads a string that is not a member name. */
  readStringValue() {
    return this.readString();
  }

  readString() {
    this.expect('"');
    let string = "";
    for (;;) {
      const char = this.peek();
      if (char < " ") throw this.error("control character or end of input in a string");
      this.pos++;
      if (char === '"') return string;
      string += char === "\\" ? this.readEscape() : char;
    }
  }

  /** Reads what follows a backslash. */
  readEscape() {
    const simple = ESCAPES.get(this.peek());
    if (simple !== undefined) {
      this.pos++;
      return simple;
    }
    this.expect("u");
    const digits = this.text.slice(this.pos, this.pos + 4);
    if (!/^[0-9a-fA-F]{4}$/.test(digits)) throw this.error("expected four hex digits");
    this.pos += 4;
    return String.fromCharCode(parseInt(digits, 16));
  }

  readNumber() {
    const start = this.pos;
    this.take("-");
    if (!this.take("0")) this.skipDigits();
    if (this.take(".")) this.skipDigits();
    if (this.take("e") || this.take("E")) {
      if (!this.take("+")) this.take("-");
      this.skipDigits();
    }
    return Number(this.text.slice(start, this.pos));
  }

  skipDigits() {
    if (!isDigit(this.peek())) throw this.error("expected a digit");
    while (isDigit(this.peek())) this.pos++;
  }
}

/** Returns the value of the document in a Buffer, or throws. */
function decode(data) {
  return new Decoder(data).decode();
}

module.exports = { Decoder, decode };
