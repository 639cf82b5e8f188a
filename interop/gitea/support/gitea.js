// A real Gitea on a free loopback port, which reaches nothing outside.

import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { temporaryFolder } from "../../support/server.js";

/** @typedef {{ origin: string, token: string }} Gitea */

export const OWNER = "tester";

/** Where scripts/test puts it. */
const INSTALLED = join(import.meta.dirname, "../../../.tools/gitea/bin/gitea");

const SETTINGS = `
[server]
HTTP_ADDR = 127.0.0.1
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[mailer]
ENABLED = false
[attachment]
ALLOWED_TYPES = */*
[log]
LEVEL = Error
`;

/**
 * Runs Gitea with one account, until the current test, suite or file has ended.
 * @returns {Promise<Gitea>}
 */
export async function startGitea() {
  /** @type {import("node:child_process").ChildProcess[]} */
  const servers = [];
  // Hooks run in order, and the server must stop before its folder goes.
  after(() => Promise.all(servers.map((server) => server.kill("SIGKILL") && once(server, "exit"))));
  const { program, options } = install(temporaryFolder());
  /** @type {(command: string) => Promise<string>} */
  const run = async (command) =>
    (await promisify(execFile)(program, command.split(" "), options)).stdout;

  await run("migrate");
  const account = await run(
    `admin user create --username ${OWNER} --email ${OWNER}@example.com --random-password ` +
      "--must-change-password=false --access-token --access-token-scopes all",
  );
  const token = account.match(/\b[0-9a-f]{40}\b/)?.[0];
  if (!token) throw new Error(`Gitea printed no token: ${account}`);

  const port = await freePort();
  const server = spawn(program, ["web", `--port=${port}`], {
    ...options,
    stdio: ["ignore", "pipe", "inherit"],
  });
  let log = "";
  server.stdout.on("data", (chunk) => (log += chunk));
  servers.push(server);
  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${origin}/api/healthz`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null || server.signalCode) throw new Error(`Gitea ended: ${log}`);
    await setTimeout(100);
  }
  return { origin, token };
}

/**
 * Gitea refuses to run as root, and `nobody` may not reach where it is installed, so it is copied.
 * @param {string} folder
 */
function install(folder) {
  const [program, settings] = [join(folder, "gitea"), join(folder, "custom/conf/app.ini")];
  copyFileSync(INSTALLED, program);
  mkdirSync(dirname(settings), { recursive: true });
  writeFileSync(settings, SETTINGS);
  const user = process.getuid?.() === 0 ? nobody() : undefined;
  if (user) [folder, settings].forEach((path) => chownSync(path, user.uid, user.gid));
  const env = { PATH: process.env.PATH, HOME: folder, GITEA_WORK_DIR: folder };
  return { program, options: { ...user, cwd: folder, env } };
}

function nobody() {
  const [uid, gid] = ["-u", "-g"].map((which) => Number(execFileSync("id", [which, "nobody"])));
  return { uid, gid };
}

/** Gitea cannot say which port it was given, so one is chosen for it. */
async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  return port;
}
