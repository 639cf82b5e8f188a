/**
 * The visible content as plain HTML for the Markdown converter, with absolute links. The converter
 * recurses, so the depth is bounded here.
 * @param {number} limit The most characters to give.
 * @returns {{value: string, truncated: boolean}}
 */
(limit) => {
  const MAX_DEPTH = 48;
  const MAX_COLUMNS = 256;
  const KEPT = /^(a|b|blockquote|br|code|del|em|h[1-6]|hr|i|img|li|ol|p|s|strike|strong|sub|sup|ul)$/;
  const SKIPPED = /^(audio|canvas|head|iframe|noscript|object|script|select|style|svg|textarea|video)$/;
  const VOID = /^(br|hr|img)$/;

  const escape = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
  const attributes = (element) => {
    const address = (url) => (/^(https?|mailto|tel):/.test(url) && URL.canParse(url) ? url : "");
    const kept = {
      a: { href: address(element.href) },
      img: { src: address(element.src), alt: element.alt },
      ol: { start: element.start },
    };
    return Object.entries(kept[element.localName] ?? {})
      .map(([name, value]) => (value ? ` ${name}="${escape(String(value))}"` : ""))
      .join("");
  };
  const children = (element) => {
    const slotted = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
    return slotted.length > 0 ? slotted : [...(element.shadowRoot ?? element).childNodes];
  };

  const isShown = (element) => {
    const { display, visibility } = getComputedStyle(element);
    return display !== "none" && visibility !== "hidden";
  };

  // Markdown has only an even grid under one header row. A table that lays out a page gives null.
  const grid = (table) => {
    const rows = [...table.rows].filter((row) => isShown(row) && isShown(row.parentElement));
    const places = rows.map(() => []);
    rows.forEach((row, top) => {
      let left = 0;
      for (const cell of [...row.cells].filter((it) => getComputedStyle(it).display !== "none")) {
        while (places[top][left] !== undefined) left += 1;
        const spanned = places.slice(top, top + (cell.rowSpan || rows.length));
        for (const line of spanned) line[left] = cell;
        const right = Math.min(left + cell.colSpan, MAX_COLUMNS);
        for (left += 1; left < right; left += 1) for (const line of spanned) line[left] = null;
      }
    });
    const width = places.reduce((most, line) => Math.max(most, line.length), 0);
    const isLayout = rows.length < 2 || width < 2 || width > MAX_COLUMNS || table.role === "presentation";
    if (isLayout || table.querySelector("table")) return null;
    const row = (line, tag) => [
      "<tr>",
      ...Array.from({ length: width }, (_, at) => [`<${tag}>`, line[at] ?? "", `</${tag}>`]).flat(),
      "</tr>",
    ];
    const isHeader = (cell) => cell.localName === "th" || cell.textContent.trim() === "";
    const hasHeader = rows[0].parentElement === table.tHead || [...rows[0].cells].every(isHeader);
    const header = row(hasHeader ? places.shift() : [], "th");
    const body = places.flatMap((line) => row(line, "td"));
    return [table.caption ?? "", "<table><thead>", header, "</thead><tbody>", body, "</tbody></table>"].flat();
  };

  // What an element is written as: markup, and the nodes within it.
  const parts = (element, isTooDeep) => {
    if (isTooDeep) return children(element);
    if (element.localName === "pre") return [`<pre><code>${escape(element.innerText ?? "")}</code></pre>`];
    const cells = element instanceof HTMLTableElement && grid(element);
    if (cells) return cells;
    const isInline = /^(inline|contents)/.test(getComputedStyle(element).display);
    const tag = KEPT.test(element.localName) ? element.localName : !isInline && "div";
    if (!tag) return children(element);
    return [`<${tag}${attributes(element)}>`, ...children(element), VOID.test(tag) ? "" : `</${tag}>`];
  };

  let html = "";
  const pending = [{ part: document.body ?? document.documentElement, depth: 0 }];
  while (pending.length > 0 && html.length <= limit) {
    const { part, depth } = pending.pop();
    if (typeof part === "string") html += part;
    if (part instanceof Text) html += escape(part.data);
    if (!(part instanceof Element) || SKIPPED.test(part.localName) || !isShown(part)) continue;
    const within = parts(part, depth >= MAX_DEPTH);
    const inner = depth + (typeof within.at(-1) === "string" ? 1 : 0);
    for (const next of within.reverse()) pending.push({ part: next, depth: inner });
  }
  return { value: html.slice(0, limit).toWellFormed(), truncated: html.length > limit };
};
