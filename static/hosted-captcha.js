// Turnstile or hCaptcha, on our pages and in every embed.

import { setHiddenField } from "./captcha.js";

/** @typedef {{render(container: HTMLElement, parameters: object): unknown}} Provider */

/** @type {Promise<Provider> | undefined} */
let loading;

/**
 * @param {HTMLElement} widget
 * @returns {Promise<Provider>}
 */
function loadProvider(widget) {
  const provider = () => Reflect.get(window, widget.classList.contains("h-captcha") ? "hcaptcha" : "turnstile");
  return (loading ??= new Promise((resolve, reject) => {
    // The owner's site may have loaded it for a form of its own.
    if (provider()?.render) return resolve(provider());
    Reflect.set(window, "waitlistCaptchaLoaded", () => resolve(provider()));
    const src = `${widget.dataset.script}?render=explicit&onload=waitlistCaptchaLoaded`;
    const onerror = () => {
      loading = undefined;
      reject(new Error("The captcha's script did not load."));
    };
    document.head.append(Object.assign(document.createElement("script"), { src, onerror }));
  }));
}

/**
 * The providers look only in the site's own document, so an element's widget shows through a slot.
 * @param {HTMLElement} widget
 */
function makeContainer(widget) {
  const container = document.createElement("div");
  const root = widget.getRootNode();
  if (!(root instanceof ShadowRoot)) return widget.appendChild(container);
  widget.append(Object.assign(document.createElement("slot"), { name: "captcha" }));
  container.slot = "captcha";
  return root.host.appendChild(container);
}

/**
 * hCaptcha puts its pictures in the site's body, which a modal pop-up covers and disables.
 * @param {HTMLFormElement} form
 */
function makeWayForPictures(form) {
  const dialog = form.closest("dialog");
  let isAside = false;
  /** @param {boolean} aside */
  return (aside) => {
    if (!dialog || aside === isAside) return;
    isAside = aside;
    dialog.close();
    // Only a modal dialog is in the middle of the window by itself.
    Object.assign(dialog.style, { position: "fixed", insetBlock: "0" });
    if (aside) dialog.show();
    else dialog.showModal();
  };
}

/**
 * A join form shows its widget at once. On a ticket, which most people never send again, it waits
 * until a mail is wanted, and the form is sent when it is solved.
 * @param {HTMLFormElement} form
 */
export function guard(form) {
  const widget = form.querySelector("[data-sitekey]");
  if (!(widget instanceof HTMLElement) || !form.isConnected) return;
  let isShown = false;
  let hasAnswer = false;
  let isWaiting = false;
  const stepAside = makeWayForPictures(form);

  /** @param {string} token Empty where the provider has failed. The server's page then says what to do. */
  const answer = (token) => {
    stepAside(false);
    setHiddenField(form, "captchaToken", token);
    hasAnswer = true;
    if (isWaiting) form.requestSubmit();
    isWaiting = false;
  };
  const expire = () => {
    setHiddenField(form, "captchaToken", "");
    hasAnswer = false;
  };
  const show = async () => {
    if (isShown) return;
    isShown = true;
    try {
      const provider = await loadProvider(widget);
      if (!form.isConnected) return;
      const callbacks = { callback: answer, "expired-callback": expire, "error-callback": () => answer("") };
      const comeBack = () => stepAside(false);
      const forPictures = { "open-callback": () => stepAside(true), "close-callback": comeBack, "chalexpired-callback": comeBack };
      const own = widget.classList.contains("h-captcha") ? forPictures : {};
      provider.render(makeContainer(widget), { sitekey: widget.dataset.sitekey, ...callbacks, ...own });
    } catch {
      answer("");
    }
  };

  if (!form.querySelector("[name=held-ticket]")) {
    show();
    return;
  }
  const correction = form.querySelector("details");
  if (correction?.open) show();
  correction?.addEventListener("toggle", show);
  // Someone who goes on typing is not ready to send.
  form.addEventListener("input", () => (isWaiting = false));
  /** @param {SubmitEvent} event */
  const holdBack = (event) => {
    if (hasAnswer || event.submitter?.hasAttribute("formaction")) return;
    event.preventDefault();
    isWaiting = true;
    show();
  };
  form.addEventListener("submit", holdBack, { capture: true });
}
