// Comforts for our own pages. Everything but the captcha works without them.

import { guard, setHiddenField } from "./captcha.js";

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
function all(selector, type) {
  return [...document.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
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

/** A frame whose cookies are blocked has no storage either, and throws when asked for it. */
function tabStorage() {
  try {
    return sessionStorage;
  } catch {
    return undefined;
  }
}

/** The server's answer is alike for every address, so it is the browser that remembers this one. */
function showTypedAddress() {
  const storage = tabStorage();
  for (const input of all("input[data-suggest]", HTMLInputElement)) {
    input.form?.addEventListener("submit", () => storage?.setItem("typed-address", input.value));
  }
  for (const place of all("[data-typed-address]", HTMLElement)) {
    // Otherwise reloading would send the form again.
    history.replaceState(null, "");
    place.textContent = storage?.getItem("typed-address") ?? "";
    place.hidden = !place.textContent;
    storage?.removeItem("typed-address");
  }
}

/** In a frame, gives the embed script our height, and takes from it how the visitor arrived. */
function talkToParent() {
  if (window.parent === window) return;
  // Rounded up, since half a pixel too little brings a scroll bar.
  const height = () => Math.ceil(document.documentElement.getBoundingClientRect().height);
  const report = () => window.parent.postMessage({ waitlistHeight: height() }, "*");
  new ResizeObserver(report).observe(document.documentElement);
  window.addEventListener("message", ({ source, data }) => {
    if (source !== window.parent || !Array.isArray(data?.waitlistArrival)) return;
    // The script may have started after the first report.
    report();
    for (const [name, value] of data.waitlistArrival) {
      if (!/^(ref|referrer|utm_[a-z]+)$/.test(name)) continue;
      for (const form of document.forms) setHiddenField(form, name, value);
    }
  });
}

guardForms();
offerCopying();
offerShareSheet();
suggestDomains();
talkToParent();
showTypedAddress();
