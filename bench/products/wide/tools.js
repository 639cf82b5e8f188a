// The products' tools, resources and tasks, on a filled store.

import assert from "node:assert/strict";
import { send } from "../http.js";
import { audit, copy, PAGE, screenshot, VIEWPORT } from "./seed.js";

/** @param {import("./stored.js").Stage} stage */
export async function reads({ server, real, rows, watch }) {
  const { template_id, job_id, batch_id, site_id, audit_id, finding_id, rule_id } = real;
  const { suite_id, run_id, upsert } = real;
  /** @param {number} length */
  const some = (length) => Array(length).fill({});
  const cursor = copy(60);
  const deep = [{ id: copy(59) }, { id: copy(10) }];
  const findings = some(25);

  /** @type {[string, object, object, string?][]} A tool, its arguments, a part of its answer, a note. */
  const cases = [
    ["ironfang.connection.get", {}, { organisation: { name: "default" } }],
    ["render.usage.get", {}, { meters: [{ id: "render.screenshot", used: 1 }] }],
    ["render.job.get", { job_id }, { job_id }],
    ["render.batch.get", { batch_id }, { done: true, jobs: some(20) }],
    ["render.template.get", { template_id }, { variables: ["title"] }],
    ["render.template.list", {}, { templates: some(50) }],
    ["render.template.list", { cursor }, { templates: deep }],
    ["render.destination.list", {}, { destinations: some(50) }],
    ["render.destination.list", { cursor }, { destinations: deep }],
    ["audit.usage.get", {}, { audits: rows + 2 }],
    ["audit.site.list", {}, { sites: some(Math.min(rows + 1, 250)) }, ", up to 250 sites"],
    ["audit.site.get", { site_id }, { activity: { audits: rows + 2, open_findings: rows - 24 } }],
    ["audit.audit.get", { audit_id }, { id: audit_id }],
    ["audit.audit.list", {}, { total: rows + 2, audits: some(20) }],
    ["audit.audit.list", { site_id }, { total: rows + 2, audits: some(20) }],
    ["audit.finding.list", {}, { total: rows - 24, findings }],
    ["audit.finding.list", { site_id }, { total: rows - 24, findings }],
    ["audit.finding.list", { state: "acknowledged" }, { total: 25, findings }],
    ["audit.finding.list", { severity: "critical" }, { total: 25, findings }],
    [
      "audit.finding.list",
      { site_id, state: "resolved", severity: "warning" },
      { total: 25, findings },
    ],
    ["audit.finding.get", { finding_id }, { history: [{ event_type: "opened" }] }],
    ["audit.rule.get", { rule_id }, { name: "description" }],
    ["finance.ruleset.list", {}, { rulesets: some(1) }],
    ["finance.rule.get", { rule_id: "BR-CO-10" }, { id: "BR-CO-10" }],
    ["finance.rule.list", { set: "official", offset: 1000 }, { rules: some(20) }],
    [
      "finance.rule.list",
      { layer: "en16931", family: "core", severity: "fatal" },
      { rules: some(20) },
    ],
    ["rig.project.list", {}, { projects: some(50) }],
    ["rig.project.list", { cursor }, { projects: deep }],
    ["rig.suite.list", {}, { suites: some(50) }],
    ["rig.suite.list", { cursor }, { suites: deep }],
    ["rig.suite.list", { project_id: upsert.project_id }, { suites: some(50) }],
    ["rig.suite.get", { suite_id }, { version: { version: 1 } }],
    ["rig.run.get", { run_id }, { run: { status: "finished" } }],
    ["rig.event.list", { run_id }, { next_since: 4 }],
    ["rig.connector.status", { run_id }, { online: 0 }],
  ];
  for (const [tool, args, expected, note = ""] of cases) {
    const given = tool.endsWith(".list") ? Object.keys(args).join(", ") : "";
    await watch.server(`\`${tool}\`${given && ` by ${given}`}${note}`, server.pid, async () =>
      assert.partialDeepStrictEqual(await server.call(tool, args), expected),
    );
  }

  for (const [name, path, id] of [
    ["a job", `render/jobs/${job_id}`, job_id],
    ["its result", `render/jobs/${job_id}/result`, job_id],
    ["an audit's evidence", `audit/audits/${audit_id}/evidence`, audit_id],
  ]) {
    await watch.server(`\`resources/read\` of ${name}`, server.pid, async () => {
      const { contents } = await server.rpc("resources/read", { uri: `ironfang://${path}` });
      assert(contents[0].text.includes(id));
    });
  }
  const create = { name: "render.screenshot.create", arguments: { html: PAGE, ...VIEWPORT } };
  const { taskId } = (await server.rpc("tools/call", { ...create, task: {} })).task;
  await watch.server("`tasks/get`", server.pid, async () =>
    assert.equal((await server.rpc("tasks/get", { taskId })).status, "completed"),
  );
  await watch.server("`tasks/result`", server.pid, async () =>
    assert((await server.rpc("tasks/result", { taskId })).structuredContent.result.url),
  );
}

/** @param {import("./stored.js").Stage} stage */
export async function writes({ server, real, watch }) {
  const { call } = server;
  const { site_id, suite_id, upsert } = real;
  /** @type {(name: string, work: () => Promise<unknown>, most?: number) => Promise<void>} */
  const time = (name, work, most) => watch.server(name, server.pid, work, most);
  let made = 0;
  await time("A screenshot from the cache", async () =>
    assert((await call("render.screenshot.create", { html: PAGE, ...VIEWPORT })).cached),
  );
  await time(
    "A screenshot, reserved, claimed and settled",
    () => screenshot(server, `${++made}`),
    8,
  );
  await time("An audit of one page", () => audit(server, site_id), 5);
  await time("`render.qr.create`", async () =>
    assert.match(
      (await call("render.qr.create", { data: "x", format: "svg" })).content_type,
      /svg/,
    ),
  );
  await time("`rig.suite.upsert`", async () => {
    const definition = { ...upsert.definition, defaults: { run_ttl: `${++made}m` } };
    assert((await call("rig.suite.upsert", { ...upsert, definition })).revised);
  });
  await time("A Rig run with one callback", async () => {
    const { run, resources } = await call("rig.run.create", { suite_id });
    assert.equal((await send(resources[0].public_url, { method: "POST" }, "{}")).status, 200);
    assert.equal((await call("rig.run.finish", { run_id: run.id })).run.status, "finished");
  });
}
