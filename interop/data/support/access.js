// People and clients get credentials from a server, and later show that they still work.

import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { passwordLink } from "../../oauth/support/deployment.js";

/** @import { Ironfang } from "./ironfang.js" */
/** @typedef {Awaited<ReturnType<typeof getCredentials>>} Credentials */

const REDIRECT = "http://127.0.0.1/callback";

/** @param {Ironfang} server */
export async function getCredentials(server) {
  const password = randomBytes(12).toString("hex");
  const owner = new Browser(server);
  await owner.submit(passwordLink(server.banner), { password, repeated: password }, 303);
  await server.run("admin", "organisations", "add", "sales");
  const clerkLink = passwordLink(
    await server.run("admin", "people", "add", "clerk", "--org=sales"),
  );
  await new Browser(server).submit("/account", { login: "clerk", password: "a wrong guess" });

  const registration = await server.request("/oauth/register", {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({
      client_name: "Editor",
      redirect_uris: [REDIRECT],
      grant_types: ["authorization_code", "refresh_token"],
      token_endpoint_auth_method: "none",
    }),
  });
  const { client_id } = await registration.json();
  const code_verifier = randomBytes(32).toString("base64url");
  const question = new URLSearchParams({
    client_id,
    response_type: "code",
    redirect_uri: REDIRECT,
    code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
    code_challenge_method: "S256",
  });
  const consent = await owner.submit(`/oauth/authorize?${question}`, { decision: "allow" }, 303);
  const code = new URL(consent.headers.get("location") ?? "").searchParams.get("code") ?? "";
  const proof = { client_id, code, code_verifier, redirect_uri: REDIRECT };
  const { access_token, refresh_token } = await redeem(server, "authorization_code", proof);

  // The tokens above are now a retired key's.
  await server.run("admin", "keys", "rotate");
  const service = await server.run("admin", "clients", "add", "robot", "--scope=ironfang:mcp");
  return {
    password,
    cookie: owner.cookie,
    clerkLink,
    accessToken: String(access_token),
    refresh: { client_id: String(client_id), refresh_token: String(refresh_token) },
    service: Object.fromEntries(new URLSearchParams(service.replace("\n", "&"))),
    operatorToken: await server.run("token"),
    apiKey: await server.run("admin", "api-keys", "add", "archive"),
  };
}

/**
 * Uses up the refresh token and the clerk's link, so it works once for each copy of a store.
 * @param {Ironfang} server
 * @param {Credentials} credentials
 */
export async function useCredentials(server, { password, cookie, clerkLink, refresh, service }) {
  for (const { access_token } of [
    await redeem(server, "refresh_token", refresh),
    await redeem(server, "client_credentials", service),
  ]) {
    await server.call(access_token, "ironfang.connection.get");
  }
  assert.match(await new Browser(server, cookie).open("/account"), /Editor/);
  await new Browser(server).submit("/account", { login: "owner", password }, 303);
  await new Browser(server).submit(clerkLink, { password, repeated: password }, 303);
}

/** @type {(server: Ironfang, grant_type: string, proof: Record<string, string>) => Promise<any>} */
async function redeem(server, grant_type, proof) {
  const body = new URLSearchParams({ grant_type, ...proof });
  const response = await server.request("/oauth/token", { method: "POST", body });
  assert.equal(response.status, 200, await response.clone().text());
  return response.json();
}

/** Keeps a cookie and fills in forms. */
class Browser {
  /** @param {Ironfang} server */
  constructor(server, cookie = "") {
    this.server = server;
    this.cookie = cookie;
  }

  /** @param {string} target */
  async open(target) {
    return (await this.send(target)).text();
  }

  /**
   * Sends the first form of a page, with its hidden fields and `fields`.
   * @param {string} target
   * @param {Record<string, string>} fields
   * @param {number} [status] What the answer must be.
   */
  async submit(target, fields, status) {
    const page = (await this.open(target)).replaceAll("&#x2f;", "/").replaceAll("&amp;", "&");
    const [form, action] = page.match(/<form[^>]* action="(.*?)".*?<\/form>/s) ?? assert.fail(page);
    const body = new URLSearchParams(fields);
    for (const [, name, value] of form.matchAll(/type="hidden" name="(.*?)" value="(.*?)"/g)) {
      body.append(name, value);
    }
    const response = await this.send(action, { method: "POST", body });
    if (status) assert.equal(response.status, status, await response.text());
    return response;
  }

  /** @type {(target: string, init?: RequestInit) => Promise<Response>} */
  async send(target, init) {
    const headers = { cookie: this.cookie };
    const response = await this.server.request(target, { ...init, headers });
    this.cookie = response.headers.get("set-cookie")?.split(";")[0] ?? this.cookie;
    return response;
  }
}
