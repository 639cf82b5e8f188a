// Three replicas act as one server.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, describe, it } from "node:test";
import {
  createTaskSessionFromClient,
  resultFromTaskOutcome,
} from "@modelcontextprotocol/ext-tasks/client";
import { Application, ping } from "../oauth/support/application.js";
import { passwordLink, signedIn } from "../oauth/support/deployment.js";
import { listen } from "../oauth/support/loopback.js";
import { binary, temporaryFolder } from "../support/server.js";
import { Agent, assertDownloads, assertHolds, counts, SCREENSHOT } from "./support/agent.js";
import { Replica, startIronfang } from "./support/cluster.js";
import { heldPage } from "./support/held.js";
import { freePorts } from "./support/nginx.js";
import { eventually, output } from "./support/processes.js";
import { Run } from "./support/run.js";

const WHO_AM_I = "ironfang.connection.get";

const cluster = await startIronfang();
const { origin, replicas, admin, seaweed, tenant } = cluster;

/** @type {(token: string | undefined, status: number) => Promise<unknown>} */
const allAnswer = (token, status) =>
  Promise.all(
    replicas.map(({ origin }) =>
      eventually(async () => (await ping(`${origin}/mcp`, token)).startsWith(`${status} `)),
    ),
  );

describe("access", () => {
  it("signs a person in with each step on another replica", async () => {
    const owner = await signedIn(passwordLink(await admin("people", "link", "owner")));
    await owner.press("Sign out");
    const [app, before] = [await Application.start(`${origin}/mcp`), cluster.requests().length];
    await app.ask(WHO_AM_I, owner);
    await owner.signIn("owner");
    await app.allow(owner);
    app.spoilAccessToken();
    assert.equal((await app.call(WHO_AM_I)).client_id, app.kept.client?.client_id);

    const steps = cluster.requests().slice(before);
    const names = steps.map(({ request }) => request).join("\n");
    assert.match(names, /register.*GET \S+authorize.*POST \S+sign-in.*token.*token/s);
    const repeats = steps.filter((step, index) => step.replica === steps[index - 1]?.replica);
    assert.deepEqual(repeats, []);
  });

  it("shares its keys, and follows a rotation", async () => {
    const old = await tenant();
    await admin("keys", "rotate");
    await allAnswer((await tenant()).token, 200);
    await allAnswer(old.token, 200);
    const metadata = await fetch(`${origin}/.well-known/oauth-authorization-server`);
    const { jwks_uri } = await metadata.json();
    for (const url of [jwks_uri, `${origin}/rig/v1/evidence/keys`]) {
      const [first, ...rest] = await Promise.all(
        replicas.map(async (replica) => (await fetch(replica.direct(url))).json()),
      );
      assert.ok(first.keys.length);
      assert.deepEqual(rest, [first, first]);
    }
  });

  it("revokes a connection and switches a tool off on every replica", async () => {
    const [gone, { at }] = [await tenant(), await tenant()];
    const everywhere = (/** @type {string} */ outcome) =>
      Promise.all(at.map((agent) => agent.until(outcome, "render.usage.get")));
    await Promise.all([allAnswer(gone.token, 200), everywhere("ok")]);
    await admin("connections", "revoke", (await gone.agent.ok(WHO_AM_I)).connection_id);
    await admin("tools", "disable", "render.usage.get");
    await Promise.all([allAnswer(gone.token, 401), everywhere("tool_disabled")]);
    await admin("tools", "enable", "render.usage.get");
    await everywhere("ok");
  });
});

