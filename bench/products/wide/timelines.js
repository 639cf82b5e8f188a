// Rig's tools and evidence, on one run of some length. A chain cannot be copied, so its calls are real.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { timeBackToBack } from "../figures.js";
import { send } from "../http.js";
import { output, startServer } from "../server.js";

const EXPECTATIONS = 20;

/** @type {import("./main.js").Cases} */
export async function timelines({ binary }, calls, watch) {
  await using server = await startServer(binary);
  const { call } = server;
  const last = { type: "mock.request.received", match: { call: calls } };
  const { project } = await call("rig.project.create", { slug: "bench", name: "Bench" });
  const definition = {
    version: 1,
    resources: {
      api: { type: "mock_http", rules: [{ match: {}, respond: { status: 201 } }] },
      hook: { type: "callback" },
    },
    expectations: Array.from({ length: EXPECTATIONS }, (_, number) => {
      return { id: `last_${number}`, resource: "api", event: last.type, match: last.match };
    }),
  };
  const slugs = { project_id: project.id, slug: "bench" };
  const { suite } = await call("rig.suite.upsert", { ...slugs, definition });
  async function start() {
    const { run, resources } = await call("rig.run.create", { suite_id: suite.id });
    /** @type {(at: number, status: number) => Promise<void>} */
    const post = async (at, status) =>
      assert.equal((await send(resources[at].public_url, { method: "POST" }, "{}")).status, status);
    await timeBackToBack(calls, 32, () => post(0, 201));
    await post(1, 200);
    return run.id;
  }
  const runs = [await start(), await start()];
  const [run_id] = runs;

  /** @type {(name: string, tool: string, args: object, expected: object) => Promise<void>} */
  const time = (name, tool, args, expected) =>
    watch.server(`\`${tool}\`${name}`, server.pid, async () =>
      assert.partialDeepStrictEqual(await call(tool, { run_id, ...args }), expected),
    );
  const since = calls - 100;
  await time(", first page", "rig.event.list", {}, { next_since: 100 });
  await time(", deep page", "rig.event.list", { since }, { next_since: calls });
  await time(
    ", the last event by type",
    "rig.event.wait",
    { type: "callback.received" },
    { matched: true },
  );
  await time(", the last event by `match`", "rig.event.wait", last, { matched: true });
  // A run is judged only once.
  const finish = async () =>
    assert.equal((await call("rig.run.finish", { run_id: runs.pop() })).run.outcome, "pass");
  await watch.server(`\`rig.run.finish\`, ${EXPECTATIONS} expectations`, server.pid, finish, 1);
  await time("", "rig.evidence.receipt", {}, { receipt: { events: calls + 5 } });
  await time("", "rig.evidence.export", {}, { manifest: { counts: { payloads: calls + 1 } } });

  const headers = { authorization: `Bearer ${server.admin(["api-keys", "add", "bench"])}` };
  const [bundle, keys] = ["run.zip", "keys.json"].map((name) => join(server.folder, name));
  writeFileSync(keys, (await send(`${server.origin}/rig/v1/evidence/keys`)).body);
  await watch.server("The bundle's download", server.pid, async () => {
    const url = `${server.origin}/rig/v1/runs/${run_id}/evidence`;
    const { status, body } = await send(url, { headers });
    assert.equal(status, 200);
    writeFileSync(bundle, body);
  });
  await watch.command("`ironfang verify`", () =>
    assert.match(output(binary, ["verify", bundle, "--key", keys]), RegExp(`${calls + 5} events`)),
  );
}
