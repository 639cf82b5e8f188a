// The official clients, from a bare URL to a call, through the embedded authorization server.

import assert from "node:assert/strict";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, it } from "node:test";
import { setTimeout } from "node:timers/promises";
import { Application, CLIENT_NAME, ping } from "./support/application.js";
import { deploy, FIRST_SCOPES, signedIn } from "./support/deployment.js";
import { listen, publishClient } from "./support/loopback.js";
import { Person } from "./support/person.js";

const WHO_AM_I = "ironfang.connection.get";
const STEPPED_UP = [...FIRST_SCOPES, "audit:read"];

for (const sdk of /** @type {const} */ (["v2", "v1"])) {
  // Each test goes on from where the one before it ended.
  describe(`TypeScript ${sdk} with Ironfang`, async () => {
    const { endpoint, origin, admin, ownerLink } = await deploy("ironfang");
    const [app, owner] = [await Application.start(endpoint, { sdk }), await signedIn(ownerLink)];
    admin("organisations", "add", "Research");
    admin("members", "set", "owner", "--org=Research", "--all");

    it("registers itself, and sends its person to sign in", async () => {
      await owner.press("Sign out");
      await app.ask(WHO_AM_I, owner);
      assert.equal(await owner.heading(), "Sign in");
      assert.match(admin("clients", "list"), new RegExp(`${CLIENT_NAME} +itself`));
    });

    it("is not let in by a wrong password", async () => {
      await owner.signIn("owner", "not the password");
      assert.equal(await owner.heading(), "Sign in");
      assert.match(await owner.text(), /do not match/);
    });

    it("calls a tool in the organisation that its person chose", async () => {
      await owner.signIn("owner");
      await owner.press("Research");
      await app.allow(owner);
      const { organisation, scopes, client_id } = await app.call(WHO_AM_I);
      assert.deepEqual(
        [organisation.name, scopes, client_id],
        ["Research", FIRST_SCOPES, app.kept.client?.client_id],
      );
    });

    it("steps up for a second scope, and keeps the first", async () => {
      if (sdk === "v1") {
        // This SDK answers the challenge with a refresh, which cannot add a scope, while it can.
        await assert.rejects(app.call("audit.site.list"), /403 after trying upscoping/);
        delete app.kept.tokens?.refresh_token;
      }
      await app.ask("audit.site.list", owner);
      await owner.press("Research");
      assert.match(await owner.text(), /See your audited websites/);
      await app.allow(owner);
      await app.call("audit.site.list");
      assert.deepEqual((await app.call(WHO_AM_I)).scopes, STEPPED_UP);
    });

    it("refreshes without its person, and is given a new refresh token", async () => {
      const old = app.spoilAccessToken();
      assert.deepEqual((await app.call(WHO_AM_I)).scopes, STEPPED_UP);
      assert.notEqual(app.kept.tokens?.refresh_token, old.refresh_token);
    });

    it("is cut off as soon as its person disconnects it", async () => {
      const token = app.kept.tokens?.access_token;
      assert.match(await ping(endpoint, token), /^200/);
      await owner.open(`${origin}/account`);
      await owner.press("Disconnect");
      assert.doesNotMatch(await owner.text(), new RegExp(CLIENT_NAME));
      assert.match(await ping(endpoint, token), /^401 .*connection_revoked/);
      await app.ask(WHO_AM_I, owner);
    });

    it("connects again, and is cut off when the operator revokes it", async () => {
      await owner.press("default");
      await app.allow(owner);
      const { connection_id } = await app.call(WHO_AM_I);
      const token = app.kept.tokens?.access_token;
      admin("connections", "revoke", connection_id);
      // Another process revoked it, so the server finds out when it next checks the token.
      const deadline = Date.now() + 30_000;
      while ((await ping(endpoint, token)).startsWith("200") && Date.now() < deadline) {
        await setTimeout(250);
      }
      assert.match(await ping(endpoint, token), /^401 .*connection_revoked/);
      await app.ask(WHO_AM_I, owner);
    });
  });
}

it("a client whose person cancels is told so, and gets no code", async () => {
  const { endpoint, ownerLink } = await deploy("ironfang");
  const [app, owner] = [await Application.start(endpoint), await signedIn(ownerLink)];
  await app.ask(WHO_AM_I, owner);
  await owner.press("Cancel");
  const answer = new URL(owner.page.url()).searchParams;
  assert.deepEqual([answer.get("error"), answer.get("code")], ["access_denied", null]);
});

it("a client with a metadata document connects and refreshes without registering", async () => {
  const { url, serverArgs } = await publishClient("Published agent");
  const { endpoint, admin, ownerLink } = await deploy("ironfang", serverArgs);
  const app = await Application.start(endpoint, { clientMetadataUrl: url });
  const owner = await signedIn(ownerLink);
  await app.ask(WHO_AM_I, owner);
  assert.match(await owner.heading(), /Published agent/);
  await app.allow(owner);
  app.spoilAccessToken();
  assert.equal((await app.call(WHO_AM_I)).client_id, url);
  assert.doesNotMatch(admin("clients", "list"), /itself/);
});

it("the Python client connects, and steps up for a second scope", async () => {
  const { endpoint, ownerLink } = await deploy("ironfang");
  const owner = await signedIn(ownerLink);
  const script = join(import.meta.dirname, "support/python_client.py");
  assert.deepEqual(await owner.allowFor("python3", [script, endpoint]), {
    consents: 2,
    lines: [FIRST_SCOPES.join(" "), STEPPED_UP.join(" ")],
  });
});

it("`toolcast serve` signs a client in, and steps it up, for a catalog of HTTP bindings", async () => {
  const upstream = createServer(({ url }, response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify({ url })),
  );
  const catalog = join(import.meta.dirname, "support/shop.yaml");
  const shop = await deploy("toolcast", [catalog, `--upstream-url=${await listen(upstream)}`]);
  await signedIn(shop.ownerLink);
  const [app, owner] = [await Application.start(shop.endpoint), await Person.arrive()];
  await app.ask("shop.orders", owner);
  await owner.signIn("owner");
  assert.equal(await owner.heading(), `Allow ${CLIENT_NAME} to use Example Shop?`);
  await app.allow(owner);
  assert.deepEqual(await app.call("shop.orders"), { url: "/orders" });
  await app.ask("shop.stock", owner);
  await app.allow(owner);
  assert.deepEqual(await app.call("shop.stock"), { url: "/stock" });
});
