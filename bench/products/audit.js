// An audit of Python's documentation, a site that was not written for the crawler.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { table } from "./figures.js";
import { startSite } from "./http.js";
import { startServer } from "./server.js";

/** Where Debian and Fedora keep it. */
const FOLDERS = ["/usr/share/doc/python3/html", "/usr/share/doc/python3-docs/html"];
const POLL_MS = 100;

/** @type {Record<string, string>} */
const TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".png": "image/png",
  ".svg": "image/svg+xml",
};

/** @param {import("./main.js").Options} options */
export async function audit({ binary, pages }) {
  const folder = FOLDERS.find(existsSync) ?? assert.fail("python3-doc is not installed");
  using site = await startSite(serveFolder(folder));
  await using server = await startServer(binary);
  /** @type {(name: string, bound: number) => Promise<any>} */
  const start = (name, bound) => {
    const policy = [`--max-pages=${bound}`, "--requests-per-second=100"];
    const site_id = server.admin(["sites", "add", name, `${site.origin}/index.html`, ...policy]);
    return server.call("audit.audit.create", { site_id });
  };

  // This one starts Chromium.
  await follow(server, await start("first-page", 1), 1);
  const { seconds, quarter, end } = await follow(server, await start("python", pages), pages);
  const memory = [quarter, end, server.mebibytes("VmHWM")].map(Math.round);
  return table(
    ["Audit", "Pages", "Seconds", "Pages/s", "MiB at a quarter", "MiB at the end", "Peak MiB"],
    [
      [
        "Python's documentation",
        pages,
        seconds.toFixed(1),
        (pages / seconds).toFixed(1),
        ...memory,
      ],
    ],
  );
}

/**
 * Waits for an audit, which must capture, count and seal all of its pages.
 * @param {import("./server.js").Server} server
 * @param {any} audit
 * @param {number} pages
 */
async function follow({ call, mebibytes }, audit, pages) {
  const started = performance.now();
  let quarter = 0;
  while (!["completed", "partial", "failed", "cancelled"].includes(audit.status)) {
    await sleep(POLL_MS);
    audit = await call("audit.audit.get", { audit_id: audit.id });
    if (audit.captured_page_count >= pages / 4) quarter ||= mebibytes("VmRSS");
  }
  assert.partialDeepStrictEqual(audit, {
    captured_page_count: pages,
    credits_consumed: pages,
    evidence_hosted: true,
  });
  const seconds = (performance.now() - started) / 1000;
  return { seconds, quarter, end: mebibytes("VmRSS") };
}

/**
 * @param {string} folder
 * @returns {import("node:http").RequestListener}
 */
function serveFolder(folder) {
  return async ({ url = "" }, response) => {
    // Parsing removes every `..`.
    const path = URL.parse(url, "http://site")?.pathname ?? "";
    const file = await readFile(join(folder, path)).catch(() => undefined);
    response.writeHead(file ? 200 : 404, {
      "content-type": TYPES[extname(path)] ?? "application/octet-stream",
      // The server's guard would let a page reach a public host.
      "content-security-policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data:",
    });
    response.end(file);
  };
}
