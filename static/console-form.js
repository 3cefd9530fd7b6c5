// Page, Form: the preview follows what is typed. Without this, it shows the form as last saved.

import { fetchPreview, followTyping } from "./console-preview.js";

/**
 * @param {HTMLFormElement} form
 * @param {HTMLIFrameElement} frame
 */
async function refresh(form, frame) {
  const fresh = new DOMParser().parseFromString(await fetchPreview(form, frame.src), "text/html");
  if (!frame.contentDocument) return;
  frame.contentDocument.body.className = fresh.body.className;
  frame.contentDocument.body.replaceChildren(...fresh.body.children);
}

const form = document.getElementById("join-form");
const frame = document.querySelector("iframe.preview");

if (form instanceof HTMLFormElement && frame instanceof HTMLIFrameElement) {
  followTyping(form, () => refresh(form, frame));
}

const newQuestion = document.getElementById("new-question");
newQuestion?.addEventListener("toggle", () => newQuestion.querySelector("input")?.focus());
