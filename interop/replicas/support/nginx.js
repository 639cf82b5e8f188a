// nginx, with the configuration that deployments use.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "../../support/server.js";
import { freePort, isListening, Program, ROOT } from "./processes.js";

/** @typedef {{ mcp: number, rig: number, smtp: number }} Ports */

const HOME = join(ROOT, ".tools/nginx");
/** @type {Record<string, keyof Ports>} */
const NAMES = { 8080: "mcp", 8081: "rig", 2525: "smtp" };

/** @returns {Promise<Ports>} */
export async function freePorts() {
  return { mcp: await freePort(), rig: await freePort(), smtp: await freePort() };
}

/**
 * @param {Ports} front
 * @param {Ports[]} replicas
 */
export async function startNginx(front, replicas) {
  const [program, folder] = [new Program("SIGTERM"), temporaryFolder()];
  const [config, log] = [join(folder, "nginx.conf"), join(folder, "access.log")];
  const text = readFileSync(join(ROOT, "deploy/nginx.conf"), "utf8")
    .replace(/listen (.+);/g, (_, port) => `listen 127.0.0.1:${front[NAMES[port]]};`)
    .replace(/replica(\d):(\d+)/g, (_, n, port) => `127.0.0.1:${replicas[n - 1][NAMES[port]]}`)
    .replace("/dev/stdout", log);
  assert.doesNotMatch(text, /undefined/);
  writeFileSync(config, text);
  mkdirSync(join(folder, "var/tmp/nginx"), { recursive: true });
  const main = [
    `load_module ${HOME}/lib/nginx/modules/ngx_stream_module.so;`,
    "daemon off; pid nginx.pid;",
    process.getuid?.() === 0 ? "user root;" : "",
  ];
  const args = ["-p", folder, "-c", config, "-e", "stderr", "-g", main.join(" ")];
  await program.run(join(HOME, "sbin/nginx"), args).ready(() => isListening(front.mcp));

  /** Each request so far, with the index of the replica that answered it. */
  return () =>
    [...readFileSync(log, "utf8").matchAll(/^\S+ \S+ (\S+ \S+) .*:(\d+)$/gm)].map(
      ([, request, port]) => ({ request, replica: replicas.findIndex((it) => it.mcp === +port) }),
    );
}
