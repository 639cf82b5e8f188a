// Starts one of the workspace's debug binaries on a free loopback port.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";

export const EXAMPLE = "toolcast-conformance";

/**
 * The path of a binary that `cargo build` has made.
 * @param {string} name
 */
export function binary(name) {
  const target = process.env.CARGO_TARGET_DIR ?? "target";
  return resolve(import.meta.dirname, "../..", target, "debug", name);
}

/** @type {string[]} */
const folders = [];
process.once("exit", () =>
  folders.forEach((folder) => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })),
);

/** A new folder, which is removed as this process ends, and so after the servers that use it. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "toolcast-interop-"));
  folders.push(folder);
  return folder;
}

/**
 * Runs a server with a data folder of its own, until the current test, suite or file has ended.
 * @param {string} name The binary.
 * @param {string[]} [args] Its subcommand and options, other than `--listen` and `--data-dir`.
 * @param {NodeJS.ProcessEnv} [env] Variables to add to its environment.
 * @returns {Promise<{ endpoint: string, dataDir: string, banner: string }>}
 */
export async function startServer(name, args = [], env = {}) {
  const dataDir = temporaryFolder();
  const { endpoint, banner } = await launch(binary(name), [...args, `--data-dir=${dataDir}`], env);
  return { endpoint, dataDir, banner };
}

/**
 * Runs a server on a free port, until it is killed or the current test, suite or file has ended.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env] Variables to add to its environment.
 */
export async function launch(program, args, env = {}) {
  const server = spawn(program, [...args, "--listen=127.0.0.1:0", "--log=warn"], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const kill = async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
  };
  after(kill);
  // The banner is one short write, so it has all arrived by the time that a line of it is read.
  let banner = "";
  server.stdout.once("data", (chunk) => (banner = String(chunk)));
  await once(server, "spawn");
  for await (const line of createInterface(server.stdout)) {
    const [label, endpoint] = line.trim().split(/\s+/);
    if (label === "Endpoint") return { endpoint, banner, kill };
  }
  throw new Error(`${program} ended before it printed its endpoint`);
}
