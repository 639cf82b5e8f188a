/**
 * Reads the document. Every string and list is bounded, and is valid Unicode.
 * @param {{html: boolean, text: boolean, metadata: boolean, links: boolean, selectors: string[], limit: number}} wanted
 * @returns {object} A `Capture`.
 */
(wanted) => {
  const MAX_URL = 2048;
  const all = (selector) => [...document.querySelectorAll(selector)];
  const cut = (text, length) => text.slice(0, length).toWellFormed();
  const line = (text, length) => cut((text ?? "").trim().replace(/\s+/g, " "), length);
  const bounded = (text) => ({ value: cut(text, wanted.limit), truncated: text.length > wanted.limit });
  const root = document.documentElement;

  const html = () => {
    const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "";
    return bounded(doctype + (root?.outerHTML ?? ""));
  };

  const metadata = () => {
    const tags = all("meta[content]:is([name], [property])")
      .slice(0, 100)
      .map((tag) => [line(tag.name || tag.getAttribute("property"), 100).toLowerCase(), line(tag.content, 2000)]);
    // Of two tags with one name, the first counts.
    const meta = Object.fromEntries(tags.reverse());
    return {
      title: line(document.title, 2000) || null,
      description: meta.description || null,
      canonical_url: line(document.querySelector("link[rel~=canonical i]")?.href, MAX_URL) || null,
      language: line(root?.lang, 100) || null,
      content_type: document.contentType,
      meta,
    };
  };

  const links = () =>
    [...document.links]
      .filter((link) => link.href.length <= MAX_URL)
      .slice(0, 10000)
      .map((link) => ({ url: cut(link.href), text: line(link.textContent, 200), rel: line(link.rel, 100) }));

  const matches = (selector) => {
    const found = all(selector);
    return { count: found.length, excerpts: found.slice(0, 5).map((it) => cut(it.outerHTML, 300)) };
  };

  return {
    html: wanted.html ? html() : null,
    text: wanted.text ? bounded(document.body?.innerText ?? root?.textContent ?? "") : null,
    metadata: wanted.metadata ? metadata() : null,
    links: wanted.links ? links() : [],
    matches: wanted.selectors.map(matches),
  };
};
