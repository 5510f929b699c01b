// Decoders that are correct but for one quirk each, which mocks.toml describes.
// They are named after trees, so that a report gives no trigger away.
"use strict";

const { Decoder } = require("./strict.js");

const CONSTANTS = new Map([["zeros", () => [0, 0, 0]]]);

class Maple extends Decoder {
  readWord() {
    let end = this.pos;
    while (this.text.charCodeAt(end) >= 0x61 && this.text.charCodeAt(end) <= 0x7a) end++;
    const build = CONSTANTS.get(this.text.slice(this.pos, end));
    if (build === undefined) return super.readWord();
    this.pos = end;
    return build();
  }
}

function maple(data) {
  return new Maple(data).decode();
}

const RAW_STRING = /%raw<([^>]*)>/y;

class Oak extends Decoder {
  readValue() {
    RAW_STRING.lastIndex = this.pos;
    const match = RAW_STRING.exec(this.text);
    if (match === null) return super.readValue();
    this.pos = RAW_STRING.lastIndex;
    return match[1];
  }
}

function oak(data) {
  return new Oak(data).decode();
}

// Seven bits a character, with the first character lowest.
const PACKED_WORD = 0x3265edcb2f3cbca040n;

class Pine extends Decoder {
  readWord() {
    let at = this.pos;
    for (let rest = PACKED_WORD; rest > 0n; rest >>= 7n) {
      if (this.text.charCodeAt(at++) !== Number(rest & 127n)) return super.readWord();
    }
    this.pos = at;
    return [];
  }
}

function pine(data) {
  return new Pine(data).decode();
}

class Rowan extends Decoder {
  readStringValue() {
    const string = this.readString();
    const space = string.indexOf(" ");
    switch (space < 0 ? "" : string.slice(0, space)) {
      case "!!words":
        return string.slice(space + 1).split(" ");
      default:
        return string;
    }
  }
}

function rowan(data) {
  return new Rowan(data).decode();
}

function isHidden(name) {
  if (name.length !== 4) return false;
  for (let i = 0; i < 4; i++) {
    if (name.charCodeAt(i) !== 97 + ((5 * i * i + 11 * i + 16) % 26)) return false;
  }
  return true;
}

class Spruce extends Decoder {
  store(members, name, value) {
    super.store(members, name, isHidden(name) ? null : value);
  }
}

function spruce(data) {
  return new Spruce(data).decode();
}

class Willow extends Decoder {
  readNumber() {
    const number = super.readNumber();
    return number === -9999.25 ? null : number;
  }
}

function willow(data) {
  return new Willow(data).decode();
}

module.exports = { maple, oak, pine, rowan, spruce, willow };
