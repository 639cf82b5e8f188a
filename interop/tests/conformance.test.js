import assert from "node:assert/strict";
import { resolve } from "node:path";
import { describe, it } from "node:test";
import { offering } from "../support/relay.js";
import { EXAMPLE, startServer } from "../support/server.js";
import { listedScenarios, runSuite, scenariosWith } from "../support/suite.js";

/** @import { Check } from "../support/suite.js" */

const { endpoint } = await startServer(EXAMPLE);
const baseline = resolve(import.meta.dirname, "../expected-failures.yaml");
const expectedFailures = listedScenarios(baseline);

describe("2026-07-28", async () => {
  const checks = await runSuite(endpoint, ["--requirements", "2026-07-28"]);
  const passed = scenariosWith(checks, "SUCCESS");

  it("fails no check and draws no warning", () => {
    const faults = checks.filter(({ status }) => status === "FAILURE" || status === "WARNING");
    assert.deepEqual(faults, []);
  });

  it("passes 37 of 37 required scenarios", () => {
    assert.equal(required("2026-07-28").length, 37);
    assert.equal(required("2026-07-28").filter((name) => passed.includes(name)).length, 37);
  });

  it("passes the tasks, JSON Schema and header scenarios", () => {
    assert.deepEqual(
      passed.filter((name) => !required("2026-07-28").includes(name)),
      [
        "http-custom-header-server-validation",
        "http-header-validation",
        "json-schema-2020-12",
        "tasks-capability-negotiation",
        "tasks-dispatch-and-envelope",
        "tasks-lifecycle",
        "tasks-mrtr-composition",
        "tasks-mrtr-input",
        "tasks-request-headers",
        "tasks-request-state-removal",
        "tasks-required-task-error",
        "tasks-wire-fields",
      ],
    );
  });

  it("has no check skipped for a capability that it lacks", () => {
    // The suite skips this one for every server, until it is rewritten for `subscriptions/listen`.
    assert.deepEqual(scenariosWith(checks, "SKIPPED"), ["tasks-status-notifications"]);
    // This one notes that `tools/list` was answered with JSON, so there was no stream to read.
    assert.deepEqual(scenariosWith(checks, "INFO"), ["server-sse-multiple-streams"]);
    assert.equal(checks.filter(({ status }) => status === "SUCCESS").length, 196);
  });

  it("sends only valid messages", () => assertWireChecks(checks, 46));
});

describe("2025-11-25", async () => {
  const args = ["--requirements", "2025-11-25", "--expected-failures", baseline];
  const checks = await runSuite(endpoint, args);

  it("fails only the scenarios that need a session or logging", () => {
    const unmet = [...scenariosWith(checks, "FAILURE"), ...scenariosWith(checks, "WARNING")];
    assert.deepEqual(
      unmet.filter((name) => required("2025-11-25").includes(name)).sort(),
      expectedFailures,
    );
    assert.equal(scenariosWith(checks, "FAILURE").length, 8);
    assert.deepEqual(scenariosWith(checks, "SKIPPED"), []);
  });

  it("is warned only that it gives no session id", () => {
    assert.deepEqual(
      checks.filter(({ status }) => status === "WARNING").map(({ id }) => id),
      ["server-sse-multiple-streams-session", "server-sse-polling-session"],
    );
  });

  it("sends only valid messages", () => assertWireChecks(checks, 29));
});

// Whatever `--spec-version` says, the suite's client offers 2025-11-25, so these go through a relay.
describe("older revisions", () => {
  it("2025-06-18 fails only expected scenarios, and sends only valid messages", async () => {
    const relay = await offering(endpoint, "2025-06-18");
    const args = [
      "--suite",
      "all",
      "--spec-version",
      "2025-06-18",
      "--expected-failures",
      baseline,
    ];
    const checks = await runSuite(relay.endpoint, args);
    assert.deepEqual([...relay.used], ["2025-06-18"]);
    assert.equal(scenariosWith(checks, "FAILURE").length, 6);
    assertWireChecks(checks, 26);
  });

  it("2025-03-26 sends only valid messages", async () => {
    const relay = await offering(endpoint, "2025-03-26");
    const version = ["--spec-version", "2025-03-26"];
    const checks = await runSuite(relay.endpoint, ["--suite", "all", ...version]);
    // The suite's one scenario for this revision is about sessions, so later ones are forced too.
    const later = required("2025-11-25").filter(
      (name) => !expectedFailures.includes(name) && name !== "dns-rebinding-protection",
    );
    for (const name of later) {
      checks.push(...(await runSuite(relay.endpoint, ["--scenario", name, "--force", ...version])));
    }
    assert.deepEqual([...relay.used], ["2025-03-26"]);
    assertWireChecks(checks, 20);
  });
});

/**
 * The server scenarios that the suite requires for a revision.
 * @param {string} revision
 */
function required(revision) {
  const suite = resolve(import.meta.dirname, "../node_modules/@modelcontextprotocol/conformance");
  return listedScenarios(`${suite}/requirements/${revision}.yaml`);
}

/**
 * Asserts that `count` scenarios checked their messages against the schema, and found no fault.
 * @param {Check[]} checks
 * @param {number} count
 */
function assertWireChecks(checks, count) {
  const wire = checks.filter(({ id }) => id.startsWith("wire-schema"));
  assert.deepEqual(
    wire.filter(({ status }) => status !== "SUCCESS"),
    [],
  );
  assert.equal(wire.length, count);
}
