// Keeps a server under a steady mixed load, and fails unless its memory and open files stay flat.

import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { percentile, table } from "./figures.js";
import { startSite } from "./http.js";
import { mix } from "./mix.js";
import { servePage } from "./page.js";
import { startServer } from "./server.js";

const USAGE = `Usage: scripts/bench soak [OPTIONS]

  --binary PATH  The ironfang to load [default: a release build]
  --seconds N    How long, from 10 [default: 300]
  --rate N       Actions a second, shared among the kinds of work [default: 500]`;

/** The run is cut into this many periods. The last is held against the first after warm-up. */
const PERIODS = 5;
const WARM_UP = 2;
const SAMPLES_A_PERIOD = 30;

/** @type {{ name: string, read: (pid: number) => number, allowed: (warm: number) => number }[]} */
const GAUGES = [
  { name: "Server MiB", read: mebibytes, allowed: (warm) => warm * 1.1 },
  { name: "Open files", read: (pid) => entries(`/proc/${pid}/fd`).length, allowed: (n) => n + 10 },
  {
    name: "Chromium MiB",
    read: (pid) => descendants(pid).reduce((sum, child) => sum + mebibytes(child), 0),
    // Whether a sample finds one page open or two moves this by more than a leak would.
    allowed: (warm) => warm * 1.5,
  },
];

const { binary, seconds, rate } = commandLine();
using site = await startSite(servePage);
await using server = await startServer(binary, ["--host-rate-limit=0"]);
const kinds = await mix(server, site.origin);
const stop = new AbortController();
const [periods, ...counts] = await Promise.all([
  watch(server.pid).finally(() => stop.abort()),
  ...kinds.map(({ share, act }) => repeat(act, 100_000 / (share * rate))),
]).finally(() => stop.abort());

const done = kinds.map(({ name }, at) => [name, counts[at]]);
const rows = periods.map((medians, at) => [
  `To ${Math.round(((at + 1) * seconds) / PERIODS)} s${at < WARM_UP ? ", warming up" : ""}`,
  ...medians.map(Math.round),
]);
console.log(table(["Work", "Done"], done));
console.log(`\n${table(["Median", ...GAUGES.map(({ name }) => name)], rows)}\n`);
const [warm, last] = [periods[WARM_UP], periods[PERIODS - 1]];
const grown = GAUGES.filter(({ allowed }, at) => last[at] > allowed(warm[at]));
console.log(grown.length ? `Not flat: ${grown.map(({ name }) => name).join(", ")}.` : "Flat.");
process.exitCode = grown.length ? 1 : 0;

/**
 * Acts once in each interval, or as often as the server allows, and gives the count.
 * @param {(number: number) => Promise<unknown>} act
 * @param {number} intervalMs
 */
async function repeat(act, intervalMs) {
  let count = 0;
  while (!stop.signal.aborted) {
    const pause = sleep(intervalMs, undefined, { signal: stop.signal }).catch(() => {});
    await Promise.all([act(++count), pause]);
  }
  return count;
}

/**
 * Each gauge's median in each period.
 * @param {number} pid
 */
async function watch(pid) {
  const periods = [];
  while (periods.length < PERIODS) {
    const samples = GAUGES.map(() => /** @type {number[]} */ ([]));
    for (let taken = 0; taken < SAMPLES_A_PERIOD; taken++) {
      await sleep((seconds * 1000) / PERIODS / SAMPLES_A_PERIOD, undefined, {
        signal: stop.signal,
      });
      GAUGES.forEach(({ read }, at) => samples[at].push(read(pid)));
    }
    periods.push(samples.map((values) => percentile(values, 0.5)));
  }
  return periods;
}

/** @param {number} pid */
function mebibytes(pid) {
  return Number(/VmRSS:\s+(\d+)/.exec(text(`/proc/${pid}/status`))?.[1] ?? 0) / 1024;
}

/**
 * @param {number} pid
 * @returns {number[]}
 */
function descendants(pid) {
  return entries(`/proc/${pid}/task`)
    .flatMap((thread) => text(`/proc/${pid}/task/${thread}/children`).match(/\d+/g) ?? [])
    .flatMap((child) => [Number(child), ...descendants(Number(child))]);
}

/** @param {string} path Under /proc, where a process may end while it is read. */
function text(path) {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** @param {string} path Likewise. */
function entries(path) {
  try {
    return readdirSync(path);
  } catch {
    return [];
  }
}

function commandLine() {
  try {
    const { values } = parseArgs({
      options: {
        help: { type: "boolean", short: "h" },
        binary: { type: "string", default: "" },
        seconds: { type: "string", default: "300" },
        rate: { type: "string", default: "500" },
      },
    });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    const [seconds, rate] = [Number(values.seconds), Number(values.rate)];
    if (!(seconds >= 10)) throw new Error("--seconds must be 10 or more");
    if (!(rate >= 1)) throw new Error("--rate must be 1 or more");
    return { binary: values.binary, seconds, rate };
  } catch (error) {
    console.error(`error: ${/** @type {Error} */ (error).message}\n\n${USAGE}`);
    return process.exit(2);
  }
}
