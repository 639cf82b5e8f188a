// Renders, callbacks and mail that go on through a fault, and the reckoning afterwards.

import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { after } from "node:test";
import { assertDownloads, counts, SCREENSHOT } from "./agent.js";
import { sql } from "./postgres.js";
import { eventually } from "./processes.js";
import { Run } from "./run.js";

/** @import { Ironfang } from "./cluster.js" */

/** How many callers of each kind there are, and how much each kind does before and after a fault. */
const [CALLERS, ROUNDS] = process.env.REPLICAS_SIZE === "full" ? [4, 20] : [2, 2];
const PAUSE_MS = 150;
/** How far a kind may get in one step of a scenario, so that a slow one keeps to a run's limits. */
const STEP = 40;
/** After these, a write may or may not have happened. */
const UNCERTAIN = ["idempotency_conflict", "timeout", "service_unavailable"];
/** What callers may meet when a replica dies with their request, and when the database does. */
export const LOST_REPLICA = /^(HTTP 502|connection lost|idempotency_conflict|timeout)$/;
export const LOST_DATABASE =
  /^(\w+_unavailable(, retryable)?|HTTP 503|SMTP 451|idempotency_conflict|timeout)$/;

export class Load {
  /**
   * Each refusal, after the kind of caller that met it.
   * @type {Set<string>}
   */
  refusals = new Set();
  /**
   * The ids of what has been acknowledged.
   * @type {Record<"render" | "callback" | "mail", string[]>}
   */
  done = { render: [], callback: [], mail: [] };
  /** @type {any[]} */
  #jobs = [];
  /** @type {string[]} */
  #uncertain = [];
  /** @type {Promise<unknown>} */
  #callers = Promise.resolve();
  #isOn = true;
  #isOver = false;
  #count = 0;
  #most = { render: STEP, callback: STEP, mail: STEP };

  /**
   * Starts a load in an organisation of its own, and returns once it is flowing.
   * @param {Ironfang} cluster
   */
  static async start(cluster) {
    const run = await Run.start((await cluster.tenant()).agent);
    await run.connect();
    const load = new Load(cluster, run);
    await load.flows();
    return load;
  }

  /**
   * @param {Ironfang} cluster
   * @param {Run} run
   */
  constructor(cluster, run) {
    this.cluster = cluster;
    this.run = run;
    this.agent = run.agent;
    after(() => void (this.#isOver = true));
    const callers = Array.from({ length: CALLERS }, () => [
      this.#caller("render", (id) => this.#render(id)),
      this.#caller("callback", (id) => run.post(id)),
      this.#caller("mail", (id) => run.mail(id)),
    ]);
    this.#callers = Promise.all(callers.flat());
  }

  /**
   * Sends each item again under the same id, until it is acknowledged.
   * @param {keyof Load["done"]} kind
   * @param {(id: string) => Promise<string>} send
   */
  async #caller(kind, send) {
    while (this.#isOn && !this.#isOver) {
      if (this.done[kind].length >= this.#most[kind]) {
        await setTimeout(PAUSE_MS);
        continue;
      }
      const id = `${kind}-${this.#count++}`;
      for (let outcome = ""; outcome !== "ok" && !this.#isOver; await setTimeout(PAUSE_MS)) {
        outcome = await send(id);
        if (outcome === "ok") this.done[kind].push(id);
        else this.refusals.add(`${kind}: ${outcome}`);
        if (UNCERTAIN.includes(outcome)) {
          this.#uncertain.push(id);
          break;
        }
      }
    }
  }

  /** @param {string} id */
  async #render(id) {
    const page = { html: id, width: 320, height: 200, external_id: id };
    const { outcome, value } = await this.agent.try(SCREENSHOT, page, id);
    if (outcome !== "ok") return outcome;
    this.#jobs.push(value);
    // A short wait keeps the queue short, and keeps this caller writing through an outage.
    for (let polls = 0; polls < 10; polls++) {
      await setTimeout(PAUSE_MS);
      const job = await this.agent.try("render.job.get", { job_id: value.job_id });
      if (job.outcome !== "ok") this.refusals.add(`poll: ${job.outcome}`);
      if (job.outcome !== "ok" || job.value.finished_at) break;
    }
    return outcome;
  }

