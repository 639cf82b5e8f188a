// The CPU time that a server or a command spends.

import { readdirSync, readFileSync } from "node:fs";

const SERVER_BUDGET_MS = 80;
/** The time of processes that have ended is known only to a tick. */
const COMMAND_BUDGET_MS = 200;
const TICK_MS = 10;

/** @typedef {() => unknown} Work Does the thing once, and checks the answer. */

export class Stopwatch {
  /** @type {Map<string, number>} The mean, in milliseconds. */
  times = new Map();

  /**
   * Times work that a running process does, after once untimed.
   * @param {string} name
   * @param {number} pid
   * @param {Work} work
   * @param {number} [most] For what a server allows only so often.
   */
  async server(name, pid, work, most = 1000) {
    await work();
    const before = threads(pid);
    const spent = () =>
      [...threads(pid)].reduce((sum, [id, ms]) => sum + ms - (before.get(id) ?? 0), 0);
    this.times.set(name, await mean(work, spent, SERVER_BUDGET_MS, most));
  }

  /**
   * Times work that runs a command to its end.
   * @param {string} name
   * @param {Work} work
   */
  async command(name, work) {
    const before = children();
    this.times.set(name, await mean(work, () => children() - before, COMMAND_BUDGET_MS, 1000));
  }
}

/**
 * @param {Work} work
 * @param {() => number} spent
 * @param {number} budget
 * @param {number} most
 */
async function mean(work, spent, budget, most) {
  let done = 0;
  while (done < most && spent() < budget) {
    const next = Math.min(most, Math.floor(done * 1.25) + 1);
    for (; done < next; done++) await work();
  }
  return spent() / done;
}

/**
 * Each thread's time so far.
 * @param {number} pid
 */
function threads(pid) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const id of readdirSync(`/proc/${pid}/task`)) {
    try {
      times.set(id, parseInt(readFileSync(`/proc/${pid}/task/${id}/schedstat`, "utf8")) / 1e6);
    } catch {
      // It has just ended, after sitting idle.
    }
  }
  return times;
}

function children() {
  const [user, system] = readFileSync("/proc/self/stat", "utf8")
    .split(") ")[1]
    .split(" ")
    .slice(13);
  return (Number(user) + Number(system)) * TICK_MS;
}
