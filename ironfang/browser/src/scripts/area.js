/**
 * The place in the document of the first visible match, or of the whole page. Empty if there is none.
 * @param {string | null} selector
 * @returns {{x: number, y: number, width: number, height: number}}
 */
(selector) => {
  if (selector === null) {
    const heights = [document.documentElement, document.body].map((root) => root?.scrollHeight ?? 0);
    return { x: 0, y: 0, width: innerWidth, height: Math.max(innerHeight, ...heights) };
  }
  for (const element of document.querySelectorAll(selector)) {
    const box = element.getBoundingClientRect();
    const x = Math.max(0, Math.round(box.left + scrollX));
    const y = Math.max(0, Math.round(box.top + scrollY));
    const width = Math.round(box.right + scrollX) - x;
    const height = Math.round(box.bottom + scrollY) - y;
    if (width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true })) {
      return { x, y, width, height };
    }
  }
  return { x: 0, y: 0, width: 0, height: 0 };
};
