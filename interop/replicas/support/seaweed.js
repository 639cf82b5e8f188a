// SeaweedFS, as an S3 endpoint on loopback.

import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after } from "node:test";
import { temporaryFolder } from "../../support/server.js";
import { freePort, isListening, Program, ROOT } from "./processes.js";

const WEED = join(ROOT, ".tools/seaweedfs/bin/weed");
const PARTS = ["master", "volume", "filer", "s3"];

export async function startSeaweed() {
  const [program, folder, secret] = [new Program(), temporaryFolder(), randomUUID()];
  const args = [
    "-ip=127.0.0.1",
    "-ip.bind=127.0.0.1",
    "-master.telemetry=false",
    "-master.peers=none",
    "-master.volumeSizeLimitMB=64",
    "-volume.max=64",
    "-volume.minFreeSpace=0",
    "-filer",
    "-s3",
    "-s3.port.iceberg=0",
    `-dir=${folder}`,
    `-s3.config=${join(folder, "s3.json")}`,
    `-filer.localSocket=${join(folder, "filer.sock")}`,
    `-s3.localSocket=${join(folder, "s3.sock")}`,
  ];
  /** @type {Record<string, number>} */
  const ports = {};
  for (const part of PARTS) {
    const [port, grpc] = [await freePort(), await freePort()];
    args.push(`-${part}.port=${port}`, `-${part}.port.grpc=${grpc}`);
    [ports[part], ports[`${part}.grpc`]] = [port, grpc];
    // No option moves these.
    after(() => rmSync(`/tmp/seaweedfs-${part}-grpc-${grpc}.sock`, { force: true }));
  }

  // `Admin` makes a bucket on first use.
  const credentials = [{ accessKey: "tests", secretKey: secret }];
  const identities = [{ name: "tests", credentials, actions: ["Admin"] }];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));

  function start() {
    program.run(WEED, ["server", ...args], { HOME: folder });
    return program.ready(() => isListening(ports.s3));
  }

  /** @param {boolean} isReadOnly */
  function setReadOnly(isReadOnly) {
    const rule = `fs.configure -locationPrefix=/buckets/ ${isReadOnly ? "-readOnly" : "-delete"} -apply`;
    const master = `-master=127.0.0.1:${ports.master}.${ports["master.grpc"]}`;
    const shell = execFile(WEED, ["shell", master], { env: { HOME: folder } });
    shell.stdin?.end(`${rule}\n`);
    return once(shell, "exit");
  }

  await start();
  const env = {
    AWS_ENDPOINT_URL: `http://127.0.0.1:${ports.s3}`,
    AWS_ACCESS_KEY_ID: "tests",
    AWS_SECRET_ACCESS_KEY: secret,
  };
  /**
   * Fetches an object through SeaweedFS's own interface, which needs no signature.
   * @param {string} path
   */
  const read = (path) => fetch(`http://127.0.0.1:${ports.filer}/buckets/${path}`);
  return { program, env, start, setReadOnly, read };
}
