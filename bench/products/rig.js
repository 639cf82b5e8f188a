// How soon a waiter hears of a callback, and how many mock calls are recorded in a second.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile, table, timeBackToBack } from "./figures.js";
import { send } from "./http.js";
import { startServer } from "./server.js";

const WAKES = 500;
const MOCK_CALLS = 2000;
/** Time for a wait to reach the server and find nothing. */
const PAUSE_MS = 20;

const RESOURCES = {
  hook: { type: "callback" },
  api: { type: "mock_http", rules: [{ match: {}, respond: { status: 200, json: { ok: true } } }] },
};

/** @typedef {import("./server.js").Call} Call */

/** @param {import("./main.js").Options} options */
export async function rig({ binary }) {
  await using server = await startServer(binary);
  const { call } = server;
  const { project } = await call("rig.project.create", { slug: "bench", name: "Bench" });
  const definition = { version: 1, resources: RESOURCES };
  const { suite } = await call("rig.suite.upsert", {
    project_id: project.id,
    slug: "bench",
    definition,
  });

  const wakes = await timeWakes(call, suite.id);
  const shares = [0.5, 0.99].map((share) => percentile(wakes, share).toFixed(1));
  const rates = [];
  for (const senders of [1, 32]) rates.push([senders, await mockRate(call, suite.id, senders)]);
  return [
    table(["Rig", "p50 (ms)", "p99 (ms)"], [["Callback sent to waiter answered", ...shares]]),
    table(["Senders", "Mock calls a second"], rates),
  ].join("\n\n");
}

/**
 * @param {Call} call
 * @param {string} suiteId
 * @param {string} resource
 */
async function startRun(call, suiteId, resource) {
  /** @type {{ run: { id: string }, resources: { name: string, public_url: string }[] }} */
  const { run, resources } = await call("rig.run.create", { suite_id: suiteId });
  const url = resources.find(({ name }) => name === resource)?.public_url ?? assert.fail(resource);
  const post = async () => assert.equal((await send(url, { method: "POST" }, "{}")).status, 200);
  return { id: run.id, post };
}

/**
 * Each time includes the callback's own commit.
 * @param {Call} call
 * @param {string} suiteId
 */
async function timeWakes(call, suiteId) {
  const run = await startRun(call, suiteId, "hook");
  const times = [];
  let since = 0;
  while (times.length < WAKES) {
    const waiting = call("rig.event.wait", { run_id: run.id, type: "callback.received", since });
    await sleep(PAUSE_MS);
    const started = performance.now();
    const [woken] = await Promise.all([waiting, run.post()]);
    times.push(performance.now() - started);
    assert(woken.matched);
    since = woken.next_since;
  }
  return times;
}

/**
 * @param {Call} call
 * @param {string} suiteId
 * @param {number} senders
 */
async function mockRate(call, suiteId, senders) {
  const run = await startRun(call, suiteId, "api");
  const seconds = await timeBackToBack(MOCK_CALLS, senders, run.post);
  const { manifest } = await call("rig.evidence.export", { run_id: run.id });
  assert(manifest.chain.valid && manifest.counts.payloads === MOCK_CALLS);
  return Math.round(MOCK_CALLS / seconds);
}
