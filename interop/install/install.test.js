// Each way to install does the main job, in folders outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  existsSync,
  globSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { createServer } from "node:http";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { after, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { listen } from "../oauth/support/loopback.js";
import { launch, temporaryFolder } from "../support/server.js";

const ROOT = resolve(import.meta.dirname, "../..");
const { ARCHIVE = "", CARGO_TARGET_DIR: TARGET = "" } = process.env;
assert.ok(ARCHIVE && TARGET, "`scripts/test install` runs this");

// Only the dependencies that are built here can be used again, and the rest is large.
process.env.CARGO_INCREMENTAL = "0";
after(() => {
  const built = globSync("debug/deps/{lib,}{toolcast,greeter}*", { cwd: TARGET });
  for (const path of built.map((it) => join(TARGET, it))) {
    if (statSync(path).mtimeMs > performance.timeOrigin) rmSync(path);
  }
});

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
  const [home, repository] = [temporaryFolder(), temporaryFolder()];
  after(() => forgetClones(repository));
  const url = pathToFileURL(repository).href;
  const commit = () => run(repository, "git", "rev-parse", "HEAD");
  before(() => {
    commitTheWorkingTree(repository);
    // Cargo would reuse the workspace's crates from any earlier commit. A new wrapper is part of
    // their hash, and not of their dependencies'.
    const wrapper = join(home, "wrapper");
    writeFileSync(wrapper, `#!/bin/sh\nexec "$@"\n`, { mode: 0o755 });
    const install = ["install", "--debug", "--locked", `--git=${url}`, "toolcast", "--root=."];
    run(home, "env", `RUSTC_WORKSPACE_WRAPPER=${wrapper}`, "cargo", ...install);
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

/** @param {string} repository */
function commitTheWorkingTree(repository) {
  run(repository, "git", "init", "--quiet", "--bare");
  const options = { cwd: ROOT, env: { ...process.env, GIT_DIR: repository, GIT_WORK_TREE: ROOT } };
  const input = run(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard", "-z");
  execFileSync("git", ["update-index", "--add", "--remove", "-z", "--stdin"], {
    ...options,
    input,
  });
  const commit = "-c user.name=test -c user.email=test@example.com commit -qnm test --no-gpg-sign";
  execFileSync("git", commit.split(" "), options);
}

/** @param {string} repository */
function forgetClones(repository) {
  const cargo = process.env.CARGO_HOME ?? join(homedir(), ".cargo");
  for (const clone of globSync(`git/{db,checkouts}/${basename(repository)}-*`, { cwd: cargo })) {
    rmSync(join(cargo, clone), { recursive: true });
  }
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
