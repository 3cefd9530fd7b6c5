// Comforts for our own pages. Everything but the captcha works without them.

import { guard } from "./captcha.js";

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

/** Some forms are answered in place. Reloading that answer then fetches the page, and sends nothing again. */
function forgetTheForm() {
  if (document.querySelector("[data-answered-in-place]")) history.replaceState(null, "");
}

/** A hosted captcha's token works once, so a second click would turn a join into an error. */
function sendOnce() {
  for (const form of all("form:has([data-sitekey])", HTMLFormElement)) {
    let sentAt = -Infinity;
    form.addEventListener("submit", (event) => {
      if (event.timeStamp - sentAt < 5000) event.preventDefault();
      else sentAt = event.timeStamp;
    });
  }
}

/** Back can restore a page from memory, with a notice or a state that is no longer true. */
function refreshAfterBack() {
  window.addEventListener("pageshow", ({ persisted }) => {
    if (persisted && document.querySelector("[name=form_id], [data-shows-state]")) location.reload();
  });
}

/** A pasted address can bring characters that nobody sees, and for which the browser refuses it. */
function dropInvisibleCharacters() {
  for (const input of all("input[type=email]", HTMLInputElement)) {
    input.addEventListener("input", () => {
      const visible = input.value.replace(/[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]/g, "");
      if (visible !== input.value) input.value = visible;
    });
  }
}

/** @param {[string, string]} field */
function isCarried([name]) {
  return /^(ref[_-]?(id|code)?|referral[_-]?(code)?|kid|r|via|referrer|utm_[a-z]+)$/i.test(name);
}

/** @param {[string, string]} field */
function arrivalField([name, value]) {
  const input = Object.assign(document.createElement("input"), { type: "hidden", name, value });
  input.dataset.arrival = "";
  return input;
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
    for (const form of document.forms) {
      form.querySelectorAll("[data-arrival]").forEach((field) => field.remove());
      // In front, since of two fields with one name the server takes the first.
      form.prepend(...data.waitlistArrival.filter(isCarried).map(arrivalField));
    }
  });
}

guardForms();
offerCopying();
offerShareSheet();
suggestDomains();
talkToParent();
forgetTheForm();
sendOnce();
refreshAfterBack();
dropInvisibleCharacters();
