// toolcast's commands, on an API of some number of operations.

import assert from "node:assert/strict";
import { existsSync, mkdtempDisposableSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { output } from "../server.js";
import { startStdio } from "./stdio.js";

/** @type {import("./main.js").Cases} */
export async function catalogs({ toolcast }, operations, watch) {
  using folder = mkdtempDisposableSync(join(tmpdir(), "toolcast-bench-"));
  /** @param {string} name */
  const path = (name) => join(folder.path, name);
  /** @param {string} words */
  const run = (words) => output(toolcast, words.split(" "), { cwd: folder.path });
  /** @type {(words: string, made: string, gone: string[]) => void} */
  const makes = (words, made, gone) => {
    for (const name of gone) rmSync(path(name), { recursive: true, force: true });
    run(words);
    assert(existsSync(path(made)), made);
  };
  writeFileSync(path("api.json"), JSON.stringify(description(operations)));

  await watch.command("`toolcast init`", () => makes("init new", "new/catalog.yaml", ["new"]));
  await watch.command("`toolcast import`", () =>
    makes("import api.json -o catalog.yaml", "catalog.yaml", ["catalog.yaml"]),
  );
  await watch.command("`toolcast check`", () =>
    assert.partialDeepStrictEqual(JSON.parse(run("check --format json")), { tools: operations }),
  );
  await watch.command("`toolcast build`", () =>
    makes("build", "site/llms.txt", ["generated", "site"]),
  );
  await watch.command("`toolcast build --check`", () => run("build --check"));
  const catalog = readFileSync(path("catalog.yaml"), "utf8");
  writeFileSync(path("next.yaml"), catalog.replaceAll("Read one", "Fetch one"));
  await watch.command("`toolcast diff`", () =>
    assert.partialDeepStrictEqual(JSON.parse(run("diff catalog.yaml next.yaml --format json")), {
      breaking: 0,
      description: operations / 2,
    }),
  );
  await watch.command("`toolcast schema`", () => assert(JSON.parse(run("schema")).$schema));
  await watch.command("`toolcast completions`", () =>
    assert.match(run("completions bash"), /diff/),
  );

  const start = () => startStdio(toolcast, path("catalog.yaml"), { SHOP_TOKEN: "unused" });
  await watch.command("`toolcast serve --stdio`, to its first answer", async () => {
    await using server = await start();
    assert.deepEqual(await server.rpc("ping", {}), {});
  });
  await using server = await start();
  await watch.server("`tools/list` on stdio", server.pid, async () => {
    let [listed, cursor] = [0, undefined];
    do {
      const page = await server.rpc("tools/list", { cursor });
      [listed, cursor] = [listed + page.tools.length, page.nextCursor];
    } while (cursor);
    assert.equal(listed, operations);
  });
}

/**
 * An OpenAPI description, with a schema and two operations for each kind of record.
 * @param {number} operations
 */
function description(operations) {
  const kinds = Array.from({ length: operations / 2 }, (_, number) => `Record${number}`);
  const properties = {
    title: { type: "string", maxLength: 200, description: "What people know it by." },
    state: { type: "string", enum: ["draft", "open", "closed"] },
    labels: { type: "array", items: { type: "string" } },
    owner: { $ref: "#/components/schemas/Owner" },
  };
  /** @type {(kind: string, number: number) => [string, object]} */
  const pathItem = (kind, number) => {
    const content = { "application/json": { schema: { $ref: `#/components/schemas/${kind}` } } };
    const shared = {
      tags: [`group${Math.floor(number / 10)}`],
      parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
      responses: { 200: { description: "The record.", content } },
    };
    const get = { ...shared, operationId: `get${kind}`, summary: `Read one ${kind}.` };
    const put = { ...shared, operationId: `put${kind}`, summary: `Replace one ${kind}.` };
    return [`/${kind}/{id}`, { get, put: { ...put, requestBody: { content } } }];
  };
  return {
    openapi: "3.1.0",
    info: { title: "Shop", version: "1" },
    servers: [{ url: "https://api.example.com" }],
    paths: Object.fromEntries(kinds.map(pathItem)),
    components: {
      schemas: {
        Owner: { type: "object", properties: { id: { type: "integer" }, name: properties.title } },
        ...Object.fromEntries(kinds.map((kind) => [kind, { type: "object", properties }])),
      },
    },
  };
}
