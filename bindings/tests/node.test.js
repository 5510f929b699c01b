import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { request as httpRequest } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { serve } from "@hono/node-server";
import express from "express";
import { Counter, Refusal, count, parse, readJson } from "jsontally";
import { guard } from "jsontally/express";
import serverless from "serverless-http";
import { tests } from "./portable.js";

const PAGE = `<script type="importmap">{"imports":{"jsontally":"/package/index.js"}}</script>
<script type="module">
  const results = {};
  try {
    const { tests } = await import("/tests/portable.js");
    for (const [name, run] of Object.entries(tests)) {
      results[name] = await Promise.resolve("").then(run).then(() => "ok", String);
    }
  } catch (error) {
    results.import = String(error);
  }
  fetch("/results", { method: "POST", body: JSON.stringify(results) });
</script>`;

// A page has `SharedArrayBuffer` only with these.
const ISOLATED = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};

const path = (url) => fileURLToPath(new URL(url, import.meta.url));
const json = express.json({ type: () => true });
const echo = (request, response) => response.json(request.body ?? {});
const later = (request, response, next) => setTimeout(next, 20);

const server = express()
  .set("env", "test")
  .get("/", (_, response) => response.set(ISOLATED).send(PAGE))
  .use("/package", express.static(path(new URL(".", import.meta.resolve("jsontally")))))
  .use("/tests", express.static(path(".")))
  .get("/vectors", (_, response) => {
    response.sendFile(path("../../corpus/vectors.jsonl"), { dotfiles: "allow" });
  })
  .get("/gzip", (_, response) => {
    response.setHeader("content-encoding", "gzip");
    response.setHeader("content-type", "application/json; charset=utf-16");
    response.end(gzipSync(JSON.stringify(Array(5000).fill(0))));
  })
  .post("/results", json, (request, response) => {
    response.end();
    server.emit("results", request.body);
  })
  .post("/between-waits", later, guard({ maxValues: 2 }), later, json, echo)
  .post("/twice", guard(), guard({ maxValues: 2 }), json, echo)
  .post("/async-exempt", guard({ maxValues: 2, exempt: async () => false }), json, echo)
  .post("/too-late", json, guard(), echo)
  .listen(0, "127.0.0.1");
// After a test that blocks for seconds, the timeout would close a connection that fetch has reused.
server.keepAliveTimeout = 0;
await once(server, "listening");
after(() => server.close().closeAllConnections());
const origin = `http://127.0.0.1:${server.address().port}`;
const post = (route, body) => fetch(origin + route, { method: "POST", body });

for (const [name, run] of Object.entries(tests)) test(name, () => run(origin));

test("the same tests pass in Chromium", async () => {
  const profile = mkdtempSync(join(tmpdir(), "jsontally-"));
  const flags = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    `--user-data-dir=${profile}`,
  ];
  const browser = spawn("chromium", [...flags, origin], { stdio: "ignore", detached: true });
  await once(browser, "spawn");
  const closed = once(browser, "close");
  try {
    const [results] = await once(server, "results", { signal: AbortSignal.timeout(120_000) });
    assert.deepEqual(results, Object.fromEntries(Object.keys(tests).map((name) => [name, "ok"])));
  } finally {
    // Its whole group, since the children would go on writing to the profile.
    process.kill(-browser.pid, "SIGKILL");
    await closed;
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
});

test("an array of another realm is bytes", () => {
  assert.equal(count(runInNewContext("Uint8Array.of(48, 32, 48)")), 2);
});

test("a stream is counted past 32 bits, in flat memory", () => {
  const chunk = Buffer.alloc(2 ** 24, " ");
  const counter = new Counter({ maxBytes: 2 ** 32 + 1 });
  const before = process.memoryUsage.rss();
  for (let fed = 0; fed < 2 ** 32; fed += chunk.length) counter.feed(chunk);
  assert.throws(() => counter.feed("[0"), { limit: "bytes", count: 2, offset: 2 ** 32 + 1 });
  assert.ok(process.memoryUsage.rss() - before < chunk.length);
});

for (const route of ["/between-waits", "/twice", "/async-exempt"]) {
  test(`the guard holds at ${route}`, async () => {
    assert.deepEqual(await (await post(route, "[0]")).json(), [0]);
    assert.deepEqual(await (await post(route, "")).json(), {});
    assert.equal((await post(route, "[0,0]")).status, 413);
  });
}

test("a guard after the parser fails the request, and says why", async () => {
  const response = await post("/too-late", "[0]");
  assert.equal(response.status, 500);
  assert.match(await response.text(), /must come before anything that reads the body/);
});

