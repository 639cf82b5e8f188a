// Each way to install does the main job, in folders outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join, resolve } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { listen } from "../oauth/support/loopback.js";
import { launch, temporaryFolder } from "../support/server.js";

const ROOT = resolve(import.meta.dirname, "../..");
const { ARCHIVE = "", CARGO_TARGET_DIR: TARGET = "" } = process.env;
assert.ok(ARCHIVE && TARGET, "`scripts/test install` runs this");
// What is built here is built once.
process.env.CARGO_INCREMENTAL = "0";

describe("the archive", () => {
  const home = temporaryFolder();
  before(() => run(home, "tar", "-xzf", ARCHIVE, "--strip-components=1"));
  const commit = () => run(ROOT, "git", "rev-parse", "HEAD");

  it("has its checksum and the licences", () => {
    run(dirname(ARCHIVE), "sha256sum", "--check", `${basename(ARCHIVE)}.sha256`);
    assert.equal(text(home, "LICENSE"), text(ROOT, "LICENSE"));
    const notices = text(home, "THIRD-PARTY-NOTICES.txt");
    // One is toolcast's alone, one is Ironfang's alone, and one is only for tests.
    assert.match(notices, /^clap_complete .*: MIT/m);
    assert.match(notices, /^mail-parser .*: .*MIT/m);
    assert.doesNotMatch(notices, /^proptest /m);
    assert.match(notices, /Copyright \(c\).* Tokio Contributors/);
  });

  itDoesTheMainJob(home, commit);
  itMakesARustServer(home, () => `path = "${home}/share/toolcast/runtime"`);

  it("runs Ironfang", async () => {
    const { call, version } = await serve(join(home, "bin/ironfang"));
    assert.equal((await call("finance.rule.get", { rule_id: "BR-CO-10" })).id, "BR-CO-10");
    assert.equal(version.commit, commit());
  });
});

describe("cargo install --git", () => {
  // Cargo keeps a clone for each URL, so this one is always the same.
  const [home, repository] = [temporaryFolder(), join(TARGET, "toolcast.git")];
  const url = pathToFileURL(repository).href;
  const commit = () => run(repository, "git", "rev-parse", "HEAD");
  before(() => {
    commitTheWorkingTree(repository);
    run(home, "cargo", "install", "--debug", "--locked", `--git=${url}`, "toolcast", "--root=.");
  });

  itDoesTheMainJob(home, commit);
  itMakesARustServer(home, () => `git = "${url}", rev = "${commit()}"`);
});

/** @type {(home: string, commit: () => string) => void} */
function itDoesTheMainJob(home, commit) {
  it("starts a project, imports an API, builds it and serves it", async () => {
    const [toolcast, project] = [join(home, "bin/toolcast"), temporaryFolder()];
    const api = createServer(({ url }, response) =>
      response.setHeader("content-type", "application/json").end(JSON.stringify({ asked: url })),
    );
    run(project, toolcast, "init", ".");
    run(project, toolcast, "check");
    writeFileSync(join(project, "api.json"), JSON.stringify(description(await listen(api))));
    rmSync(join(project, "catalog.yaml"));
    run(project, toolcast, "import", "api.json", "-o", "catalog.yaml");
    run(project, toolcast, "build");
    assert.match(text(project, "site/docs/mcp.md"), /books_get/);
    assert.ok(existsSync(join(project, "generated/mod.rs")));

    const { call, version } = await serve(toolcast, join(project, "catalog.yaml"));
    assert.deepEqual(await call("books_get", { id: 7 }), { asked: "/books/7" });
    assert.equal(version.commit, commit());
  });
}

/** @type {(home: string, source: () => string) => void} */
function itMakesARustServer(home, source) {
  it("makes a Rust server that builds and answers", async () => {
    const project = join(temporaryFolder(), "greeter");
    run(home, join(home, "bin/toolcast"), "init", project, "--rust");
    assert.ok(text(project, "Cargo.toml").includes(`toolcast-runtime = { ${source()} }`));
    // With these versions and no debug information, what is already compiled is used again.
    copyFileSync(join(ROOT, "Cargo.lock"), join(project, "Cargo.lock"));
    run(project, "cargo", "build", "--config=profile.dev.debug=false");

    const { call } = await serve(join(TARGET, "debug/greeter"));
    assert.deepEqual(await call("greetings_greet", { name: "you" }), { greeting: "Hello, you!" });
  });
}

/**
 * Starts a server, and connects the official client with a token from the same program.
 * @param {string} program
 * @param {string[]} args
 */
async function serve(program, ...args) {
  const data = temporaryFolder();
  const { endpoint } = await launch(program, ["serve", ...args, `--data-dir=${data}`]);
  assert.equal((await fetch(endpoint, { method: "POST" })).status, 401);
  const headers = { authorization: `Bearer ${run(data, program, "token", "--data-dir=.")}` };
  const client = new Client({ name: "install", version: "1" });
  after(() => client.close());
  await client.connect(
    new StreamableHTTPClientTransport(new URL(endpoint), { requestInit: { headers } }),
  );
  /** @type {(name: string, input: Record<string, unknown>) => Promise<any>} */
  const call = async (name, input) =>
    (await client.callTool({ name, arguments: input })).structuredContent;
  return { call, version: await (await fetch(new URL("/version", endpoint))).json() };
}

/**
 * The same files give the same commit, which Cargo has then already built.
 * @param {string} repository
 */
function commitTheWorkingTree(repository) {
  rmSync(repository, { recursive: true, force: true });
  run(ROOT, "git", "init", "--quiet", "--bare", repository);
  const env = { ...process.env, GIT_DIR: repository, GIT_WORK_TREE: ROOT };
  for (const role of ["GIT_AUTHOR", "GIT_COMMITTER"]) {
    const identity = { NAME: "test", EMAIL: "test@example.com", DATE: "2000-01-01T00:00:00Z" };
    Object.entries(identity).forEach(([key, it]) => Object.assign(env, { [`${role}_${key}`]: it }));
  }
  const files = run(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard", "-z");
  const options = { cwd: ROOT, env };
  const add = ["update-index", "--add", "--remove", "-z", "--stdin"];
  execFileSync("git", add, { ...options, input: files });
  execFileSync("git", ["commit", "--no-verify", "--no-gpg-sign", "-qm", "Working tree"], options);
}

/** @param {string} url */
function description(url) {
  const get = {
    operationId: "getBook",
    tags: ["books"],
    summary: "One book.",
    parameters: [{ name: "id", in: "path", required: true, schema: { type: "integer" } }],
    responses: { 200: { description: "The book." } },
  };
  const info = { title: "Library", version: "1" };
  return { openapi: "3.1.0", info, servers: [{ url }], paths: { "/books/{id}": { get } } };
}

/** @type {(cwd: string, program: string, ...args: string[]) => string} */
function run(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
}

/** @type {(folder: string, file: string) => string} */
function text(folder, file) {
  return readFileSync(join(folder, file), "utf8");
}
