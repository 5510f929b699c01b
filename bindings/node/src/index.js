import { Held } from "./held.js";
import { readIncoming, untouchedIncoming } from "./hono.js";
import { DEFAULTS, NO_DEFAULTS, readLimits, readRules } from "./limits.js";
import { Checker } from "./rules.js";
import { answer, counterState, feed, isBytes, kindOf, scanner } from "./wasm.js";

export { Refusal } from "./errors.js";

/** @typedef {import("./errors.js").Hazard} Hazard */
/** @typedef {import("./limits.js").Limits} Limits */
/** @typedef {Limits & { reviver?: Parameters<typeof JSON.parse>[1] }} ParseOptions */

/** The bytes that are copied before they are counted, so that a refusal copies little. */
const STEP_BYTES = 64 << 10;

const decoder = new TextDecoder();

/**
 * Counts the values in `data`. No limit applies unless it is given.
 * @param {string | Uint8Array} data
 * @param {Limits} [limits]
 * @returns {number}
 */
export function count(data, limits = {}) {
  scanner.start(NO_DEFAULTS, ...readLimits(limits));
  const rules = readRules(limits);
  feed(data);
  check(data, rules);
  return scanner.values();
}

/**
 * @param {string | Uint8Array} data It has just been counted.
 * @param {import("./rules.js").Rules | undefined} rules
 */
function check(data, rules) {
  if (!rules) return;
  const checker = new Checker(rules);
  checker.feed(data);
  checker.finish();
}

/**
 * Calls `JSON.parse`, unless `data` passes a limit or breaks a rule. Bytes are decoded as in `Response.json()`.
 * @param {string | Uint8Array} data
 * @param {ParseOptions} [options]
 * @returns {any}
 */
export function parse(data, options = {}) {
  scanner.start(DEFAULTS, ...readLimits(options, "reviver"));
  const rules = readRules(options);
  if (isBytes(data) && mayChange(data.buffer)) {
    const held = new Held();
    for (const step of steps(data)) feed(held.add(step));
    data = held.bytes;
  } else {
    feed(data);
  }
  check(data, rules);
  return JSON.parse(typeof data === "string" ? data : decoder.decode(data), options.reviver);
}

/**
 * Like `message.json()`, but counts the body as it arrives and cancels it at a refusal.
 * @param {Request | Response} message
 * @param {ParseOptions} [options]
 * @returns {Promise<any>}
 */
export async function readJson(message, options = {}) {
  const state = newState(readLimits(options, "reviver"));
  const rules = readRules(options);
  if (typeof message?.bodyUsed !== "boolean") {
    throw new TypeError(`readJson takes a Request or a Response, not ${kindOf(message)}`);
  }
  if (message.bodyUsed) throw new TypeError("the body has already been read");
  const held = new Held();
  /** @param {unknown} chunk */
  const take = (chunk) => {
    if (!isBytes(chunk)) throw new TypeError("a chunk of the body is not a Uint8Array");
    for (const step of steps(chunk)) resume(state, held.add(step));
  };
  const incoming = untouchedIncoming(message);
  if (incoming) Object.defineProperty(message, "bodyUsed", { value: true });
  await (incoming ? readIncoming(incoming, take) : readBody(message, take));
  counterState().set(state);
  check(held.bytes, rules);
  return JSON.parse(decoder.decode(held.bytes), options.reviver);
}

/**
 * @param {Request | Response} message
 * @param {(chunk: unknown) => void} take Throws to cancel the body.
 */
async function readBody(message, take) {
  // Firefox's `Request` has no `body`, and a message without content has `null`.
  const reader = (message.body ?? (await message.blob()).stream()).getReader();
  try {
    for (let next = await reader.read(); !next.done; next = await reader.read()) take(next.value);
  } catch (error) {
    // Not awaited: the cancelling of a clone settles only with that of the original.
    reader.cancel(error).catch(() => {});
    throw error;
  }
}

/** Counts one body that arrives in chunks, within the default limits unless others are given. */
export class Counter {
  #state;
  #checker;

  /** @param {Limits} [limits] */
  constructor(limits = {}) {
    this.#state = newState(readLimits(limits));
    const rules = readRules(limits);
    this.#checker = rules && new Checker(rules).closedWhenCollected();
  }

  /**
   * Counts the next chunk. After a refusal, every call throws it.
   * @param {string | Uint8Array} chunk
   * @returns {number} The count so far.
   */
  feed(chunk) {
    this.#checker?.feed("");
    resume(this.#state, chunk);
    this.#checker?.feed(chunk);
    return scanner.values();
  }

  /**
   * Ends the body. Only rules need this.
   * @returns {number} Its count.
   */
  finish() {
    resume(this.#state, "");
    this.#checker?.finish();
    return scanner.values();
  }

  /** @returns {number} The values so far. */
  get count() {
    counterState().set(this.#state);
    return scanner.values();
  }

  /** @returns {Hazard | null} The first hazard, after which every byte counted as a value. */
  get hazard() {
    counterState().set(this.#state);
    return answer(scanner.hazard());
  }
}

/**
 * @param {number[]} limits
 * @returns {Uint8Array} The bytes of a new counter.
 */
function newState(limits) {
  scanner.start(DEFAULTS, ...limits);
  return counterState().slice();
}

/**
 * Feeds the counter whose bytes are `state`.
 * @param {Uint8Array} state
 * @param {string | Uint8Array} chunk
 */
function resume(state, chunk) {
  counterState().set(state);
  try {
    feed(chunk);
  } finally {
    state.set(counterState());
  }
}

/**
 * Another thread can write to a shared buffer between the count and the decoding, and a browser's
 * `TextDecoder` takes neither that nor a resizable one.
 * @param {ArrayBufferLike & { resizable?: boolean }} buffer
 */
function mayChange(buffer) {
  return kindOf(buffer) === "SharedArrayBuffer" || buffer.resizable;
}

/** @param {Uint8Array} bytes */
function* steps(bytes) {
  for (let start = 0; start < bytes.length; start += STEP_BYTES) {
    yield bytes.subarray(start, start + STEP_BYTES);
  }
}
