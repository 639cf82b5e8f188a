/**
 * Whether the document has changed since the last call.
 * @param {boolean} wholePage Whether to load what would wait for the reader to scroll.
 * @returns {Promise<boolean>}
 */
async (wholePage) => {
  if (wholePage) {
    for (const lazy of document.querySelectorAll("img[loading=lazy], iframe[loading=lazy]")) {
      lazy.loading = "eager";
    }
  }
  if (!globalThis.watch) {
    const watch = (globalThis.watch = { changed: false });
    const everything = { subtree: true, childList: true, attributes: true, characterData: true };
    new MutationObserver(() => (watch.changed = true)).observe(document, everything);
  }
  // Scripts that wait for a frame, or for an element to come into view, need one to be drawn.
  if (document.scripts.length > 0) await new Promise(requestAnimationFrame);
  const { changed } = globalThis.watch;
  globalThis.watch.changed = false;
  return changed;
};
