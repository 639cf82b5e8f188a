import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { itUsesToolsAndResources, LEGACY, MODERN } from "../support/client-checks.js";
import { runProgram } from "../support/programs.js";
import { offering } from "../support/relay.js";
import { binary, EXAMPLE, startServer, temporaryFolder } from "../support/server.js";

const { endpoint } = await startServer(EXAMPLE);
// The Inspector keeps its settings in the home folder.
const home = temporaryFolder();

for (const revision of [MODERN, ...LEGACY]) {
  describe(`${revision} over HTTP`, async () => {
    const relay = await offering(endpoint, revision);
    itWorksThrough([relay.endpoint], revision);
  });
}

for (const revision of [MODERN, "2025-11-25"]) {
  describe(`${revision} over stdio`, () =>
    itWorksThrough([binary(EXAMPLE), "--stdio", "--"], revision));
}

/**
 * @param {string[]} target The server's URL, or its command.
 * @param {string} revision
 */
function itWorksThrough(target, revision) {
  /** @type {(method: string, ...args: string[]) => Promise<any>} */
  const inspect = async (method, ...args) => {
    const era = revision === MODERN ? "auto" : "legacy";
    const command = ["--cli", ...target, "--protocol-era", era, "--method", method, ...args];
    const { stdout, stderr } = await runProgram("mcp-inspector", command, { HOME: home });
    assert.ok(stdout, stderr);
    return JSON.parse(stdout);
  };

  it("agrees on the revision", async () => {
    assert.equal((await inspect("initialize")).protocolVersion, revision);
  });

  itUsesToolsAndResources(
    {
      listTools: () => inspect("tools/list"),
      callTool: (call) =>
        inspect(
          "tools/call",
          "--tool-name",
          call.name,
          "--tool-args-json",
          JSON.stringify(call.arguments),
        ),
      readResource: ({ uri }) => inspect("resources/read", "--uri", uri),
    },
    revision,
  );
}
