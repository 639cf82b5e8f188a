// The data folder that each release recorded. Its keys protect nothing.

import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { binary } from "../../support/server.js";

export const RELEASES = resolve(import.meta.dirname, "../releases");

export function thisVersion() {
  return execFileSync(binary("ironfang"), ["--version"], { encoding: "utf8" }).split(/\s+/)[1];
}

/** @param {string} version */
export function releaseFiles(version) {
  const folder = resolve(RELEASES, version);
  return {
    folder,
    archive: resolve(folder, "data.tar.gz"),
    record: resolve(folder, "record.json"),
  };
}
