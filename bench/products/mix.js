// The kinds of work in the soak. Each checks its answer.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { send } from "./http.js";
import { checkPicture, VIEWPORT } from "./page.js";

const POLL_MS = 50;
const WHO_AM_I = { name: "ironfang.connection.get" };

/**
 * Prepares a server for the work.
 * @param {import("./server.js").Server} server
 * @param {string} site The origin of the pages to photograph.
 * @returns {Promise<{ name: string, share: number, act: (n: number) => Promise<unknown> }[]>}
 *   Each kind, with its percentage of all actions.
 */
export async function mix({ admin, call, origin, rpc, token }, site) {
  const added = admin(["clients", "add", "soak", "--scope=ironfang:mcp"]);
  const auth = [...added.matchAll(/^client_\w+=(.*)$/gm)].map(([, value]) => value).join(":");
  const { project } = await call("rig.project.create", { slug: "soak", name: "Soak" });
  const { suite } = await call("rig.suite.upsert", {
    project_id: project.id,
    slug: "soak",
    definition: { version: 1, resources: { hook: { type: "callback" } } },
  });

  /**
   * Calls a tool on a connection of its own, and gives the HTTP status.
   * @param {string} bearer
   */
  async function callAfresh(bearer) {
    const headers = { authorization: `Bearer ${bearer}`, "content-type": "application/json" };
    const message = { jsonrpc: "2.0", id: 1, method: "tools/call", params: WHO_AM_I };
    const options = { method: "POST", headers, agent: false };
    return (await send(`${origin}/mcp`, options, JSON.stringify(message))).status;
  }

  async function useNewToken() {
    const headers = { "content-type": "application/x-www-form-urlencoded" };
    const options = { method: "POST", headers, auth };
    const { body } = await send(`${origin}/oauth/token`, options, "grant_type=client_credentials");
    assert.equal(await callAfresh(JSON.parse(String(body)).access_token), 200);
  }

  /** @param {number} number */
  async function repeatWrite(number) {
    const params = {
      name: "rig.run.create",
      arguments: { suite_id: suite.id },
      _meta: { "Idempotency-Key": `run-${number}` },
    };
    const { run } = (await rpc("tools/call", params)).structuredContent;
    assert.equal((await rpc("tools/call", params)).structuredContent.run.id, run.id);
    await call("rig.run.cancel", { run_id: run.id });
  }

  async function runRig() {
    const { run, resources } = await call("rig.run.create", { suite_id: suite.id });
    const [{ event }] = await Promise.all([
      call("rig.event.wait", { run_id: run.id, type: "callback.received", since: 0 }),
      send(resources[0].public_url, { method: "POST" }, "x".repeat(4096)),
    ]);
    assert.equal(event.type, "callback.received");
    await call("rig.run.finish", { run_id: run.id });
  }

  /** @param {number} number */
  async function makeCode(number) {
    const { data_url } = await call("render.qr.create", { data: `order ${number}`, size: 128 });
    assert.match(data_url, /^data:image\/png/);
  }

  /** @param {number} number */
  async function photograph(number) {
    let job = await call("render.screenshot.create", { url: `${site}/${number}`, ...VIEWPORT });
    while (!job.finished_at) {
      await sleep(POLL_MS);
      job = await call("render.job.get", { job_id: job.job_id });
    }
    assert.partialDeepStrictEqual(job, { status: "succeeded" });
    checkPicture((await send(job.result.url)).body, number);
  }

  /** @param {number} number */
  const fail = (number) =>
    number % 2
      ? assert.rejects(call(`no.such.tool${number}`, {}), /-32602/)
      : assert.rejects(call("render.job.get", { job_id: number }), /invalid_arguments/);

  /** @type {(bearer: string, status: number) => Promise<void>} */
  const expect = async (bearer, status) => assert.equal(await callAfresh(bearer), status);

  return [
    { name: "Small calls", share: 50, act: () => rpc("tools/call", WHO_AM_I) },
    { name: "Tool lists", share: 5, act: () => rpc("tools/list", {}) },
    { name: "Errors", share: 20, act: fail },
    { name: "Refused tokens", share: 10, act: (n) => expect(`${token}${n}`, 401) },
    { name: "New connections", share: 10, act: () => expect(token, 200) },
    { name: "New tokens", share: 1, act: useNewToken },
    { name: "Repeated writes", share: 1, act: repeatWrite },
    { name: "Rig runs", share: 1, act: runRig },
    { name: "QR codes", share: 1.8, act: makeCode },
    { name: "Screenshots", share: 0.2, act: photograph },
  ];
}
