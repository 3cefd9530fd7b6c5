// Progressive enhancements for our own pages. Everything but the captcha works without them.

import { addComforts, all, guardForm } from "./comforts.js";
import { offerSharing } from "./sharing.js";

/** Some forms are answered in place. Reloading that answer then fetches the page, and sends nothing again. */
function forgetTheForm() {
  const answer = document.querySelector("[data-answered-in-place]");
  if (answer instanceof HTMLElement) history.replaceState(null, "", answer.dataset.answeredInPlace || undefined);
}

/** Newcomers share one page, so this value tells the server a double click from two people. It saves a redirect. */
function nameTheSender() {
  for (const field of all(document, "[name=form-sender]", HTMLInputElement)) {
    field.value = crypto.getRandomValues(new Uint32Array(4)).join("-");
  }
}

/** A code and a hosted captcha's token each work once, so a second click would end in an error. */
function sendOnce() {
  for (const form of all(document, "form:has([data-sitekey], #ticket-code)", HTMLFormElement)) {
    // A listener on the document runs last. A submission that a captcha holds back has not been sent.
    document.addEventListener("submit", (event) => {
      if (event.target !== form || event.defaultPrevented || event.submitter?.hasAttribute("formaction")) return;
      if (form.ariaBusy === "true") return event.preventDefault();
      form.ariaBusy = "true";
      // The visitor may stop the page from loading, and no event tells of that.
      setTimeout(() => (form.ariaBusy = "false"), 5000);
    });
  }
}

async function runTicket() {
  const ticket = document.querySelector(".ticket");
  if (!(ticket instanceof HTMLElement)) return;
  const { enliven, focusOnAnswer } = await import("./ticket.js");
  // The page's URL is the ticket's own by then.
  enliven(document, async () => location.reload());
  if (document.activeElement === document.body || document.activeElement?.ariaInvalid) focusOnAnswer(document);
}

/** Back can restore a page from memory, with a notice or a state that is no longer true. */
function refreshAfterBack() {
  window.addEventListener("pageshow", ({ persisted }) => {
    if (persisted && document.querySelector("[name=form_id], [data-shows-state]")) location.reload();
  });
}

/** "Not you?" also takes that person off this browser's other tabs. */
function forgetInEveryTab() {
  const button = document.querySelector("button[name=not-you]");
  if (!button) return;
  const tabs = new BroadcastChannel("waitlist-not-you");
  tabs.addEventListener("message", () => location.reload());
  // By then the answer has come, and has changed the cookies.
  button.addEventListener("click", () => window.addEventListener("pagehide", () => tabs.postMessage("")));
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
    // The focus is set after the jump, which would take it away again.
    setTimeout(() => document.getElementById("email")?.focus({ preventScroll: true }));
  });
}

addComforts(document);
offerSharing(document);
countDown();
focusOnJoining();
for (const form of document.forms) guardForm(form);
forgetTheForm();
nameTheSender();
sendOnce();
refreshAfterBack();
runTicket();
forgetInEveryTab();
