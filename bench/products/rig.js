// How soon a callback wakes a waiter, and how many calls a mock answers.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { percentile, table, timeBackToBack } from "./figures.js";
import { send } from "./http.js";
import { startServer } from "./server.js";

/** Time for a wait to reach the server and fall asleep. */
const PAUSE_MS = 20;

const RESOURCES = {
  hook: { type: "callback" },
  payments: {
    type: "mock_http",
    rules: [
      {
        match: { method: "POST", path: "/charges" },
        respond: { status: 201, json: { id: "ch_{{request.json.order}}" }, template: true },
      },
    ],
  },
};

/**
 * @typedef {import("./server.js").Call} Call
 * @typedef {{ run_id: string, urls: Record<string, string> }} Run
 */

/** @param {import("./main.js").Options} options */
export async function rig({ binary, callbacks }) {
  await using server = await startServer(binary);
  const { call } = server;
  const { project } = await call("rig.project.create", { slug: "bench", name: "Bench" });
  const { suite } = await call("rig.suite.upsert", {
    project_id: project.id,
    slug: "bench",
    definition: { version: 1, resources: RESOURCES },
  });

  const wakes = await timeWakes(call, await startRun(call, suite.id), callbacks);
  const rows = [["From a callback to its waiter's answer", ...spread(wakes), ""]];
  for (const senders of [1, 32]) {
    const run = await startRun(call, suite.id);
    const { times, seconds } = await timeMock(call, run, callbacks * 5, senders);
    rows.push([
      `Mock calls, ${senders} at a time`,
      ...spread(times),
      Math.round(times.length / seconds),
    ]);
  }
  return table(["Rig", "Requests", "Median ms", "p99 ms", "Requests/s"], rows);
}

/** @param {number[]} times */
function spread(times) {
  return [times.length, ...[0.5, 0.99].map((share) => percentile(times, share).toFixed(1))];
}

/**
 * @param {Call} call
 * @param {string} suite_id
 * @returns {Promise<Run>}
 */
async function startRun(call, suite_id) {
  /** @type {{ run: { id: string }, resources: { name: string, public_url: string }[] }} */
  const { run, resources } = await call("rig.run.create", { suite_id });
  const urls = Object.fromEntries(resources.map(({ name, public_url }) => [name, public_url]));
  return { run_id: run.id, urls };
}

/**
 * @param {Call} call
 * @param {Run} run
 * @param {number} total
 */
async function timeWakes(call, { run_id, urls }, total) {
  let since = 0;
  /** @param {number} order */
  async function wake(order) {
    const [[answer, woken], sent] = await Promise.all([
      call("rig.event.wait", { run_id, type: "callback.received", since }).then((answer) => [
        answer,
        performance.now(),
      ]),
      sleep(PAUSE_MS).then(async () => {
        const sent = performance.now();
        assert.equal((await post(`${urls.hook}/${order}`, order)).status, 200);
        return sent;
      }),
    ]);
    assert.partialDeepStrictEqual(answer, { event: { data: { path: `/${order}` } } });
    since = answer.next_since;
    return woken - sent;
  }

  await wake(0);
  const times = [];
  for (let order = 1; order <= total; order++) times.push(await wake(order));
  return times;
}

/**
 * @param {Call} call
 * @param {Run} run
 * @param {number} total
 * @param {number} senders
 */
async function timeMock(call, { run_id, urls }, total, senders) {
  let orders = 0;
  async function charge() {
    const order = ++orders;
    const sent = performance.now();
    const { status, body } = await post(`${urls.payments}/charges`, order);
    const ms = performance.now() - sent;
    assert.deepEqual([status, JSON.parse(String(body))], [201, { id: `ch_${order}` }]);
    return ms;
  }

  await timeBackToBack(senders, senders, charge);
  /** @type {number[]} */
  const times = [];
  const seconds = await timeBackToBack(total, senders, async () => times.push(await charge()));
  const { manifest } = await call("rig.evidence.export", { run_id });
  assert.partialDeepStrictEqual(manifest, { chain: { valid: true }, counts: { payloads: orders } });
  return { times, seconds };
}

/**
 * @param {string} url
 * @param {number} order
 */
function post(url, order) {
  const headers = { "content-type": "application/json" };
  return send(url, { method: "POST", headers }, JSON.stringify({ order, amount: 1999 }));
}
