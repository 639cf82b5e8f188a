// Three replicas of a server behind nginx, on one database.

import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach } from "node:test";
import { binary, temporaryFolder } from "../../support/server.js";
import { Agent } from "./agent.js";
import { freePorts, startNginx } from "./nginx.js";
import { createDatabase } from "./postgres.js";
import { output, Program } from "./processes.js";
import { startSeaweed } from "./seaweed.js";

/** @import { Ports } from "./nginx.js" */
/** @typedef {Awaited<ReturnType<typeof startIronfang>>} Ironfang */

export class Replica extends Program {
  folder = temporaryFolder();

  /**
   * @param {string} name The binary.
   * @param {Ports} ports
   * @param {string[]} args What follows `serve`.
   * @param {NodeJS.ProcessEnv} env
   */
  constructor(name, ports, args, env) {
    super();
    this.ports = ports;
    this.origin = `http://127.0.0.1:${ports.mcp}`;
    const own = [`--listen=127.0.0.1:${ports.mcp}`, `--data-dir=${this.folder}/data`, "--log=warn"];
    // One that is killed cannot delete its temporary files.
    this.launch = () =>
      this.run(binary(name), ["serve", ...args, ...own], { ...env, TMPDIR: this.folder });
  }

  /** Starts it, unless it is running. */
  async start() {
    if (!this.isRunning) this.launch();
    await this.ready(async () => (await this.readiness()) === 200);
  }

  readiness() {
    return fetch(`${this.origin}/readyz`).then(
      ({ status }) => status,
      () => undefined,
    );
  }

  /**
   * A public URL, at this replica's own address.
   * @param {string} url
   */
  direct(url) {
    const { pathname, search } = new URL(url);
    return this.origin + pathname + search;
  }
}

/**
 * Starts all three at once on an empty database, as a first deployment does.
 * @param {string} name The binary.
 * @param {(own: Ports, front: Ports) => string[]} args What follows `serve`.
 * @param {NodeJS.ProcessEnv} [env]
 */
export async function startCluster(name, args, env = {}) {
  const [front, database, folder] = [await freePorts(), await createDatabase(), temporaryFolder()];
  const origin = `http://127.0.0.1:${front.mcp}`;
  writeFileSync(join(folder, "key"), randomBytes(32).toString("base64"));
  const store = [`--database-url=${database}`, `--master-key-file=${folder}/key`];
  const shared = [...store, `--public-url=${origin}`, "--trusted-proxy=127.0.0.1"];
  /** @type {Replica[]} */
  const replicas = [];
  while (replicas.length < 3) {
    const ports = await freePorts();
    replicas.push(new Replica(name, ports, [...args(ports, front), ...shared], env));
  }
  afterEach((test) => {
    const logs = replicas.flatMap(({ output }) => output.match(/^.* (WARN|ERROR) .*/gm) ?? []);
    if ("passed" in test && !test.passed) console.error(logs.sort().join("\n"));
  });
  await Promise.all(replicas.map((replica) => replica.start()));
  const requests = await startNginx(
    front,
    replicas.map(({ ports }) => ports),
  );

  /** @type {(...args: string[]) => Promise<string>} */
  const command = (...args) =>
    output(binary(name), [...args, ...store, `--data-dir=${folder}`], { env });
  /** @type {(...args: string[]) => Promise<string>} */
  const admin = (...args) => command("admin", ...args);
  /** A new organisation, with a connection through nginx, and the same one at each replica. */
  async function tenant() {
    const org = `org-${randomBytes(4).toString("hex")}`;
    const token = await command("token", `--org=${org}`);
    const [agent, ...at] = await Promise.all(
      [{ origin }, ...replicas].map((server) => Agent.connect(`${server.origin}/mcp`, token)),
    );
    return { org, token, agent, at };
  }
  return { origin, database, shared, replicas, requests, admin, tenant };
}

/**
 * Ironfang's cluster, with its files in SeaweedFS.
 * @param {string[]} [more] Further options.
 */
export async function startIronfang(more = []) {
  const seaweed = await startSeaweed();
  /** @type {(own: Ports, front: Ports) => string[]} */
  const args = (own, front) => [
    "--blob-url=s3://files/ironfang",
    `--rig-http-listen=127.0.0.1:${own.rig}`,
    `--rig-http-url=http://localhost:${front.rig}`,
    `--rig-smtp-listen=127.0.0.1:${own.smtp}`,
    `--rig-smtp-server=127.0.0.1:${front.smtp}`,
    "--allow-egress=127.0.0.1",
    "--render-timeout=3m",
    ...more,
  ];
  return { ...(await startCluster("ironfang", args, seaweed.env)), seaweed };
}
