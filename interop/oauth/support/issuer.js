// oidc-provider, as an authorization server that the operator already has.

import { generateKeyPairSync, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import Provider from "oidc-provider";
import { temporaryFolder } from "../../support/server.js";
import { listen } from "./loopback.js";

export const ACCOUNT = "account-1";

/**
 * Starts an issuer at which any client may register and ask for any resource.
 * @param {"jwt" | "opaque"} accessTokenFormat
 * @param {string[]} scopes
 */
export async function startIssuer(accessTokenFormat, scopes) {
  const server = createServer();
  const url = await listen(server);
  const [secret, secretFile] = [randomUUID(), join(temporaryFolder(), "secret")];
  writeFileSync(secretFile, secret);
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const provider = new Provider(url, {
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: [randomUUID()] },
    scopes,
    clients: [
      {
        client_id: "mcp-server",
        client_secret: secret,
        grant_types: ["client_credentials"],
        response_types: [],
      },
    ],
    features: {
      // Its sample pages load a font from the internet, so there is a page of our own below.
      devInteractions: { enabled: false },
      registration: { enabled: true },
      clientCredentials: { enabled: true },
      introspection: {
        enabled: true,
        allowedPolicy: (_, { clientId }) => clientId === "mcp-server",
      },
      resourceIndicators: {
        getResourceServerInfo: () => ({ scope: scopes.join(" "), accessTokenFormat }),
      },
    },
    // Clients register with their first scopes. Held to those, they could never step up.
    extraClientMetadata: {
      properties: ["scope"],
      validator: (_context, _key, _value, metadata) => void delete metadata.scope,
    },
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    issueRefreshToken: () => true,
    renderError: (context, error) => void (context.body = error),
    ttl: Object.fromEntries(
      ["AccessToken", "ClientCredentials", "Grant", "Interaction", "RefreshToken", "Session"].map(
        (kind) => [kind, 3600],
      ),
    ),
  });
  provider.use(async (context, next) => {
    if (!context.path.startsWith("/interaction/")) return next();
    if (context.method === "GET") {
      context.body = `<!doctype html><form method="post"><button>Allow</button></form>`;
      return;
    }
    const { params } = await provider.interactionDetails(context.req, context.res);
    const grant = new provider.Grant({ accountId: ACCOUNT, clientId: String(params.client_id) });
    grant.addOIDCScope(String(params.scope));
    grant.addResourceScope(String(params.resource), String(params.scope));
    const result = { login: { accountId: ACCOUNT }, consent: { grantId: await grant.save() } };
    context.redirect(await provider.interactionResult(context.req, context.res, result));
  });
  server.on("request", provider.callback());

  return {
    url,
    server,
    introspectionArgs: [
      "--issuer-client-id=mcp-server",
      `--issuer-client-secret-file=${secretFile}`,
    ],
    /**
     * An access token for `resource`, with every scope.
     * @type {(resource: string) => Promise<string>}
     */
    async tokenFor(resource) {
      const response = await fetch(`${url}/token`, {
        method: "POST",
        headers: { authorization: `Basic ${btoa(`mcp-server:${secret}`)}` },
        body: new URLSearchParams({
          grant_type: "client_credentials",
          resource,
          scope: scopes.join(" "),
        }),
      });
      return (await response.json()).access_token;
    },
  };
}
