import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { describe, it } from "node:test";
import { OWNER, startGitea } from "./support/gitea.js";
import { connect, importCatalog } from "./support/imported.js";
import { HELD_OUT, REQUESTS } from "./support/requests.js";

const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

const gitea = await startGitea();
const catalog = await importCatalog(gitea);

describe("a catalog as it was imported", async () => {
  const { tools, call, output, failure } = await connect(catalog, gitea);

  /**
   * Creates a repository, and returns the arguments that name it.
   * @param {string} name
   */
  async function repository(name) {
    const created = await output("repository_create_current_user_repo", { name, private: true });
    assert.partialDeepStrictEqual(created, { full_name: `${OWNER}/${name}`, private: true });
    return { owner: OWNER, repo: name };
  }

  it("lists a tool for every operation", async () => {
    /** @type {any} */
    const { paths } = await (await fetch(`${gitea.origin}/swagger.v1.json`)).json();
    assert.equal(tools.length, Object.values(paths).flatMap(Object.keys).length);
  });

  it("creates a repository and an issue", async () => {
    const where = await repository("issues");
    const issue = { title: 'Zürich & "東京"', body: "One line\nand another" };
    const { number } = await output("issue_create", { ...where, ...issue });
    const found = await output("issue_get", { ...where, index: number });
    assert.partialDeepStrictEqual(found, { ...issue, state: "open", user: { login: OWNER } });
  });

  it("pages through a list by following next_page", async () => {
    const where = await repository("pages");
    for (const title of "abcde") await output("issue_create", { ...where, title });
    const pages = [];
    let next = {};
    while (next && pages.length < 5) {
      const page = await output("issue_list", { ...where, limit: 2, ...next });
      assert.equal(page.total_count, 5);
      pages.push(page.result.map((/** @type {{ title: string }} */ issue) => issue.title));
      next = page.next_page;
    }
    assert.deepEqual(
      pages.map((titles) => titles.length),
      [2, 2, 1],
    );
    assert.deepEqual(pages.flat().sort(), [..."abcde"]);
  });

  it("uploads an attachment", async () => {
    const where = await repository("attachments");
    const { number } = await output("issue_create", { ...where, title: "It crashes" });
    const uploaded = await output("issue_create_attachment", {
      ...where,
      index: number,
      attachment: { name: "core dümp.bin", base64: EVERY_BYTE.toString("base64") },
    });
    assert.partialDeepStrictEqual(uploaded, { name: "core dümp.bin", size: EVERY_BYTE.length });
    const stored = await fetch(`${gitea.origin}/attachments/${uploaded.uuid}`, {
      headers: { authorization: `token ${gitea.token}` },
    });
    assert.deepEqual(Buffer.from(await stored.arrayBuffer()), EVERY_BYTE);
  });

  it("downloads files byte for byte", async (t) => {
    const where = await repository("files");
    /** @type {[string, string, Buffer][]} */
    const files = [
      ["data/every byte.bin", "resource", EVERY_BYTE],
      ["docs/Zürich #1.txt", "text", Buffer.from("\uFEFF東京\r\n\tends in a space \n\n")],
      ["spaced.json", "text", Buffer.from('{ "b": 1.10,\n  "a": 1 }\n')],
      ["latin-1.txt", "resource", Buffer.from("Un café à Zürich, s'il vous plaît.\n", "latin1")],
      ["long.txt", "resource", Buffer.from("More than a result may hold.\n".repeat(4000))],
    ];
    await output("repository_change_files", {
      ...where,
      files: files.map(([path, , bytes]) => ({
        operation: "create",
        path,
        content: bytes.toString("base64"),
      })),
    });
    for (const [filepath, type, bytes] of files) {
      await t.test(filepath, async () => {
        const [block] = (await call("repository_get_raw_file", { ...where, filepath })).content;
        assert.equal(block.type, type);
        const got =
          type === "text" ? Buffer.from(block.text) : Buffer.from(block.resource.blob, "base64");
        assert.deepEqual(got, bytes);
      });
    }
  });

  it("says what was not found", async () => {
    const error = await failure("user_get", { username: "stranger" });
    assert.partialDeepStrictEqual(error, { error: "not_found", status: 404, retryable: false });
    assert.match(error.body.message, /does not exist.*stranger/);
  });

  it("says why Gitea refused a value", async () => {
    const error = await failure("repository_create_current_user_repo", { name: "two words" });
    assert.partialDeepStrictEqual(error, { error: "upstream_rejected", status: 422 });
    assert.match(error.body.message, /\[Name\]: AlphaDashDot/);
  });

  it("refuses a misspelt enum value itself, and lists the right ones", async () => {
    // There is no such repository, so a call that reached Gitea would be a 404.
    const error = await failure("issue_list", { owner: OWNER, repo: "none", state: "opne" });
    assert.partialDeepStrictEqual(error, {
      error: "invalid_arguments",
      fields: [{ field: "state" }],
    });
    assert.match(error.message, /closed.*open.*all/);
  });
});

describe("the same catalog in search mode", async () => {
  const searchable = catalog.replace(/\.yaml$/, "-search.yaml");
  writeFileSync(
    searchable,
    readFileSync(catalog, "utf8").replace(/^server:\n/m, "$&  search: true\n"),
  );
  const { tools, output } = await connect(searchable, gitea);

  /**
   * The first five tools for a request.
   * @param {string} query
   * @returns {Promise<{ name: string }[]>}
   */
  const search = async (query) => (await output("search_tools", { query, limit: 5 })).tools;

  it("lists five tools", () => assert.equal(tools.length, 5));

  /** @type {[string, import("./support/requests.js").Requests, number][]} */
  const sets = [
    ["plain", REQUESTS, 9],
    ["held-out", HELD_OUT, 15],
  ];
  for (const [kind, requests, needed] of sets) {
    const count = Object.keys(requests).length;
    it(`has the right tool in the first five for ${needed} of ${count} ${kind} requests`, async (t) => {
      const missed = [];
      for (const [request, right] of Object.entries(requests)) {
        if (!(await search(request)).some(({ name }) => right.includes(name))) missed.push(request);
      }
      const score = `found ${count - missed.length}, missed ${JSON.stringify(missed)}`;
      t.diagnostic(score);
      assert.ok(count - missed.length >= needed, score);
    });
  }

  it("describes and calls a tool that it found", async () => {
    const [name] = REQUESTS["make a new repo"];
    assert.partialDeepStrictEqual(await search("make a new repo"), [{ name }]);
    const { call_with, inputSchema } = await output("describe_tool", { name });
    assert.deepEqual([call_with, inputSchema.required], ["call_write_tool", ["name"]]);
    const created = await output(call_with, { name, arguments: { name: "found" } });
    assert.equal(created.full_name, `${OWNER}/found`);
  });
});
