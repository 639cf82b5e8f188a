// Runs the official conformance suite and reads its result files.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { runProgram } from "./programs.js";
import { temporaryFolder } from "./server.js";

/**
 * @typedef {object} Check
 * @property {string} scenario
 * @property {string} id
 * @property {"SUCCESS" | "FAILURE" | "WARNING" | "SKIPPED" | "INFO"} status
 * @property {string} [errorMessage]
 */

/**
 * Runs the suite, which must succeed, and returns every check that it recorded.
 * @param {string} endpoint
 * @param {string[]} args
 * @returns {Promise<Check[]>}
 */
export async function runSuite(endpoint, args) {
  const results = temporaryFolder();
  const run = await runProgram("conformance", [
    "server",
    "--url",
    endpoint,
    "-o",
    results,
    ...args,
  ]);
  assert.equal(run.status, 0, run.stdout + run.stderr);
  return readChecks(results);
}

/**
 * Every check in a folder of the suite's results.
 * @param {string} results
 * @returns {Check[]}
 */
export function readChecks(results) {
  return readdirSync(results).flatMap((folder) => {
    const scenario = folder.replace(/^(?:authorization-)?server-(.*)-\d{4}-\d\d-\d\dT.*$/, "$1");
    /** @type {Omit<Check, "scenario">[]} */
    const checks = JSON.parse(readFileSync(join(results, folder, "checks.json"), "utf8"));
    return checks.map((check) => ({ ...check, scenario }));
  });
}

/**
 * The names of the scenarios that have a check with `status`, sorted.
 * @param {Check[]} checks
 * @param {Check["status"]} status
 */
export function scenariosWith(checks, status) {
  const found = checks.filter((check) => check.status === status);
  return [...new Set(found.map((check) => check.scenario))].sort();
}

/**
 * The `server` list of a requirements or expected-failures file, sorted.
 * @param {string} path
 * @returns {string[]}
 */
export function listedScenarios(path) {
  return parse(readFileSync(path, "utf8")).server.sort();
}
