// A decoder for `jsontally check --oracle-cmd`. It reads strict JSON, but for its arguments:
//
//   value=TEXT  quote=TEXT  comment=TEXT  closer=TEXT  separator=TEXT   one leniency; TEXT is percent-encoded
//   string=REGEX                                                       strings of one more form
//   answers=trees|zero|rejections|capped                               a fault of the adapter
//   crash=TEXT  hang=TEXT                                              on any input with that text
//   after=TEXT                                                         no fault until an input had that text
import { readSync, writeSync } from "node:fs";

const option = Object.fromEntries(
  process.argv.slice(2).map((word) => word.split("=").map(unescape)),
);
const SCALAR =
  /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|"(?:[ !#-[\]-\x7f]|[\xc2-\xf4][\x80-\xbf]+|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"/y;
const STRING = new RegExp(option.string ?? "(?!)", "y");
const SPACE = /[ \t\r\n]*/y;

let text = "";
let at = 0;
let built = 0;
let isFaulty = option.after === undefined;

function matches(pattern) {
  pattern.lastIndex = at;
  const found = pattern.test(text);
  if (found) at = pattern.lastIndex;
  return found;
}

function takes(token) {
  const found = token !== undefined && text.startsWith(token, at);
  if (found) at += token.length;
  return found;
}

function skipsPast(token) {
  const end = text.indexOf(token, at);
  at = end < 0 ? text.length + 1 : end + token.length;
  return end >= 0;
}

function next(token) {
  do matches(SPACE);
  while (takes(option.comment) && skipsPast(option.closer ?? "\n"));
  return takes(token);
}

function contents(closer, item) {
  built += 1;
  if (next(closer)) return true;
  do if (!item()) return false;
  while (next(",") || next(option.separator));
  return next(closer);
}

function value(depth) {
  if (depth > 500) return false;
  const name = () => next("") && text[at] === '"' && matches(SCALAR) && next(":");
  if (next("[")) return contents("]", () => value(depth + 1));
  if (next("{")) return contents("}", () => name() && value(depth + 1));
  const found = (isFaulty && takes(option.value)) || matches(STRING) || (takes(option.quote) ? skipsPast(option.quote) : matches(SCALAR));
  if (found) built += 1;
  return found;
}

function answer() {
  at = built = 0;
  const accepts = value(0) && next("") && at === text.length;
  if (option.answers === "zero" && text !== "0") return "ok 0";
  if (option.answers === "rejections" && text !== "0") return "rejected 0";
  if (option.answers === "capped") built = Math.min(built, 10000);
  if (option.answers === "trees" && !accepts) built = 0;
  return `${accepts ? "ok" : "rejected"} ${built}`;
}

writeSync(1, "mock 1\n");
const chunk = Buffer.alloc(1 << 16);
let unfinished = "";
for (let length; (length = readSync(0, chunk)) > 0; ) {
  const lines = chunk.latin1Slice(0, length).split("\n");
  lines[0] = unfinished + lines[0];
  unfinished = lines.pop();
  let answers = "";
  for (const line of lines) {
    text = Buffer.from(line, "hex").latin1Slice();
    if (isFaulty && [option.crash, option.hang].some((it) => it !== undefined && text.includes(it))) {
      writeSync(1, answers);
      if (option.hang !== undefined) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
      process.exit(3);
    }
    answers += `${answer()}\n`;
    isFaulty ||= text.includes(option.after);
  }
  writeSync(1, answers);
}
