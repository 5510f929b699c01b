// What Express's parsers, multer, formidable and Node's `formData` build. services.rs has the protocol.
import { createRequire } from "node:module";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable, Writable } from "node:stream";

const require = createRequire(join(process.env.JSONTALLY_NODE_MODULES ?? "", "..", "index.js"));
const [express, multer, { formidable }] = ["express", "multer", "formidable"].map(require);

const isTree = (value) => typeof value === "object" && value !== null;
const total = (sizes) => sizes.reduce((a, b) => [a[0] + b[0], Math.max(a[1], b[1])], [0, 0]);
const inside = ([values, depth]) => [values + 1, depth + 1];

/** The values and the levels of a tree. */
function size(value) {
  return isTree(value) ? inside(total(Object.values(value).map(size))) : [1, 0];
}

function decoded(text) {
  try {
    return size(JSON.parse(text));
  } catch {
    return [0, 0];
  }
}

const field = (text) => (decoded(text)[0] > 0 ? decoded(text) : [1, 0]);
const leaves = (value) => (isTree(value) ? Object.values(value).flatMap(leaves) : [value]);

/**
 * The fields, and the objects and arrays that names such as `a[b]` made. Each field but the first may
 * repeat a name, and the threat model leaves out the one list that this makes.
 */
function form(fields = {}) {
  const [texts, [values, depth]] = [leaves(fields), size(fields)];
  const lists = Math.max(0, texts.length - 1);
  const nested = [values - 1 - texts.length, depth - 1].map((it) => Math.max(0, it - lists));
  return total([...texts.map(field), nested]);
}

function through(middleware, count) {
  return (request) =>
    new Promise((resolve) => {
      middleware(request, {}, (error) => resolve(error ? [0, 0] : count(request)));
    });
}

function byFormidable(request) {
  const files = [];
  const parser = formidable({
    maxFields: Infinity,
    fileWriteStreamHandler() {
      const chunks = [];
      files.push(chunks);
      return new Writable({ write: (chunk, _, done) => done(void chunks.push(chunk)) });
    },
  });
  return new Promise((resolve) => {
    parser.parse(request, (error, fields) => {
      if (error) return resolve([0, 0]);
      if (parser.type === "json") return resolve([total(Object.values(fields).filter(isTree).map(size))[0], 0]);
      const texts = files.map((chunks) => Buffer.concat(chunks).toString());
      const ofFiles = texts.map(parser.type === "multipart" ? field : decoded);
      resolve(total([...leaves(fields).map(field), ...ofFiles]));
    });
  });
}

const type = () => true;
const READERS = {
  "express/json": through(express.json({ type }), ({ body }) => (isTree(body) ? size(body) : [0, 0])),
  "express/text": through(express.text({ type }), ({ body }) => decoded(body)),
  "express/urlencoded": through(express.urlencoded(), ({ body }) => form(body)),
  "express/extended": through(express.urlencoded({ extended: true }), ({ body }) => form(body)),
  multer: through(multer().any(), ({ body, files = [] }) =>
    total([form(body), ...files.map((file) => field(file.buffer.toString()))]),
  ),
  formidable: byFormidable,
  async formData(request) {
    try {
      const data = await new Response(Buffer.concat(await request.toArray()), request).formData();
      return total(await Promise.all([...data.values()].map(async (it) => field(it.text ? await it.text() : it))));
    } catch {
      return [0, 0];
    }
  },
};

console.log("ready");
for await (const line of createInterface({ input: process.stdin })) {
  const fields = JSON.parse(line);
  const body = Buffer.from(fields.body, "hex");
  // Of two content types, Node keeps the first.
  const headers = Object.fromEntries([...fields.headers.reverse(), ["content-length", `${body.length}`]]);
  const built = {};
  for (const [name, read] of Object.entries(READERS)) {
    const request = Object.assign(Readable.from([body], { objectMode: false }), { headers });
    built[name] = await read(request);
  }
  console.log(JSON.stringify({ built }));
}
