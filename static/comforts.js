// What our pages and <waitlist-form> both do for a visitor.

/** @typedef {Document | ShadowRoot} Root */

/**
 * @template {Element} T
 * @param {Root} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
export function all(root, selector, type) {
  return [...root.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
}

/** @param {Root} root */
function offerCopying(root) {
  for (const button of all(root, "button[data-copy]", HTMLButtonElement)) {
    const source = root.getElementById(button.dataset.copy ?? "");
    if (!(source instanceof HTMLInputElement || source instanceof HTMLTextAreaElement)) continue;
    const label = button.textContent;
    button.hidden = !navigator.clipboard;
    button.addEventListener("click", async () => {
      source.select();
      try {
        await navigator.clipboard.writeText(source.value);
      } catch {
        // The text is left selected, for copying by hand.
        return;
      }
      button.textContent = button.dataset.copied ?? "";
      setTimeout(() => (button.textContent = label), 2000);
    });
  }
}

/** @param {Root} root */
function offerShareSheet(root) {
  for (const button of all(root, "button[data-share]", HTMLButtonElement)) {
    button.hidden = !navigator.share;
    button.addEventListener("click", () => {
      // It rejects when the person closes the sheet, which needs no answer.
      navigator.share({ url: button.dataset.share, text: button.dataset.message }).catch(() => {});
    });
  }
}

/** @param {Root} root */
function suggestDomains(root) {
  for (const input of all(root, "input[data-suggest]", HTMLInputElement)) {
    const { form } = input;
    const [fix, keep] = input.parentElement?.querySelectorAll("button") ?? [];
    if (!form || !fix || !keep) continue;
    // The address that may be sent with no more asking.
    let settled = input.value;
    let isWaiting = false;
    let pause = 0;
    const suggest = async () => {
      const address = input.value;
      const [name, typed] = address.split("@");
      if (!typed?.includes(".")) return;
      /** @type {{domain?: string | null}} */
      const { domain } = await fetch(`${input.dataset.suggest}?domain=${encodeURIComponent(typed)}`)
        .then((response) => response.json())
        .catch(() => ({}));
      if (address !== input.value) return;
      if (!domain) settled = address;
      fix.value = `${name}@${domain}`;
      fix.textContent = fix.dataset.question?.replace("{}", domain ?? "") ?? "";
      fix.hidden = !domain;
    };
    const send = () => {
      fix.hidden = keep.hidden = true;
      // A form ignores this while its own submit event lasts.
      setTimeout(() => form.requestSubmit());
    };
    input.addEventListener("input", () => {
      fix.hidden = keep.hidden = true;
      clearTimeout(pause);
      pause = setTimeout(suggest, 600);
    });
    fix.onclick = () => {
      settled = input.value = fix.value;
      fix.hidden = true;
      if (keep.hidden) input.focus();
      else send();
    };
    keep.onclick = send;
    // A double click must not pass the hint.
    form.addEventListener("click", (event) => event.detail > 1 && !keep.hidden && event.preventDefault());
    /** @param {SubmitEvent} event */
    const hold = async (event) => {
      if (input.value === settled || event.submitter?.hasAttribute("formaction")) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      if (isWaiting) return;
      isWaiting = true;
      clearTimeout(pause);
      if (fix.hidden) await Promise.race([suggest(), new Promise((resolve) => setTimeout(resolve, 1000))]);
      isWaiting = false;
      settled = input.value;
      if (fix.hidden) return send();
      keep.hidden = false;
      fix.focus();
    };
    form.addEventListener("submit", hold, { capture: true });
  }
}

/**
 * Keeps a ticket's count of friends fresh: ever more rarely, and at once on coming back to the tab.
 * @param {Root} root
 */
function watchFriends(root) {
  const [count] = all(root, "[data-friends]", HTMLElement);
  if (!count) return;
  const refresh = async () => {
    if (document.hidden || !count.isConnected) return;
    /** @type {{friends?: number}} */
    const { friends } = await fetch(count.dataset.friends ?? "").then((response) => response.json()).catch(() => ({}));
    const text = friends?.toLocaleString(count.closest("[lang]")?.getAttribute("lang") ?? undefined);
    if (text && text !== count.textContent) count.textContent = text;
  };
  /** @param {number} wait */
  const later = (wait) => setTimeout(() => refresh().then(() => count.isConnected && later(Math.min(1.5 * wait, 120_000))), wait);
  later(4000);
  document.addEventListener("visibilitychange", refresh);
}

/**
 * A pasted address can bring characters that nobody sees, and for which the browser refuses it.
 * @param {Root} root
 */
function dropInvisibleCharacters(root) {
  for (const input of all(root, "input[type=email]", HTMLInputElement)) {
    input.addEventListener("input", () => {
      const visible = input.value.replace(/[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g, "");
      if (visible !== input.value) input.value = visible;
    });
  }
}

/** @param {Root} root */
export function addComforts(root) {
  for (const add of [offerCopying, offerShareSheet, suggestDomains, watchFriends, dropInvisibleCharacters]) add(root);
}
