// <waitlist-form>: shows the form and the ticket that the server writes. It sends no cookie.

import { guard } from "./captcha.js";
import { addComforts, all } from "./comforts.js";

/** @type {[string, string][]} */
let arrival = [];
/** A page counts as one view, however many forms it has. */
const viewed = new Set();

/** What the site's `::part()` can restyle. */
const PARTS = {
  form: "form",
  label: "label, legend",
  input: "input, select, textarea",
  button: ".primary",
  share: ".targets > *",
  fine: ".fine",
  error: ".alert, .error",
  ticket: ".ticket",
  number: ".ticket strong",
  dialog: "dialog",
};

/**
 * @param {string} key
 * @param {string} [value]
 */
function remember(key, value) {
  try {
    if (value !== undefined) localStorage.setItem(key, value);
    return localStorage.getItem(key) ?? "";
  } catch {
    return "";
  }
}

/** The server gets them all, since a slug can change. */
function ticketKeys() {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith("waitlist-ticket-"));
  } catch {
    return [];
  }
}

class WaitlistForm extends HTMLElement {
  #root = this.attachShadow({ mode: "open" });
  #box = document.createElement("div");
  #dialog = document.createElement("dialog");
  #url = new URL(import.meta.url);
  #offline = "We could not reach the waitlist. Please try again.";
  #isBusy = false;

