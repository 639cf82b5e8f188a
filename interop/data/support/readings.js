// What a server says about what it keeps, in a form that can be asked again of a copy.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../support/server.js";

/** @import { Ironfang } from "./ironfang.js" */
/**
 * @typedef {{ admin: string }
 *   | { get: string, token?: string }
 *   | { verify: string, token: string }
 *   | { method: string, params: object, token: string }} Question
 * @typedef {{ question: Question, answer: any }} Reading
 */

/**
 * @param {Ironfang} server
 * @param {Question[]} questions
 */
export async function takeReadings(server, questions) {
  /** @type {Reading[]} */
  const readings = [];
  for (const question of questions) {
    readings.push({ question, answer: await ask(server, question) });
  }
  return readings;
}

/**
 * A later release may say more, but must say all of this.
 * @param {Ironfang} server
 * @param {Reading[]} readings
 */
export async function assertReadings(server, readings) {
  for (const reading of readings) {
    const { question } = reading;
    assert.partialDeepStrictEqual({ question, answer: await ask(server, question) }, reading);
  }
}

/** @type {(server: Ironfang, question: Question) => Promise<unknown>} */
async function ask(server, question) {
  if ("admin" in question) {
    return (await server.run("admin", ...question.admin.split(" "))).split(/\s+/);
  }
  if ("get" in question) {
    const response = await download(server, question.get, question.token);
    if (response.headers.get("content-type") === "application/json") return response.json();
    const bytes = await response.bytes();
    return { sha256: createHash("sha256").update(bytes).digest("hex") };
  }
  if ("verify" in question) {
    const bundle = join(temporaryFolder(), "evidence.zip");
    writeFileSync(bundle, await (await download(server, question.verify, question.token)).bytes());
    const { keys } = await (await download(server, "/verify/v1/signing-keys")).json();
    // Rig signs a bundle as it is asked for, so only the time may differ.
    const verdict = await server.run("verify", bundle, `--key=${keys[0].public_key}`);
    return verdict
      .replace(bundle, "")
      .replace(/ at \S+$/, "")
      .split(/\s+/);
  }
  const result = await server.rpc(question.token, question.method, question.params);
  const answer = result.structuredContent ?? result;
  return JSON.parse(JSON.stringify(answer, withoutFresh));
}

/** @type {(server: Ironfang, target: string, token?: string) => Promise<Response>} */
async function download(server, target, token) {
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const response = await server.request(target, { headers });
  assert.equal(response.status, 200, target);
  return response;
}

/**
 * Each answer has a new request id and newly signed links, and Rig may listen on other ports.
 * @type {(key: string, value: unknown) => unknown}
 */
function withoutFresh(key, value) {
  if (key === "request_id") return undefined;
  if (typeof value !== "string") return value;
  if (value.includes("/v1/results/")) return undefined;
  return ["public_url", "smtp_server"].includes(key) ? value.replace(/:\d+/, "") : value;
}
