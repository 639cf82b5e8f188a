// @ts-check
// Adds the filter and the copy buttons. The page is complete without them.

const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const noMatch = /** @type {HTMLElement} */ (document.getElementById("no-match"));
const links = new Map(
  [...document.querySelectorAll("nav a")].map((link) => [link.getAttribute("href"), link]),
);
const entries = [...document.querySelectorAll("section")].map((section) => ({
  section,
  level: Number(section.dataset.level),
  // Field tables are left out, or common words would match every tool.
  text: [...section.querySelectorAll(":scope > :not(details)")]
    .map((child) => child.textContent)
    .join(" ")
    .toLowerCase(),
}));

/** Shows the sections that hold every word of the filter, and the headings above them. */
function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  let nextShownLevel = 0;
  for (const { section, level, text } of [...entries].reverse()) {
    const shown = level < nextShownLevel || words.every((word) => text.includes(word));
    if (shown) nextShownLevel = level;
    section.hidden = !shown;
    links.get(`#${section.id}`)?.toggleAttribute("hidden", !shown);
  }
  noMatch.hidden = nextShownLevel > 0;
}

/** @param {Element} code */
function addCopyButton(code) {
  const button = document.createElement("button");
  button.textContent = "Copy";
  button.ariaLive = "polite";
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText((code.textContent ?? "").trim());
      button.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(code);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
  code.after(button);
}

filter.hidden = false;
filter.addEventListener("input", () => {
  applyFilter();
  scrollTo(0, 0);
});
// A link may lead to a section that the filter hides.
addEventListener("hashchange", () => {
  const target = document.getElementById(location.hash.slice(1));
  if (!target?.hidden) return;
  filter.value = "";
  applyFilter();
  target.scrollIntoView();
});
document.querySelectorAll("pre > code").forEach(addCopyButton);
