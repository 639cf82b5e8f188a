// Plain node:http, which takes less of the machine from the server than fetch does.

import { once } from "node:events";
import { createServer, request } from "node:http";

/**
 * Sends a request on a kept-alive connection, and reads the whole answer.
 * @param {string} url
 * @param {import("node:http").RequestOptions} [options]
 * @param {string} [body]
 * @returns {Promise<{ status?: number, headers: import("node:http").IncomingHttpHeaders, body: Buffer }>}
 */
export function send(url, options = {}, body = undefined) {
  return new Promise((resolve, reject) => {
    const sent = request(url, { timeout: 60_000, ...options }, (response) => {
      /** @type {Buffer[]} */
      const chunks = [];
      const { statusCode: status, headers } = response;
      response
        .on("data", (chunk) => chunks.push(chunk))
        .on("end", () => resolve({ status, headers, body: Buffer.concat(chunks) }))
        .on("error", reject);
    });
    sent.on("timeout", () => sent.destroy(new Error(`${url} did not answer`)));
    sent.on("error", reject).end(body);
  });
}

/**
 * Serves a site on a free loopback port, until it is disposed of.
 * @param {import("node:http").RequestListener} answer
 */
export async function startSite(answer) {
  const site = createServer(answer);
  await once(site.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (site.address());
  return {
    origin: `http://127.0.0.1:${port}`,
    [Symbol.dispose]: () => site.close().closeAllConnections(),
  };
}
