// What our pages and <waitlist-form> both do for a visitor.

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
    const button = input.form?.querySelector("[data-question]");
    if (!(button instanceof HTMLButtonElement)) continue;
    const suggest = async () => {
      const typed = input.value.split("@")[1];
      if (!typed?.includes(".")) return;
      /** @type {{domain?: string | null}} */
      const { domain } = await fetch(`${input.dataset.suggest}?domain=${encodeURIComponent(typed)}`)
        .then((response) => response.json())
        .catch(() => ({}));
      if (!domain || !input.value.endsWith(typed)) return;
      button.value = domain;
      button.textContent = button.dataset.question?.replace("{}", domain) ?? "";
      button.hidden = false;
    };
    let pause = 0;
    input.addEventListener("input", () => {
      button.hidden = true;
      clearTimeout(pause);
      pause = setTimeout(suggest, 600);
    });
    button.addEventListener("click", () => {
      input.value = `${input.value.split("@")[0]}@${button.value}`;
      button.hidden = true;
      input.focus();
    });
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
