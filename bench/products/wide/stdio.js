// A server on standard input and output, and a client for it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/**
 * Serves a catalog until it is disposed of.
 * @param {string} toolcast
 * @param {string} catalog
 * @param {NodeJS.ProcessEnv} [secrets]
 */
export async function startStdio(toolcast, catalog, secrets) {
  const server = spawn(toolcast, ["serve", catalog, "--stdio", "--log=warn"], {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...process.env, ...secrets },
  });
  const exit = once(server, "exit");
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  /** @param {object} message */
  const write = (message) =>
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  let id = 0;
  /** @type {import("../server.js").Rpc} */
  async function rpc(method, params) {
    write({ id: ++id, method, params });
    const { value } = await lines.next();
    const { result } = JSON.parse(value ?? assert.fail("the server has ended"));
    return result && !result.isError ? result : assert.fail(`${method} was answered: ${value}`);
  }
  const clientInfo = { name: "bench", version: "1" };
  await rpc("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  write({ method: "notifications/initialized" });
  return {
    pid: server.pid ?? assert.fail(),
    rpc,
    async [Symbol.asyncDispose]() {
      server.stdin.end();
      await exit;
    },
  };
}
