// The tests that run both in Node and in Chromium.
import { Counter, Refusal, count, parse, readJson } from "jsontally";

const BODY = '{"ids":[1,2,30]}';
const utf8 = (text) => new TextEncoder().encode(text);

function same(actual, expected, what = "") {
  const [a, b] = [actual, expected].map((it) => JSON.stringify(it));
  if (a !== b) throw new Error(`${what} got ${a?.slice(0, 200)}, not ${b?.slice(0, 200)}`);
}

async function thrown(kind, action) {
  try {
    await action();
  } catch (error) {
    if (error instanceof kind) return error;
    throw error;
  }
  throw new Error(`no ${kind.name} from ${action}`);
}

const refusal = (data, options) => thrown(Refusal, () => parse(data, options));

function request(pull, cancel) {
  const body = new ReadableStream({ pull, cancel });
  return new Request("http://127.0.0.1/", { method: "POST", body, duplex: "half" });
}

/** Each takes the origin of the server in node.test.js. */
export const tests = {
  async "the vectors"(origin) {
    const lines = (await (await fetch(`${origin}/vectors`)).text()).trim().split("\n");
    for (const vector of lines.map((line) => JSON.parse(line))) {
      const bytes = Uint8Array.from(vector.hex.match(/../g) ?? [], (hex) => parseInt(hex, 16));
      for (const dialect of ["strict", "lenient"]) {
        same(count(bytes, { dialect }), vector[dialect].values, vector.name);
        const counter = new Counter({ dialect, maxDepth: Infinity });
        for (const byte of bytes) counter.feed(Uint8Array.of(byte));
        same({ values: counter.count, hazard: counter.hazard }, vector[dialect], vector.name);
      }
    }
  },

  async "a breach names the rule, the offset and the path"() {
    const [text, options] = ['{"é":[{"a":1,"a":2}]}', { refuse: ["not-json", "repeated-name"] }];
    same(parse(text), JSON.parse(text));
    for (const action of [
      () => parse(text, options),
      () => count(utf8(text), options),
      () => readJson(new Response(text), options),
      () => new Counter(options).feed(text),
    ]) {
      const { limit, rule, offset, path } = await thrown(Refusal, action);
      same([limit, rule, offset, path], ["rule", "repeated-name", 14, '.["\\u00e9"][0].a']);
    }
    same((await refusal('{"a":1,"b":2}', { maxMembers: 1 })).limit, "members");
    same((await refusal('{"ID":1}', { names: ["id"] })).rule, "similar-name");
    same((await refusal('["\ud800"]', { refuse: "odd-string" })).offset, 2);
    same(parse('["\ufffd😀"]', { refuse: "ambiguous" }), ["\ufffd😀"]);
    await thrown(RangeError, () => count("1", { refuse: "répété'" }));
    await thrown(RangeError, () => count("1", { refuse: "" }));
    await thrown(TypeError, () => count("1", { names: "id" }));
  },

  async "each counter judges its own body, up to the end"() {
    const [cut, whole] = [1, 2].map(() => new Counter({ refuse: "not-json" }));
    for (const counter of [cut, whole]) counter.feed("[1");
    whole.feed("]");
    same(whole.finish(), 2);
    same((await thrown(Refusal, () => cut.finish())).offset, 2);
    await thrown(Refusal, () => cut.feed("]"));
  },

  async "each limit refuses at the first byte over"() {
    for (const [option, limit, most, ...place] of [
      ["maxValues", "values", 5, 5, 12],
      ["maxDepth", "depth", 2, 2, 7],
      ["maxBytes", "bytes", 16, 5, 15],
      ["maxStringBytes", "string", 3, 2, 4],
      ["maxNumberBytes", "number", 2, 5, 13],
    ]) {
      for (const data of [BODY, utf8(BODY)]) {
        same(parse(data, { [option]: most }), { ids: [1, 2, 30] });
        same(parse(data, { [option]: 2 ** 32 }), { ids: [1, 2, 30] });
        const error = await refusal(data, { [option]: most - 1 });
        same([error.limit, error.max, error.count, error.offset], [limit, most - 1, ...place]);
      }
    }
  },

  async "the defaults are those of Rust"() {
    for (const [body, ...expected] of [
      ["[" + "0,".repeat(80_000), "values", 80_000],
      ["[".repeat(129), "depth", 128],
      ['"' + "x".repeat(2 ** 20), "bytes", 2 ** 20],
      ["1".repeat(2 ** 20 + 1), "bytes", 2 ** 20],
    ]) {
      const { limit, max } = await refusal(body);
      same([limit, max], expected);
      await thrown(Refusal, () => new Counter().feed(body));
      same(count(body) > 0, true);
    }
  },

  async "a refusal names its hazard"() {
    const { message, hazard } = await refusal('"\\u"abc', { maxValues: 2 });
    same(hazard, { kind: "broken-escape", offset: 3 });
    same(message.includes("a \\u escape"), true);
  },

  async "a bad limit or input is an error, and never a pass"() {
    const misspelt = [{ maxValue: 1 }, { maxValues: "1" }, { maxValues: null }, { reviver: 1 }];
    const notOptions = [1, null, () => 0, [], new Map([["maxValues", 0]]), Promise.resolve({})];
    for (const limits of [...misspelt, ...notOptions]) {
      await thrown(TypeError, () => count("0", limits));
      await thrown(TypeError, () => parse("0", limits));
      await thrown(TypeError, () => readJson(new Response("0"), limits));
    }
    for (const limits of [{ maxValues: NaN }, { maxValues: -1 }, { dialect: "json5" }]) {
      await thrown(RangeError, () => parse("0", limits));
    }
    // `JSON.parse` would make a string of each.
    for (const data of [[BODY], { toString: () => BODY }, Object(BODY), new Uint16Array(1)]) {
      await thrown(TypeError, () => parse(data));
    }
  },

  async "a limit holds though it is inherited, or a getter"() {
    class Settings {
      get maxValues() {
        return 1;
      }
    }
    for (const limits of [new Settings(), Object.create({ maxValues: 1 })]) {
      await refusal("[0]", limits);
      await thrown(Refusal, () => readJson(new Response("[0]"), limits));
    }
  },

  async "parse and readJson call the reviver"() {
    const reviver = (_, value) => value + 1;
    same([parse("1", { reviver }), await readJson(new Response("1"), { reviver })], [2, 2]);
  },

  async "a string is counted as its UTF-8, wherever a piece or a block ends"() {
    // The low byte of U+2222 is a quote, and that of U+805C a backslash.
    const characters = ["\x7f", "\x80", "\u0100", "\u2222", "\u805c", "😀", "\ud800", "\udc22\ud85c"];
    // The ends of the ranges that take three bytes.
    characters.push("\u07ff", "\u0800", "\ud7ff", "\udfff", "\ue000", "\uffff");
    const runs = [...Array(36).keys(), 21_841, 21_842, 21_843, 43_687];
    for (const character of characters) {
      const fills = runs.map((run) => "x".repeat(run) + character + "x".repeat(run % 19));
      for (const fill of [...fills, character.repeat(50_000)]) {
        const text = `["${fill}",0]`;
        const maxBytes = utf8(text).length;
        same(parse(text, { maxValues: 3, maxBytes, dialect: "lenient" }), [fill, 0]);
        same((await refusal(text, { maxValues: 2 })).offset, maxBytes - 2);
      }
    }
  },

  async "a byte-order mark or broken UTF-8 hides nothing"() {
    same(parse(utf8("\ufeff[0]"), { maxValues: 2 }), [0]);
    const cut = Uint8Array.of(...utf8('["'), 0xf0, ...utf8('",0,0]'));
    same(parse(cut, { maxValues: 4 }), ["\ufffd", 0, 0]);
    await refusal(cut, { maxValues: 3 });
  },

  async "a view is read by its own bounds, in any kind of buffer"() {
    const bytes = utf8(`"[${"0,".repeat(70_000)}0]"`);
    const { length } = bytes;
    for (const buffer of [
      new ArrayBuffer(length),
      new ArrayBuffer(length, { maxByteLength: 2 * length }),
      new SharedArrayBuffer(length),
    ]) {
      new Uint8Array(buffer).set(bytes);
      const view = new Uint8Array(buffer, 1, length - 2);
      same([count(view), parse(view).length], [70_002, 70_001]);
      await refusal(view, { maxValues: 70_001 });
    }
  },

  "a write to a shared buffer after the count does not reach the decoder"() {
    const shared = new Uint8Array(new SharedArrayBuffer(9));
    shared.set(utf8('["0,0,0"]'));
    // Stands in for another thread, at the worst moment.
    const { decode } = TextDecoder.prototype;
    TextDecoder.prototype.decode = function (bytes) {
      shared.set(utf8("[0,0,0,0]"));
      return decode.call(this, bytes);
    };
    try {
      same(parse(shared, { maxValues: 2 }), ["0,0,0"]);
    } finally {
      TextDecoder.prototype.decode = decode;
    }
  },

  async "a detached buffer is an error, and not a count of zero"() {
    const bytes = utf8(BODY);
    structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
    await thrown(TypeError, () => count(bytes));
    await thrown(TypeError, () => parse(bytes));
  },

  async "the depth limit comes before the decoder's own, and hides none of its errors"() {
    const deep = "[".repeat(50_000) + "]".repeat(50_000);
    const reviver = (_, value) => value;
    same((await refusal(deep, { reviver })).limit, "depth");
    await thrown(RangeError, () => parse(deep, { reviver, maxDepth: Infinity }));
    await thrown(SyntaxError, () => parse("[1,"));
  },

  async "counters are apart, and stay refused"() {
    const [first, second] = [new Counter({ maxValues: 2 }), new Counter()];
    same([first.feed("[tr"), second.feed('"'), count("0 0 0"), first.feed("ue")], [2, 1, 3, 2]);
    await thrown(Refusal, () => first.feed(",0"));
    same(second.feed('0" 0'), 2);
    await thrown(Refusal, () => first.feed(""));
  },

  async "readJson counts a response after gzip, and as UTF-8 whatever its charset"(origin) {
    same((await readJson(await fetch(`${origin}/gzip`))).length, 5000);
    const response = await fetch(`${origin}/gzip`);
    same((await thrown(Refusal, () => readJson(response, { maxBytes: 9999 }))).limit, "bytes");
    await thrown(TypeError, () => readJson(response));
  },

  async "readJson cancels an endless body"() {
    let reason;
    const endless = request(
      (stream) => stream.enqueue(utf8("0,".repeat(1000))),
      (error) => (reason = error),
    );
    const error = await thrown(Refusal, () => readJson(endless));
    same(reason === error, true);
  },

  async "readJson decodes what it counted, though a chunk is written to again"() {
    const chunk = new Uint8Array(2);
    const parts = ["[1", ",2", "] "];
    const pull = async (stream) => {
      await new Promise((resolve) => setTimeout(resolve));
      if (parts.length === 0) return stream.close();
      chunk.set(utf8(parts.shift()));
      stream.enqueue(chunk);
    };
    same(await readJson(request(pull)), [1, 2]);
    await thrown(SyntaxError, () => readJson(new Response()));
  },
};
