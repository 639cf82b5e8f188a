// Data folders that other releases wrote.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { describe, it } from "node:test";
import { temporaryFolder } from "../support/server.js";
import { useCredentials } from "./support/access.js";
import { command, serve } from "./support/ironfang.js";
import { assertReadings } from "./support/readings.js";
import { releaseFiles, RELEASES, thisVersion } from "./support/releases.js";

// The server compares each migration with the checksum in the store, so a changed one fails here.
for (const version of new Set([...readdirSync(RELEASES), thisVersion()])) {
  it(`the data folder of ${version} opens whole`, async () => {
    const { archive, record } = releaseFiles(version);
    const { madeAt, credentials, readings } = JSON.parse(readFileSync(record, "utf8"));
    const dataDir = temporaryFolder();
    execFileSync("tar", ["-xzf", archive, "-C", dataDir]);
    const server = await serve(dataDir, clockStoppedAt(madeAt));
    await assertReadings(server, readings);
    await useCredentials(server, credentials);
  });
}

for (const part of ["platform", "audit", "evidence", "render", "rig"]) {
  describe(`a folder with a newer migration of ${part}`, () => {
    it("is refused untouched, as a killed server leaves it", async () => {
      const dataDir = await usedFolder();
      const path = join(dataDir, "schema.json");
      const schema = JSON.parse(readFileSync(path, "utf8"));
      writeFileSync(path, JSON.stringify({ ...schema, [part]: schema[part] + 1 }));
      await assertRefusedUntouched(dataDir, part);
    });

    it("is refused untouched when only the database says so", async () => {
      const dataDir = await usedFolder();
      const database = new DatabaseSync(join(dataDir, "store.sqlite"));
      database.exec(`INSERT INTO ${part}_migrations (version, description, success, checksum, execution_time)
        VALUES (999, '${part}', 1, x'00', 0)`);
      database.close();
      await assertRefusedUntouched(dataDir, part);
    });
  });
}

async function usedFolder() {
  const server = await serve(temporaryFolder());
  await server.kill();
  return server.dataDir;
}

/** @type {(dataDir: string, part: string) => Promise<void>} */
async function assertRefusedUntouched(dataDir, part) {
  const files = () =>
    readdirSync(dataDir, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return [path, entry.isFile() && readFileSync(path)];
    });
  const before = files();
  for (const line of ["serve --listen=127.0.0.1:0", "token", "admin keys rotate"]) {
    const stderr = new RegExp(`written by a newer release: \`${part}\``);
    await assert.rejects(command(dataDir, line.split(" ")), { code: 1, stderr });
    assert.deepEqual(files(), before, line);
  }
}

/**
 * The variables that stop a program's wall clock, but not its timers.
 * @param {string} time
 */
function clockStoppedAt(time) {
  // `faketime` would stay as the server's parent, and killing that would leave the server running.
  const library = execFileSync("faketime", ["-m", "-f", "+0", "printenv", "LD_PRELOAD"]);
  return {
    LD_PRELOAD: String(library).trim(),
    FAKETIME: time.replace("T", " ").replace("Z", ""),
    FAKETIME_DONT_FAKE_MONOTONIC: "1",
    TZ: "UTC",
  };
}
