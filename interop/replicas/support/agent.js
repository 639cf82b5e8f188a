// The official client with a token, and the words for each way in which its calls end.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { after } from "node:test";
import { Client, SdkHttpError, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { eventually } from "./processes.js";

/** @typedef {Record<string, unknown>} Arguments */

export const SCREENSHOT = "render.screenshot.create";

export class Agent {
  /**
   * @param {string} endpoint
   * @param {string} token
   * @param {import("@modelcontextprotocol/client").ClientOptions} [options]
   */
  static async connect(endpoint, token, options = { versionNegotiation: { mode: "auto" } }) {
    const client = new Client({ name: "replicas", version: "0" }, options);
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    after(() => client.close());
    await client.connect(new StreamableHTTPClientTransport(new URL(endpoint), { requestInit }));
    return new Agent(client);
  }

  /** @param {Client} client */
  constructor(client) {
    this.client = client;
  }

  /**
   * `outcome` is `ok`, `HTTP 503`, or an error's code, with `, retryable` if it says so.
   * @param {string} name
   * @param {Arguments} [args]
   * @param {string} [key] An idempotency key.
   * @returns {Promise<{ outcome: string, value?: any }>}
   */
  async try(name, args = {}, key = undefined) {
    const call = { name, arguments: args, _meta: key ? { "Idempotency-Key": key } : {} };
    try {
      const result = await this.client.callTool(call, { timeout: 120_000 });
      const value = /** @type {any} */ (result.structuredContent);
      if (!result.isError) return { outcome: "ok", value };
      return { outcome: value.error + (value.retryable ? ", retryable" : ""), value };
    } catch (error) {
      if (error instanceof SdkHttpError) return { outcome: `HTTP ${error.status}` };
      throw error;
    }
  }

  /**
   * The result of a call that must succeed.
   * @param {Parameters<Agent["try"]>} call
   */
  async ok(...call) {
    const { outcome, value } = await this.try(...call);
    assert.equal(outcome, "ok", `${call[0]}: ${outcome} ${value?.message}`);
    return value;
  }

  /**
   * Waits until a call ends in this way.
   * @param {string} outcome
   * @param {Parameters<Agent["try"]>} call
   */
  until(outcome, ...call) {
    return eventually(async () => (await this.try(...call)).outcome === outcome);
  }

  /**
   * A render job once it has ended. It is asked for through any fault.
   * @param {{ job_id: string }} job
   */
  ended({ job_id }) {
    return eventually(async () => {
      const { outcome, value } = await this.try("render.job.get", { job_id });
      assert.notEqual(outcome, "not_found", "an acknowledged job has been lost");
      return value?.finished_at && value;
    });
  }

  /**
   * The connection's units on a meter.
   * @param {string} meter
   */
  async tally(meter) {
    const { usage } = await this.ok("ironfang.connection.get");
    const { used, reserved } = usage.find((/** @type {any} */ row) => row.meter === meter);
    return { used, reserved };
  }
}

/**
 * Downloads a job's output, which must be what the job says it is.
 * @param {any} job
 * @param {string} [url]
 */
export async function assertDownloads(job, url = job.result?.url) {
  assert.equal(job.status, "succeeded", JSON.stringify(job.error));
  await assertHolds(await fetch(url), job.result.sha256);
}

/**
 * @param {Response} response
 * @param {string} sha256
 */
export async function assertHolds(response, sha256) {
  const bytes = await response.bytes();
  const found = [response.status, createHash("sha256").update(bytes).digest("hex")];
  assert.deepEqual(found, [200, sha256]);
  return bytes;
}

/**
 * How often each item occurs.
 * @param {string[]} items
 */
export function counts(items) {
  const groups = [...Map.groupBy(items, String)];
  return Object.fromEntries(groups.map(([item, all]) => [item, all.length]));
}
