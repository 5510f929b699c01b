// The rules, which keep names in the wasm module's memory and so have to be closed.
import { Refusal } from "./errors.js";
import { answer, kindOf, pass, scanner } from "./wasm.js";

/**
 * As the wasm module takes them: the list of rules and each name, all ended by NUL, and two limits.
 * @typedef {{ text: string, members: number, nameBytes: number }} Rules
 */

/** What stands for a lone surrogate, which no UTF-8 can hold. */
const SURROGATE = Uint8Array.of(0xed, 0xa0, 0x80);

/**
 * @param {string} option
 * @param {unknown} words
 * @returns {string[]}
 */
export function readWords(option, words = []) {
  if (Array.isArray(words) && words.every((it) => typeof it === "string" && !it.includes("\0"))) {
    return words;
  }
  throw new TypeError(`${option} must be an array of strings, not ${kindOf(words)}`);
}

/**
 * Makes them those of the next checker or request.
 * @param {Rules} rules
 */
export function setRules({ text, members, nameBytes }) {
  pass(text, scanner.add_text);
  const length = scanner.set_rules(members, nameBytes);
  if (length !== 0) throw new RangeError(answer(length));
}

/** Holds one body to the rules. Its first refusal, or its end, closes it. */
export class Checker {
  /** @type {FinalizationRegistry<number> | undefined} */
  static #forgotten;

  #address;
  /** @type {Refusal | undefined} */
  #refusal;

  /** @param {Rules} rules */
  constructor(rules) {
    setRules(rules);
    this.#address = scanner.open_checker();
  }

  /** For one whose owner may never close it. */
  closedWhenCollected() {
    Checker.#forgotten ??= new FinalizationRegistry(scanner.close_checker);
    Checker.#forgotten.register(this, this.#address, this);
    return this;
  }

  /** @param {string | Uint8Array} data Has to follow the counter's reading of the same. */
  feed(data) {
    if (this.#address === 0) throw this.#refusal ?? new TypeError("the body has already ended");
    const pieces = typeof data === "string" ? data.split(/\p{Surrogate}/u) : [data];
    const scan = (/** @type {number} */ length) => scanner.feed_checker(this.#address, length);
    for (const [index, piece] of pieces.entries()) {
      this.#raise((index > 0 && pass(SURROGATE, scan)) || pass(piece, scan));
    }
  }

  finish() {
    if (this.#refusal) throw this.#refusal;
    if (this.#address === 0) return;
    const length = scanner.finish_checker(this.#address);
    this.#raise(length !== 0 && answer(length));
    this.close();
  }

  close() {
    Checker.#forgotten?.unregister(this);
    if (this.#address !== 0) scanner.close_checker(this.#address);
    this.#address = 0;
  }

  /** @param {any} fields */
  #raise(fields) {
    if (!fields) return;
    this.close();
    this.#refusal = new Refusal(fields);
    throw this.#refusal;
  }
}
