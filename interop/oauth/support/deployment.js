// A server with the embedded authorization server, as its operator sets it up.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { binary, startServer } from "../../support/server.js";
import { Person } from "./person.js";

/** What a first connection to Ironfang is given. */
export const FIRST_SCOPES = ["ironfang:mcp", "render:render", "render:usage:read"];

/**
 * @param {string} name The binary.
 * @param {string[]} [args] What follows `serve`.
 */
export async function deploy(name, args = []) {
  const { endpoint, dataDir, banner } = await startServer(name, ["serve", ...args]);
  const { origin } = new URL(endpoint);
  /** @type {(...args: string[]) => string} */
  const admin = (...args) =>
    execFileSync(binary(name), ["admin", ...args], {
      env: { ...process.env, [`${name.toUpperCase()}_DATA_DIR`]: dataDir },
      encoding: "utf8",
    });
  /**
   * Adds a public client as the operator, and returns its id.
   * @type {(name: string, redirectUri: string) => string}
   */
  const addClient = (name, redirectUri) =>
    admin("clients", "add", name, "--public", `--redirect-uri=${redirectUri}`)
      .trim()
      .replace("client_id=", "");
  return { endpoint, origin, admin, addClient, ownerLink: passwordLink(banner) };
}

/**
 * The link that sets a password, in a banner or in what `admin people` prints.
 * @param {string} output
 */
export function passwordLink(output) {
  const link = output.match(/http\S+\/account\/password\S+/);
  assert.ok(link, output);
  return link[0];
}

/**
 * A person who has just chosen a password with `link`, and so is signed in.
 * @param {string} link
 */
export async function signedIn(link) {
  const person = await Person.arrive();
  await person.open(link);
  await person.choosePassword();
  return person;
}
