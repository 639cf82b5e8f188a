// HTTP bindings, with a message of some size.

import assert from "node:assert/strict";
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { startSite } from "../http.js";
import { startServer } from "../server.js";
import { startStdio } from "./stdio.js";

const ITEM_BYTES = 128;

/** @type {import("./main.js").Cases} */
export async function replies({ toolcast }, kibibytes, watch) {
  const items = Array.from({ length: (kibibytes * 1024) / ITEM_BYTES }, (_, number) => {
    const item = { id: number, total: 19.99, labels: ["new", "paid"], note: "" };
    return { ...item, note: "x".repeat(ITEM_BYTES - JSON.stringify(item).length - 1) };
  });
  const reply = JSON.stringify({ items });
  using api = await startSite(async (request, response) => {
    const [{ length }, token] = [await buffer(request), request.headers.authorization];
    const body = request.method === "GET" ? reply : JSON.stringify({ length, token });
    response.setHeader("content-type", "application/json").end(body);
  });
  using folder = mkdtempDisposableSync(join(tmpdir(), "toolcast-bench-"));
  /** @type {(name: string, upstream: object) => string} */
  const catalog = (name, upstream) => {
    const path = join(folder.path, name);
    writeFileSync(path, JSON.stringify(catalogOf({ url: api.origin, ...upstream })));
    return path;
  };
  const note = "x".repeat(kibibytes * 1024);
  const sent = JSON.stringify({ note }).length;

  await using server = await startServer(toolcast, [
    catalog("exchange.yaml", { auth: "token-exchange" }),
  ]);
  const totals = items.map(({ id, total }) => ({ id, total }));
  /** @type {(name: string, work: () => Promise<void>) => Promise<void>} */
  const time = (name, work) => watch.server(name, server.pid, work);
  await time("A reply, whole", async () =>
    assert.equal((await server.call("shop.whole", {})).items.length, items.length),
  );
  await time("A reply, cut to the result limit", async () => {
    const answer = await server.call("shop.cut", {});
    assert.deepEqual((answer.omitted ? answer.result : answer).items[1], items[1]);
  });
  await time("A reply, through `select`", async () =>
    assert.deepEqual((await server.call("shop.totals", {})).result, totals),
  );
  await time("A request, with an exchanged token", async () => {
    const { length, token } = await server.call("shop.note", { note });
    const claims = JSON.parse(String(Buffer.from(token.split(".")[1], "base64url")));
    assert.deepEqual([length, new URL(claims.aud).origin], [sent, api.origin]);
  });

  await using stdio = await startStdio(toolcast, catalog("plain.yaml", {}));
  /** @type {import("../server.js").Call} */
  const call = async (name, args) =>
    (await stdio.rpc("tools/call", { name, arguments: args })).structuredContent;
  await watch.server("A request, on stdio", stdio.pid, async () =>
    assert.equal((await call("shop.note", { note })).length, sent),
  );
  await watch.server("A reply, on stdio", stdio.pid, async () =>
    assert.equal((await call("shop.whole", {})).items.length, items.length),
  );
}

/** @param {object} upstream */
function catalogOf(upstream) {
  const cut = { description: "The orders.", http: "GET /orders" };
  const whole = { ...cut, max_result: 2 << 20 };
  const totals = { ...whole, select: "items[].{id: id, total: total}" };
  const input = { note: { type: "string", max: 2 << 20 } };
  const note = { description: "Add a note.", http: "POST /notes", input };
  return {
    catalog: 1,
    server: { name: "bench", title: "Benchmark" },
    scopes: { shop: "Use the shop." },
    products: { shop: { scope: "shop", upstream, tools: { cut, whole, totals, note } } },
  };
}
