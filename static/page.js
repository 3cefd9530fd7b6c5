// Comforts for our own pages. Everything but the captcha works without them.

import { guard } from "./captcha.js";

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function all(selector, type) {
  return [...document.querySelectorAll(selector)].filter((element) => element instanceof type);
}

function guardForms() {
  for (const form of all("form[data-challenge]", HTMLFormElement)) {
    // Browsers offer their cryptography only over https, or on localhost.
    if (isSecureContext) guard(form, form.dataset.challenge ?? "");
    else form.querySelector("[data-needs-https]")?.removeAttribute("hidden");
  }
}

function offerCopying() {
  for (const button of all("button[data-copy]", HTMLButtonElement)) {
    const source = document.getElementById(button.dataset.copy ?? "");
    if (!(source instanceof HTMLInputElement || source instanceof HTMLTextAreaElement)) continue;
    const label = button.textContent;
    button.hidden = !navigator.clipboard;
    button.addEventListener("click", async () => {
      source.select();
      await navigator.clipboard.writeText(source.value);
      button.textContent = button.dataset.copied ?? "";
      setTimeout(() => (button.textContent = label), 2000);
    });
  }
}

function offerShareSheet() {
  for (const button of all("button[data-share]", HTMLButtonElement)) {
    button.hidden = !navigator.share;
    button.addEventListener("click", () => {
      // It rejects when the person closes the sheet, which needs no answer.
      navigator.share({ url: button.dataset.share, text: button.dataset.message }).catch(() => {});
    });
  }
}

function suggestDomains() {
  for (const input of all("input[data-suggest]", HTMLInputElement)) {
    const button = input.form?.querySelector("[data-question]");
    if (!(button instanceof HTMLButtonElement)) continue;
    const suggest = async () => {
      const typed = input.value.split("@")[1];
      if (!typed?.includes(".")) return;
      const response = await fetch(`${input.dataset.suggest}?domain=${encodeURIComponent(typed)}`);
      /** @type {{domain?: string | null}} */
      const { domain } = await response.json();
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

/** The server's answer is alike for every address, so it is the browser that remembers this one. */
function showTypedAddress() {
  for (const input of all("input[data-suggest]", HTMLInputElement)) {
    input.form?.addEventListener("submit", () => sessionStorage.setItem("typed-address", input.value));
  }
  for (const place of all("[data-typed-address]", HTMLElement)) {
    // Otherwise reloading would send the form again.
    history.replaceState(null, "");
    place.textContent = sessionStorage.getItem("typed-address");
    place.hidden = !place.textContent;
    sessionStorage.removeItem("typed-address");
  }
}

function reportHeight() {
  if (window.parent === window) return;
  const report = () => window.parent.postMessage({ waitlistHeight: document.documentElement.offsetHeight }, "*");
  new ResizeObserver(report).observe(document.documentElement);
  // The embed script asks when it starts, in case it missed the first report.
  window.addEventListener("message", report);
}

for (const comfort of [guardForms, offerCopying, offerShareSheet, suggestDomains, reportHeight, showTypedAddress]) {
  try {
    comfort();
  } catch (error) {
    // A frame whose cookies are blocked has no storage either.
    console.debug(error);
  }
}
