// A server with a data folder of its own, and an MCP client for it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { send } from "./http.js";

const REVISION = "2025-11-25";

/**
 * @typedef {(tool: string, args: object) => Promise<any>} Call Gives a result, or throws.
 * @typedef {(method: string, params: object) => Promise<any>} Rpc Likewise.
 * @typedef {Awaited<ReturnType<typeof startServer>>} Server
 */

/**
 * Runs a server on a free loopback port, until it is disposed of.
 * @param {string} binary
 * @param {string[]} [settings]
 */
export async function startServer(binary, settings = []) {
  await using stack = new AsyncDisposableStack();
  const folder = stack.use(mkdtempDisposableSync(join(tmpdir(), "ironfang-bench-"))).path;
  const data = `--data-dir=${join(folder, "data")}`;
  const fixed = ["--listen=127.0.0.1:0", "--allow-egress=127.0.0.1/32", "--rate-limit=0"];
  const server = spawn(binary, ["serve", data, ...fixed, "--log=warn", ...settings], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(server, "spawn");
  stack.defer(async () => {
    if (server.kill()) await once(server, "exit");
  });
  const endpoint = await endpointIn(server.stdout);
  /** @param {string[]} args */
  const run = (args) => output(binary, [...args, data]);
  const token = run(["token"]);
  const rpc = client(endpoint, token);
  return Object.assign(stack.move(), {
    pid: server.pid ?? assert.fail(),
    origin: new URL(endpoint).origin,
    folder,
    token,
    rpc,
    /** @type {Call} */
    call: async (name, args) =>
      (await rpc("tools/call", { name, arguments: args })).structuredContent,
    run,
    /** @param {string[]} args */
    admin: (args) => run(["admin", ...args]),
    /** @param {"VmRSS" | "VmHWM"} figure Resident memory now, or at its peak. */
    mebibytes(figure) {
      const status = readFileSync(`/proc/${server.pid}/status`, "utf8");
      return parseInt(status.split(`${figure}:`)[1]) / 1024;
    },
  });
}

/**
 * What a command prints. It must succeed.
 * @param {string} binary
 * @param {string[]} args
 * @param {import("node:child_process").ExecFileSyncOptions} [options]
 */
export function output(binary, args, options) {
  return String(
    execFileSync(binary, args, { maxBuffer: Infinity, stdio: "pipe", ...options }),
  ).trim();
}

/** @param {import("node:stream").Readable} banner */
async function endpointIn(banner) {
  for await (const line of createInterface(banner)) {
    const [label, endpoint] = line.trim().split(/\s+/);
    if (label === "Endpoint") return endpoint;
  }
  throw new Error("the server ended before it printed its endpoint");
}

/**
 * @param {string} endpoint
 * @param {string} token
 * @returns {Rpc}
 */
function client(endpoint, token) {
  const headers = {
    accept: "application/json, text/event-stream",
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    "mcp-protocol-version": REVISION,
  };
  let id = 0;
  return async (method, params) => {
    const message = JSON.stringify({ jsonrpc: "2.0", id: ++id, method, params });
    const { status, body } = await send(endpoint, { method: "POST", headers }, message);
    const result = status === 200 && JSON.parse(String(body)).result;
    if (!result || result.isError)
      assert.fail(`${message.slice(0, 200)} was answered ${status}: ${body}`);
    return result;
  };
}
