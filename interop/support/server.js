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

/** A new folder, which is removed after the current test, suite or file. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "toolcast-interop-"));
  after(() => rmSync(folder, { recursive: true, force: true }));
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
  // Hooks run in order, and the server must stop before its folder goes.
  after(async () => {
    if (server.kill("SIGKILL")) await once(server, "exit");
  });
  const dataDir = temporaryFolder();
  const server = spawn(
    binary(name),
    [...args, "--listen=127.0.0.1:0", `--data-dir=${dataDir}`, "--log=warn"],
    { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "inherit"] },
  );
  // The banner is one short write, so it has all arrived by the time that a line of it is read.
  let banner = "";
  server.stdout.once("data", (chunk) => (banner = String(chunk)));
  await once(server, "spawn");
  for await (const line of createInterface(server.stdout)) {
    const [label, endpoint] = line.trim().split(/\s+/);
    if (label === "Endpoint") return { endpoint, dataDir, banner };
  }
  throw new Error(`${name} ended before it printed its endpoint`);
}
