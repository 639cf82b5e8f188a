// Records this version's data folder in releases/. `scripts/record-data` runs it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { it } from "node:test";
import { temporaryFolder } from "../support/server.js";
import { getCredentials } from "./support/access.js";
import { serve } from "./support/ironfang.js";
import { leaveAnAuditUnfinished, LOOPBACK_SITES, useEverything } from "./support/products.js";
import { takeReadings } from "./support/readings.js";
import { releaseFiles, thisVersion } from "./support/releases.js";

/** SQLite has one writer at a time, and so never uses these. */
const POSTGRES_ONLY = ["usage_locks"];

it("records a data folder with something in every table", async () => {
  const server = await serve(temporaryFolder(), LOOPBACK_SITES);
  const credentials = await getCredentials(server);
  const questions = [
    ...(await useEverything(server, credentials)),
    ...(await leaveAnAuditUnfinished(server, credentials)),
  ];
  const readings = await takeReadings(server, questions);
  const madeAt = new Date().toISOString();
  await server.kill();

  const database = new DatabaseSync(join(server.dataDir, "store.sqlite"));
  const tables = database.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").all();
  const empty = tables
    .map(({ name }) => String(name))
    .filter((name) => !database.prepare(`SELECT 1 FROM ${name}`).get());
  database.close();
  const unused = empty.filter((name) => !POSTGRES_ONLY.includes(name));
  assert.deepEqual(unused, [], "support/products.js must put something in these tables");

  const { folder, archive, record } = releaseFiles(thisVersion());
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-czf", archive, "--numeric-owner", "-C", server.dataDir, "."]);
  writeFileSync(record, `${JSON.stringify({ madeAt, credentials, readings }, null, 1)}\n`);
  assert.ok(statSync(archive).size < 300_000, "keep the folder small");
});
