// Serves the `app` of the code that it is given, with the Express that it is told, and prints its
// port. `GET /probe` tells the longest text that `JSON.parse` has been given.
import { createServer } from "node:http";

const [code, express] = process.argv.slice(2);
// A module in a URL has no folder to find packages from.
const resolved = code.replaceAll(/from "(.*)"/g, (_, name) => {
  return `from "${import.meta.resolve(name === "express" ? express : name)}"`;
});
const source = encodeURIComponent(`${resolved}\nexport { app };`);
const { app } = await import(`data:text/javascript,${source}`);
app.set("env", "test");

const { parse } = JSON;
let decoded = 0;
JSON.parse = (text, reviver) => {
  decoded = Math.max(decoded, text.length);
  return parse(text, reviver);
};

const server = createServer((request, response) => {
  if (request.url === "/probe") response.end(JSON.stringify({ decoded }));
  else app(request, response);
}).listen(0, "127.0.0.1", () => console.log(String(server.address().port)));
