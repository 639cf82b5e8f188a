// The OAuth endpoints and the account page, on a filled store.

import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { send } from "../http.js";

const PASSWORD = "correct horse battery";
const VERIFIER = "v".repeat(43);
/** Never requested: the code is read from the redirect. */
const REDIRECT = "http://127.0.0.1/done";
const REGISTRATIONS = 50;

/** @param {import("./stored.js").Stage} stage */
export async function oauth({ server, real, watch }) {
  /** @type {(name: string, work: () => Promise<unknown>, most?: number) => Promise<void>} */
  const time = (name, work, most) => watch.server(name, server.pid, work, most);
  const { open, post, submit } = browser(server.origin);
  /** @param {Record<string, string>} form */
  async function token(form) {
    const issued = JSON.parse(await post("/oauth/token", form));
    return issued.access_token ? issued : assert.fail(JSON.stringify(issued));
  }

  await time("OAuth metadata and keys", async () => {
    const { jwks_uri } = JSON.parse(await open("/.well-known/oauth-authorization-server"));
    assert(JSON.parse(await open(jwks_uri)).keys.length);
  });
  let client_id = "";
  async function register() {
    const request = { method: "POST", headers: { "content-type": "application/json" } };
    const metadata = JSON.stringify({ client_name: "Bench", redirect_uris: [REDIRECT] });
    const { status, body } = await send(`${server.origin}/oauth/register`, request, metadata);
    assert.equal(status, 201);
    ({ client_id } = JSON.parse(String(body)));
  }
  await time("Registration", register, REGISTRATIONS);

  const link = server.admin(["people", "link", "owner"]).split("\n")[1];
  await submit(await open(link), { password: PASSWORD, repeated: PASSWORD });
  await time("Sign-in", async () => {
    const other = browser(server.origin);
    const fields = { login: "owner", password: PASSWORD };
    assert.match(await other.submit(await other.open("/account"), fields), /\/account$/);
  });
  let refresh_token = "";
  await time(
    "Consent, and the code's redemption",
    async () => {
      const query = new URLSearchParams({
        response_type: "code",
        client_id,
        redirect_uri: REDIRECT,
        code_challenge: hash("sha256", VERIFIER, "base64url"),
        code_challenge_method: "S256",
      });
      const back = await submit(await open(`/oauth/authorize?${query}`), { decision: "allow" });
      const code = new URL(back).searchParams.get("code") ?? assert.fail(back);
      const form = { grant_type: "authorization_code", code, code_verifier: VERIFIER, client_id };
      ({ refresh_token } = await token(form));
    },
    20,
  );
  await time("Refresh", async () => {
    ({ refresh_token } = await token({ grant_type: "refresh_token", refresh_token, client_id }));
  });
  await time("The account page", async () => assert.match(await open("/account"), /Bench/));
  await time("Client credentials, and revocation", async () => {
    const { access_token } = await token({ grant_type: "client_credentials", ...real.service });
    assert.equal(await post("/oauth/revoke", { token: access_token, ...real.service }), "");
  });
  await time("Token exchange", () =>
    token({
      grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
      subject_token_type: "urn:ietf:params:oauth:token-type:access_token",
      subject_token: server.token,
      ...real.service,
    }),
  );
}

/**
 * Keeps its cookie, and gives a page's text or else where it redirects.
 * @param {string} origin
 */
function browser(origin) {
  let cookie = "";
  /** @type {(target: string, form?: Record<string, string>) => Promise<string>} */
  async function request(target, form) {
    const sent = { cookie, "content-type": "application/x-www-form-urlencoded" };
    const { status, headers, body } = await send(
      new URL(target, origin).href,
      { method: form ? "POST" : "GET", headers: sent },
      form && String(new URLSearchParams(form)),
    );
    assert(status === 200 || status === 303, `${target} answered ${status}: ${body}`);
    cookie = headers["set-cookie"]?.[0].split(";")[0] ?? cookie;
    return headers.location ?? String(body);
  }
  /** @param {string} html */
  const decoded = (html) => html.replaceAll("&#x2f;", "/").replaceAll("&amp;", "&");
  /** @type {(page: string, fields: Record<string, string>) => Promise<string>} Sends its first form. */
  function submit(page, fields) {
    const form = page.slice(page.indexOf("<form"), page.indexOf("</form>"));
    const [, action] = form.match(/action="(.*?)"/) ?? assert.fail(page);
    const hidden = [...form.matchAll(/type="hidden" name="(.*?)" value="(.*?)"/g)];
    const given = Object.fromEntries(hidden.map(([, name, value]) => [name, decoded(value)]));
    return request(decoded(action), { ...given, ...fields });
  }
  return { open: request, post: request, submit };
}
