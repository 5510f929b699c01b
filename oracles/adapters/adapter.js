// Makes an oracle of JSON.parse, or of a user's MODULE:EXPORT. With that may come the source of tracer.js.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { inspect } = require("node:util");

const wantsValues = process.env.JSONTALLY_VALUES === "1";
const isUsers = process.argv[1].includes(":");

// Most inputs are rejected, and a stack trace costs more than the parse.
Error.stackTraceLimit = 0;

// As in Response.json(): a byte-order mark is dropped and invalid UTF-8 is replaced.
const utf8 = new TextDecoder();

/**
 * What a value of a user's own type stands for. One that is no JSON never looks like any.
 * @param {any} value
 * @returns {string | [unknown, unknown][] | {elements: unknown[]}} a scalar's text, members or elements
 */
function plain(value) {
  if (typeof value === "string") return quoted(value);
  if (typeof value === "number")
    return Object.is(value, -0) ? "-0.0" : String(value).replace(/^-?\d+$/, "$&.0");
  if (value === null || typeof value === "boolean" || typeof value === "bigint") return String(value);
  if (typeof value !== "object") return quoted(`<${String(value)}>`);
  if (Array.isArray(value)) return { elements: value };
  if (value instanceof Map) return [...value];
  if (value instanceof Set) return { elements: [...value] };
  const prototype = Object.getPrototypeOf(value);
  const isBare = prototype === Object.prototype || prototype === null;
  return isBare ? defined(Object.entries(value)) : ofAClass(value, prototype);
}

const defined = (/** @type {[string, unknown][]} */ members) => members.filter((it) => it[1] !== undefined);

/**
 * @param {any} value
 * @param {any} prototype
 * @returns {ReturnType<typeof plain>}
 */
