// What someone does to serve Gitea over MCP: import its description, serve that, and connect.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { binary, startServer, temporaryFolder } from "../../support/server.js";

/** @typedef {(name: string, args?: Record<string, unknown>) => Promise<any>} Call */

/** @param {string[]} args */
const toolcast = (...args) => promisify(execFile)(binary("toolcast"), args);

/**
 * Imports the description that a running Gitea publishes, and returns the catalog's path.
 * @param {import("./gitea.js").Gitea} gitea
 */
export async function importCatalog({ origin }) {
  const folder = temporaryFolder();
  const [description, catalog] = [join(folder, "swagger.json"), join(folder, "catalog.yaml")];
  writeFileSync(description, await (await fetch(`${origin}/swagger.v1.json`)).text());
  await toolcast("import", description, "-o", catalog);
  return catalog;
}

/**
 * Serves a catalog and connects to it. Tools are listed first, so the client validates results.
 * @param {string} catalog
 * @param {import("./gitea.js").Gitea} gitea
 */
export async function connect(catalog, { origin, token }) {
  const args = ["serve", catalog, `--upstream-url=${origin}`, "--no-auth"];
  const { endpoint } = await startServer("toolcast", args, { GITEA_API_KEY: `token ${token}` });
  const client = new Client(
    { name: "gitea", version: "0" },
    { versionNegotiation: { mode: "auto" } },
  );
  after(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(endpoint)));
  const { tools } = await client.listTools();
  /** @type {(isError: boolean) => Call} */
  const expecting = (isError) => async (name, args) => {
    const result = await client.callTool({ name, arguments: args });
    if (Boolean(result.isError) === isError) return result;
    throw new Error(`${name} ${isError ? "succeeded" : "failed"}: ${JSON.stringify(result)}`);
  };
  const call = expecting(false);
  /** @type {(call: Call) => Call} */
  const structured = (call) => async (name, args) => (await call(name, args)).structuredContent;
  return { tools, call, output: structured(call), failure: structured(expecting(true)) };
}
