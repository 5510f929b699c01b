// Coverage and comparisons of JavaScript, by rewriting each module as it is loaded. The parser is
// Node's own copy of acorn, which `--expose-internals` lets us have.
"use strict";

const Module = require("node:module");

const ACORN = "internal/deps/acorn/acorn/dist/acorn";
const LONGEST_INPUT = 4096;
// The fuzzer wants to hear again of a point when such an input reaches it.
const SHORT_INPUT = 24;
const LONGEST_OPERAND = 128;
const MOST_MEMBERS = 64;
const MOST_POINTS_OF_A_SITE = 128;

/** @typedef {"fixed right" | "fixed left" | "computed" | "in" | "lookup" | "search" | "startsWith"} Kind */

/**
 * Makes each branch call `hit`, and passes compared values through `left` and `right`. It also runs
 * in the thread that loads ES modules, so it uses nothing outside itself.
 * @param {any} acorn
 * @param {string} source
 * @param {string} file
 * @param {string[]} sourceTypes those to try
 * @returns {string}
 */
function rewritten(acorn, source, file, sourceTypes) {
  const SEARCHES = /^(endsWith|includes|indexOf|has|get|test|exec|match|replace|replaceAll|split)$/;
  // The same in every process, whatever the order of imports.
  const first = [...file].reduce((hash, it) => (hash * 31 + it.charCodeAt(0)) % 1048573, 0);
  let sites = 0;
  const newSite = () => first + (sites++ % (1 << 20));
  /** @type {string[]} in the order of the source, since neighbours may belong together */
  const constants = [];
  /** @type {Map<any, [string, string]>} the text that goes before and after a node */
  const around = new Map();
  const wrap = (/** @type {any} */ node, /** @type {string} */ before, after = "") => {
    const [outerBefore, outerAfter] = around.get(node) ?? ["", ""];
    if (node) around.set(node, [outerBefore + before, after + outerAfter]);
  };
  const called = new Set();
  const hit = () => `__jsontally.hit(${newSite()})`;
  const markValue = (/** @type {any} */ node) => wrap(node, `(${hit()},`, ")");
  const markStatement = (/** @type {any} */ node) =>
    node?.type !== "FunctionDeclaration" && wrap(node, `{${hit()};`, "}");
  const isFixed = (/** @type {any} */ node) =>
    node.type === "Literal" || /^[A-Z][A-Z0-9_]*$/.test(node.name ?? node.property?.name ?? "");
  const compare = (/** @type {any} */ left, /** @type {any[]} */ rights, /** @type {Kind} */ kind) => {
    const site = newSite();
    wrap(left, ` __jsontally.left(${site},(`, "))");
    for (const right of rights) wrap(right, ` __jsontally.right(${site},"${kind}",(`, "))");
  };
  const isValue = (/** @type {any} */ node) =>
    node && !/^(Super|SpreadElement|PrivateIdentifier)$/.test(node.type);

  /** @type {Record<string, (node: any, isInChain: boolean) => unknown>} */
  const rules = {
    Literal: (node) =>
      constants.push(node.regex?.pattern ?? (typeof node.value === "string" ? node.value : "")),
    Property: (node) => constants.push(node.key.name ?? ""),
    IfStatement: (node) => [node.consequent, node.alternate].forEach(markStatement),
    ConditionalExpression: (node) => [node.consequent, node.alternate].forEach(markValue),
    LogicalExpression: (node) => markValue(node.right),
    SwitchStatement: (node) => {
      const tests = node.cases.flatMap((/** @type {any} */ it) => it.test ?? []);
      compare(node.discriminant, tests, "fixed right");
    },
    SwitchCase: (node) => wrap(node.consequent[0], ` ${hit()};`),
    BinaryExpression: ({ left, operator, right }) => {
      const fixed = isFixed(right) ? "fixed right" : isFixed(left) ? "fixed left" : undefined;
      const kind = operator === "in" ? "in" : /^[!=]=/.test(operator) ? (fixed ?? "computed") : fixed;
      const isComparison = /^([!=]==?|[<>]=?|in)$/.test(operator) && left.operator !== "typeof";
      if (isComparison && kind !== undefined && isValue(left)) compare(left, [right], kind);
    },
    // To wrap a link of `a?.b.c` would keep it from ending early, and one of `new a[b]` is as fragile.
    MemberExpression: (node, isInChain) =>
      node.computed && !isInChain && isValue(node.object) && compare(node.object, [node.property], "lookup"),
    CallExpression: ({ callee, arguments: [sought, start] }, isInChain) => {
      const method = callee.computed ? "" : (callee.property?.name ?? "");
      const kind = method === "startsWith" ? "startsWith" : SEARCHES.test(method) ? "search" : undefined;
      if (kind === undefined || isInChain || !isValue(callee.object) || !isValue(sought)) return;
      compare(callee.object, [sought], kind);
      if (kind === "startsWith" && isValue(start)) wrap(start, " __jsontally.from((", "))");
    },
  };

  /**
   * @param {any} node
   * @param {boolean} isInChain
   * @returns {string}
   */
  function text(node, isInChain) {
    const [before, after] = around.get(node) ?? ["", ""];
    // The words of an error message are in no input.
    if (node.type === "ThrowStatement") return before + source.slice(node.start, node.end) + after;
    rules[node.type]?.(node, isInChain);
    if (/^(For|While|DoWhile|Catch)/.test(node.type)) markStatement(node.body);
    if (node.type.includes("Function")) {
      if (node.expression) markValue(node.body);
      else
        wrap(
          node.body.body.find((/** @type {any} */ it) => !it.directive),
          `;${hit()};`,
        );
    }
    // A name that is read may be a member's, but one that is called is not.
    if (node.type === "CallExpression") called.add(node.callee);
    const isRead =
      node.type === "MemberExpression" && node.object.type !== "ThisExpression" && !called.has(node);
    if (isRead && !node.computed && node.property.name !== "length") constants.push(node.property.name);
    const children = Object.values(node)
      .flat()
      .filter((it) => it instanceof acorn.Node);
    let [result, at] = ["", node.start];
    for (const child of children.sort((a, b) => a.start - b.start || b.end - a.end)) {
      // In `{a}` the name and the value are one piece of text.
      if (child.start < at) continue;
      const isLink = child === (node.object ?? node.callee) && (isInChain || node.type === "NewExpression");
      result += source.slice(at, child.start) + text(child, isLink || node.type === "ChainExpression");
      at = child.end;
    }
    return before + result + source.slice(at, node.end) + after;
  }

  for (const sourceType of sourceTypes) {
    try {
      const options = {
        ecmaVersion: "latest",
        sourceType,
        preserveParens: true,
        allowReturnOutsideFunction: true,
      };
      const tree = Object.assign(acorn.parse(source, options), { start: 0, end: source.length });
      return `${text(tree, false)}\n;__jsontally.know(${first},${first + sites},${JSON.stringify(constants.filter((it) => it.length > 1))});`;
    } catch {
      // What cannot be rewritten runs as it is.
    }
  }
  return source;
}

