// The live preview of the page's editor. Without it, the preview shows the draft as last saved.

import { fetchPreview, followTyping } from "./console-preview.js";

const form = document.querySelector("form[data-editor]");
const screen = document.querySelector(".screen");

/**
 * @param {HTMLElement} screen
 */
function scaleToFit(screen) {
  const scale = () => {
    // A phone's preview has no width until it is opened.
    if (!screen.clientWidth) return;
    const width = parseFloat(getComputedStyle(screen).getPropertyValue("--width"));
    screen.style.setProperty("--scale", `${screen.clientWidth / width}`);
    screen.classList.add("scaled");
  };
  const phone = document.querySelector(".devices [value=phone]");
  if (phone instanceof HTMLInputElement && matchMedia("(width < 40rem)").matches) phone.checked = true;
  new ResizeObserver(scale).observe(screen);
  document.querySelector(".devices")?.addEventListener("change", scale);
}

/**
 * Swaps the parts of the page, so that it neither flashes nor loses its place.
 * @param {Document} shown
 * @param {string} html
 */
async function swap(shown, html) {
  // The console's own policy would refuse the draft's CSS, even in a page that is only parsed.
  const [element = "", css = ""] = html.match(/<style>(.*?)<\/style>/s) ?? [];
  const fresh = new DOMParser().parseFromString(html.replace(element, ""), "text/html");
  const [old, sheet] = [shown, fresh].map((page) => page.querySelector("link[rel=stylesheet]"));
  if (old && sheet && old.getAttribute("href") !== sheet.getAttribute("href")) {
    await new Promise((resolve) => {
      for (const ending of ["load", "error"]) sheet.addEventListener(ending, resolve);
      old.after(sheet);
    });
    old.remove();
  }
  shown.querySelector("style")?.replaceChildren(css);
  shown.documentElement.className = fresh.documentElement.className;
  shown.body.replaceChildren(...fresh.body.children);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLIFrameElement[]} frames
 */
function previewAsTyped(form, frames) {
  /** @param {HTMLIFrameElement} frame */
  const refresh = async (frame) => {
    const html = await fetchPreview(form, frame.src);
    if (frame.contentDocument) await swap(frame.contentDocument, html);
  };
  followTyping(form, () => Promise.allSettled(frames.map(refresh)));
}

/** @param {HTMLFormElement} form */
function markUnsaved(form) {
  form.addEventListener("input", () => {
    form.dataset.unsaved = "";
    const tag = Object.assign(document.createElement("span"), { className: "tag warn", textContent: "Not saved" });
    document.getElementById("draft-state")?.replaceChildren(tag);
  });
  form.addEventListener("submit", () => delete form.dataset.unsaved);
  window.addEventListener("beforeunload", (event) => "unsaved" in form.dataset && event.preventDefault());
}

/**
 * Saving leads back to the card that was last used. A file is saved at once, so that it can be shown.
 * @param {HTMLFormElement} form
 */
function keepPlace(form) {
  const field = form.querySelector("[name=place]");
  /** @param {Event} event */
  const note = ({ target }) => {
    const place = target instanceof Element ? target.closest("[data-place]") : null;
    if (place && field instanceof HTMLInputElement) field.value = place.id;
  };
  form.addEventListener("focusin", note);
  form.addEventListener("change", (event) => {
    note(event);
    if (event.target instanceof HTMLInputElement && event.target.files?.length) form.requestSubmit();
  });
}

/**
 * Keeps the pictures of themes in the accent colour, and each thumbnail on its chosen picture.
 * @param {HTMLFormElement} form
 */
function followChoices(form) {
  form.addEventListener("input", ({ target }) => {
    if (target instanceof HTMLInputElement && target.name === "accent") {
      for (const picture of form.querySelectorAll(".themes svg")) picture.setAttribute("color", target.value);
    } else if (target instanceof HTMLSelectElement && target.closest(".chosen-picture")) {
      const { src } = target.selectedOptions[0].dataset;
      target.previousElementSibling?.remove();
      if (src) target.before(Object.assign(new Image(), { src, alt: "" }));
    }
  });
}

if (form instanceof HTMLFormElement && screen instanceof HTMLElement) {
  scaleToFit(screen);
  previewAsTyped(form, [...screen.querySelectorAll("iframe")]);
  markUnsaved(form);
  keepPlace(form);
  followChoices(form);
}
