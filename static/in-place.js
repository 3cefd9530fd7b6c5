// Sends the forms of <waitlist-form> and of the iframe, and shows each answer in place.

import { addComforts, all, guardForm } from "./comforts.js";

/**
 * @typedef {object} Host
 * @property {Document | ShadowRoot} root
 * @property {string} product
 * @property {RequestCredentials} credentials
 * @property {(page: Document, url: string) => Promise<void>} replace
 * @property {(url: URL) => void} keep Takes the URL that shows a ticket again.
 * @property {(url: string) => Promise<string | undefined>} reload Takes such a URL too, and answers as `load` does.
 * @property {() => void} [afterSending]
 * @property {(form: HTMLFormElement) => void} forget
 * @property {(what: string, detail?: object) => void} tell
 */

export class InPlace {
  offline = "We could not reach the waitlist. Please try again.";
  #newest = 0;
  #isSending = false;

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
  }

  /**
   * Shows the answer, or else gives the reason why not.
   * @param {string} url
   * @param {URLSearchParams} [body]
   */
  async load(url, body) {
    const { host } = this;
    const turn = ++this.#newest;
    try {
      const response = await fetch(url, { method: body ? "POST" : "GET", body, credentials: host.credentials });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      // A ticket's forms work without this script too.
      const ticket = page.querySelector(".standing") && (await import("./ticket-in-place.js").catch(() => null));
      // A page that was asked for earlier must not replace a later answer.
      if (!body && turn !== this.#newest) return;
      if (!body && response.status === 404) return `There is no waitlist named “${host.product}”.`;
      this.offline = wordsOf(page).offline ?? this.offline;
      const refusal = page.querySelector("main > .lead[data-shows-state]")?.textContent;
      if (refusal || !wordsOf(page).offline) return refusal ?? this.offline;
      const again = page.querySelector("[data-answered-in-place*='ticket=']")?.getAttribute("data-answered-in-place");
      if (body && again) host.keep(new URL(again, response.url));
      page.querySelectorAll("noscript").forEach((it) => it.remove());
      await host.replace(page, response.url);
      this.listen();
      ticket?.adoptAnswer(host, body);
      if (body && !ticket) focusOnForm(host.root);
    } catch {
      return this.offline;
    }
  }

  listen() {
    addComforts(this.host.root);
    for (const form of all(this.host.root, "form[action*='/embed'][target=_self]", HTMLFormElement)) {
      guardForm(form, () => this.#send(form));
      form.addEventListener("submit", (event) => {
        if (event.defaultPrevented || event.submitter?.hasAttribute("formaction")) return;
        event.preventDefault();
        if (event.submitter?.matches("[name=not-you]")) this.host.forget(form);
        else this.#send(form);
      });
    }
  }

  /** @param {HTMLFormElement} form */
  async #send(form) {
    if (this.#isSending) return;
    const { root, tell } = this.host;
    const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, `${value}`]));
    tell("submit");
    this.#isSending = true;
    form.ariaBusy = "true";
    const failure = await this.load(form.getAttribute("action") ?? "", body);
    this.#isSending = false;
    form.ariaBusy = "false";
    if (failure) {
      root.querySelectorAll(".error, .alert:not([hidden])").forEach((it) => it.remove());
      form.prepend(alertOf(failure));
    } else this.host.afterSending?.();
    const error = root.querySelector(".error, .alert:not([hidden])");
    if (error) tell("error", { message: error.textContent });
  }
}

/**
 * Focuses the field that was refused, or else the first question, or else the address.
 * @param {Document | ShadowRoot} root
 */
export function focusOnForm(root) {
  const selectors = ["[aria-invalid]", "#ticket-code", ".field + .field :is(input, select, textarea)", "#email"];
  selectors.flatMap((selector) => all(root, selector, HTMLElement))[0]?.focus();
}

/** @param {string} textContent */
export function alertOf(textContent) {
  return Object.assign(document.createElement("p"), { className: "alert", role: "alert", part: "error", textContent });
}

/** @param {Document} page */
export function wordsOf(page) {
  return all(page, "meta[name=waitlist]", HTMLElement)[0]?.dataset ?? {};
}