function ofAClass(value, prototype) {
  if ([String, Number, Boolean].some((it) => value instanceof it)) return plain(value.valueOf());
  if (value instanceof Uint8Array) return quoted(utf8.decode(value));
  if (ArrayBuffer.isView(value)) return { elements: Array.from(/** @type {any} */ (value)) };
  if ([Date, RegExp, URL].some((it) => value instanceof it)) return quoted(`<${value}>`);
  // After `__proto__` in an input, the prototype may be any value.
  const type = Object.hasOwn(prototype, "constructor") ? prototype.constructor : undefined;
  if (typeof type !== "function") return defined(Object.entries(value));
  const digits = /Number|Decimal|^Big/.test(type.name) ? String(value) : "";
  if (/^(-?((0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?|Infinity)|NaN)$/.test(digits)) return digits;
  const getters = [];
  let source = "";
  for (let it = prototype; it && it !== Object.prototype; it = Object.getPrototypeOf(it)) {
    const described = Object.entries(Object.getOwnPropertyDescriptors(it));
    getters.push(...described.filter(([, { get }]) => get).map(([name]) => name));
    if (typeof it.constructor === "function") source += Function.prototype.toString.call(it.constructor);
  }
  const shown = new Set(getters);
  const hidden = [...source.matchAll(/\.#_*([\p{ID_Continue}$]+)(?![\p{ID_Continue}$(])/gu)];
  if (source.includes("[native code]") || hidden.some(([, field]) => !shown.has(field))) {
    throw new Error(`the function returned a ${type.name}, whose content cannot be read`);
  }
  return defined(
    [...new Set([...Object.getOwnPropertyNames(value), ...getters])].map((name) => [name, value[name]]),
  );
}

const isObject = (/** @type {unknown} */ value) => typeof value === "object" && value !== null;

/**
 * The objects under every property, be it hidden, or inherited from anything but a class, and the
 * scalars that an array holds by name.
 * @param {any} value
 * @returns {Generator<unknown>}
 */
function* heldBy(value) {
  for (let it = value; it; it = Object.getPrototypeOf(it)) {
    if (it !== value && Object.hasOwn(it, "constructor") && typeof it.constructor === "function") return;
    if (Array.isArray(it)) yield it;
    // An array lists its indices first, then its length, then its names.
    let isPastLength = false;
    for (const key of Reflect.ownKeys(it)) {
      const { value: held, enumerable } = Object.getOwnPropertyDescriptor(it, key) ?? {};
      if (isObject(held) || (isPastLength && enumerable && typeof key === "string")) yield held;
      isPastLength ||= key === "length" && it === value && Array.isArray(it);
    }
  }
}

/**
 * Walks without recursion, since JSON.parse reads any depth. What a user's value holds beside its JSON
 * comes last and counts once, since it may point back into the tree.
 * @param {unknown} tree
 * @param {number} most
 * @returns {number}
 */
function valuesIn(tree, most) {
  let [values, isBeside] = [0, false];
  const [pending, beside, seen] = [[tree], /** @type {unknown[]} */ ([]), new Set()];
  while (pending.length + beside.length > 0 && values < most) {
    isBeside ||= pending.length === 0;
    const value = (pending.length > 0 ? pending : beside).pop();
    if (isBeside && seen.has(value)) continue;
    values += 1;
    if (!isObject(value)) continue;
    if (isUsers) seen.add(value);
    const inside = plain(value);
    if (typeof inside === "string") continue;
    if (Array.isArray(inside)) for (const member of inside) pending.push(member[1]);
    else for (const element of inside.elements) pending.push(element);
    if (isUsers) for (const held of heldBy(value)) beside.push(held);
  }
  return values;
}

/**
 * @param {string} text
 * @returns {string}
 */
function quoted(text) {
  // With the flag u, this leaves control characters and lone surrogates.
  const escaped = text
    .replace(/["\\]/g, "\\$&")
    .replace(
      /[^ -\u{d7ff}\u{e000}-\u{10ffff}]/gu,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  return `"${escaped}"`;
}

/**
 * @param {unknown} tree
 * @returns {string}
 */
function textOf(tree) {
  let text = "";
  const pending = [plain(tree)];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if (typeof next === "string") {
      text += next;
    } else if (Array.isArray(next)) {
      text += "{";
      pending.push("}");
      for (let index = next.length - 1; index >= 0; index--) {
        const [name, value] = next[index];
        const spelled = quoted(typeof name === "string" ? name : `<${String(name)}>`);
        pending.push(plain(value), `${index > 0 ? "," : ""}${spelled}:`);
      }
    } else {
      text += "[";
      pending.push("]");
      for (let index = next.elements.length - 1; index >= 0; index--) {
        pending.push(plain(next.elements[index]), index > 0 ? "," : "");
      }
    }
  }
  return text;
}

/**
 * @param {Buffer} body
 * @param {unknown} tree
 * @returns {string}
 */
function accepted(body, tree) {
  if (tree === undefined || (tree === null && body.toString().trim() === "")) {
    return wantsValues ? `ok 0 ${Buffer.from(textOf(tree)).toString("hex")}\n` : "ok 0\n";
  }
  // Far more than any count, and the end of a walk through a value that holds itself.
  const most = 4 * body.length + (1 << 16);
  const built = valuesIn(tree, most);
  return `ok ${built}${wantsValues && built < most ? ` ${Buffer.from(textOf(tree)).toString("hex")}` : ""}\n`;
}

/**
 * @typedef {(body: Buffer) => string | Promise<string>} Answer
 * @param {(body: Buffer) => any} decode
 * @param {(error: unknown) => boolean} isRejection
 * @param {(error: unknown) => string} [says] why it rejects, which is told until it accepts something
 * @returns {Answer}
 */
function ofFinishedTrees(decode, isRejection, says) {
  const rejected = (/** @type {unknown} */ error) => {
    if (!isRejection(error)) throw error;
    return says ? `rejected 0 ${Buffer.from(says(error) || "?").toString("hex")}\n` : "rejected 0\n";
  };
  const taken = (/** @type {Buffer} */ body, /** @type {unknown} */ tree) => {
    says = undefined;
    return accepted(body, tree);
  };
  return (body) => {
    let tree;
    try {
      tree = decode(body);
    } catch (error) {
      return rejected(error);
    }
    return tree instanceof Promise ? tree.then((it) => taken(body, it), rejected) : taken(body, tree);
  };
}

/**
 * @param {string} name
 * @param {string} tracerSource
 * @returns {Promise<[string, Answer]>}
 */
async function usersFunction(name, tracerSource) {
  const isTraced = process.env.JSONTALLY_COVERAGE === "1";
  const tracing = { exports: (/** @type {Answer} */ answer) => answer };
  if (isTraced) new Function("require", "module", tracerSource)(require, tracing);
  const [source, exported] = name.split(":");
  const file = ["", ".js", ".mjs", ".cjs"]
    .map((ending) => path.resolve(source + ending))
    .find((it) => fs.statSync(it, { throwIfNoEntry: false })?.isFile());
  const local = file ?? (/^[./]/.test(source) ? require.resolve(path.resolve(source)) : undefined);
  const loaded = await import(local ? require("node:url").pathToFileURL(local).href : source);
  const steps = exported.split(".");
  const last = steps.pop() ?? "";
  // Of a CommonJS module, `import` may show the exports only under `default`.
  const owner = [loaded.default, loaded]
    .map((start) => steps.reduce((it, step) => it?.[step], start))
    .find(
      (it) =>
        typeof it?.[last] === "function" && (steps.length > 0 || (loaded[last] ?? it[last]) === it[last]),
    );
  if (!owner) throw new Error(`${source} exports no function ${exported}`);
  const manifest = (
    local ? [path.resolve(source)] : (require.resolve.paths(source) ?? []).map((it) => path.join(it, source))
  )
    .map((it) => path.join(it, "package.json"))
    .find((it) => fs.existsSync(it));
  const release = manifest ? ` ${require(manifest).version}` : "";
  const answer = ofFinishedTrees(
    (body) => owner[last](body),
    () => true,
    (error) => (error instanceof Error ? String(error) : inspect(error)),
  );
  return [`${name}${release} on Node.js ${process.version}`, tracing.exports(answer)];
}

async function main() {
  // A decoder that prints must not get between the replies.
  const reply = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  const [name, tracerSource] = process.argv.splice(1);
  // JSON.parse shows nothing of what it built before an error: a reviver runs only on success.
  const [version, answer] = isUsers
    ? await usersFunction(name, tracerSource)
    : [
        process.version,
        ofFinishedTrees(
          (body) => JSON.parse(utf8.decode(body)),
          (it) => it instanceof SyntaxError,
        ),
      ];
  reply(`${version}\n`);
  let unfinished = "";
  for await (const block of process.stdin.setEncoding("latin1")) {
    const lines = String(block).split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    let [replies, due] = ["", Date.now() + 20];
    for (const line of lines) {
      const answered = answer(Buffer.from(line, "hex"));
      replies += typeof answered === "string" ? answered : await answered;
      // The time-out is for one answer, not for a batch.
      if (Date.now() > due) {
        reply(replies);
        [replies, due] = ["", Date.now() + 20];
      }
    }
    reply(replies);
  }
}

main().catch((error) => {
  console.error(String(error));
  process.exit(1);
});
