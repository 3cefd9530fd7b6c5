// Runs on the owner's site. It carries a referral and the source into each form or frame marked
// `data-waitlist`, solves the captcha, sizes frames and loads <waitlist-form>.

(() => {
  // The server fills this in. A copy in a cache, or a module, cannot tell where it came from.
  const ownUrl = "EMBED_SCRIPT_URL";
  // Each snippet on a page has its own script tag, and only the first needs to run.
  if (Symbol.for(ownUrl) in window) return;
  Reflect.set(window, Symbol.for(ownUrl), true);

  // Our own name for a friend's code, and those in links from tools that lists are imported from.
  const NAMES_A_CODE = /^(ref[_-]?(id|code)?|referral[_-]?(code)?|kid|r|via)$/i;
  // Only the server can tell a friend's code from `?ref=producthunt`, so it gets the latest few.
  const CODES_KEPT = 8;
  const CARRIED = ["utm_source", "utm_medium", "utm_campaign", "utm_term", "utm_content", "referrer"];
  const STORAGE_KEY = "waitlist-arrival";
  const KEPT_FOR_MS = 30 * 24 * 60 * 60 * 1000;

  /**
   * Reads how the visitor came from this page's URL, and fills gaps from an earlier page's.
   * @param {boolean} [isNewVisitor] After "Not you?", the earlier pages were someone else's.
   */
  function recallArrival(isNewVisitor) {
    /** @type {Record<string, string>} */
    let fields = {};
    // Some sites add `?utm_source=x` to a link that has its query already.
    const query = new URLSearchParams(location.search.slice(1).replaceAll("?", "&"));
    /** @type {[string, string][]} */
    let codes = [...query].filter(([name, code]) => NAMES_A_CODE.test(name) && code);
    for (const name of CARRIED) {
      const value = query.get(name);
      if (value) fields[name] = value;
    }
    const referrer = document.referrer && new URL(document.referrer).hostname;
    const seenBefore = Object.keys(fields).length + codes.length === 0 && (!referrer || referrer === location.hostname);
    try {
      if (isNewVisitor) localStorage.removeItem(STORAGE_KEY);
      const kept = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "null");
      if (kept && Date.now() - kept.at < KEPT_FOR_MS) {
        fields = { ...kept.fields, ...fields };
        /** @type {[string, string][]} */
        const earlier = kept.codes ?? [];
        codes = [...codes, ...earlier.filter(([, code]) => codes.every(([, known]) => known !== code))].slice(0, CODES_KEPT);
      }
      if (referrer && referrer !== location.hostname) fields.referrer ??= referrer;
      if (!seenBefore) localStorage.setItem(STORAGE_KEY, JSON.stringify({ at: Date.now(), fields, codes }));
    } catch {
      // Without storage, this page's own address is all that there is.
    }
    return [...codes, ...Object.entries(fields)];
  }

  const arrival = recallArrival();
  addEventListener("waitlist:forget", () => arrival.splice(0, Infinity, ...recallArrival(true)));

  /** A page counts as one view of a product, however many snippets it has. */
  const viewed = new Set();

  /** @param {HTMLFormElement} form */
  async function adoptForm(form) {
    // The fields are added at submission, since a framework that renders the form again would drop hidden ones.
    form.addEventListener("formdata", ({ formData }) => {
      for (const [name, value] of arrival) {
        if (NAMES_A_CODE.test(name)) formData.append(name, value);
        else formData.set(name, value);
      }
    });
    import(new URL("views.js", ownUrl).href).then(({ countForm }) => countForm(form, arrival, viewed), () => {});
    // A form that is sent without a solution passes through our own page for one.
    if (!isSecureContext) return;
    /** @type {typeof import("./captcha.js")} */
    const { guard } = await import(new URL("captcha.js", ownUrl).href);
    guard(form, new URL("../v1/waitlist/challenge", ownUrl));
  }

  /** @param {HTMLIFrameElement} frame */
  async function adoptFrame(frame) {
    /** @type {typeof import("./frame-parent.js")} */
    const { talkTo } = await import(new URL("frame-parent.js", ownUrl).href);
    talkTo(frame, arrival, viewed);
  }

  const adopted = new WeakSet();
  let hasElement = false;

  /** @param {Event} [click] */
  async function defineElement(click) {
    hasElement = true;
    try {
      // A browser asks only once for a module's URL, so a retry after a click needs a new one.
      /** @type {typeof import("./form.js")} */
      const { define } = await import(new URL(click ? `form.js?${Date.now()}` : "form.js", ownUrl).href);
      define(arrival, viewed);
      if (click?.target instanceof HTMLElement) click.target.click();
    } catch {
      for (const element of document.querySelectorAll("waitlist-form")) element.addEventListener("click", defineElement, { once: true });
    }
  }

  function adoptNewElements() {
    if (!hasElement && document.querySelector("waitlist-form")) defineElement();
    for (const element of document.querySelectorAll("[data-waitlist]")) {
      if (adopted.has(element)) continue;
      adopted.add(element);
      if (element instanceof HTMLFormElement) adoptForm(element);
      if (element instanceof HTMLIFrameElement) adoptFrame(element);
    }
  }

  adoptNewElements();
  // A single-page app adds its form after this script has run.
  new MutationObserver(adoptNewElements).observe(document.documentElement, { childList: true, subtree: true });
})();
