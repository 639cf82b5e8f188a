// The throw-away PostgreSQL that scripts/replicas has started.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { output } from "./processes.js";

const { TOOLCAST_TEST_POSTGRES: server = "", REPLICAS_PGDATA: data = "" } = process.env;
assert.ok(server && data, "run these tests with scripts/replicas");

/** Makes a database, and returns its URL. */
export async function createDatabase() {
  const name = `test_${randomBytes(8).toString("hex")}`;
  await sql(server, `CREATE DATABASE ${name}`);
  return new URL(name, server).href;
}

/**
 * The rows that the last statement gives.
 * @param {string} url
 * @param {string[]} statements
 */
export async function sql(url, ...statements) {
  const commands = statements.map((statement) => `--command=${statement}`);
  const rows = await output("psql", ["-XqAt", "--set=ON_ERROR_STOP=1", ...commands, url]);
  return rows ? rows.split("\n").map((row) => row.split("|")) : [];
}

/** @param {"fast" | "immediate"} mode The second is a crash. */
export function stopDatabase(mode) {
  return control("stop", `--mode=${mode}`);
}

/** `restart` takes up the options of the last start. */
export function startDatabase() {
  return control("restart", `--log=${join(data, "../log")}`);
}

/** @param {boolean} isReadOnly */
export function setReadOnly(isReadOnly) {
  const setting = `ALTER SYSTEM SET default_transaction_read_only = ${isReadOnly}`;
  return sql(server, setting, "SELECT pg_reload_conf()");
}

/** @param {string[]} args */
function control(...args) {
  const { uid, gid } = statSync(data);
  const options = { uid, gid, cwd: join(data, "..") };
  return output("pg_ctl", [...args, "--pgdata=data", "--timeout=180"], options);
}
