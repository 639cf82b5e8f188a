// Times Ironfang's products. scripts/bench runs this, and docs/performance-products.md has the method.

import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { audit } from "./audit.js";
import { render } from "./render.js";
import { rig } from "./rig.js";
import { wide } from "./wide/main.js";

const USAGE = `Usage: scripts/bench products [render|audit|rig|wide]... [OPTIONS]

  --binary PATH    The ironfang to time [default: a release build]
  --rounds N       Render: screenshots after a pause; twice as many go back to back [default: 15]
  --pages N        Audit: the page bound, up to 400 [default: 200]
  --callbacks N    Rig: waits to time, up to 900; a mock gets five times as many calls [default: 500]
  --toolcast PATH  Wide: the toolcast to time [default: a release build]
  --rows N         Wide: the rows in each table of the large store, from 100 [default: 100000]`;

/**
 * @typedef {{ binary: string, toolcast: string }} Binaries
 * @typedef {Binaries & Record<"rounds" | "pages" | "callbacks" | "rows", number>} Options
 */

/** @type {Map<string, (options: Options) => Promise<string>>} */
const PRODUCTS = new Map([
  ["render", render],
  ["audit", audit],
  ["rig", rig],
  ["wide", wide],
]);

const { products, options } = commandLine();
console.log(`${cpus().length} × ${cpus()[0].model}, Node.js ${process.versions.node}.`);
for (const product of products) console.log(`\n${await product(options)}`);

function commandLine() {
  try {
    const { values, positionals } = parseArgs({
      allowPositionals: true,
      options: {
        help: { type: "boolean", short: "h" },
        binary: { type: "string" },
        toolcast: { type: "string" },
        rows: { type: "string", default: "100000" },
        rounds: { type: "string", default: "15" },
        pages: { type: "string", default: "200" },
        callbacks: { type: "string", default: "500" },
      },
    });
    if (values.help) {
      console.log(USAGE);
      process.exit(0);
    }
    const names = positionals.length ? positionals : [...PRODUCTS.keys()];
    return {
      products: names.map((name) => PRODUCTS.get(name) ?? refuse(`there is no product "${name}"`)),
      options: {
        binary: values.binary ?? refuse("--binary is missing"),
        toolcast: values.toolcast ?? refuse("--toolcast is missing"),
        rows: count("rows", values.rows, 1_000_000, 100),
        rounds: count("rounds", values.rounds, 1000),
        pages: count("pages", values.pages, 400),
        callbacks: count("callbacks", values.callbacks, 900),
      },
    };
  } catch (error) {
    return refuse(/** @type {Error} */ (error).message);
  }
}

/**
 * @param {string} option
 * @param {string} text
 * @param {number} most
 */
function count(option, text, most, least = 1) {
  const fits = /^\d+$/.test(text) && least <= Number(text) && Number(text) <= most;
  return fits ? Number(text) : refuse(`--${option} must be from ${least} to ${most}`);
}

/**
 * @param {string} message
 * @returns {never}
 */
function refuse(message) {
  console.error(`error: ${message}\n\n${USAGE}`);
  process.exit(2);
}
