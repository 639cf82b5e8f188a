// A person at Chromium, who finds things on a page by what they say.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

export const PASSWORD = "a long enough password";

const browser = await chromium.launch({
  executablePath: findChromium(),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});
after(() => browser.close());

export class Person {
  /** A person with no cookies. Their test fails if a page logs an error, as a CSP violation does. */
  static async arrive() {
    const page = await browser.newPage();
    /** @type {string[]} */
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => {
      const [text, { url }] = [message.text(), message.location()];
      // A refused form is meant to have a 4xx status, and a client's callback page has no icon.
      const isExpected =
        text.startsWith("Failed to load") && (/status of 4/.test(text) || url.endsWith(".ico"));
      if (!isExpected && ["error", "warning"].includes(message.type())) errors.push(text);
    });
    after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    return new Person(page);
  }

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
  }

  /** @param {string | URL} url */
  async open(url) {
    await this.page.goto(String(url));
  }

  /**
   * Presses a button or follows a link, and waits for the page that it leads to.
   * @param {string | RegExp} name
   */
  async press(name) {
    const { page } = this;
    const control = page.getByRole("button", { name }).or(page.getByRole("link", { name }));
    await Promise.all([page.waitForEvent("load"), control.click()]);
  }

  heading() {
    return this.page.getByRole("heading", { level: 1 }).innerText();
  }

  text() {
    return this.page.locator("body").innerText();
  }

  /** @param {string} [repeated] */
  async choosePassword(repeated = PASSWORD) {
    await this.page.getByLabel(/^\s*Password/).fill(PASSWORD);
    await this.page.getByLabel("Repeat the password").fill(repeated);
    await this.press("Save and sign in");
  }

  /** @param {string} login */
  async signIn(login, password = PASSWORD) {
    await this.page.getByLabel("Login").fill(login);
    await this.page.getByLabel("Password").fill(password);
    await this.press("Sign in");
  }

  /**
   * Runs a program that prints addresses for a browser, and allows access at each one.
   * @param {string} program
   * @param {string[]} args
   * @returns {Promise<{ consents: number, lines: string[] }>} `lines` is the rest of its output.
   */
  async allowFor(program, args) {
    const child = spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] });
    after(() => child.kill());
    await once(child, "spawn");
    const [exited, lines] = [once(child, "exit"), /** @type {string[]} */ ([])];
    let consents = 0;
    for await (const line of createInterface(child.stdout)) {
      if (line.startsWith("http://127.0.0.1:")) {
        await this.open(line);
        await this.press("Allow");
        consents++;
      } else {
        lines.push(line);
      }
    }
    assert.deepEqual(await exited, [0, null], lines.join("\n"));
    return { consents, lines };
  }
}

function findChromium() {
  const found = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => [join(folder, "chromium"), join(folder, "chromium-browser")])
    .find(existsSync);
  assert.ok(found, "chromium is not on PATH; scripts/test installs it");
  return found;
}
