// The CPU time of `readJson` and of `.json()` on a small body, for report.py. Prints JSON.
import { fork } from "node:child_process";
import { once } from "node:events";
import { Agent, request as httpRequest } from "node:http";
import { setImmediate } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { readJson } from "jsontally";

const [WARM_ROUNDS, ROUNDS, CALLS] = [10, 21, 500];
const LIMITS = { maxValues: 1000 };
const ROWS = Array.from({ length: 32 }, (_, id) => {
  return { id, name: `item number ${id}`, price: id * 1.25, tags: ["a", "b"] };
});
const BODY = Buffer.from(JSON.stringify(ROWS));

/** @param {Request | Response} message */
const plain = (message) => message.json();
/** @param {Request | Response} message */
const guarded = (message) => readJson(message, LIMITS);

function cpu() {
  const { user, system } = process.cpuUsage();
  return user + system;
}

/** In a process of its own, since the adapter replaces the global `Request` and `Response`. */
async function runServer() {
  const { serve } = await import("@hono/node-server");
  /** @param {Request} request */
  const fetch = async (request) => {
    if (request.method === "GET") return new Response(BODY);
    const read = request.url.endsWith("/guarded") ? guarded : plain;
    return new Response(String((await read(request)).length));
  };
  const serverOptions = { keepAliveTimeout: 0 };
  serve({ fetch, hostname: "127.0.0.1", port: 0, serverOptions }, ({ port }) => process.send?.(port));
  process.on("message", () => process.send?.(cpu())).on("disconnect", () => process.exit());
}

/**
 * The median µs of a call of each job. They take turns, so that a busy machine slows all alike.
 * @param {() => number | Promise<number>} clock
 * @param {(() => Promise<unknown>)[]} jobs
 */
async function medians(clock, ...jobs) {
  /** @type {number[][]} */
  const times = jobs.map(() => []);
  for (let round = -WARM_ROUNDS; round < ROUNDS; round++) {
    for (const [at, job] of jobs.entries()) {
      const start = await clock();
      for (let call = 0; call < CALLS; call++) await job();
      await setImmediate();
      if (round >= 0) times[at].push(((await clock()) - start) / CALLS);
    }
  }
  return times.map((it) => it.sort((a, b) => a - b)[ROUNDS >> 1]);
}

async function measure() {
  const server = fork(fileURLToPath(import.meta.url), ["serve"]);
  const url = `http://127.0.0.1:${(await once(server, "message"))[0]}`;
  const serverCpu = async () => (server.send("cpu"), (await once(server, "message"))[0]);
  const agent = new Agent({ keepAlive: true });
  /** @param {string} path */
  const post = (path) => async () => {
    const request = httpRequest(url + path, { method: "POST", agent }).end(BODY);
    const [response] = await once(request, "response");
    if (response.statusCode !== 200) throw new Error(`${path} gave ${response.statusCode}`);
    await once(response.resume(), "end");
  };
  /** @param {() => Request | Response | Promise<Response>} make */
  const both = (make) => medians(cpu, ...[plain, guarded].map((to) => async () => to(await make())));
  const rows = {
    "a new `Request`": await both(() => new Request(url, { method: "POST", body: BODY })),
    "a new `Response`": await both(() => new Response(BODY)),
    "a `Response` fetched over loopback": await both(() => fetch(url)),
    "a `Request` in Hono's Node server": await medians(serverCpu, post("/plain"), post("/guarded")),
  };
  server.disconnect();
  console.log(JSON.stringify({ bytes: BODY.length, rows }));
}

await (process.argv[2] === "serve" ? runServer() : measure());
