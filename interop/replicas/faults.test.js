// Ironfang's replicas under load, as one part after another fails.

import assert from "node:assert/strict";
import { afterEach, it } from "node:test";
import { assertDownloads, SCREENSHOT } from "./support/agent.js";
import { startIronfang } from "./support/cluster.js";
import { holdJob } from "./support/held.js";
import { Load, LOST_DATABASE, LOST_REPLICA } from "./support/load.js";
import { setReadOnly, sql, startDatabase, stopDatabase } from "./support/postgres.js";
import { eventually, isListening, output } from "./support/processes.js";
import { Run } from "./support/run.js";

const cluster = await startIronfang();
const { replicas, seaweed } = cluster;
const [first] = replicas;
afterEach(() => first.start());

it("a killed replica's job is finished by another, and counted once", async () => {
  const held = await holdJob(cluster);
  const load = await Load.start(cluster);
  await first.stop("SIGKILL");
  await held.page.isAsked(2);
  const { ended, ...counted } = await held.finish();
  assert.deepEqual(counted, { attempts: 2, used: 1, reserved: 0 });
  await assertDownloads(ended);
  await load.reckon(LOST_REPLICA);
});

it("SIGTERM lets calls and jobs finish, and sends waits elsewhere", async () => {
  const held = await holdJob(cluster);
  const [load, run] = [await Load.start(cluster), await Run.start(held.agent)];
  const link = { kind: "screenshot", url: held.page.url, ttl_seconds: 600 };
  const call = fetch(first.direct((await held.agent.ok("render.signed_url.create", link)).url));
  const wait = held.at[0].try("rig.event.wait", {
    ...run.id,
    type: "email.received",
    timeout: "60s",
  });
  await held.page.isAsked(2);
  await held.at[0].ok("rig.run.get", run.id);

  first.signal("SIGTERM");
  assert.equal((await wait).outcome, "service_unavailable, retryable");
  await eventually(async () => !(await isListening(first.ports.mcp)));
  assert.ok(first.isRunning);
  const { ended, ...counted } = await held.finish();
  assert.deepEqual(counted, { attempts: 1, used: 1, reserved: 0 });
  await assertDownloads(ended);
  assert.equal((await call).headers.get("content-type"), "image/png");
  assert.equal(await first.exited, 0);
  // Rig's listeners reset a connection that they had not yet accepted, and its sender tries again.
  await load.reckon(/^connection lost$/);
});

it("a killed Chromium is started again, and its job is counted once", async () => {
  const held = await holdJob(cluster);
  const load = await Load.start(cluster);
  process.kill(-Number(await output("pgrep", ["-P", `${first.pid}`])), "SIGKILL");
  await held.page.isAsked(2);
  const { ended, ...counted } = await held.finish();
  assert.deepEqual(counted, { attempts: 2, used: 1, reserved: 0 });
  await assertDownloads(ended);
  await load.reckon();
  // `holdJob` has this replica take the job, so it needs a new Chromium.
  await assertDownloads((await (await holdJob(cluster)).finish()).ended);
});

it("a database that crashes is waited for, and used again", async () => {
  const held = await holdJob(cluster);
  const load = await Load.start(cluster);
  await stopDatabase("immediate");
  try {
    held.page.release();
    await load.meets(/^render: (HTTP 503|.*retryable)/, /^callback: HTTP 503/, /^mail: SMTP 451/);
    const evidence = await fetch(`${cluster.origin}/rig/v1/runs/${load.run.id.run_id}/evidence`);
    assert.equal(evidence.status, 503);
    await eventually(async () => (await first.readiness()) === 503);
  } finally {
    await startDatabase();
  }
  const { ended, used, reserved } = await held.finish();
  assert.deepEqual([used, reserved], [1, 0]);
  await assertDownloads(ended);
  await load.reckon(LOST_DATABASE);
});

it("a read-only database refuses writes as retryable, and goes on serving reads", async () => {
  const { agent } = await cluster.tenant();
  const earlier = await agent.ended(await agent.ok(SCREENSHOT, { html: "earlier" }));
  const load = await Load.start(cluster);
  await setReadOnly(true);
  try {
    await load.meets(/^render: .*retryable/, /^callback: HTTP 503/, /^mail: SMTP 451/);
    const { outcome } = await agent.try("rig.project.create", { slug: "shop", name: "Shop" });
    assert.equal(outcome, "service_unavailable, retryable");
    await assertDownloads(await agent.ended(earlier));
  } finally {
    await setReadOnly(false);
  }
  await load.reckon(/^(\w+_unavailable, retryable|HTTP 503|SMTP 451)$/);
});

it("a write whose commit goes unanswered is not called safe to repeat", async () => {
  const { agent } = await cluster.tenant();
  await sql(
    cluster.database,
    `CREATE FUNCTION hang_up() RETURNS trigger LANGUAGE plpgsql
      AS 'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); END'`,
    `CREATE CONSTRAINT TRIGGER hang_up AFTER INSERT ON jobs INITIALLY DEFERRED
      FOR EACH ROW WHEN (NEW.details LIKE '%unanswered%') EXECUTE FUNCTION hang_up()`,
  );
  const page = { html: "a", external_id: "unanswered" };
  const { outcome, value } = await agent.try(SCREENSHOT, page, "the key");
  assert.equal(outcome, "service_unavailable");
  assert.match(value.message, /may have taken effect/);
  assert.equal((await agent.try(SCREENSHOT, page, "the key")).outcome, "idempotency_conflict");
});

it("jobs wait for a file store that refuses writes, at no cost in attempts", async () => {
  const held = await holdJob(cluster);
  const load = await Load.start(cluster);
  await seaweed.setReadOnly(true);
  try {
    held.page.release();
    const query = `SELECT attempts, error FROM jobs WHERE id = '${held.job.job_id}' AND lease IS NULL`;
    const [attempts, reason] = await eventually(
      async () => (await sql(cluster.database, query))[0],
    );
    assert.equal(attempts, "0");
    assert.equal(JSON.parse(reason).code, "service_unavailable");
  } finally {
    await seaweed.setReadOnly(false);
  }
  const { ended, ...counted } = await held.finish();
  assert.deepEqual(counted, { attempts: 1, used: 1, reserved: 0 });
  await assertDownloads(ended);
  await load.reckon();
});
