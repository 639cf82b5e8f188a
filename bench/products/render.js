// Screenshots through the server, beside Playwright on the same Chromium program.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import playwright from "../../interop/node_modules/playwright-core/index.js";
import { percentile, table, timeBackToBack } from "./figures.js";
import { send, startSite } from "./http.js";
import { checkPicture, servePage, VIEWPORT } from "./page.js";
import { startServer } from "./server.js";

const CONCURRENCY = 2;
const PAUSE_MS = 250;
const POLL_MS = 5;
const STAGES = ["Until the page is asked for", "Load and capture", "Poll and download"];

/**
 * @typedef {object} Camera
 * @property {(url: string) => Promise<Buffer>} shoot From the request to the picture's bytes.
 * @property {() => Promise<unknown>} [close] What is left to do once the picture is in hand.
 * @typedef {{ name: string, open: () => Promise<Camera> }} Contender
 */

/** @param {import("./main.js").Options} options */
export async function render({ binary, rounds }) {
  const program = findChromium();
  /** @type {Map<string | undefined, number>} When each path was asked for. */
  const asked = new Map();
  using site = await startSite((request, response) => {
    asked.set(request.url, Date.now());
    return servePage(request, response);
  });
  await using server = await startServer(binary, [
    `--chromium=${program}`,
    `--render-concurrency=${CONCURRENCY}`,
    "--host-rate-limit=0",
  ]);
  await using browser = await playwright.chromium.launch({
    executablePath: program,
    // As the server runs it.
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  /** @type {Map<string, number[]>} */
  const stages = new Map();
  const contenders = [ironfang(server.call, asked, stages), fresh(browser), openedAhead(browser)];

  let pages = 0;
  /** @param {Contender} contender */
  async function take({ open }, pause = 0) {
    const number = ++pages;
    const camera = await open();
    if (pause) await sleep(pause);
    const started = performance.now();
    const png = await camera.shoot(`${site.origin}/${number}`);
    const ms = performance.now() - started;
    await camera.close?.();
    return { number, png, ms };
  }

  /** @typedef {Awaited<ReturnType<typeof take>>[]} Shots */
  /** @param {Shots} shots */
  const check = (shots) => shots.forEach(({ png, number }) => checkPicture(png, number));
  for (const contender of contenders) check([await take(contender), await take(contender)]);

  const paused = contenders.map(() => /** @type {Shots} */ ([]));
  for (let round = 0; round < rounds; round++) {
    for (const [at, contender] of contenders.entries()) {
      paused[at].push(await take(contender, PAUSE_MS));
    }
  }

  const rows = [];
  for (const [at, contender] of contenders.entries()) {
    /** @type {Shots} */
    const rushed = [];
    await sleep(PAUSE_MS);
    const work = async () => rushed.push(await take(contender));
    const seconds = await timeBackToBack(rounds * CONCURRENCY, CONCURRENCY, work);
    check([...paused[at], ...rushed]);
    const times = paused[at].map(({ ms }) => ms);
    rows.push([
      contender.name,
      ...[0.5, 0.9].map((share) => percentile(times, share).toFixed(0)),
      (rushed.length / seconds).toFixed(1),
      (rushed[0].png.length / 1024).toFixed(0),
    ]);
  }
  const subject = `Render, on ${basename(program)} ${browser.version()}`;
  const splits = paused[0].map(({ number }) => stages.get(`/${number}`) ?? assert.fail());
  const medians = STAGES.map((_, at) =>
    percentile(
      splits.map((split) => split[at]),
      0.5,
    ),
  );
  return [
    table([subject, "Median ms", "p90 ms", "Screenshots/s", "PNG KiB"], rows),
    table(["Ironfang's time", ...STAGES], [["Median ms", ...medians]]),
  ].join("\n\n");
}

/**
 * @param {import("./server.js").Call} call
 * @param {Map<string | undefined, number>} asked
 * @param {Map<string, number[]>} stages Takes the length of each stage, by path.
 * @returns {Contender}
 */
function ironfang(call, asked, stages) {
  /** @param {string} url */
  async function shoot(url) {
    const sent = Date.now();
    let job = await call("render.screenshot.create", { url, ...VIEWPORT });
    while (!job.finished_at) {
      await sleep(POLL_MS);
      job = await call("render.job.get", { job_id: job.job_id });
    }
    assert.partialDeepStrictEqual(job, { status: "succeeded", cached: false });
    const { body } = await send(job.result.url);
    const path = new URL(url).pathname;
    const finished = Date.parse(job.finished_at);
    const loading = asked.get(path) ?? assert.fail("the page was never asked for");
    stages.set(path, [loading - sent, finished - loading, Date.now() - finished]);
    return body;
  }
  return { name: "Ironfang", open: async () => ({ shoot }) };
}

/**
 * @param {import("../../interop/node_modules/playwright-core/index.js").Browser} browser
 * @returns {Contender}
 */
function openedAhead(browser) {
  async function open() {
    const context = await browser.newContext({ viewport: VIEWPORT });
    const page = await context.newPage();
    /** @param {string} url */
    async function shoot(url) {
      await page.goto(url);
      return page.screenshot();
    }
    return { shoot, close: () => context.close() };
  }
  return { name: "Playwright, context opened ahead", open };
}

/**
 * Opens its context only when the request comes.
 * @param {Parameters<typeof openedAhead>[0]} browser
 * @returns {Contender}
 */
function fresh(browser) {
  async function open() {
    /** @type {Camera | undefined} */
    let camera;
    /** @param {string} url */
    async function shoot(url) {
      camera = await openedAhead(browser).open();
      return camera.shoot(url);
    }
    return { shoot, close: async () => camera?.close?.() };
  }
  return { name: "Playwright", open };
}

/** The program that the server would choose. */
function findChromium() {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const found = ["chromium-headless-shell", "chrome-headless-shell", "chromium", "chromium-browser"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(existsSync);
  return found ?? assert.fail("there is no Chromium on PATH");
}
