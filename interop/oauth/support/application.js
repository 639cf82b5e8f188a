// An application around an official TypeScript client. All that it is told is the endpoint.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import * as v2 from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { listen } from "./loopback.js";

/** @import { Person } from "./person.js" */
/** @typedef {{ sdk?: "v1" | "v2", clientMetadataUrl?: string }} Options */

export const CLIENT_NAME = "Test agent";

export class Application {
  /**
   * What the SDK has asked the application to keep.
   * @type {{ client?: v2.StoredOAuthClientInformation, tokens?: v2.StoredOAuthTokens,
   *   discovery?: v2.OAuthDiscoveryState, verifier?: string, authorizationUrl?: URL }}
   */
  kept = {};

  /**
   * @param {string} endpoint
   * @param {Options} [options]
   */
  static async start(endpoint, options = {}) {
    const origin = await listen(createServer((_, response) => response.end("Done.")));
    return new Application(endpoint, `${origin}/callback`, options);
  }

  /**
   * @param {string} endpoint
   * @param {string} redirectUrl
   * @param {Options} options
   */
  constructor(endpoint, redirectUrl, { sdk = "v2", clientMetadataUrl }) {
    const { kept } = this;
    this.endpoint = new URL(endpoint);
    this.sdk = sdk;
    /** @satisfies {v2.OAuthClientProvider} */
    this.provider = {
      redirectUrl,
      clientMetadataUrl,
      clientMetadata: {
        client_name: CLIENT_NAME,
        redirect_uris: [redirectUrl],
        grant_types: ["authorization_code", "refresh_token"],
        token_endpoint_auth_method: "none",
      },
      state: () => randomUUID(),
      clientInformation: () => kept.client,
      saveClientInformation: (client) => void (kept.client = client),
      tokens: () => kept.tokens,
      saveTokens: (tokens) => void (kept.tokens = tokens),
      discoveryState: () => kept.discovery,
      saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
      codeVerifier: () => kept.verifier ?? "",
      saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
      redirectToAuthorization: (url) => void (kept.authorizationUrl = url),
      invalidateCredentials: () => void delete kept.tokens,
    };
  }

  /**
   * Connects, calls a tool with no arguments, and returns its structured result.
   * @param {string} name
   * @returns {Promise<any>}
   */
  async call(name) {
    const { client, transport } = this.#session();
    try {
      await client.connect(transport);
      return (await client.callTool({ name, arguments: {} })).structuredContent;
    } finally {
      await client.close();
    }
  }

  /**
   * Makes a call that must be refused, and opens the page to which the client sends its person.
   * @param {string} tool
   * @param {Person} person
   */
  async ask(tool, person) {
    delete this.kept.authorizationUrl;
    await assert.rejects(this.call(tool), /Unauthorized/);
    assert.ok(this.kept.authorizationUrl);
    await person.open(this.kept.authorizationUrl);
  }

  /**
   * Presses Allow, and has the client redeem the code that comes back.
   * @param {Person} person
   */
  async allow(person) {
    await person.press("Allow");
    const answer = new URL(person.page.url()).searchParams;
    assert.equal(answer.get("state"), this.kept.authorizationUrl?.searchParams.get("state"));
    const { transport } = this.#session();
    await transport.finishAuth(answer.get("code") ?? "", answer.get("iss") ?? undefined);
  }

  /** Spoils the access token, so that the next call must refresh it, and returns the real tokens. */
  spoilAccessToken() {
    const { tokens } = this.kept;
    assert.ok(tokens);
    this.kept.tokens = { ...tokens, access_token: "spoilt" };
    return tokens;
  }

  /** @returns {{ client: v2.Client, transport: v2.StreamableHTTPClientTransport }} */
  #session() {
    const [info, options] = [{ name: CLIENT_NAME, version: "0" }, { authProvider: this.provider }];
    if (this.sdk === "v1") {
      const transport = new StreamableHTTPClientTransport(this.endpoint, options);
      // The two SDKs agree on the few methods that are used here.
      return /** @type {any} */ ({ client: new Client(info), transport });
    }
    return {
      client: new v2.Client(info, { versionNegotiation: { mode: "auto" } }),
      transport: new v2.StreamableHTTPClientTransport(this.endpoint, options),
    };
  }
}

/**
 * Pings with a token and no SDK, which would hide a refusal by refreshing.
 * @param {string} endpoint
 * @param {string | undefined} token
 */
export async function ping(endpoint, token) {
  assert.ok(token);
  const response = await fetch(endpoint, {
    method: "POST",
    headers: {
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": "2025-11-25",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
  });
  return `${response.status} ${await response.text()}`;
}
