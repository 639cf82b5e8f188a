// Every page, on a desktop and a phone. Set SCREENSHOTS to a folder to keep pictures of them.

import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Application } from "./support/application.js";
import { deploy, FIRST_SCOPES, passwordLink, signedIn } from "./support/deployment.js";
import { publishClient } from "./support/loopback.js";
import { Person } from "./support/person.js";

const SCREENS = { desktop: { width: 1280, height: 800 }, phone: { width: 320, height: 640 } };
const CALLBACK = "http://127.0.0.1:4000/callback";
/** Consent is never given with this one, so the browser never goes there. */
const WEB_CALLBACK = "https://agent.example.com/callback";

const published = await publishClient("Published agent");
const server = await deploy("ironfang", published.serverArgs);
const { endpoint, origin, admin } = server;
const owner = await Person.arrive();
admin("organisations", "add", "Research");

describe("the owner's first visit", () => {
  it("chooses a password, and is told when the two differ", async () => {
    await owner.open(server.ownerLink);
    await check(owner, "password", /Choose a password/);
    await owner.choosePassword("something else");
    await check(owner, "password-error", /The two passwords differ/);
    await owner.choosePassword();
  });

  it("is shown how to connect a client", async () => {
    await check(owner, "account-empty", new RegExp(`No clients are connected.*${endpoint}`, "s"));
  });
});

it("sign-in names the client, and keeps the login after a wrong password", async () => {
  const person = await Person.arrive();
  await person.open(authorization(await register("Desk agent")));
  await check(person, "sign-in", /Desk agent/);
  await person.signIn("owner", "not the password");
  await check(person, "sign-in-error", /Desk agent.*do not match/s);
  assert.equal(await person.page.getByLabel("Login").inputValue(), "owner");
});

describe("consent", async () => {
  const member = await signedIn(passwordLink(admin("people", "add", "member@example.com")));
  const kinds = [
    {
      kind: "registered",
      url: authorization(await register("Desk agent")),
      says: /on this device, at 127\.0\.0\.1:4000.*nobody has checked/s,
    },
    {
      kind: "published",
      url: authorization(published.url),
      says: new RegExp(`name comes from ${new URL(published.url).host}`),
    },
    {
      kind: "operators",
      url: authorization(server.addClient("Support desk", WEB_CALLBACK), WEB_CALLBACK),
      says: /goes to agent\.example\.com.*operator registered/s,
    },
  ];

  for (const { kind, url, says } of kinds) {
    it(`says where access goes and who named the ${kind} client`, async () => {
      await member.open(url);
      await check(member, `consent-${kind}`, says);
      assert.doesNotMatch(await member.text(), /will not be able to/);
    });

    it(`sets apart what the person cannot give the ${kind} client`, async () => {
      await member.open(`${url}&scope=${FIRST_SCOPES.join("+")}+audit:run`);
      const sections = /will be able to.*render:render.*will not be able to.*audit:run/s;
      await check(member, `consent-${kind}-withheld`, sections);
    });
  }

  it("cannot be given when every scope is withheld", async () => {
    await member.open(`${kinds[0].url}&scope=audit:run`);
    await check(member, "consent-all-withheld", /will not be able to.*audit:run/s);
    assert.equal(await member.page.getByRole("button", { name: "Allow" }).count(), 0);
  });

  it("follows the choice of an organisation, which can be changed", async () => {
    admin("members", "set", "member@example.com", "--org=Research");
    await member.open(kinds[0].url);
    await check(member, "organisation", /Choose an organisation/);
    await member.press("Research");
    await check(member, "consent-organisation", /act for you in the organisation Research/);
    await member.press("Change");
    await member.press("default");
    assert.match(await member.text(), /act for you in the organisation default/);
  });

  it("is not offered to a person in no organisation", async () => {
    for (const name of ["default", "Research"]) {
      admin("members", "remove", "member@example.com", `--org=${name}`);
    }
    await member.open(kinds[0].url);
    await check(member, "organisation-none", /You are in no organisation/);
  });
});

it("a client that comes back is shown where it is already connected", async () => {
  const person = await signedIn(passwordLink(admin("people", "add", "returning")));
  const app = await Application.start(endpoint);
  await app.ask("ironfang.connection.get", person);
  await app.allow(person);
  admin("members", "set", "returning", "--org=Research");
  await app.ask("audit.site.list", person);
  await check(person, "organisation-connected", /default\s+Already connected/);
  assert.equal(await person.page.getByText("Already connected").count(), 1);
});

