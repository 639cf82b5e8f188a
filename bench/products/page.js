// The page that is photographed. Its number sets its colour, so a stale picture is noticed.

import assert from "node:assert/strict";
import { inflateSync } from "node:zlib";

export const VIEWPORT = { width: 1280, height: 800 };

const STYLE = `body { margin: 0; font: 16px/1.5 sans-serif }
h1 { margin: 0; padding: 32px; color: white }
main { display: grid; grid-template-columns: repeat(4, 1fr); gap: 24px; padding: 32px }
article { padding: 16px; border: 1px solid #ccc; border-radius: 8px }`;

const CARD = `<article><img src="/icon.svg" width="48" height="48" alt=""><h2>A product</h2>
<p>Two or three lines of text about it, as a shop's front page would have.</p></article>`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2">
<circle cx="1" cy="1" r="1" fill="teal"/></svg>`;

/** @param {number} number */
const colour = (number) => [number % 256, (number >> 8) % 256, 128];

/** @type {import("node:http").RequestListener} */
export function servePage({ url = "" }, response) {
  /** @type {(type: string, body: string) => void} */
  const answer = (type, body) => response.setHeader("content-type", type).end(body);
  if (url === "/style.css") return answer("text/css", STYLE);
  if (url === "/icon.svg") return answer("image/svg+xml", ICON);
  const number = Number(url.slice(1));
  answer(
    "text/html",
    `<!doctype html><title>Shop</title><link rel="stylesheet" href="/style.css">
<h1 style="background: rgb(${colour(number)})">Page ${number}</h1><main>${CARD.repeat(12)}</main>`,
  );
}

/**
 * Checks a PNG's size, and its first pixel, which no row filter changes.
 * @param {Buffer} png
 * @param {number} number The page that it must show.
 */
export function checkPicture(png, number) {
  assert.equal(png.toString("latin1", 1, 4), "PNG");
  assert.deepEqual({ width: png.readUInt32BE(16), height: png.readUInt32BE(20) }, VIEWPORT);
  const data = [];
  for (let at = 8; at < png.length; at += png.readUInt32BE(at) + 12) {
    if (png.toString("latin1", at + 4, at + 8) !== "IDAT") continue;
    data.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
  }
  assert.deepEqual([...inflateSync(Buffer.concat(data)).subarray(1, 4)], colour(number));
}
