// A page that does not load until it is released, which keeps a job running.

import { createServer } from "node:http";
import { listen } from "../../oauth/support/loopback.js";
import { SCREENSHOT } from "./agent.js";
import { sql } from "./postgres.js";
import { eventually } from "./processes.js";

/** @import { Ironfang } from "./cluster.js" */

export async function heldPage() {
  const { promise: released, resolve: release } = Promise.withResolvers();
  let loads = 0;
  const server = createServer(async (request, response) => {
    if (request.url === "/") loads++;
    await released;
    response.setHeader("content-type", "text/html").end("<h1>Released</h1>");
  });
  return {
    url: `${await listen(server)}/`,
    release: () => release(undefined),
    /** @param {number} times */
    isAsked: (times) => eventually(() => loads >= times),
  };
}

/**
 * Starts a job on the first replica, which has an organisation to itself.
 * @param {Ironfang} cluster
 */
export async function holdJob(cluster) {
  const [page, tenant] = [await heldPage(), await cluster.tenant()];
  // Any replica may take a job, so the others stand still until the first has.
  const others = cluster.replicas.slice(1);
  others.forEach((replica) => replica.signal("SIGSTOP"));
  try {
    const job = await tenant.at[0].ok(SCREENSHOT, { url: page.url });
    await page.isAsked(1);
    /** Releases the page, and returns the ended job with its ledger and its count of attempts. */
    async function finish() {
      page.release();
      const ended = await tenant.agent.ended(job);
      const query = `SELECT attempts FROM jobs WHERE id = '${job.job_id}'`;
      const attempts = Number((await sql(cluster.database, query))[0][0]);
      return { ended, attempts, ...(await tenant.agent.tally("render.screenshot")) };
    }
    return { ...tenant, page, job, finish };
  } finally {
    others.forEach((replica) => replica.signal("SIGCONT"));
  }
}
