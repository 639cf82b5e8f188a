// What a server depends on misbehaves: an upstream, an outside issuer, and its own handler.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { describe, it } from "node:test";
import { ping } from "../oauth/support/application.js";
import { startIssuer } from "../oauth/support/issuer.js";
import { listen } from "../oauth/support/loopback.js";
import { EXAMPLE, startServer } from "../support/server.js";
import { Agent, counts } from "./support/agent.js";
import { startCluster } from "./support/cluster.js";
import { underLoad } from "./support/load.js";
import { setReadOnly, sql } from "./support/postgres.js";
import { eventually } from "./support/processes.js";

const CATALOG = join(import.meta.dirname, "support/upstream.yaml");

describe("an upstream", async () => {
  /** @type {string[]} */
  const writes = [];
  const upstream = createServer(async (request, response) => {
    const how = String(request.url).replace("/orders/", "");
    if (request.method === "POST") writes.push(how);
    response.setHeader("content-type", "application/json");
    if (how === "freezes-the-ledger") await setReadOnly(true);
    if (how === "well" || how === "freezes-the-ledger") response.end("{}");
    if (how === "resets") request.socket.resetAndDestroy();
    if (how === "stalls-midway") response.write("[1,");
    if (how === "resets-midway") response.write("[1,", () => request.socket.resetAndDestroy());
    if (how === "never-ends") await pipeline(Readable.from(spaces()), response).catch(() => {});
  });
  const args = [CATALOG, `--upstream-url=${await listen(upstream)}`, "--rate-limit=0"];
  const cluster = await startCluster("toolcast", () => args);

  /** @type {(org: string, used: number) => Promise<void>} */
  async function assertCounted(org, used) {
    const query = `SELECT used, reserved FROM usage JOIN organisations ON id = organisation_id
      WHERE name = '${org}' AND connection_id = ''`;
    assert.deepEqual(await sql(cluster.database, query), [[`${used}`, "0"]]);
  }

  for (const [how, suffix, read, write] of [
    ["stalls", "_briefly", "timeout, retryable", "timeout"],
    ["stalls-midway", "_briefly", "timeout, retryable", "timeout"],
    ["resets", "", "upstream_unavailable, retryable", "upstream_unavailable"],
    ["resets-midway", "", "upstream_unavailable, retryable", "upstream_unavailable"],
    ["never-ends", "", "result_too_large", "result_too_large"],
  ]) {
    it(`that ${how} fails only its own calls, which count nothing`, async () => {
      const { org, agent, at } = await cluster.tenant();
      /** @type {(tool: string) => Promise<Record<string, number>>} */
      const outcomes = async (tool) => {
        const calls = await Promise.all(at.map((one) => one.try(tool + suffix, { how })));
        return counts(calls.map(({ outcome }) => outcome));
      };
      let placed = await underLoad(
        () => agent.ok("shop.place", { how: "well" }),
        async () => {
          const both = await Promise.all([outcomes("shop.look"), outcomes("shop.place")]);
          assert.deepEqual(both, [{ [read]: 3 }, { [write]: 3 }]);
        },
      );
      assert.equal(counts(writes)[how], 3);
      // What a call that timed out held is released by a later one.
      const held = `SELECT 1 FROM reservations`;
      await eventually(async () => {
        placed++;
        await agent.ok("shop.place", { how: "well" });
        return !(await sql(cluster.database, held)).length;
      });
      await assertCounted(org, placed);
    });
  }

  it("that answers as the database stops taking writes is counted, and not called again", async () => {
    const { org, at } = await cluster.tenant();
    const order = { how: "freezes-the-ledger" };
    try {
      await at[0].ok("shop.place", order, "the key");
      const { outcome } = await at[1].try("shop.place", { how: "well" });
      assert.equal(outcome, "billing_temporarily_unavailable, retryable");
    } finally {
      await setReadOnly(false);
    }
    await at[2].ok("shop.place", order, "the key");
    assert.equal(counts(writes)[order.how], 1);
    await eventually(
      async () => !(await sql(cluster.database, "SELECT 1 FROM reservations")).length,
    );
    await assertCounted(org, 1);
  });
});

it("an unreachable issuer's known keys serve, and a replica without them says to retry", async () => {
  const issuer = await startIssuer("jwt", ["orders"]);
  const args = [CATALOG, "--upstream-url=http://127.0.0.1:1", `--issuer=${issuer.url}`];
  const { origin, replicas } = await startCluster("toolcast", () => args);
  const [warm, cold] = replicas.map((replica) => `${replica.origin}/mcp`);
  const [token, unseen] = await Promise.all([0, 1].map(() => issuer.tokenFor(`${origin}/mcp`)));
  assert.match(await ping(warm, token), /^200/);

  issuer.server.close().closeAllConnections();
  await underLoad(
    async () => assert.match(await ping(warm, unseen), /^200/),
    async () => {
      assert.match(await ping(cold, token), /^503 .*cannot be checked just now/);
      issuer.server.listen(Number(new URL(issuer.url).port), "127.0.0.1");
      await eventually(async () => /^200/.test(await ping(cold, token)));
    },
  );
});

it("a handler that panics fails only its own call, and gives up its place", async () => {
  const { endpoint } = await startServer(EXAMPLE, ["--concurrency-limit=8"], {
    RUST_BACKTRACE: "0",
  });
  const agent = await Agent.connect(endpoint, "");
  await underLoad(
    () => agent.ok("get_planet", { name: "Mars" }),
    async () => {
      for (let panics = 0; panics < 9; panics++) {
        assert.equal((await agent.try("panic")).outcome, "internal_error");
      }
    },
  );
});

function* spaces() {
  for (;;) yield " ".repeat(1 << 16);
}