test("the README's way to accept a compressed body counts it after gzip", async () => {
  const readme = readFileSync(path("../node/README.md"), "utf8");
  const [reader] = /(?<=`)express\.raw\(.*?\)/.exec(readme);
  const decode = (request, response) => response.json(parse(request.body, { maxValues: 2 }));
  const app = express().set("env", "test").use(runInNewContext(reader, { express }), decode);
  const headers = { "content-type": "application/json", "content-encoding": "gzip" };
  const invoke = (text) => {
    return serverless(app)({ httpMethod: "POST", path: "/", headers, body: gzipSync(text) }, {});
  };
  assert.equal((await invoke("[0]")).body, "[0]");
  assert.match((await invoke("[0,0]")).body, /passes the limit of 2 values/);
});

test("the guard reads a request that is `complete` before its body is in the stream", async () => {
  const handler = serverless(express().use(guard({ maxValues: 2 }), json, echo));
  const invoke = (body) => handler({ httpMethod: "POST", path: "/", headers: {}, body }, {});
  assert.equal((await invoke("[0]")).body, "[0]");
  assert.equal((await invoke("")).body, "{}");
  assert.equal((await invoke("[0,0]")).statusCode, 413);
});

/** Starts a POST to Hono's Node server, and gives the `Request` that its handler gets. */
async function inHono(context, headers = {}) {
  const fetch = (request) => new Promise((answer) => hono.emit("fetch", request, answer));
  const hono = serve({ fetch, hostname: "127.0.0.1", port: 0, overrideGlobalObjects: false });
  await once(hono, "listening");
  context.after(() => hono.close().closeAllConnections());
  const url = `http://127.0.0.1:${hono.address().port}`;
  const client = httpRequest(url, { method: "POST", headers }).on("error", () => {});
  client.flushHeaders();
  const [request, answer] = await once(hono, "fetch");
  return { client, request, answer };
}

const PATIENCE = { timeout: 20_000 };

test("in Hono, readJson builds no web stream, and uses the body up", PATIENCE, async (context) => {
  const { client, request } = await inHono(context);
  const getReader = context.mock.method(ReadableStream.prototype, "getReader");
  client.write("[1,", () => client.end("2]"));
  assert.deepEqual(await readJson(request), [1, 2]);
  assert.equal(getReader.mock.callCount(), 0);
  assert.equal(request.bodyUsed, true);
  await assert.rejects(readJson(request), TypeError);
  await assert.rejects(request.json(), TypeError);
});

test("in Hono, readJson reads a request that has been cloned", PATIENCE, async (context) => {
  const { client, request } = await inHono(context);
  const clone = request.clone();
  client.end("[1,2]");
  assert.deepEqual([await clone.json(), await readJson(request)], Array(2).fill([1, 2]));
});

for (const [name, headers] of Object.entries({ chunked: {}, sized: { "content-length": 99 } })) {
  test(`in Hono, a ${name} body is refused before its end`, PATIENCE, async (context) => {
    const { client, request, answer } = await inHono(context, headers);
    client.write("[0,0,");
    await assert.rejects(readJson(request, { maxValues: 2 }), Refusal);
    answer(new Response(null, { status: 413 }));
    assert.equal((await once(client, "response"))[0].statusCode, 413);
  });

  test(`in Hono, a ${name} body that breaks off is not decoded`, PATIENCE, async (context) => {
    const { client, request } = await inHono(context, headers);
    client.write("12", () => client.destroy());
    await assert.rejects(readJson(request), /aborted|broke off/);
  });
}

for (const name of ["express", "express4"]) {
  test(`in ${name}, an exempt request that can reach express.json warns once`, async (context) => {
    const { default: express } = await import(name);
    const warn = context.mock.method(process, "emitWarning", () => {});
    const exempting = () => express().use(guard({ maxValues: 1, exempt: () => true }));
    const upload = async (app) => {
      const event = { httpMethod: "POST", path: "/upload", headers: {}, body: "[0]" };
      const handler = serverless(app.post("/upload", (_, response) => response.end("stored")));
      for (let i = 0; i < 2; i++) assert.equal((await handler(event, {})).body, "stored");
    };
    await upload(exempting().use("/api", express.json()).post("/json", express.json()));
    assert.equal(warn.mock.callCount(), 0);
    await upload(exempting().use(express.json()));
    assert.equal(warn.mock.callCount(), 1);
    assert.match(warn.mock.calls[0].arguments[0], /can reach express.json/);
  });
}
