// Everything else that users call, each on a small input and on a large one.

import { table } from "../figures.js";
import { catalogs } from "./catalogs.js";
import { replies } from "./replies.js";
import { Stopwatch } from "./stopwatch.js";
import { stored } from "./stored.js";
import { timelines } from "./timelines.js";

/** @typedef {(binaries: import("../main.js").Binaries, size: number, watch: Stopwatch) => Promise<void>} Cases */

/** @param {import("../main.js").Options} options */
export async function wide(options) {
  /** @type {[string, Cases, number, number][]} */
  const groups = [
    ["Operations in the catalog", catalogs, 10, 1000],
    ["KiB in the message", replies, 1, 1024],
    ["Mock calls in the run", timelines, 100, Math.min(options.rows, 5000)],
    ["Rows in each table", stored, 100, options.rows],
  ];
  const tables = [];
  for (const [subject, cases, ...sizes] of groups) {
    const [small, large] = [new Stopwatch(), new Stopwatch()];
    await cases(options, sizes[0], small);
    await cases(options, sizes[1], large);
    const rows = [...small.times].map(([name, ms]) => {
      const largeMs = large.times.get(name) ?? NaN;
      return [name, ...[ms, largeMs].map(rounded), (largeMs / ms).toFixed(1)];
    });
    const headings = sizes.map((size) => `${size.toLocaleString("en")}: CPU ms`);
    tables.push(table([subject, ...headings, "Ratio"], rows));
  }
  return tables.join("\n\n");
}

/** @param {number} ms */
function rounded(ms) {
  return ms.toFixed(ms < 1 ? 2 : ms < 10 ? 1 : 0);
}
