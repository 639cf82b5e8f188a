// Ironfang with `--issuer`, in front of oidc-provider.

import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { startServer } from "../support/server.js";
import { Application, ping } from "./support/application.js";
import { FIRST_SCOPES } from "./support/deployment.js";
import { ACCOUNT, startIssuer } from "./support/issuer.js";
import { Person } from "./support/person.js";

const WHO_AM_I = "ironfang.connection.get";
const SCOPES = [...FIRST_SCOPES, "audit:read"];

for (const format of /** @type {const} */ (["jwt", "opaque"])) {
  describe(`${format} access tokens`, async () => {
    const issuer = await startIssuer(format, SCOPES);
    const introspection = format === "opaque" ? issuer.introspectionArgs : [];
    const args = ["serve", `--issuer=${issuer.url}`, ...introspection];
    const { endpoint } = await startServer("ironfang", args);
    const [app, person] = [await Application.start(endpoint), await Person.arrive()];

    it("lets the official client find the issuer, sign in there and call", async () => {
      await app.ask(WHO_AM_I, person);
      assert.equal(new URL(person.page.url()).origin, issuer.url);
      await app.allow(person);
      assert.equal(app.kept.tokens?.access_token.split(".").length, format === "jwt" ? 3 : 1);
      const { organisation, scopes, client_id } = await app.call(WHO_AM_I);
      assert.deepEqual(
        [organisation.id, scopes, client_id],
        [ACCOUNT, FIRST_SCOPES, app.kept.client?.client_id],
      );
    });

    it("keeps the connection through a step-up and a refresh", async () => {
      const { connection_id } = await app.call(WHO_AM_I);
      await app.ask("audit.site.list", person);
      await app.allow(person);
      app.spoilAccessToken();
      assert.partialDeepStrictEqual(await app.call(WHO_AM_I), { connection_id, scopes: SCOPES });
    });

    it("refuses a token for another resource", async () => {
      assert.match(await ping(endpoint, await issuer.tokenFor(endpoint)), /^200/);
      const other = await issuer.tokenFor(new URL("/other", endpoint).href);
      assert.match(await ping(endpoint, other), /^401 .*for another server/);
    });

    it("refuses a refresh token", async () => {
      assert.match(await ping(endpoint, app.kept.tokens?.refresh_token), /^401/);
    });

    it("refuses a token from another issuer", async () => {
      const stranger = await startIssuer(format, SCOPES);
      assert.match(await ping(endpoint, await stranger.tokenFor(endpoint)), /^401/);
    });
  });
}
