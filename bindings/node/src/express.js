// Middleware that counts a request's body, then puts it back for whichever parser comes next.
import { Held } from "./held.js";
import { DEFAULTS, readLimits, readRules } from "./limits.js";
import { Checker, setRules } from "./rules.js";
import { answer, pass, scanner } from "./wasm.js";

/** @typedef {import("node:http").IncomingMessage} IncomingMessage */
/** @typedef {import("node:http").ServerResponse} ServerResponse */
/** @typedef {{ status: number, headers: [string, string][], body: string }} Problem */

/**
 * The length of each body that a guard has put back, so that a second guard can tell it is unread.
 * @type {WeakMap<IncomingMessage, number>}
 */
const putBack = new WeakMap();

const EXEMPT_WARNING =
  "a request that jsontally's guard exempts can reach express.json, which decodes it uncounted; " +
  "remove `exempt`, and put that route before the guard";

/**
 * Holds each request's body to the limits and rules. Use it before any body parser.
 *
 * To exempt a route, put it before the guard. A request that `exempt` lets through goes on
 * uncounted to every later parser, so decide by method and path, never by a header.
 * @template {IncomingMessage} [R=IncomingMessage]
 * @param {import("./limits.js").Limits & { exempt?: (request: R) => boolean }} [options]
 * @returns {(request: R, response: ServerResponse, next: (error?: unknown) => void) => void}
 */
export function guard(options = {}) {
  const limits = readLimits(options, "exempt");
  const rules = readRules(options);
  // An unknown rule fails here, and not at each request.
  if (rules) new Checker(rules).close();
  const { exempt = () => false } = options;
  let hasExempted = false;

  return (request, response, next) => {
    // An async function's promise is truthy, and must not exempt everything.
    if (exempt(request) === true) {
      if (!hasExempted && parsesAllJson(request)) process.emitWarning(EXEMPT_WARNING);
      hasExempted = true;
      return next();
    }
    const wasRead = request.readableDidRead && putBack.get(request) !== request.readableLength;
    if (wasRead || request.readableFlowing || request.readableEncoding) {
      return next(new Error("jsontally's guard must come before anything that reads the body"));
    }
    hold(request, limits, rules)
      .then((problem) => {
        if (!problem) return next();
        response.statusCode = problem.status;
        for (const [name, value] of problem.headers) response.setHeader(name, value);
        response.end(problem.body);
        // Closing instead would reset the connection before the client has read the answer.
        request.resume();
      })
      .catch(next);
  };
}

/**
 * Whether the application has `express.json` for all paths. No public property says this.
 * @param {any} request
 */
function parsesAllJson({ app }) {
  // Express 4 has `_router` and `fast_slash`, and throws at `router`.
  /** @type {any[]} */
  const layers = (app?._router ?? app?.router)?.stack ?? [];
  return layers.some((it) => it.name === "jsonParser" && (it.slash ?? it.regexp?.fast_slash));
}

/**
 * Settles once the request is refused, or all of its body has passed and is back in the stream.
 * @param {IncomingMessage} request
 * @param {number[]} limits
 * @param {import("./rules.js").Rules | undefined} rules
 * @returns {Promise<Problem | undefined>}
 */
async function hold(request, limits, rules) {
  if (hasAllArrived(request) && request.readableLength === 0) return;
  if (rules) setRules(rules);
  const meter = openRequest(request.headers, limits);
  /** @type {(chunk: Uint8Array) => Problem | undefined} */
  const judge = (chunk) => pass(chunk, (length) => scanner.feed_request(meter, length));
  try {
    const held = new Held();
    let problem = judge(held.bytes);
    while (!problem) {
      // A read of an empty stream could end it, and an ended stream takes nothing back.
      if (request.readableLength > 0) {
        const chunk = request.read();
        problem = judge(chunk);
        if (!problem) held.add(chunk);
      } else if (hasAllArrived(request)) {
        const refused = scanner.finish_request(meter);
        if (refused !== 0) return answer(refused);
        const { buffer, length } = held.bytes;
        if (length > 0) request.unshift(Buffer.from(buffer, 0, length));
        putBack.set(request, length);
        return;
      } else {
        await moreOf(request);
      }
    }
    return problem;
  } finally {
    scanner.close_request(meter);
  }
}

/**
 * No public property says this. Adapters for serverless hosts set `complete` before the body is in
 * the stream.
 * @param {any} request
 * @returns {boolean}
 */
function hasAllArrived(request) {
  return request._readableState.ended;
}

/**
 * @param {IncomingMessage} request
 * @returns {Promise<void>}
 */
function moreOf(request) {
  return new Promise((resolve, reject) => {
    const settle = () => {
      request.off("readable", settle).off("close", settle);
      if (!request.destroyed) return resolve();
      reject(Object.assign(new Error("the body broke off"), { status: 400 }));
    };
    if (request.destroyed) return settle();
    // With a read under way, adding the listener schedules no read of its own.
    request.read(0);
    if (request.readableLength > 0 || hasAllArrived(request)) return resolve();
    request.on("readable", settle).on("close", settle);
  });
}

/**
 * @param {import("node:http").IncomingHttpHeaders} headers As a body parser will see them.
 * @param {number[]} limits
 */
function openRequest(headers, limits) {
  const lines = Object.entries(headers).flat();
  pass(lines.map((line) => `${String(line).replaceAll("\n", " ")}\n`).join(""), scanner.add_text);
  scanner.start(DEFAULTS, ...limits);
  return scanner.open_request();
}
