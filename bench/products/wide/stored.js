// Ironfang, with some number of rows in each of its growing tables.

import { globalAgent } from "node:http";
import { startSite } from "../http.js";
import { startServer } from "../server.js";
import { commands } from "./commands.js";
import { oauth } from "./oauth.js";
import { PAGE, seed } from "./seed.js";
import { reads, writes } from "./tools.js";

/**
 * @typedef {object} Stage
 * @property {import("../server.js").Server} server
 * @property {import("./seed.js").Seeded} real
 * @property {number} rows
 * @property {import("./stopwatch.js").Stopwatch} watch
 */

/** @type {import("./main.js").Cases} */
export async function stored({ binary }, rows, watch) {
  using site = await startSite(({ url }, response) =>
    response.writeHead(url === "/" ? 200 : 404, { "content-type": "text/html" }).end(PAGE),
  );
  await using server = await startServer(binary);
  const stage = { server, real: await seed(server, site.origin, rows), rows, watch };
  // Those that count rows come before those that add any.
  for (const cases of [reads, commands, writes, oauth]) {
    // Seeding and commands block this process, and the server may have closed its connection.
    globalAgent.destroy();
    await cases(stage);
  }
}
