/**
 * Hides what was asked for, and ends the animations that would end.
 * @param {{selectors: string[], hide: string[], banners: boolean}} options
 * @returns {number[]} The positions of the `selectors` that are not valid.
 */
({ selectors, hide, banners }) => {
  const KNOWN_BANNERS = `
    #onetrust-consent-sdk, #CybotCookiebotDialog, #CybotCookiebotDialogBodyUnderlay, #didomi-host,
    #usercentrics-root, #usercentrics-cmp-ui, #qc-cmp2-container, #truste-consent-track,
    #iubenda-cs-banner, #cmplz-cookiebanner-container, #cookie-law-info-bar, #cookiescript_injected,
    #axeptio_overlay, #tarteaucitronRoot, #hs-eu-cookie-confirmation, #BorlabsCookieBox, #cmpwrapper,
    #cc-main, #klaro, [id^=sp_message_container], .fc-consent-root, .osano-cm-window, .cc-window,
    .cky-consent-container, .cky-overlay, .truste_overlay, .truste_box_overlay, .govuk-cookie-banner,
    #cookie-banner, .cookie-banner, #cookie-consent, .cookie-consent, #cookie-notice, .cookie-notice`;
  const TOPIC = /cookie|consent|gdpr/i;
  const ANSWER = /\b(accept|agree|allow|reject|decline|got it|ok(ay)?\b|akzept|zustimm|acept|accett|aceit)/i;

  const all = (selector, root = document) => [...root.querySelectorAll(selector)];
  const force = (element, name, value) => element.style?.setProperty(name, value, "important");
  const conceal = (element) => force(element, "display", "none");

  const asksForConsent = (element) =>
    element.innerText?.length < 3000 &&
    TOPIC.test(element.innerText) &&
    !element.querySelector("main") &&
    all("button, a, input, [role=button]", element).some((it) => ANSWER.test(it.innerText || it.value));

  const isBackdrop = (element) => {
    const { width, height } = element.getBoundingClientRect();
    const covers = width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
    const isEmpty = element.localName === "div" && !element.innerText.trim();
    return covers && isEmpty && getComputedStyle(element).zIndex > 0;
  };

  const hideBanners = () => {
    const floating = all("body *").filter(
      (it) => it.matches("dialog[open]") || /fixed|sticky/.test(getComputedStyle(it).position),
    );
    const found = [...all(`body :is(${KNOWN_BANNERS})`), ...floating.filter(asksForConsent)];
    if (found.length === 0) return;
    found.forEach(conceal);
    floating.filter(isBackdrop).forEach(conceal);
    for (const root of all("html, body")) {
      const { overflowY, position } = getComputedStyle(root);
      if (/hidden|clip/.test(overflowY)) force(root, "overflow", "visible");
      if (position === "fixed") force(root, "position", "static");
    }
  };

  const invalid = selectors.flatMap((selector, index) => {
    try {
      document.createDocumentFragment().querySelector(selector);
      return [];
    } catch {
      return [index];
    }
  });
  if (invalid.length > 0) return invalid;

  hide.flatMap((selector) => all(selector)).forEach(conceal);
  if (banners) hideBanners();
  for (const animation of document.getAnimations()) {
    const ends = Number.isFinite(animation.effect?.getComputedTiming().endTime);
    if (ends && animation.playState === "running" && animation.playbackRate !== 0) animation.finish();
  }
  return [];
};
