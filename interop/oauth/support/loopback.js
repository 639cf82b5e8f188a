// Small servers on free loopback ports, which stand for the parties around an MCP server.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import * as https from "node:https";
import { join } from "node:path";
import { after } from "node:test";
import { temporaryFolder } from "../../support/server.js";

/**
 * Listens until the current test, suite or file has ended, and returns the server's origin.
 * @param {import("node:http").Server} server
 */
export async function listen(server) {
  after(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return `${server instanceof https.Server ? "https" : "http"}://127.0.0.1:${port}`;
}

/**
 * Publishes a Client ID Metadata Document over HTTPS, under a certificate made for it.
 * @param {string} name
 * @returns {Promise<{ url: string, serverArgs: string[] }>} With `serverArgs`, a server may fetch it.
 */
export async function publishClient(name) {
  const cwd = temporaryFolder();
  const request = `req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=client
    -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE`;
  execFileSync("openssl", request.split(/\s+/), { cwd, stdio: "pipe" });
  const [key, cert] = [join(cwd, "key.pem"), join(cwd, "cert.pem")];
  const server = https.createServer({ key: readFileSync(key), cert: readFileSync(cert) });
  const url = `${await listen(server)}/client.json`;
  const document = {
    client_id: url,
    client_name: name,
    redirect_uris: ["http://127.0.0.1/callback"],
    token_endpoint_auth_method: "none",
  };
  server.on("request", (_, response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify(document)),
  );
  return { url, serverArgs: ["--allow-egress=127.0.0.0/8", `--extra-ca=${cert}`] };
}
