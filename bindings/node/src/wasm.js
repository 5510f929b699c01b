// The one instance of the scanner, and the passing of input through its window.
import { base64 } from "./binary.js";
import { Refusal } from "./errors.js";

/**
 * The functions of wasm/src/lib.rs.
 * @typedef {Record<
 *   | "window_address" | "window_bytes" | "counter_address" | "counter_bytes"
 *   | "units_address" | "piece_units" | "encode_units"
 *   | "start" | "feed" | "values" | "hazard"
 *   | "add_text" | "set_rules" | "open_checker" | "feed_checker" | "finish_checker" | "close_checker"
 *   | "open_request" | "feed_request" | "finish_request" | "close_request",
 *   (...numbers: number[]) => number
 * >} Scanner
 */

// `Uint8Array.from` with a callback would take most of the time of an import.
const characters = atob(base64);
const binary = new Uint8Array(characters.length);
for (let at = 0; at < binary.length; at++) binary[at] = characters.charCodeAt(at);
const { exports } = new WebAssembly.Instance(new WebAssembly.Module(binary));
const memory = /** @type {WebAssembly.Memory} */ (exports.memory);
export const scanner = /** @type {Scanner} */ (exports);

const WINDOW_BYTES = scanner.window_bytes();
const PIECE_UNITS = scanner.piece_units();

const encoder = new TextEncoder();
const decoder = new TextDecoder();
let view = new Uint8Array(0);
let counterView = view;

/** Growing the memory empties every view of it. */
function window() {
  if (view.length === 0) {
    view = new Uint8Array(memory.buffer, scanner.window_address(), WINDOW_BYTES);
  }
  return view;
}

/**
 * Puts the UTF-8 of `piece` in the window, and returns its length. Node can copy a string's units
 * as they are, and the module encodes them several times as fast as V8 does.
 * @param {string} piece
 */
function encode(piece) {
  if (!globalThis.Buffer) return encoder.encodeInto(piece, window()).written;
  Buffer.from(memory.buffer, scanner.units_address(), 2 * PIECE_UNITS).write(piece, "utf16le");
  return scanner.encode_units(piece.length);
}

/** @returns {Uint8Array} The bytes of the one counter. */
export function counterState() {
  if (counterView.length === 0) {
    counterView = new Uint8Array(memory.buffer, scanner.counter_address(), scanner.counter_bytes());
  }
  return counterView;
}

/** @param {number} length What a function that left JSON in the window returned. */
export function answer(length) {
  return JSON.parse(decoder.decode(window().subarray(0, length)));
}

/**
 * Unlike `instanceof`, this knows the arrays of other realms.
 * @param {unknown} data
 * @returns {data is Uint8Array}
 */
export function isBytes(data) {
  return ArrayBuffer.isView(data) && kindOf(data) === "Uint8Array";
}

/** @param {unknown} data */
export function kindOf(data) {
  return Object.prototype.toString.call(data).slice("[object ".length, -1);
}

/**
 * Gives `scan` the bytes of `data`, one window at a time and at least once.
 * @param {string | Uint8Array} data
 * @param {(length: number) => number} scan Returns 0, or the length of an answer that ends the pass.
 * @returns {any} That answer, if there was one.
 */
export function pass(data, scan) {
  if (typeof data !== "string" && !isBytes(data)) {
    throw new TypeError(`the JSON must be a string or a Uint8Array, not ${kindOf(data)}`);
  }
  let start = 0;
  do {
    let length;
    if (typeof data === "string") {
      let end = start + PIECE_UNITS;
      // Each half of a split pair would be encoded as U+FFFD.
      if ((data.charCodeAt(end - 1) & 0xfc00) === 0xd800) end -= 1;
      length = encode(data.slice(start, end));
      start = end;
    } else {
      const piece = data.length > WINDOW_BYTES ? data.subarray(start, start + WINDOW_BYTES) : data;
      window().set(piece);
      length = piece.length;
      start += WINDOW_BYTES;
    }
    const answerLength = scan(length);
    if (answerLength !== 0) return answer(answerLength);
  } while (start < data.length);
}

/**
 * Feeds the one counter.
 * @param {string | Uint8Array} data
 */
export function feed(data) {
  const refusal = pass(data, scanner.feed);
  if (refusal) throw new Refusal(refusal);
}
