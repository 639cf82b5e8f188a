import assert from "node:assert/strict";
import { after, describe, it } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CreateTaskResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { itUsesToolsAndResources, LEGACY } from "../support/client-checks.js";
import { offering } from "../support/relay.js";
import { binary, EXAMPLE, startServer } from "../support/server.js";

const { endpoint } = await startServer(EXAMPLE);

for (const revision of LEGACY) {
  describe(`${revision} over HTTP`, async () => {
    const relay = await offering(endpoint, revision);
    const transport = new StreamableHTTPClientTransport(new URL(relay.endpoint));
    const client = await connect(transport);

    it("agrees on the revision", () => assert.equal(transport.protocolVersion, revision));
    itUsesToolsAndResources(client, revision);

    it("receives progress", async () => {
      /** @type {number[]} */
      const reports = [];
      await client.callTool({ name: "test_tool_with_progress" }, undefined, {
        onprogress: ({ progress }) => reports.push(progress),
      });
      assert.deepEqual(reports, [0, 50, 100]);
    });

    it("is refused a tool that must be confirmed", async () => {
      const result = await client.callTool({ name: "demote_planet", arguments: { name: "Pluto" } });
      assert.equal(result.isError, true);
      assert.match(JSON.stringify(result.content), /client_cannot_answer/);
    });
  });
}

describe("2025-11-25 over stdio", async () => {
  const args = ["--stdio", "--log=warn"];
  const client = await connect(new StdioClientTransport({ command: binary(EXAMPLE), args }));
  itUsesToolsAndResources(client, "2025-11-25");
});

describe("2025-11-25 tasks", async () => {
  const client = await connect(new StreamableHTTPClientTransport(new URL(endpoint)));
  const { tasks } = client.experimental;
  await client.listTools();

  it("follows a task to its result", async () => {
    const call = { name: "slow_compute", arguments: { seconds: 0, label: "the sum" } };
    const messages = await Array.fromAsync(tasks.callToolStream(call));
    const last = messages.at(-1);
    assert.equal(messages[0].type, "taskCreated");
    assert.equal(last?.type, "result", JSON.stringify(last));
    assert.deepEqual(last.result.structuredContent, { summary: "Finished the sum." });
  });

  it("cancels a task", async () => {
    const params = { name: "slow_compute", arguments: { seconds: 600 }, task: {} };
    const { task } = await client.request({ method: "tools/call", params }, CreateTaskResultSchema);
    assert.equal((await tasks.cancelTask(task.taskId)).status, "cancelled");
    assert.equal((await tasks.getTask(task.taskId)).status, "cancelled");
  });
});

/** @param {Parameters<Client["connect"]>[0]} transport */
async function connect(transport) {
  const client = new Client(
    { name: "typescript-v1", version: "0" },
    { capabilities: { elicitation: {} } },
  );
  after(() => client.close());
  await client.connect(transport);
  return client;
}
