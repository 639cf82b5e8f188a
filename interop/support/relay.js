// Most clients accept an older revision but cannot be told to ask for one. This relay asks for them.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";
import { after } from "node:test";

/**
 * Relays to `endpoint`, changing only the revision that `initialize` offers.
 * @param {string} endpoint
 * @param {string} revision
 * @returns {Promise<{ endpoint: string, used: Set<string> }>} `used` collects the revisions that
 *   clients go on to name in their `MCP-Protocol-Version` header.
 */
export async function offering(endpoint, revision) {
  /** @type {Set<string>} */
  const used = new Set();
  const relay = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const body = withOffer(await text(incoming), revision);
    if (headers["mcp-protocol-version"]) used.add(String(headers["mcp-protocol-version"]));
    headers.host = new URL(endpoint).host;
    headers["content-length"] = String(Buffer.byteLength(body));
    request(endpoint, { method, headers }, (reply) => {
      reply.pipe(outgoing.writeHead(reply.statusCode ?? 502, reply.headers));
    })
      .on("error", (error) => outgoing.destroy(error))
      .end(body);
  });
  after(() => relay.close().closeAllConnections());
  await once(relay.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (relay.address());
  return { endpoint: `http://127.0.0.1:${port}/mcp`, used };
}

/**
 * @param {string} body
 * @param {string} revision
 */
function withOffer(body, revision) {
  const message = JSON.parse(body || "{}");
  if (message.method !== "initialize") return body;
  return JSON.stringify({ ...message, params: { ...message.params, protocolVersion: revision } });
}
