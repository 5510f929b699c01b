import { readWords } from "./rules.js";
import { kindOf } from "./wasm.js";

/**
 * `Infinity` is no limit, and 0 means zero.
 * @typedef {object} Limits
 * @property {number} [maxValues] Containers and scalars. The default is 80,000.
 * @property {number} [maxDepth] Nested arrays and objects. The default is 128.
 * @property {number} [maxBytes] Bytes of UTF-8 in all. The default is 1 MiB.
 * @property {number} [maxStringBytes] Bytes between the quotes of one string or name.
 * @property {number} [maxNumberBytes] Bytes in one number.
 * @property {"strict" | "lenient"} [dialect] `lenient` is for a decoder that reads more than JSON.
 * @property {string | readonly string[]} [refuse] The rules to keep, or "ambiguous" for all of them.
 * @property {readonly string[]} [names] The names that the service reads, for the rule similar-name.
 * @property {number} [maxMembers] Members in one object.
 * @property {number} [maxNameBytes] Bytes between the quotes of one name.
 */

/** In the order of the wasm module's arguments. */
const MAXIMA = /** @type {const} */ ([
  "maxValues",
  "maxDepth",
  "maxBytes",
  "maxStringBytes",
  "maxNumberBytes",
]);

const OF_RULES = /** @type {const} */ (["refuse", "names", "maxMembers", "maxNameBytes"]);

const NOT_GIVEN = -1;

/** The first argument of the wasm module's `start`: what a limit is if it is not given. */
export const NO_DEFAULTS = 0;
export const DEFAULTS = 1;

/**
 * Checks `limits`, since one that is misspelt or `NaN` would guard nothing.
 * @param {Limits & { reviver?: unknown, exempt?: unknown }} limits
 * @param {"reviver" | "exempt"} [callback] A further option that the caller reads.
 * @returns {number[]} The arguments of the wasm module's `start`, from the dialect on.
 */
export function readLimits(limits, callback) {
  // A `Map` or a promise has no keys, and would stand for the defaults.
  const kind = kindOf(limits);
  if (kind !== "Object" && kind !== "Module") {
    throw new TypeError(`the limits must be an object such as { maxValues: 1000 }, not ${kind}`);
  }
  const known = [...MAXIMA, "dialect", ...OF_RULES, ...(callback ? [callback] : [])];
  const unknown = Object.keys(limits).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new TypeError(`unknown option "${unknown}"; the options are ${known.join(", ")}`);
  }
  if (callback && !["function", "undefined"].includes(typeof limits[callback])) {
    throw new TypeError(`${callback} must be a function, not ${kindOf(limits[callback])}`);
  }
  const { dialect = "strict" } = limits;
  if (dialect !== "strict" && dialect !== "lenient") {
    throw new RangeError(`dialect must be "strict" or "lenient", not ${String(dialect)}`);
  }
  return [Number(dialect === "lenient"), ...MAXIMA.map((name) => readMax(name, limits[name]))];
}

/**
 * @param {Limits} limits They have passed `readLimits`.
 * @returns {import("./rules.js").Rules | undefined} Nothing, unless there is a rule or one of their limits.
 */
export function readRules(limits) {
  if (OF_RULES.every((name) => limits[name] === undefined)) return;
  const { refuse, names, maxMembers = Infinity, maxNameBytes = Infinity } = limits;
  // An empty string is no rule, and must not stand for none.
  const rules = readWords("refuse", typeof refuse === "string" ? [refuse] : refuse).map((it) => it || " ");
  return {
    text: [rules.join(), ...readWords("names", names)].map((it) => `${it}\0`).join(""),
    members: readMax("maxMembers", maxMembers),
    nameBytes: readMax("maxNameBytes", maxNameBytes),
  };
}

/**
 * @param {string} name
 * @param {unknown} max
 */
function readMax(name, max) {
  if (max === undefined) return NOT_GIVEN;
  if (typeof max !== "number") {
    throw new TypeError(`${name} must be a number, not ${max === null ? max : typeof max}`);
  }
  if (max >= 0 && (Number.isInteger(max) || max === Infinity)) return max;
  throw new RangeError(`${name} must be an integer from 0 up, or Infinity, not ${max}`);
}
