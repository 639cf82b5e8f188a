// Faults that end only when one of the server's time limits does.

import assert from "node:assert/strict";
import { join } from "node:path";
import { afterEach, it } from "node:test";
import { ping } from "../../oauth/support/application.js";
import { startIssuer } from "../../oauth/support/issuer.js";
import { assertDownloads, counts, SCREENSHOT } from "../support/agent.js";
import { startCluster, startIronfang } from "../support/cluster.js";
import { holdJob } from "../support/held.js";
import { Load, LOST_DATABASE, underLoad } from "../support/load.js";
import { sql, startDatabase, stopDatabase } from "../support/postgres.js";
import { eventually, Program } from "../support/processes.js";

const cluster = await startIronfang(["--rate-limit=0"]);
const { database, replicas, seaweed } = cluster;
const [first] = replicas;
afterEach(() => first.start());

it("a stopping replica hands over a job that outlasts its grace, at no cost in attempts", async () => {
  const held = await holdJob(cluster);
  assert.equal(await first.stop("SIGTERM"), 0);
  await held.page.isAsked(2);
  const { ended, ...counted } = await held.finish();
  assert.deepEqual(counted, { attempts: 1, used: 1, reserved: 0 });
  await assertDownloads(ended);
});

it("every replica is replaced in turn under load", async () => {
  const [load, { agent }] = [await Load.start(cluster), await cluster.tenant()];
  await underLoad(
    () => agent.ok("ironfang.connection.get"),
    async () => {
      for (const replica of replicas) {
        assert.equal(await replica.stop("SIGTERM"), 0);
        await replica.start();
        await load.flows();
      }
    },
  );
  await load.reckon(/^connection lost$/);
});

it("a replica that freezes loses its locks and its job, and counts nothing on thawing", async () => {
  const held = await holdJob(cluster);
  const { id } = (await held.agent.ok("ironfang.connection.get")).organisation;
  // The replica queues behind this lock, and so is given it while frozen.
  const lock = `SELECT 1 FROM usage_locks WHERE organisation_id = '${id}' FOR UPDATE`;
  const psql = new Program().run("psql", [
    "-X",
    `--command=BEGIN; ${lock}; SELECT pg_sleep(600)`,
    database,
  ]);
  const waiting = (/** @type {string} */ kind) =>
    `FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = '${kind}'`;
  await psql.ready(async () => (await sql(database, `SELECT 1 ${waiting("Timeout")}`)).length);
  const frozen = held.at[0].try("rig.project.create", { slug: "frozen", name: "Frozen" });
  await eventually(async () => (await sql(database, `SELECT 1 ${waiting("Lock")}`)).length);
  first.signal("SIGSTOP");
  try {
    await sql(database, `SELECT pg_terminate_backend(pid) ${waiting("Timeout")}`);
    await held.at[1].until("ok", "rig.project.create", { slug: "other", name: "Other" });
    held.page.release();
    await held.at[1].ended(held.job);
  } finally {
    first.signal("SIGCONT");
  }
  assert.match((await frozen).outcome, /^(service_unavailable, retryable|timeout)$/);
  assert.equal(await first.stop("SIGTERM"), 0);
  const { ended, ...counted } = await held.finish();
  assert.deepEqual(counted, { attempts: 2, used: 1, reserved: 0 });
  await assertDownloads(ended);
});

it("a burst of writes in an outage is refused together, and none runs out of time", async () => {
  const [load, { at }] = [await Load.start(cluster), await cluster.tenant()];
  // A new token is believed for a few seconds, so these calls get as far as the store.
  await stopDatabase("fast");
  try {
    const burst = await Promise.all(
      Array.from({ length: 30 }, (_, n) =>
        at[0].try("rig.project.create", { slug: `p${n}`, name: "P" }),
      ),
    );
    for (const { outcome } of burst)
      assert.match(outcome, /^(service_unavailable, retryable|HTTP 503)$/);
    await at[0].until("HTTP 503", "render.usage.get");
  } finally {
    await startDatabase();
  }
  await load.reckon(LOST_DATABASE);
});

it("a file store that stalls, and then crashes, gives downloads 503 until it is back", async () => {
  const { agent } = await cluster.tenant();
  const job = await agent.ended(await agent.ok(SCREENSHOT, { html: "stalled" }));
  const load = await Load.start(cluster);
  for (const signal of /** @type {const} */ (["SIGSTOP", "SIGKILL"])) {
    seaweed.program.signal(signal);
    const download = await fetch(job.result.url);
    const { error } = await download.json();
    assert.deepEqual([download.status, error.code], [503, "service_unavailable"]);
  }
  await seaweed.start();
  await eventually(async () => (await fetch(job.result.url)).ok);
  await assertDownloads(job);
  await load.reckon();
});

it("callers do not queue up behind an issuer that stalls", async () => {
  const issuer = await startIssuer("opaque", ["orders"]);
  const catalog = join(import.meta.dirname, "../support/upstream.yaml");
  const args = [catalog, "--upstream-url=http://127.0.0.1:1", `--issuer=${issuer.url}`];
  const { origin, replicas } = await startCluster("toolcast", () => [
    ...args,
    ...issuer.introspectionArgs,
  ]);
  const [endpoint, token] = [`${replicas[0].origin}/mcp`, await issuer.tokenFor(`${origin}/mcp`)];
  const [answer] = issuer.server.listeners("request");
  let asked = 0;
  issuer.server.removeAllListeners("request").on("request", () => asked++);

  // Callers go on arriving while the first one's search for the metadata tries its two addresses.
  const calls = [ping(endpoint, token)];
  await eventually(() => asked === 2);
  while (calls.length < 5) calls.push(ping(endpoint, token));
  const statuses = (await Promise.all(calls)).map((reply) => reply.slice(0, 3));
  assert.deepEqual([counts(statuses), asked], [{ 503: 5 }, 2]);

  issuer.server.removeAllListeners("request").on("request", /** @type {any} */ (answer));
  await eventually(async () => /^200/.test(await ping(endpoint, token)));
});
