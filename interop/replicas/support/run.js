// A Rig run with an inbox and a routed callback, and the application that it tests.

import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { listen } from "../../oauth/support/loopback.js";
import { binary } from "../../support/server.js";
import { Program } from "./processes.js";

/** @import { Agent } from "./agent.js" */

const RESOURCES = {
  hook: { type: "callback", connector: { route: "app" } },
  inbox: { type: "email" },
};

export class Run {
  /**
   * The bodies that a connector has brought to the application.
   * @type {string[]}
   */
  delivered = [];

  /** @param {Agent} agent */
  static async start(agent) {
    const { project } = await agent.ok("rig.project.create", { slug: "shop", name: "Shop" });
    const definition = { version: 1, resources: RESOURCES };
    const saved = { project_id: project.id, slug: "checkout", definition };
    const { suite } = await agent.ok("rig.suite.upsert", saved);
    return new Run(agent, await agent.ok("rig.run.create", { suite_id: suite.id }));
  }

  /**
   * @param {Agent} agent
   * @param {{ run: any, resources: any[] }} detail
   */
  constructor(agent, { run, resources }) {
    this.agent = agent;
    this.id = { run_id: run.id };
    this.hook = resources.find(({ name }) => name === "hook");
    this.inbox = resources.find(({ name }) => name === "inbox");
  }

  /**
   * Runs `ironfang rig connect`.
   * @param {number} [port] A replica's own, in place of nginx's.
   */
  async connect(port) {
    const application = createServer(async (request, response) => {
      this.delivered.push(await text(request));
      response.end();
    });
    const route = `--route=app=${await listen(application)}`;
    const prepared = await this.agent.ok("rig.connector.prepare", this.id);
    const args = ["rig", "connect", `--gateway=${at(prepared.gateway_url, port)}`, route];
    const env = { IRONFANG_CONNECT_TOKEN: prepared.bootstrap_token };
    const connector = new Program().run(binary("ironfang"), args, env);
    await connector.ready(() => connector.output.includes("Connected"));
    return connector;
  }

  /**
   * Sends a callback, as a provider that retries would.
   * @param {string} id
   * @param {number} [port]
   */
  async post(id, port) {
    // Each on a connection of its own, since nginx picks a replica for a connection.
    const headers = { "webhook-id": id, connection: "close" };
    const request = { method: "POST", headers, body: id };
    try {
      const response = await fetch(at(this.hook.public_url, port), request);
      await response.bytes();
      return response.ok ? "ok" : `HTTP ${response.status}`;
    } catch {
      return "connection lost";
    }
  }

  /**
   * Sends a message whose subject is `id`.
   * @param {string} id
   * @param {number} [port]
   */
  async mail(id, port = Number(this.inbox.smtp_server.split(":")[1])) {
    const commands = [
      "HELO shop.test",
      "MAIL FROM:<orders@shop.test>",
      `RCPT TO:<${this.inbox.email_address}>`,
      "DATA",
      `Message-ID: <${id}@shop.test>\r\nSubject: ${id}\r\n\r\nThank you.\r\n.`,
    ];
    const socket = connect(port, "127.0.0.1");
    try {
      await once(socket, "connect");
      for await (const reply of createInterface(socket)) {
        if (!/^[23]/.test(reply)) return `SMTP ${reply.slice(0, 3)}`;
        if (!commands.length) return "ok";
        socket.write(`${commands.shift()}\r\n`);
      }
    } catch {
      // A reset, which is reported as a close is.
    } finally {
      socket.destroy();
    }
    return "connection lost";
  }

  /** @returns {Promise<any[]>} */
  async events() {
    const all = [];
    for (;;) {
      const page = { ...this.id, since: all.length, limit: 500 };
      const { events } = await this.agent.ok("rig.event.list", page);
      if (!events.length) return all;
      all.push(...events);
    }
  }
}

/**
 * @param {string} url
 * @param {number} [port]
 */
function at(url, port) {
  return port ? url.replace(/localhost:\d+/, `127.0.0.1:${port}`) : url;
}
