// Hono's Node server builds a real `Request` and a web stream only once `body` is read, and its own
// `json()` needs neither. They cost more than all the rest of a small request, so this goes round
// them too. A request that is not recognised takes the ordinary way.

/** @typedef {import("node:http").IncomingMessage} IncomingMessage */

/**
 * @param {any} message
 * @returns {IncomingMessage | undefined} Node's request under `message`, if nothing else reads it.
 */
export function untouchedIncoming(message) {
  let incoming;
  for (const key of Object.getOwnPropertySymbols(message)) {
    if (key.description === "requestCache") return;
    if (key.description === "incomingKey") incoming = message[key];
  }
  if (incoming?.readableFlowing !== null || incoming.readableDidRead) return;
  if (incoming.destroyed || incoming.readableEncoding || "rawBody" in incoming) return;
  return ["GET", "HEAD", "TRACE"].includes(message.method) ? undefined : incoming;
}

/**
 * @param {IncomingMessage} incoming
 * @param {(chunk: unknown) => void} take Throws to discard the rest of the body.
 * @returns {Promise<void>}
 */
export function readIncoming(incoming, take) {
  return new Promise((resolve, reject) => {
    /** @param {unknown} chunk */
    const onData = (chunk) => {
      try {
        take(chunk);
      } catch (error) {
        // Destroying it would reset the connection before the client has read the answer.
        incoming.off("data", onData).resume();
        reject(error);
      }
    };
    const onClose = () => incoming.readableEnded || reject(new Error("the body broke off"));
    incoming.on("data", onData).on("end", resolve).on("error", reject).on("close", onClose);
  });
}
