// Measuring, and printing what was measured.

/**
 * The least sample that `share` of the samples do not exceed.
 * @param {number[]} samples
 * @param {number} share
 */
export function percentile(samples, share) {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
}

/**
 * Does `work` `total` times, with `concurrency` under way, and gives the seconds that took.
 * @param {number} total
 * @param {number} concurrency
 * @param {() => Promise<unknown>} work
 */
export async function timeBackToBack(total, concurrency, work) {
  const started = performance.now();
  let left = total;
  const worker = async () => {
    while (left-- > 0) await work();
  };
  await Promise.all(Array.from({ length: concurrency }, worker));
  return (performance.now() - started) / 1000;
}

/**
 * A Markdown table of a name and some figures in each row.
 * @param {string[]} headings
 * @param {(string | number)[][]} rows
 */
export function table(headings, rows) {
  const rule = headings.map((_, column) => (column ? "--:" : "---"));
  return [headings, rule, ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
