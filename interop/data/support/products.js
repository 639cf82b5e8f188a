// Real use of each product. Each function returns the questions that read its work back.

import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { listen } from "../../oauth/support/loopback.js";
import { temporaryFolder } from "../../support/server.js";

/**
 * @import { Credentials } from "./access.js"
 * @import { Ironfang } from "./ironfang.js"
 * @import { Question } from "./readings.js"
 * @typedef {(server: Ironfang, credentials: Credentials) => Promise<Question[]>} Use
 */

/** What a server needs in order to audit the sites here. */
export const LOOPBACK_SITES = { IRONFANG_ALLOW_EGRESS: "127.0.0.1/32" };

/** @type {Use} */
export async function useEverything(server, credentials) {
  const questions = [];
  for (const use of [render, audit, rig, platform]) {
    questions.push(...(await use(server, credentials)));
  }
  return questions;
}

/**
 * An audit that waits on its second page for ever, and so keeps a job, a reservation and a visit.
 * @type {Use}
 */
export async function leaveAnAuditUnfinished(server, { operatorToken: token }) {
  const site = createServer((request, response) => {
    if (request.url === "/slow" && request.method === "GET") return;
    response
      .setHeader("content-type", "text/html")
      .end(`<title>Slow</title><a href="/slow">On</a>`);
  });
  const { audit_id } = await startAudit(server, token, "slow", await listen(site));
  const audit = () => server.call(token, "audit.audit.get", { audit_id });
  await until(audit, (answer) => answer.captured_page_count === 1);
  return [tool(token, "audit.audit.get", { audit_id })];
}

/** @type {Use} */
async function platform(server, { operatorToken, accessToken }) {
  await server.run("admin", "usage", "allowance", "render.screenshot", "500");
  await server.run("admin", "tools", "disable", "render.bundle.create");
  const lists = ["people", "organisations", "members", "clients", "keys", "tools", "api-keys"];
  return [
    tool(operatorToken, "ironfang.connection.get"),
    tool(accessToken, "ironfang.connection.get"),
    ...lists.map((things) => ({ admin: `${things} list` })),
    { admin: "usage show" },
    { admin: "events" },
    { get: "/oauth/jwks" },
    { get: "/verify/v1/signing-keys" },
  ];
}

/** @type {Use} */
async function render(server, { operatorToken: token }) {
  const card = join(temporaryFolder(), "card.html");
  writeFileSync(card, "<h1>{{title}}</h1>");
  await server.run("admin", "templates", "set", "card", card, "--width=320", "--height=240");
  const { templates } = await server.call(token, "render.template.list");
  const template_id = templates.find((/** @type {any} */ it) => it.name === "card").id;
  // No job names it, so nothing is sent to it.
  const hook = { name: "CI", url: "https://127.0.0.1/hook" };
  await server.call(token, "render.destination.create", hook);

  const page = { html: "<p>Hello", width: 320, height: 240 };
  const repeated = {
    name: "render.screenshot.create",
    arguments: page,
    _meta: { "Idempotency-Key": "once" },
  };
  const { job_id } = (await server.rpc(token, "tools/call", repeated)).structuredContent;
  const batch = await server.call(token, "render.batch.create", {
    kind: "pdf",
    items: [{ html: page.html }],
  });
  const { task } = await server.rpc(token, "tools/call", {
    name: "render.clip.create",
    arguments: { size: "720p", duration: 1 },
    task: {},
  });
  const clip = await server.rpc(token, "tasks/result", { taskId: task.taskId });

  /** @type {Question[]} */
  const questions = [
    { token, method: "tools/call", params: repeated },
    { token, method: "tasks/get", params: { taskId: task.taskId } },
    tool(token, "render.template.get", { template_id }),
    tool(token, "render.batch.get", { batch_id: batch.id }),
    tool(token, "render.destination.list"),
    tool(token, "render.usage.get"),
  ];
  for (const id of [job_id, batch.jobs[0].job_id, clip.structuredContent.job_id]) {
    const job = await ended(() => server.call(token, "render.job.get", { job_id: id }));
    assert.equal(job.status, "succeeded", JSON.stringify(job));
    questions.push(tool(token, "render.job.get", { job_id: id }), { get: job.result.url });
  }
  return questions;
}

