// What every client must manage against examples/conformance.

import assert from "node:assert/strict";
import { it } from "node:test";

export const MODERN = "2026-07-28";
/** The revisions that begin with `initialize`, newest first. */
export const LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26"];

/**
 * @typedef {object} Client
 * @property {() => Promise<{ tools: { name: string, outputSchema?: object }[] }>} listTools
 * @property {(call: { name: string, arguments: Record<string, unknown> }) => Promise<any>} callTool
 * @property {(read: { uri: string }) => Promise<any>} readResource
 */

/**
 * Declares the common tests. Tools are listed first, which makes clients validate later results.
 * @param {Client} client
 * @param {string} revision
 */
export function itUsesToolsAndResources(client, revision) {
  it("lists tools", async () => {
    const { tools } = await client.listTools();
    const tool = tools.find(({ name }) => name === "get_planet");
    assert.partialDeepStrictEqual(tool?.outputSchema, { type: "object" });
  });

  it("calls a tool", async () => {
    const result = await client.callTool({ name: "get_planet", arguments: { name: "Mars" } });
    const mars = { name: "Mars", order: 4 };
    assert.deepEqual(JSON.parse(result.content[0].text), mars);
    assert.deepEqual(result.structuredContent, mars);
  });

  it("receives an error from a tool with an output schema", async () => {
    const result = await client.callTool({ name: "get_planet", arguments: { name: "Pluto" } });
    assert.equal(result.isError, true);
    assert.match(result.content[0].text, /Pluto is not a planet/);
    assert.equal(result.structuredContent.error, "not_found");
  });

  it("receives an array", async () => {
    const result = await client.callTool({ name: "list_planets", arguments: { limit: 1 } });
    const planets = [{ name: "Mercury", order: 1 }];
    const structured = revision === MODERN ? planets : { result: planets };
    assert.deepEqual(result.structuredContent, structured);
    assert.match(result.content[0].text, /Mercury/);
  });

  it("receives a link, as text where the revision has no links", async () => {
    const { content } = await client.callTool({ name: "resource_link", arguments: {} });
    assert.equal(content[0].type, revision === "2025-03-26" ? "text" : "resource_link");
    assert.match(content[0].uri ?? content[0].text, /test:\/\/planets\/Earth/);
  });

  it("calls a tool whose argument is mirrored in a header", async () => {
    const { content } = await client.callTool({ name: "locate", arguments: { region: "Zürich" } });
    assert.equal(content[0].text, "This call was for Zürich.");
  });

  it("reads a resource", async () => {
    const { contents } = await client.readResource({ uri: "test://planets/Earth" });
    assert.deepEqual(JSON.parse(contents[0].text), { name: "Earth", order: 3 });
  });
}
