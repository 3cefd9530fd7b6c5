// Form helpers that our pages and <waitlist-form> share: the captcha, hints about a mistyped
// domain, and cleaning a pasted address.

import { guard } from "./captcha.js";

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

/**
 * @param {HTMLFormElement} form
 * @param {() => void} [send]
 */
export function guardForm(form, send) {
  const { challenge } = form.dataset;
  // Browsers offer their cryptography only over https, or on localhost.
  if (challenge && isSecureContext) guard(form, challenge, send);
  else form.querySelector("[data-needs-https]")?.removeAttribute("hidden");
  if (form.querySelector("[data-sitekey]")) import("./hosted-captcha.js").then((hosted) => hosted.guard(form));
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
      // A form ignores `requestSubmit` while its own submit event lasts.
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
    // The second click of a double click must not send the form before the hint is read.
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
  for (const add of [suggestDomains, dropInvisibleCharacters]) add(root);
}