/** @type {Use} */
async function audit(server, { operatorToken: token, apiKey }) {
  const site = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end("<p>A page with no title"),
  );
  const { site_id, audit_id } = await startAudit(server, token, "shop", await listen(site));
  const done = await ended(() => server.call(token, "audit.audit.get", { audit_id }));
  assert.equal(done.status, "completed", JSON.stringify(done));
  const [finding] = (await server.call(token, "audit.finding.list")).findings;
  await server.run("admin", "findings", "acknowledge", finding.id, "--by=owner");
  return [
    tool(token, "audit.site.get", { site_id }),
    tool(token, "audit.audit.get", { audit_id }),
    tool(token, "audit.finding.list"),
    tool(token, "audit.finding.get", { finding_id: finding.id }),
    tool(token, "audit.rule.get", { rule_id: finding.rule_lineage_id }),
    tool(token, "audit.usage.get"),
    { get: `/audit/v1/audits/${audit_id}/evidence`, token: apiKey },
    { verify: `/audit/v1/audits/${audit_id}/evidence`, token: apiKey },
  ];
}

/** @type {(server: Ironfang, token: string, name: string, url: string) => Promise<any>} */
async function startAudit(server, token, name, url) {
  await server.run("admin", "sites", "add", name, url);
  const { sites } = await server.call(token, "audit.site.list");
  const site_id = sites.find((/** @type {any} */ it) => it.name === name).id;
  return { site_id, audit_id: (await server.call(token, "audit.audit.create", { site_id })).id };
}

/** @type {Use} */
async function rig(server, { operatorToken: token, apiKey }) {
  const { suite_id, ...finished } = await startRun(server, token, "finished");
  await mail(finished.inbox);
  await finished.post();
  await server.call(token, "rig.run.finish", { run_id: finished.run_id });

  // Its callback waits for a connector that has yet to come.
  const active = await startRun(server, token, "active");
  const { run_id } = active;
  await server.call(token, "rig.connector.prepare", { run_id });
  await active.post();
  await server.call(token, "rig.fault.add", { run_id, resource: "hook", type: "drop" });
  return [
    tool(token, "rig.project.list"),
    tool(token, "rig.suite.get", { suite_id }),
    ...[finished, active].flatMap(({ run_id }) => [
      tool(token, "rig.run.get", { run_id }),
      tool(token, "rig.event.list", { run_id }),
    ]),
    tool(token, "rig.connector.status", { run_id }),
    { verify: `/rig/v1/runs/${finished.run_id}/evidence`, token: apiKey },
  ];
}

/**
 * A run in a new project, with an inbox and a callback.
 * @param {Ironfang} server
 * @param {string} token
 * @param {string} slug
 */
export async function startRun(server, token, slug) {
  const { project } = await server.call(token, "rig.project.create", { slug, name: slug });
  const definition = {
    version: 1,
    resources: {
      inbox: { type: "email" },
      hook: { type: "callback", connector: { route: "app" } },
    },
    expectations: [{ id: "mailed", resource: "inbox", event: "email.received" }],
  };
  const saving = { project_id: project.id, slug, definition };
  const suite_id = (await server.call(token, "rig.suite.upsert", saving)).suite.id;
  const { run, resources } = await server.call(token, "rig.run.create", { suite_id });
  const [inbox, hook] = ["inbox", "hook"].map((name) =>
    resources.find((/** @type {any} */ it) => it.name === name),
  );
  const post = async () => {
    const response = await fetch(hook.public_url, { method: "POST", body: "paid" });
    assert.ok(response.ok, await response.text());
  };
  return { suite_id, run_id: run.id, inbox, post };
}

/** @param {{ smtp_server: string, email_address: string }} inbox */
async function mail({ smtp_server, email_address }) {
  const [host, port] = smtp_server.split(":");
  const socket = connect(Number(port), host);
  const lines = [
    "HELO shop.test",
    "MAIL FROM:<orders@shop.test>",
    `RCPT TO:<${email_address}>`,
    "DATA",
    "Message-ID: <7@shop.test>\r\nSubject: Order 7\r\n\r\nThank you.\r\n.",
  ];
  for await (const reply of createInterface(socket)) {
    assert.match(reply, /^[23]/);
    if (!lines.length) break;
    socket.write(`${lines.shift()}\r\n`);
  }
  await once(socket.destroy(), "close");
}

/** @type {(token: string, name: string, input?: object) => Question} */
function tool(token, name, input = {}) {
  return { token, method: "tools/call", params: { name, arguments: input } };
}

/** @param {() => Promise<any>} ask */
function ended(ask) {
  const ends = ["succeeded", "completed", "partial", "failed", "cancelled"];
  return until(ask, ({ status }) => ends.includes(status));
}

/** @type {(ask: () => Promise<any>, isDone: (answer: any) => boolean) => Promise<any>} */
async function until(ask, isDone) {
  for (;;) {
    const answer = await ask();
    if (isDone(answer)) return answer;
    await setTimeout(100);
  }
}
