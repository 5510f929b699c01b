// Express, as test_guards.py expects a server. It takes the package's name and prints its port.
import { guard } from "jsontally/express";

const { default: express } = await import(process.argv[2]);
const limits = {
  maxValues: 100,
  maxDepth: 8,
  maxBytes: 300_000,
  maxStringBytes: 200_000,
  maxNumberBytes: 150,
  ...(process.argv[3] && { refuse: "ambiguous", names: ["role"], maxMembers: 2, maxNameBytes: 8 }),
};
const server = express()
  .use(guard({ ...limits, exempt: (request) => request.path === "/upload" }))
  .post("/json", express.json({ limit: "1mb" }), (request, response) => response.json(request.body))
  .post(["/echo", "/upload"], async (request, response) => {
    response.end(Buffer.concat(await request.toArray()));
  })
  .listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