  get #key() {
    return `waitlist-ticket-${this.getAttribute("product")}`;
  }

  async connectedCallback() {
    if (this.#root.firstChild) return;
    const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("form.css", import.meta.url).href });
    const styled = new Promise((resolve) => (sheet.onload = sheet.onerror = resolve));
    this.#root.append(sheet);
    this.#url = new URL(`../waitlist/${this.getAttribute("product")}/embed?layout=element`, import.meta.url);
    this.#url.searchParams.set("locale", this.getAttribute("locale") ?? this.closest("[lang]")?.getAttribute("lang") ?? "");
    const [page] = await Promise.all([this.#fetch(), styled]);
    this.#root.append(this.#box);
    if (this.hasAttribute("popup")) this.#makePopUp(page);
    addEventListener("waitlist:joined", async ({ target }) => {
      if (target === this || !this.isConnected || !(target instanceof WaitlistForm) || target.#key !== this.#key) return;
      const ticket = await this.#fetch();
      if (ticket) this.#show(ticket);
    });
    if (page) return this.#show(page);
    this.#box.append(this.#offline);
  }

  open() {
    /** @type {Element | null} */
    let behind = this;
    while (behind && getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
    if (behind) this.#dialog.style.setProperty("--site-background", getComputedStyle(behind).backgroundColor);
    if (!this.#dialog.isConnected) return;
    this.#dialog.showModal();
    this.#root.getElementById("email")?.focus();
    this.#tell("open");
  }

  /** @param {Document | undefined} page */
  #makePopUp(page) {
    const { join = "Join the waitlist", close = "Close" } = wordsOf(page);
    const opener = document.createElement("slot");
    opener.append(Object.assign(document.createElement("button"), { className: "primary", textContent: join }));
    opener.onclick = () => this.open();
    const closer = Object.assign(document.createElement("button"), { className: "close", textContent: "✕", ariaLabel: close });
    closer.onclick = () => this.#dialog.close();
    this.#dialog.ariaLabel = join;
    this.#dialog.setAttribute("closedby", "any");
    this.#dialog.append(this.#box, closer);
    this.#root.append(opener, this.#dialog);
  }

  /** @param {URLSearchParams} [body] */
  async #fetch(body) {
    const view = this.#key + location.pathname;
    const query = body ? [] : [...arrival, ...[this.#key, ...ticketKeys()].map((key) => ["ticket", remember(key)]), ["views", viewed.has(view) ? "script" : ""]];
    viewed.add(view);
    try {
      const response = await fetch(`${this.#url}&${new URLSearchParams(query)}`, { method: body ? "POST" : "GET", body, credentials: "omit" });
      if (response.status === 404) this.#offline = `There is no waitlist named “${this.getAttribute("product")}”.`;
      else return new DOMParser().parseFromString(await response.text(), "text/html");
    } catch {
      // The caller says so.
    }
    return undefined;
  }

  /** @param {Document} page */
  #show(page) {
    const { accent, ink, offline } = wordsOf(page);
    this.#offline = offline ?? this.#offline;
    for (const part of all(this.#root, "slot, dialog", HTMLElement).concat(this.#box)) {
      part.style.setProperty("--own-accent", accent ?? "");
      part.style.setProperty("--own-ink", ink ?? "");
    }
    for (const name of ["href", "action", "formaction", "data-challenge", "data-suggest", "data-friends"]) {
      for (const it of page.querySelectorAll(`[${name}]`)) it.setAttribute(name, new URL(it.getAttribute(name) ?? "", this.#url).href);
    }
    page.querySelectorAll("a, form").forEach((it) => it.setAttribute("target", "_blank"));
    page.querySelectorAll("noscript").forEach((it) => it.remove());
    this.querySelector("[slot=captcha]")?.remove();
    const [widget, script] = [page.querySelector("[data-sitekey]"), page.querySelector("main script")];
    if (widget && script) import("./hosted-captcha.js").then(({ show }) => show(this, widget, script));
    this.#box.lang = page.documentElement.lang;
    this.#box.replaceChildren(...page.querySelectorAll("body > main, body > footer"));
    // The site has its own landmarks.
    for (const part of this.#box.children) part.role = "none";
    for (const [part, selector] of Object.entries(PARTS)) this.#root.querySelectorAll(selector).forEach((it) => it.part.add(part));
    addComforts(this.#root);
    for (const form of all(this.#root, `form[action*="/embed?"]`, HTMLFormElement)) {
      if (form.dataset.challenge && isSecureContext) guard(form, form.dataset.challenge, () => this.#send(form));
      else form.querySelector("[data-needs-https]")?.removeAttribute("hidden");
      form.addEventListener("submit", (event) => {
        if (event.defaultPrevented || event.submitter?.hasAttribute("formaction")) return;
        event.preventDefault();
        this.#send(form, event.submitter);
      });
    }
  }

  /**
   * @param {HTMLFormElement} form
   * @param {HTMLElement | null} [button]
   */
  async #send(form, button) {
    if (this.#isBusy) return;
    const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, `${value}`]));
    for (const field of this.querySelectorAll("[slot=captcha] [name$=-response]")) body.append(field.getAttribute("name") ?? "", Reflect.get(field, "value"));
    if (!body.has("not-you") && !body.has("go-back")) this.#tell("submit");
    else for (const key of ticketKeys()) if (this.#box.innerHTML.includes(remember(key))) remember(key, "");
    [this.#isBusy, form.ariaBusy] = [true, "true"];
    const page = await this.#fetch(body.has("not-you") ? undefined : body);
    [this.#isBusy, form.ariaBusy] = [false, "false"];
    const ticket = page?.querySelector(".ticket");
    if (page && (ticket || page.querySelector("form, .card, .button"))) {
      this.#show(page);
      const next = all(this.#root, "[aria-invalid], .ticket h1, form.card .field + .field :is(input, select, textarea)", HTMLElement);
      const focused = next.find((it) => it.ariaInvalid) ?? next[0] ?? this.#root.getElementById("email");
      if (ticket) focused?.setAttribute("tabindex", "-1");
      focused?.focus();
    } else {
      // What was typed stays.
      form.querySelector(".alert:not([hidden])")?.remove();
      const textContent = page?.querySelector(".lead")?.textContent ?? this.#offline;
      form.prepend(Object.assign(document.createElement("p"), { className: "alert", role: "alert", part: "error", textContent }));
    }
    const error = this.#root.querySelector(".error, .alert:not([hidden])");
    if (error) this.#tell("error", { message: error.textContent });
    if (!ticket) return;
    remember(this.#key, new URL(ticket.getAttribute("data-answered-in-place") ?? "", this.#url).searchParams.get("ticket") ?? "");
    const number = Number(ticket.querySelector("strong")?.textContent?.replace(/\D/g, "")) || null;
    this.#tell("joined", { number, shareUrl: all(this.#root, "#share-url", HTMLInputElement)[0]?.value });
  }

  /**
   * @param {string} what
   * @param {object} [more]
   */
  #tell(what, more) {
    const detail = { product: this.getAttribute("product"), ...more };
    this.dispatchEvent(new CustomEvent(`waitlist:${what}`, { bubbles: true, composed: true, detail }));
  }
}

/** @param {Document | undefined} page */
function wordsOf(page) {
  const meta = page?.querySelector("meta[name=waitlist]");
  return meta instanceof HTMLElement ? meta.dataset : {};
}

/** @param {[string, string][]} fields How the visitor came to this site. */
export function define(fields) {
  arrival = fields;
  if (!customElements.get("waitlist-form")) customElements.define("waitlist-form", WaitlistForm);
}