const counts = new Uint32Array(1 << 21);
/** @type {number[]} */
const touched = [];
/** @type {unknown[]} the left operand of each comparison */
const latest = new Array(1 << 16).fill(null);
/** @type {Map<number, number>} how many comparisons in a row each site has seen succeed */
const runs = new Map();
/** @type {string[]} */
const matches = [];
/** @type {[number, Kind, any, any, number][] | undefined} kept only in a second run */
let log;
/** @type {[number, number, string[]][]} the sites and constants of each module that has yet to run */
let modules = [];

const hooks = {
  hit(/** @type {number} */ site) {
    if (counts[site]++ === 0) touched.push(site);
  },
  left(/** @type {number} */ site, /** @type {unknown} */ value) {
    latest[site & 0xffff] = value;
    return value;
  },
  right(/** @type {number} */ site, /** @type {Kind} */ kind, /** @type {unknown} */ value) {
    if (kind !== "computed" && !log) return value;
    const [left, run] = [latest[site & 0xffff], runs.get(site) ?? 0];
    if (kind === "computed" && left === value) {
      // A loop that matches a word takes no new branch for its next byte, so each match is a point.
      runs.set(site, Math.min(run + 1, 24));
      if (matches.length < 1 << 12 && /^(string|number)$/.test(typeof value))
        matches.push(`${site} ${run} ${value}`);
    } else {
      if (run > 0) runs.delete(site);
      if (log && log.length < 1 << 16) log.push([site, kind, left, value, run]);
    }
    return value;
  },
  from(/** @type {any} */ start) {
    const last = log?.at(-1);
    if (last?.[1] === "startsWith" && typeof last[2] === "string" && typeof start === "number")
      last[2] = last[2].slice(start);
    return start;
  },
  know(/** @type {number} */ first, /** @type {number} */ end, /** @type {string[]} */ constants) {
    modules.push([first, end, constants]);
  },
};

/**
 * @param {any} value
 * @returns {unknown[]}
 */
function members(value) {
  if (value instanceof RegExp) return [value.source];
  if (value instanceof Map || value instanceof Set) return value.size > MOST_MEMBERS ? [] : [...value.keys()];
  if (Array.isArray(value)) return value.slice(0, MOST_MEMBERS);
  if (ArrayBuffer.isView(value)) return [];
  return typeof value === "object" && value !== null ? Object.keys(value).slice(0, MOST_MEMBERS) : [value];
}

/**
 * @param {Kind} kind
 * @param {any} left
 * @param {any} right
 * @returns {unknown[][]} what one comparison wanted, and what it saw
 */
