// The editor of every email. Without this script, a button refreshes the preview and Enter saves.

import { fetchPreview, followTyping } from "./console-preview.js";

/**
 * Replaces the frame's content in place, so that it neither flashes nor adds to the history. The
 * frame parses it, because the console's own policy would refuse an email's inline styles.
 * @param {HTMLIFrameElement} frame
 * @param {string} html
 */
function show(frame, html) {
  const root = frame.contentDocument?.documentElement;
  if (!root) return;
  const { scrollTop } = root;
  root.innerHTML = html;
  root.scrollTop = scrollTop;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement} button The one that refreshes the preview without scripts.
 * @param {HTMLIFrameElement} frame
 */
function previewAsTyped(form, button, frame) {
  button.hidden = true;
  followTyping(form, async () => {
    try {
      show(frame, await fetchPreview(form, button.formAction));
      button.hidden = true;
    } catch {
      button.hidden = false;
    }
  });
}

/** @param {HTMLFormElement} form */
function warnBeforeLosingEdits(form) {
  form.addEventListener("input", ({ target }) => {
    if (target !== form.elements.namedItem("email")) form.dataset.unsaved = "";
  });
  document.addEventListener("submit", ({ submitter }) => {
    if (!submitter?.hasAttribute("formtarget")) delete form.dataset.unsaved;
  });
  window.addEventListener("beforeunload", (event) => "unsaved" in form.dataset && event.preventDefault());
}

/**
 * Enter in a field that has a button of its own presses that button.
 * @param {HTMLFormElement} form
 */
function pressOwnButton(form) {
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
    const then = event.target.closest("[data-then]")?.getAttribute("data-then");
    if (!then) return;
    event.preventDefault();
    form.requestSubmit(form.querySelector(`button[name=then][value=${then}]`));
  });
}

/**
 * A broadcast's main button says whether it sends or schedules.
 * @param {HTMLFormElement} form
 */
function nameSendButton(form) {
  const rename = () => {
    const label = form.querySelector("[name=when]:checked")?.getAttribute("data-label");
    if (label) form.querySelector("button[value=send]")?.replaceChildren(label);
  };
  form.addEventListener("change", rename);
  rename();
}

const form = document.getElementById("editor");
const button = document.getElementById("refresh-preview");
const frame = document.querySelector("iframe");
if (form instanceof HTMLFormElement && button instanceof HTMLButtonElement && frame) {
  previewAsTyped(form, button, frame);
  warnBeforeLosingEdits(form);
  pressOwnButton(form);
  nameSendButton(form);
}
