// The steps of docs/backup.md, on a server that goes on working meanwhile.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { temporaryFolder } from "../support/server.js";
import { getCredentials, useCredentials } from "./support/access.js";
import { serve } from "./support/ironfang.js";
import { LOOPBACK_SITES, startRun, useEverything } from "./support/products.js";
import { assertReadings, takeReadings } from "./support/readings.js";

/** @import { Ironfang } from "./support/ironfang.js" */

const run = promisify(execFile);

it("a backup on SQLite restores everything", async () => {
  const backup = join(temporaryFolder(), "backup");
  await survivesItsServer({}, async (server) => {
    assert.match(await server.run("admin", "backup", backup), /Files +[1-9]/);
    return () => serve(backup);
  });
});

it("a backup on PostgreSQL restores everything", async () => {
  const [backup, dump] = ["backup", "ironfang.dump"].map((it) => join(temporaryFolder(), it));
  const [original, restored] = [await newDatabase(), await newDatabase()];
  await survivesItsServer({ IRONFANG_DATABASE_URL: original }, async (server) => {
    await assert.rejects(server.run("admin", "backup", backup), { code: 2, stderr: /pg_dump/ });
    await run("pg_dump", ["--format=custom", `--file=${dump}`, original]);
    await server.run("admin", "backup", backup, "--without-database");
    return async () => {
      await run("pg_restore", ["--no-owner", "--single-transaction", `--dbname=${restored}`, dump]);
      return serve(backup, { IRONFANG_DATABASE_URL: restored });
    };
  });
});

it("a backup says when the files are kept elsewhere", async () => {
  const IRONFANG_BLOB_URL = pathToFileURL(temporaryFolder()).href;
  const server = await serve(temporaryFolder(), { IRONFANG_BLOB_URL });
  const report = await server.run("admin", "backup", join(temporaryFolder(), "backup"));
  assert.match(report, /Files +not included/);
});

/**
 * @param {NodeJS.ProcessEnv} store
 * @param {(server: Ironfang) => Promise<() => Promise<Ironfang>>} backUp Gives the way to restore.
 */
async function survivesItsServer(store, backUp) {
  const server = await serve(temporaryFolder(), { ...store, ...LOOPBACK_SITES });
  const credentials = await getCredentials(server);
  const busyToken = await server.run("token", "--org=sales");
  const busy = await startRun(server, busyToken, "busy");
  const readings = await takeReadings(server, await useEverything(server, credentials));

  await busy.post();
  let isBackedUp = false;
  const keepBusy = async () => {
    for (let sent = 1; sent < 400 && !isBackedUp; sent++) await busy.post();
  };
  const backingUp = backUp(server).finally(() => (isBackedUp = true));
  const [restore] = await Promise.all([backingUp, keepBusy()]);
  await server.kill();
  rmSync(server.dataDir, { recursive: true, maxRetries: 5 });

  const restored = await restore();
  await assertReadings(restored, readings);
  await useCredentials(restored, credentials);
  // An event and its usage are written together, so a copy of one moment has both or neither.
  const all = { run_id: busy.run_id, limit: 500 };
  const { events } = await restored.call(busyToken, "rig.event.list", all);
  const callbacks = events.filter((/** @type {any} */ it) => it.type === "callback.received");
  const usage = await restored.run("admin", "usage", "show", "--org=sales");
  assert.ok(callbacks.length > 0);
  assert.match(usage, new RegExp(`rig.interaction +${callbacks.length} `));
}

/** The URL of an empty database in the throw-away cluster. */
async function newDatabase() {
  const cluster = process.env.TOOLCAST_TEST_POSTGRES;
  assert.ok(cluster, "TOOLCAST_TEST_POSTGRES must be the URL of a PostgreSQL for tests");
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await run("createdb", [`--maintenance-db=${cluster}`, name]);
  return Object.assign(new URL(cluster), { pathname: name }).href;
}
