import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import {
  createTaskSessionFromClient,
  resultFromTaskOutcome,
} from "@modelcontextprotocol/ext-tasks/client";
import { itUsesToolsAndResources, LEGACY, MODERN } from "../support/client-checks.js";
import { binary, EXAMPLE, startServer } from "../support/server.js";

const { endpoint } = await startServer(EXAMPLE);
const transports = {
  HTTP: () => new StreamableHTTPClientTransport(new URL(endpoint)),
  stdio: () =>
    new StdioClientTransport({ command: binary(EXAMPLE), args: ["--stdio", "--log=warn"] }),
};

for (const [name, transport] of Object.entries(transports)) {
  for (const revision of [MODERN, ...LEGACY]) {
    describe(`${revision} over ${name}`, async () => {
      const client = await connect(revision, transport());

      it("agrees on the revision", () =>
        assert.equal(client.getNegotiatedProtocolVersion(), revision));
      itUsesToolsAndResources(client, revision);
    });
  }

  describe(`${MODERN} questions over ${name}`, async () => {
    const client = await connect(MODERN, transport());

    it("fills in a form", async () => {
      const { content } = await client.callTool({ name: "test_input_required_result_elicitation" });
      assert.deepEqual(content, [{ type: "text", text: "Hello, tester!" }]);
    });

    it("runs a tool once the person confirms", async () => {
      const result = await client.callTool({ name: "demote_planet", arguments: { name: "Pluto" } });
      assert.deepEqual(result.content, [{ type: "text", text: "Pluto is now a dwarf planet." }]);
    });

    it("does not run a tool that the person declines", async () => {
      const result = await client.callTool({ name: "demote_planet", arguments: { name: "Earth" } });
      assert.equal(result.isError, true);
      assert.partialDeepStrictEqual(result.structuredContent, { error: "declined" });
    });
  });
}

for (const revision of [MODERN, ...LEGACY]) {
  it(`${revision} receives progress`, async () => {
    const client = await connect(revision, transports.HTTP());
    /** @type {number[]} */
    const reports = [];
    await client.callTool(
      { name: "test_tool_with_progress" },
      { onprogress: ({ progress }) => reports.push(progress) },
    );
    assert.deepEqual(reports, [0, 50, 100]);
  });
}

it(`${MODERN} hears that the tools have changed`, async () => {
  const client = await connect(MODERN, transports.HTTP());
  const changed = new Promise((heard) =>
    client.setNotificationHandler("notifications/tools/list_changed", heard),
  );
  const isInSeason = async () =>
    (await client.listTools()).tools.some(({ name }) => name === "seasonal_tool");
  await client.listen({ toolsListChanged: true });
  assert.equal(await isInSeason(), true);
  await client.callTool({ name: "test_trigger_tool_change" });
  await changed;
  assert.equal(await isInSeason(), false);
});

it("2025-11-25 follows a task to its result", async () => {
  const client = await connect("2025-11-25", transports.HTTP());
  const session = createTaskSessionFromClient(client, { endpointId: endpoint });
  after(() => session.close());
  const call = { seconds: 0, label: "the sum" };
  const execution = await session.callTool("slow_compute", call, {
    task: { preference: "require" },
  });
  const result = resultFromTaskOutcome((await execution.settle()).outcome);
  assert.equal(execution.kind, "task");
  assert.partialDeepStrictEqual(result, { structuredContent: { summary: "Finished the sum." } });
});

/**
 * A client whose person gives a name when asked, and agrees to demote only Pluto.
 * @param {string} revision
 * @param {import("@modelcontextprotocol/client").Transport} transport
 */
async function connect(revision, transport) {
  const client = new Client(
    { name: "typescript-v2", version: "0" },
    {
      capabilities: { elicitation: {} },
      ...(revision === MODERN
        ? { versionNegotiation: { mode: "auto" } }
        : { supportedProtocolVersions: [revision] }),
    },
  );
  client.setRequestHandler("elicitation/create", ({ params: { message } }) => {
    if (message === "What is your name?") return { action: "accept", content: { name: "tester" } };
    return { action: message === "Demote Pluto?" ? "accept" : "decline" };
  });
  after(() => client.close());
  await client.connect(transport);
  return client;
}
