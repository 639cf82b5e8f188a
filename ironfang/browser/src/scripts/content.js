/**
 * The visible content as plain HTML for the Markdown converter, with absolute links. The converter
 * recurses, so the depth is bounded here.
 * @param {number} limit The most characters to give.
 * @returns {{value: string, truncated: boolean}}
 */
(limit) => {
  const MAX_DEPTH = 48;
  const KEPT = /^(a|b|blockquote|br|caption|code|em|h[1-6]|hr|i|img|li|ol|p|pre|strong|t(able|body|d|h|head|r)|ul)$/;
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

  let html = "";
  const pending = [{ node: document.body ?? document.documentElement, depth: 0 }];
  while (pending.length > 0 && html.length <= limit) {
    const { node, depth, end } = pending.pop();
    if (end) html += end;
    if (node instanceof Text) html += escape(node.data);
    if (!(node instanceof Element) || SKIPPED.test(node.localName)) continue;
    const { display, visibility } = getComputedStyle(node);
    if (display === "none" || visibility === "hidden") continue;

    const isInline = /^(inline|contents)/.test(display);
    const tag = depth < MAX_DEPTH && (KEPT.test(node.localName) ? node.localName : !isInline && "div");
    if (tag) html += `<${tag}${attributes(node)}>`;
    if (tag && !VOID.test(tag)) pending.push({ end: `</${tag}>` });
    for (const child of children(node).reverse()) pending.push({ node: child, depth: depth + (tag ? 1 : 0) });
  }
  return { value: html.slice(0, limit).toWellFormed(), truncated: html.length > limit };
};