function wishes(kind, left, right) {
  if (kind === "fixed right") return [[right, left]];
  if (kind === "fixed left") return [[left, right]];
  if (kind === "computed")
    return [
      [right, left],
      [left, right],
    ];
  if (kind === "in") return members(right).map((it) => [it, left]);
  if (kind === "lookup" && (typeof left !== "object" || Array.isArray(left))) return [];
  if (typeof left !== "string") return members(left).map((it) => [it, right]);
  const [sought] = members(right);
  if (kind === "startsWith") return [[sought, left.slice(0, String(sought).length)]];
  // A text may be searched for a word, or a character be looked up in an alphabet.
  return [
    [sought, left],
    ...(right?.length === 1 ? [...left.slice(0, MOST_MEMBERS)].map((it) => [it, right]) : []),
  ];
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function spelled(value) {
  if (Number.isSafeInteger(value)) return `#${value}`;
  const text = Number.isFinite(value) || typeof value === "bigint" ? String(value) : value;
  return typeof text === "string" && text.length <= LONGEST_OPERAND ? Buffer.from(text).toString("hex") : "";
}

/** @type {Map<string | number, number>} */
const reports = new Map();
const isBelow = (/** @type {number} */ most, /** @type {string | number} */ key) =>
  (reports.get(key) ?? 0) < most && Boolean(reports.set(key, (reports.get(key) ?? 0) + 1));

/** For each site, a bit for each range of counts that was seen, and one for each that a short input had. */
const seen = new Uint32Array(counts.length);
/** @type {Map<string, boolean>} with whether the input was short */
const seenMatches = new Map();

function begin() {
  for (const site of touched) counts[site] = 0;
  touched.length = matches.length = 0;
  if (runs.size > 0) runs.clear();
}

/**
 * @param {boolean} isShort
 * @returns {number[]}
 */
function newPoints(isShort) {
  const points = [];
  for (const site of touched) {
    const bucket = counts[site] <= 8 ? counts[site] - 1 : 7 + Math.min(32 - Math.clz32(counts[site]), 8);
    const bits = (isShort ? 0x10001 : 1) << bucket;
    if (~seen[site] & bits) points.push(site * 16 + bucket);
    seen[site] |= bits;
  }
  for (const match of matches) {
    const wasShort = seenMatches.get(match);
    if (wasShort === undefined ? isBelow(MOST_POINTS_OF_A_SITE, parseInt(match)) : isShort && !wasShort) {
      seenMatches.set(match, isShort);
      points.push(
        2 ** 32 + [...match].reduce((hash, it) => (Math.imul(hash, 16777619) ^ it.charCodeAt(0)) >>> 0, 1),
      );
    }
  }
  return points;
}

/** @returns {string[]} those of the modules that have just run for the first time */
function newConstants() {
  const haveRun = modules.filter(([first, end]) => touched.some((it) => it >= first && it < end));
  modules = modules.filter((it) => !haveRun.includes(it));
  return haveRun.flatMap((it) => it[2].map(spelled));
}

/** @returns {string[]} the last ones first, which are the likeliest to have stopped the decoder */
function compared() {
  return (log ?? []).reverse().flatMap(([site, kind, left, right, run]) =>
    wishes(kind, left, right).flatMap((wish, side) => {
      const [wanted, found] = wish.map(spelled);
      const place = `at ${site} ${run} ${kind === "computed" ? side : 0}`;
      const isNews =
        wanted && wanted !== found && (reports.get(place) ?? 0) < 96 && isBelow(3, place + wanted);
      return isNews && isBelow(96, place) ? `${wanted} ${found}` : [];
    }),
  );
}

/**
 * Puts the lines on what was new before each reply. To learn its comparisons, it decodes again.
 * @param {(body: Buffer) => string | Promise<string>} answer
 * @returns {(body: Buffer) => string | Promise<string>}
 */
module.exports = (answer) => {
  /** @type {(first: string | Promise<string>, next: (reply: string) => string | Promise<string>) => string | Promise<string>} */
  const after = (first, next) => (typeof first === "string" ? next(first) : first.then(next));
  return (body) => {
    begin();
    // A decoder may write to its input.
    return after(answer(Buffer.from(body)), (reply) => {
      const points = body.length > LONGEST_INPUT ? [] : newPoints(body.length <= SHORT_INPUT);
      if (points.length === 0) return reply;
      const constants = newConstants();
      begin();
      log = [];
      return after(answer(body), () => {
        const lines = [...constants, ...compared()].filter(Boolean).map((it) => `compare ${it}\n`);
        log = undefined;
        return `cover ${points.join(" ")}\n${lines.join("")}${reply}`;
      });
    });
  };
};

Object.defineProperty(globalThis, "__jsontally", { value: hooks });
const commonJs = /** @type {any} */ (Module.prototype);
const [acorn, compile] = [require(ACORN), commonJs._compile];
commonJs._compile = function (
  /** @type {string} */ source,
  /** @type {string} */ file,
  /** @type {unknown[]} */ ...rest
) {
  return compile.call(this, rewritten(acorn, source, file, ["script", "module"]), file, ...rest);
};
const loader = `import { createRequire } from "node:module";
const acorn = createRequire(${JSON.stringify(process.execPath)})("${ACORN}");
${rewritten}
export async function load(url, context, next) {
  const loaded = await next(url, context);
  if (loaded.format !== "module") return loaded;
  return { ...loaded, source: rewritten(acorn, Buffer.from(loaded.source).toString(), url, ["module"]) };
}`;
Module.register?.(`data:text/javascript,${encodeURIComponent(loader)}`);
