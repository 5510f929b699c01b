// Makes an oracle of JSON.parse.
"use strict";

const { createInterface } = require("node:readline");

// Most inputs are rejected, and a stack trace costs more than the parse.
Error.stackTraceLimit = 0;

// As in Response.json(): a byte-order mark is dropped and invalid UTF-8 is replaced.
const utf8 = new TextDecoder();

/**
 * Walks without recursion, since JSON.parse reads any depth.
 * @param {unknown} tree
 * @returns {number}
 */
function valuesIn(tree) {
  let values = 0;
  const pending = [tree];
  while (pending.length > 0) {
    const value = pending.pop();
    values += 1;
    if (typeof value === "object" && value !== null) {
      for (const child of Object.values(value)) pending.push(child);
    }
  }
  return values;
}

/**
 * JSON.parse shows nothing of what it built before an error: a reviver runs only on success.
 * @param {Uint8Array} input
 * @returns {string}
 */
function answer(input) {
  try {
    return `ok ${valuesIn(JSON.parse(utf8.decode(input)))}`;
  } catch (error) {
    if (error instanceof SyntaxError) return "rejected 0";
    throw error;
  }
}

process.stdout.write(`${process.version}\n`);
createInterface({ input: process.stdin }).on("line", (line) => {
  process.stdout.write(`${answer(Buffer.from(line, "hex"))}\n`);
});