it("connected clients are listed, and Disconnect removes only its own", async () => {
  for (const clientMetadataUrl of [undefined, published.url]) {
    const app = await Application.start(endpoint, { clientMetadataUrl });
    await app.ask("ironfang.connection.get", owner);
    await app.allow(owner);
  }
  const listed = () => owner.page.getByRole("heading", { level: 2 }).allInnerTexts();
  await owner.open(`${origin}/account`);
  await owner.page.getByText("What it can do").first().click();
  await check(owner, "account", /Connected clients.*Make screenshots/s);
  assert.deepEqual((await listed()).sort(), ["Published agent", "Test agent"]);
  assert.match(await owner.text(), new RegExp(`Published agent\\s+${new URL(published.url).host}`));
  await owner.press("Disconnect Test agent");
  assert.deepEqual(await listed(), ["Published agent"]);
});

describe("an error page", () => {
  const cases = [
    { name: "link", url: server.ownerLink, says: /This link no longer works/ },
    { name: "client", url: authorization("unknown"), says: /not registered/ },
    { name: "redirect", url: authorization(published.url, WEB_CALLBACK), says: /redirect_uri/ },
  ];
  for (const { name, url, says } of cases) {
    it(`explains a bad ${name}`, async () => {
      await owner.open(url);
      await check(owner, `error-${name}`, says);
    });
  }

  it("explains a form that has expired", async () => {
    const person = await Person.arrive();
    await person.open(`${origin}/account`);
    await person.page.context().clearCookies();
    await person.signIn("owner");
    await check(person, "error-form", /This form has expired/);
  });
});

describe("a hostile client name stays text, and fits", () => {
  const names = {
    markup: `"></bdi><img src=x onerror=alert(1)><script>alert(1)</script>{{ 7*7 }}&amp;`,
    long: "W".repeat(5000),
    stacked: `Z${"\u030d\u0352".repeat(39)}`,
    "right-to-left": "\u202eوكيل الاختبار (1)",
  };
  for (const [kind, name] of Object.entries(names)) {
    it(kind, async () => {
      // The server drops direction overrides, and keeps 80 characters.
      const shown = new RegExp(RegExp.escape(name.replace("\u202e", "").slice(0, 80)));
      const person = await signedIn(passwordLink(admin("people", "add", kind)));
      await person.press("Sign out");
      admin("members", "set", kind, "--org=Research");
      const app = await Application.start(endpoint);
      app.provider.clientMetadata.client_name = name;
      await app.ask("ironfang.connection.get", person);
      await person.signIn(kind, "not the password");
      await check(person, `hostile-${kind}-sign-in`, shown);
      await person.signIn(kind);
      await check(person, `hostile-${kind}-organisation`, shown);
      await person.press("Research");
      await check(person, `hostile-${kind}-consent`, shown);
      await app.allow(person);
      await person.open(`${origin}/account`);
      await check(person, `hostile-${kind}-account`, shown);
    });
  }
});

/**
 * Asserts that the page says something, has no script or image, and fits every screen.
 * @param {Person} person
 * @param {string} name
 * @param {RegExp} says
 */
async function check(person, name, says) {
  const { page } = person;
  assert.match(await person.text(), says);
  assert.equal(await page.locator("script, img").count(), 0);
  for (const [screen, size] of Object.entries(SCREENS)) {
    await page.setViewportSize(size);
    const overflowing = await page
      .locator("html, body :not(input)")
      .evaluateAll((boxes) =>
        boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.tagName),
      );
    assert.deepEqual(overflowing, [], `${name} is too wide for a ${screen}`);
    if (!process.env.SCREENSHOTS) continue;
    for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
      await page.emulateMedia({ colorScheme });
      const path = join(process.env.SCREENSHOTS, `${name}.${screen}.${colorScheme}.png`);
      await page.screenshot({ path, fullPage: true, caret: "initial" });
    }
  }
}

/**
 * Registers a client, and returns its id.
 * @param {string} name
 * @returns {Promise<string>}
 */
async function register(name) {
  const body = JSON.stringify({ client_name: name, redirect_uris: [CALLBACK] });
  const response = await fetch(`${origin}/oauth/register`, { method: "POST", body });
  return (await response.json()).client_id;
}

/**
 * The address to which a client sends its person.
 * @param {string} clientId
 */
function authorization(clientId, redirectUri = CALLBACK) {
  const query = new URLSearchParams({
    response_type: "code",
    client_id: clientId,
    redirect_uri: redirectUri,
    code_challenge: "c".repeat(43),
    code_challenge_method: "S256",
  });
  return `${origin}/oauth/authorize?${query}`;
}
