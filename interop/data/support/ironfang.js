// Ironfang on a data folder that outlives the process, reached as a proxy would reach it.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { binary, launch } from "../../support/server.js";

/** Tokens and links name it, so it stays the same from port to port. Nothing is sent to it. */
export const PUBLIC_URL = "https://ironfang.test";

/**
 * Runs a command on a data folder, and returns what it prints.
 * @param {string} dataDir
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export async function command(dataDir, args, env = {}) {
  const options = { env: { ...process.env, ...env, IRONFANG_DATA_DIR: dataDir }, timeout: 120_000 };
  return (await promisify(execFile)(binary("ironfang"), args, options)).stdout.trim();
}

/** @typedef {Awaited<ReturnType<typeof serve>>} Ironfang */

/**
 * @param {string} dataDir
 * @param {NodeJS.ProcessEnv} [env] For the server, and for the commands beside it.
 */
export async function serve(dataDir, env = {}) {
  const args = ["serve", `--data-dir=${dataDir}`, `--public-url=${PUBLIC_URL}`, "--rate-limit=0"];
  const { banner, kill } = await launch(binary("ironfang"), args, env);
  const [, address] = banner.match(/Listening +(\S+)/) ?? assert.fail(banner);

  /** @type {(target: string, init?: RequestInit) => Promise<Response>} */
  const request = (target, init) => {
    const { origin, pathname, search } = new URL(target, PUBLIC_URL);
    assert.equal(origin, PUBLIC_URL);
    return fetch(`http://${address}${pathname}${search}`, { redirect: "manual", ...init });
  };

  /** @type {(token: string, method: string, params: object) => Promise<any>} */
  const rpc = async (token, method, params) => {
    const response = await request("/mcp", {
      method: "POST",
      headers: {
        authorization: `Bearer ${token}`,
        accept: "application/json",
        "content-type": "application/json",
        "mcp-protocol-version": "2025-11-25",
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
    });
    const text = await response.text();
    assert.ok(response.ok && JSON.parse(text).result, `${JSON.stringify(params)}: ${text}`);
    return JSON.parse(text).result;
  };

  /** @type {(token: string, name: string, input?: object) => Promise<any>} */
  const call = async (token, name, input = {}) => {
    const { isError, structuredContent } = await rpc(token, "tools/call", {
      name,
      arguments: input,
    });
    assert.ok(!isError, `${name}: ${JSON.stringify(structuredContent)}`);
    return structuredContent;
  };

  /** @type {(...args: string[]) => Promise<string>} */
  const run = (...args) => command(dataDir, args, env);
  return { dataDir, banner, kill, request, rpc, call, run };
}
