// `token` and `admin`, on a filled store. toolcast has the same code for those that both have.

import assert from "node:assert/strict";
import { copy } from "./seed.js";

/** @param {import("./stored.js").Stage} stage */
export async function commands({ server, real, rows, watch }) {
  /** @param {string} words */
  const run = (words) => server.run(words.split(" "));

  for (const things of [
    "people",
    "organisations",
    "members",
    "clients",
    "connections",
    "api-keys",
    "templates",
    "destinations",
  ]) {
    await watch.command(`\`admin ${things} list\`, every row`, () =>
      assert(run(`admin ${things} list`).split("\n").length > rows + 1),
    );
  }

  /** @type {[string, string, RegExp][]} What the table shows, the rest of the command, its answer. */
  const cases = [
    ["token", "", /^ey/],
    ["admin events", "", /KIND|EVENT/],
    ["admin keys list", "", /\n/],
    ["admin tools list", "", /./],
    ["admin usage show", "", /render\.screenshot/],
    ["admin usage show --org", copy(1), /render\.screenshot/],
    ["admin members set", `${copy(1)} --all`, /is in default/],
    ["admin templates set", `card ${real.html}`, RegExp(real.template_id)],
    ["admin sites list", "", /shop/],
    ["admin sites show", "shop", RegExp(real.site_id)],
    ["admin rules list", "shop", RegExp(real.rule_id)],
    ["admin findings list", "", RegExp(real.finding_id)],
    ["admin findings acknowledge", real.finding_id, /is now acknowledged/],
  ];
  for (const [command, rest, answer] of cases) {
    await watch.command(`\`${command}\``, () =>
      assert.match(run(`${command} ${rest}`.trim()), answer),
    );
  }
}
