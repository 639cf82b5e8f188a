// Fills a store: real calls make one row of each kind, and SQL copies it.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { send } from "../http.js";

const CLONES = new URL("../../../ironfang/tests/it/scale/clones.sql", import.meta.url);
const POLL_MS = 25;

export const VIEWPORT = { width: 320, height: 240 };

/** It has no description, so it breaks one of the starter rules. */
export const PAGE = "<!doctype html><title>Shop</title>";

/**
 * The id of a copy.
 * @param {number} number
 */
export const copy = (number) => `00000000-0000-7000-8000-${String(number).padStart(12, "0")}`;

/**
 * @typedef {import("../server.js").Server} Server
 * @typedef {Awaited<ReturnType<typeof seed>>} Seeded
 */

/**
 * Gives the ids of the real rows.
 * @param {Server} server
 * @param {string} site The origin of a site that serves {@link PAGE}.
 * @param {number} rows
 */
export async function seed(server, site, rows) {
  const { call, admin } = server;
  const html = join(server.folder, "card.html");
  writeFileSync(html, "<h1>{{title}}</h1>");
  const template_id = admin(["templates", "set", "card", html]);
  await call("render.destination.create", { name: "CI", url: site.replace("http", "https") });
  const job_id = await screenshot(server, PAGE);
  const items = Array(20).fill({ html: PAGE, ...VIEWPORT });
  const batch = await call("render.batch.create", { kind: "screenshot", items });

  const site_id = admin(["sites", "add", "shop", site, "--requests-per-second=100"]);
  await audit(server, site_id);
  const audit_id = await audit(server, site_id);
  const [finding] = (await call("audit.finding.list", {})).findings;

  const { project } = await call("rig.project.create", { slug: "shop", name: "Shop" });
  const resources = { hook: { type: "callback" } };
  const upsert = { project_id: project.id, slug: "shop", definition: { version: 1, resources } };
  const { suite } = await call("rig.suite.upsert", upsert);
  const started = await call("rig.run.create", { suite_id: suite.id });
  await send(started.resources[0].public_url, { method: "POST" }, "{}");
  await call("rig.run.finish", { run_id: started.run.id });

  admin(["api-keys", "add", "bench"]);
  const service = admin(["clients", "add", "bench", "--scope=ironfang:mcp"]);
  admin(["usage", "allowance", "render.screenshot", "1000000"]);

  const path = join(server.folder, "data", "store.sqlite");
  using store = new DatabaseSync(path, { timeout: 60_000 });
  const clones = readFileSync(CLONES, "utf8").replaceAll("{rows}", String(rows));
  // A commit for each statement leaves the server its turns.
  store.exec(`PRAGMA synchronous = OFF; ${clones} PRAGMA wal_checkpoint(TRUNCATE);`);
  return {
    html,
    template_id,
    job_id,
    batch_id: batch.id,
    site_id,
    audit_id,
    finding_id: finding.id,
    rule_id: finding.rule_lineage_id,
    upsert,
    suite_id: suite.id,
    run_id: started.run.id,
    service: Object.fromEntries(service.split("\n").map((line) => line.split("="))),
  };
}

/**
 * Takes a picture, and gives its job's id.
 * @param {Server} server
 * @param {string} html
 * @returns {Promise<string>}
 */
export async function screenshot({ call }, html) {
  let job = await call("render.screenshot.create", { html, ...VIEWPORT });
  while (!job.finished_at) {
    await sleep(POLL_MS);
    job = await call("render.job.get", { job_id: job.job_id });
  }
  assert.partialDeepStrictEqual(job, { status: "succeeded", cached: false });
  return job.job_id;
}

/**
 * Audits a site, and gives the audit's id.
 * @param {Server} server
 * @param {string} site_id
 * @returns {Promise<string>}
 */
export async function audit({ call }, site_id) {
  let audit = await call("audit.audit.create", { site_id });
  while (!audit.completed_at) {
    await sleep(POLL_MS);
    audit = await call("audit.audit.get", { audit_id: audit.id });
  }
  assert.equal(audit.status, "completed");
  return audit.id;
}
