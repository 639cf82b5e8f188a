// Programs that a scenario stops and starts, and waiting for what they do.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { resolve } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

export const ROOT = resolve(import.meta.dirname, "../../..");
/** Only a scenario that has failed waits this long. */
const NEVER_MS = 180_000;

/** A program that runs, at most, until the current test, suite or file has ended. */
export class Program {
  /** The end of what it has written. */
  output = "";
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #child;
  /** @type {Promise<number | null>} */
  exited = Promise.resolve(null);

  /** @param {NodeJS.Signals} [lastSignal] What ends it, with any children. */
  constructor(lastSignal = "SIGKILL") {
    after(() => this.stop(lastSignal));
  }

  /**
   * @param {string} file
   * @param {string[]} args
   * @param {NodeJS.ProcessEnv} [env] Its environment, beside `PATH`.
   */
  run(file, args, env = {}) {
    const child = spawn(file, args, { env: { PATH: process.env.PATH, ...env } });
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (chunk) => (this.output = (this.output + chunk).slice(-20_000)));
    }
    this.#child = child;
    this.exited = once(child, "close").then(([status]) => status);
    return this;
  }

  get pid() {
    assert.ok(this.#child?.pid && this.isRunning, `it has ended:\n${this.output}`);
    return this.#child.pid;
  }

  get isRunning() {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  /** @param {NodeJS.Signals} signal */
  signal(signal) {
    process.kill(this.pid, signal);
  }

  /**
   * Returns its exit status.
   * @param {NodeJS.Signals} signal
   */
  stop(signal) {
    this.#child?.kill(signal);
    return this.exited;
  }

  /**
   * Waits until `probe` holds, and fails at once if the program ends.
   * @param {() => unknown} probe
   */
  ready(probe) {
    return eventually(() => this.pid && probe());
  }
}

/**
 * The standard output of a command that must succeed.
 * @param {string} file
 * @param {string[]} args
 * @param {import("node:child_process").ExecFileOptions} [options]
 */
export async function output(file, args, options = {}) {
  return String((await promisify(execFile)(file, args, options)).stdout).trim();
}

/**
 * Asks again until there is an answer.
 * @template T
 * @param {() => T} probe
 * @returns {Promise<Exclude<Awaited<T>, false | 0 | "" | null | undefined>>}
 */
export async function eventually(probe) {
  for (const end = Date.now() + NEVER_MS; Date.now() < end; await setTimeout(100)) {
    const answer = await probe();
    if (answer) return /** @type {any} */ (answer);
  }
  assert.fail(`it never happened: ${probe}`);
}

/** @type {Set<number>} */
const given = new Set();

/** A free port below the range that the system hands out, so that it stays free over a restart. */
export async function freePort() {
  for (;;) {
    const [port, server] = [randomInt(10_000, 20_000), createServer()];
    if (given.has(port)) continue;
    given.add(port);
    if (await once(server.listen(port, "127.0.0.1"), "listening").catch(() => false)) {
      await once(server.close(), "close");
      return port;
    }
  }
}

/** @param {number} port */
export async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  const isOpen = await once(socket, "connect").then(Boolean, () => false);
  socket.destroy();
  return isOpen;
}
