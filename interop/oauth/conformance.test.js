import assert from "node:assert/strict";
import { createServer } from "node:http";
import { resolve } from "node:path";
import { it } from "node:test";
import { temporaryFolder } from "../support/server.js";
import { readChecks } from "../support/suite.js";
import { deploy, signedIn } from "./support/deployment.js";
import { listen } from "./support/loopback.js";

it("passes every authorization-server check of the conformance suite, with none skipped", async () => {
  const { origin, addClient, ownerLink } = await deploy("ironfang");
  const [owner, results] = [await signedIn(ownerLink), temporaryFolder()];
  await owner.allowFor(process.execPath, [
    resolve(import.meta.dirname, "../node_modules/.bin/conformance"),
    "authorization",
    `--url=${origin}`,
    `--client-id=${addClient("Conformance suite", "http://127.0.0.1/callback")}`,
    `--port=${await freePort()}`,
    `--output-dir=${results}`,
  ]);
  assert.deepEqual(
    readChecks(results).map(({ id, status }) => `${id}: ${status}`),
    [
      "authorization-code-grant: SUCCESS",
      "authorization-server-metadata: SUCCESS",
      "authorization-server-metadata-cimd: SUCCESS",
    ],
  );
});

/** The suite will not pick a port for its callback by itself. */
async function freePort() {
  const server = createServer();
  const { port } = new URL(await listen(server));
  await new Promise((closed) => server.close(closed));
  return port;
}