describe("usage", () => {
  it("admits exactly an allowance when calls race", async () => {
    const { org, agent, at } = await tenant();
    await admin("usage", "allowance", "render.screenshot", "5", `--org=${org}`);
    const calls = await Promise.all(
      Array.from({ length: 30 }, (_, n) => at[n % 3].try(SCREENSHOT, { html: `${n}` })),
    );
    const outcomes = counts(calls.map(({ outcome }) => outcome));
    assert.deepEqual(outcomes, { ok: 5, free_allowance_exhausted: 25 });
    for (const { outcome, value } of calls) if (outcome === "ok") await agent.ended(value);
    assert.deepEqual(await agent.tally("render.screenshot"), { used: 5, reserved: 0 });
  });

  it("does a write once when its repeats race", async () => {
    const { agent, at } = await tenant();
    const jobs = await Promise.all(
      [...at, ...at, ...at].map((one) => one.ok(SCREENSHOT, { html: "once" }, "the key")),
    );
    assert.equal(new Set(jobs.map(({ job_id }) => job_id)).size, 1);
    await agent.ended(jobs[0]);
    assert.deepEqual(await agent.tally("render.screenshot"), { used: 1, reserved: 0 });
  });
});

describe("jobs and files", () => {
  it("follows a task through nginx, and serves its download from every replica", async () => {
    const endpointId = `${origin}/mcp`;
    const older = { supportedProtocolVersions: ["2025-11-25"] };
    const { client } = await Agent.connect(endpointId, (await tenant()).token, older);
    const session = createTaskSessionFromClient(client, { endpointId });
    after(() => session.close());
    const asTask = /** @type {const} */ ({ task: { preference: "require" } });
    const execution = await session.callTool(SCREENSHOT, { html: "a task" }, asTask);
    /** @type {any} */
    const { structuredContent: job } = resultFromTaskOutcome((await execution.settle()).outcome);
    assert.equal(execution.kind, "task");
    for (const replica of replicas) await assertDownloads(job, replica.direct(job.result.url));
  });

  it("keeps an organisation to its share of workers, and cancels from any replica", async () => {
    const [{ agent, at }, page] = [await tenant(), await heldPage()];
    const jobs = await Promise.all(
      [...at, ...at].map((one, n) => one.ok(SCREENSHOT, { url: page.url, width: 400 + n })),
    );
    await page.isAsked(2);
    const states = await Promise.all(
      jobs.map(({ job_id }) => agent.ok("render.job.get", { job_id })),
    );
    assert.deepEqual(counts(states.map(({ status }) => status)), { running: 2, queued: 4 });
    for (const [n, { job_id }] of jobs.entries()) {
      await at[(n + 1) % 3].ok("render.job.cancel", { job_id });
    }
    for (const job of jobs) assert.equal((await agent.ended(job)).status, "cancelled");
    assert.deepEqual(await agent.tally("render.screenshot"), { used: 0, reserved: 0 });
  });

  it("copies an output to an organisation's own bucket", async () => {
    const { org, agent } = await tenant();
    const place = [`--endpoint=${seaweed.env.AWS_ENDPOINT_URL}`, "--bucket=theirs", "--prefix=in"];
    await cluster.admin("destinations", "add-s3", "archive", ...place, `--org=${org}`);
    const [{ id }] = (await agent.ok("render.destination.list")).destinations;
    const delivery = { storage_destination: id, storage_key: "a/shot.png" };
    const { job_id } = await agent.ok(SCREENSHOT, { html: "copied", delivery });
    const job = await eventually(async () => {
      const job = await agent.ended({ job_id });
      return !["pending", "delivering"].includes(job.deliveries[0].status) && job;
    });
    await assertHolds(await seaweed.read("theirs/in/a/shot.png"), job.result.sha256);
  });

  it("serves an audit's evidence from every replica, under one key", async () => {
    const [{ org, agent }, page, folder] = [await tenant(), await heldPage(), temporaryFolder()];
    page.release();
    const site_id = await admin("sites", "add", "shop", page.url, `--org=${org}`);
    const audit = { audit_id: (await agent.ok("audit.audit.create", { site_id })).id };
    await eventually(async () => (await agent.ok("audit.audit.get", audit)).completed_at);
    const uri = `ironfang://audit/audits/${audit.audit_id}/evidence`;
    const [document] = (await agent.client.readResource({ uri })).contents;
    const evidence = JSON.parse("text" in document ? document.text : "");
    const key = await admin("api-keys", "add", "ci", `--org=${org}`);
    const [zip, keys] = [join(folder, "evidence.zip"), join(folder, "keys.json")];
    for (const replica of replicas) {
      const headers = { authorization: `Bearer ${key}` };
      const response = await fetch(replica.direct(evidence.download_url), { headers });
      writeFileSync(zip, await assertHolds(response, evidence.sha256));
      writeFileSync(keys, await (await fetch(replica.direct(evidence.keys_url))).bytes());
      await output(binary("ironfang"), ["verify", zip, "--key", keys]);
    }
  });

  const { env } = seaweed;
  const astray = /files are not in .*give every replica the same --blob-url/;
  for (const [what, url, changes, refusal] of /** @type {const} */ ([
    ["keep files on its own disk", undefined, {}, astray],
    ["keep files under another prefix", "s3://files/other", {}, astray],
    [
      "use a wrong secret",
      "s3://files/ironfang",
      { AWS_SECRET_ACCESS_KEY: "x" },
      /--blob-url.*403/,
    ],
  ])) {
    it(`does not start a replica that would ${what}`, async () => {
      const args = [...cluster.shared, ...(url ? [`--blob-url=${url}`] : [])];
      const stray = new Replica("ironfang", await freePorts(), args, { ...env, ...changes });
      await assert.rejects(stray.start(), /it has ended/);
      assert.notEqual(await stray.exited, 0);
      assert.match(stray.output, refusal);
    });
  }

  it("asks for the machine's role only when told to", async () => {
    const role = {
      AccessKeyId: "role",
      SecretAccessKey: "s",
      Token: "t",
      Expiration: "2999-01-01T00:00:00Z",
    };
    /** @type {string[]} */
    const asked = [];
    // It stands for both the metadata service and a bucket that lets nobody in.
    const cloud = await listen(
      createServer(({ url = "", headers }, response) => {
        asked.push(headers.authorization ?? url);
        response.statusCode = url.startsWith("/latest/") ? 200 : 403;
        response.end(url.endsWith("/name") ? JSON.stringify(role) : "name");
      }),
    );
    const env = { AWS_METADATA_ENDPOINT: cloud, AWS_ENDPOINT_URL: cloud };
    const refusal = async (/** @type {string[]} */ ...more) => {
      const args = [...cluster.shared, "--blob-url=s3://files/ironfang", ...more];
      const stray = new Replica("ironfang", await freePorts(), args, env);
      await stray.launch().exited;
      return stray.output;
    };
    assert.match(await refusal(), /needs AWS_ACCESS_KEY_ID/);
    assert.equal(asked.length, 0);
    assert.match(await refusal("--blob-machine-role"), /403/);
    assert.match(String(asked.at(-1)), /Credential=role\//);
  });
});

describe("Rig", () => {
  it("wakes waits on every replica for mail and callbacks that one took", async () => {
    const { agent, at } = await tenant();
    const run = await Run.start(agent);
    const waits = at.flatMap((one) =>
      ["email.received", "callback.received"].map((type) =>
        one.ok("rig.event.wait", { ...run.id, type, timeout: "60s" }),
      ),
    );
    // A later call on each replica has been answered, so the waits have most likely begun.
    await Promise.all(at.map((one) => one.ok("rig.run.get", run.id)));
    assert.equal(await run.mail("receipt", replicas[0].ports.smtp), "ok");
    assert.equal(await run.post("paid", replicas[1].ports.rig), "ok");
    const ends = (await Promise.all(waits)).map(({ event }) => event.type);
    assert.deepEqual(counts(ends), { "email.received": 3, "callback.received": 3 });
  });

  it("brings one connector the callbacks that each replica took, in order", async () => {
    const run = await Run.start((await tenant()).agent);
    const connector = await run.connect(replicas[0].ports.rig);
    const ids = ["a", "b", "c", "d", "e", "f"];
    for (const [n, id] of ids.entries()) await run.post(id, replicas[(n + 1) % 3].ports.rig);
    await eventually(() => run.delivered.length >= ids.length);
    await run.agent.ok("rig.run.finish", run.id);
    assert.equal(await connector.exited, 0);
    assert.deepEqual(run.delivered, ids);
  });
});
