// Comforts for our own pages. Everything but the captcha works without them.

import { guard } from "./captcha.js";
import { addComforts, all } from "./comforts.js";

function guardForms() {
  for (const form of all(document, "form[data-challenge]", HTMLFormElement)) {
    // Browsers offer their cryptography only over https, or on localhost.
    if (isSecureContext) guard(form, form.dataset.challenge ?? "");
    else form.querySelector("[data-needs-https]")?.removeAttribute("hidden");
  }
}

/** Some forms are answered in place. Reloading that answer then fetches the page, and sends nothing again. */
function forgetTheForm() {
  const answer = document.querySelector("[data-answered-in-place]");
  if (answer instanceof HTMLElement) history.replaceState(null, "", answer.dataset.answeredInPlace || undefined);
}

/** A hosted captcha's token works once, so a second click would turn a join into an error. */
function sendOnce() {
  for (const form of all(document, "form:has([data-sitekey])", HTMLFormElement)) {
    let sentAt = -Infinity;
    form.addEventListener("submit", (event) => {
      if (event.submitter?.hasAttribute("formaction")) return;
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
    const mark = document.querySelector("input[data-view]");
    if (!(mark instanceof HTMLInputElement) || !mark.form) return;
    const fields = [...mark.form.querySelectorAll("input")].map(({ name, value }) => /** @type {[string, string]} */ ([name, value]));
    navigator.sendBeacon(mark.dataset.view ?? "", new URLSearchParams(fields.filter(isCarried)));
    delete mark.dataset.view;
  });
}

function countDown() {
  for (const clock of all(document, "[data-ends]", HTMLElement)) {
    const ticking = setInterval(() => {
      const left = Math.max(0, Math.floor((Date.parse(clock.dataset.ends ?? "") - Date.now()) / 1000));
      const numbers = [left / 86_400, (left / 3600) % 24, (left / 60) % 60, left % 60];
      clock.querySelectorAll("strong").forEach((shown, index) => (shown.textContent = `${Math.floor(numbers[index])}`));
      if (left === 0) clearInterval(ticking);
    }, 1000);
  }
}

function focusOnJoining() {
  document.querySelector(".last-call a")?.addEventListener("click", () => {
    // After the jump, which would take the focus away again.
    setTimeout(() => document.getElementById("email")?.focus({ preventScroll: true }));
  });
}

addComforts(document);
countDown();
focusOnJoining();
guardForms();
talkToParent();
forgetTheForm();
sendOnce();
refreshAfterBack();