  /** Waits until every kind of caller has got further. */
  async flows() {
    const targets = Object.values(this.done).map((ids) => ({ ids, length: ids.length + ROUNDS }));
    await this.#until(() => targets.every(({ ids, length }) => ids.length >= length));
  }

  /**
   * Waits until each of these refusals has been met.
   * @param {RegExp[]} patterns
   */
  async meets(...patterns) {
    await this.#until(() => patterns.every((it) => [...this.refusals].some((one) => it.test(one))));
  }

  /** @param {() => boolean} holds */
  async #until(holds) {
    this.#step();
    await Promise.race([this.#callers, eventually(holds)]).catch((cause) => {
      throw new Error(`the load met: ${[...this.refusals].join("; ")}`, { cause });
    });
    // Every kind is under way again as the next fault comes.
    this.#step();
  }

  #step() {
    const { render, callback, mail } = this.done;
    this.#most = {
      render: render.length + STEP,
      callback: callback.length + STEP,
      mail: mail.length + STEP,
    };
  }

  /**
   * Waits for recovery, ends the load, and checks that nothing was lost or counted twice.
   * @param {RegExp} [allowed] The refusals that the fault explains.
   */
  async reckon(allowed = /^$/) {
    await this.flows();
    this.#isOn = false;
    await this.#callers;
    const unexplained = [...this.refusals].filter((it) => !allowed.test(it.split(": ")[1]));
    assert.deepEqual(unexplained, []);
    await this.#reckonRenders();
    await this.#reckonRig();
  }

  async #reckonRenders() {
    const [{ connection_id }] = this.#jobs;
    const query = `SELECT id FROM jobs WHERE connection_id = '${connection_id}'`;
    /** @type {string[]} */
    const stored = [];
    for (const [job_id] of await sql(this.cluster.database, query)) {
      const job = await this.agent.ended({ job_id });
      await assertDownloads(job);
      stored.push(job.external_id);
    }
    const certain = stored.filter((id) => !this.#uncertain.includes(id));
    assert.deepEqual(certain.sort(), this.done.render.sort());
    assert.equal(new Set(stored).size, stored.length);
    const tally = await this.agent.tally("render.screenshot");
    assert.deepEqual(tally, { used: stored.length, reserved: 0 });
  }

  async #reckonRig() {
    const { run, agent, done } = this;
    await eventually(
      async () => !(await agent.ok("rig.connector.status", run.id)).pending_deliveries,
    );
    const events = await run.events();
    const callbacks = events.filter(({ type }) => type === "callback.received");
    const messages = events.filter(({ type }) => type === "email.received");
    const firsts = [...callbacks, ...messages].filter(({ data }) => !data.retry);
    const sent = [...done.callback, ...done.mail];
    assert.deepEqual(
      firsts.map(({ data }) => data.subject ?? data.headers["webhook-id"]).sort(),
      sent.sort(),
    );
    assert.deepEqual(await agent.tally("rig.interaction"), { used: sent.length, reserved: 0 });
    const recorded = callbacks.map(({ data }) => data.headers["webhook-id"]);
    assert.deepEqual(counts(run.delivered), counts(recorded));
  }
}

/**
 * Has four callers repeat `call`, which must succeed, for as long as `fault` takes and once more.
 * @param {() => Promise<unknown>} call
 * @param {() => Promise<void>} fault
 * @returns {Promise<number>} How many calls they made.
 */
export async function underLoad(call, fault) {
  let [isOn, calls] = [true, 0];
  const caller = async () => {
    for (let isLast = false; !isLast; calls++) {
      isLast = !isOn;
      await call();
    }
  };
  await Promise.all([fault().finally(() => (isOn = false)), ...Array.from({ length: 4 }, caller)]);
  return calls;
}
