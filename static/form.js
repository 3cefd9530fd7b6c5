// <waitlist-form>: shows the form and the ticket that the server writes. It sends no cookie.

import { all } from "./comforts.js";
import { InPlace, alertOf, focusOnForm, wordsOf } from "./in-place.js";
import { recall, store } from "./storage.js";

const TICKET = "waitlist-ticket-";

/** @type {[string, string][]} */
let arrival = [];
/** A page counts as one view, however many forms it has. */
let viewed = new Set();
/** @type {Set<WaitlistForm>} */
const elements = new Set();

/** The site can restyle these elements with `::part()`. */
const PARTS = {
  form: "form",
  label: "label, legend",
  input: "input, select, textarea",
  code: "#ticket-code",
  button: ".primary",
  share: ".targets > *",
  fine: ".fine",
  error: ".alert, .error",
  ticket: ".ticket",
  number: ".ticket strong",
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {object} [properties]
 */
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);

class WaitlistForm extends HTMLElement {
  #root = this.attachShadow({ mode: "open" });
  #box = create("div");
  #opener = create("button", { className: "primary", part: "button", textContent: "Join the waitlist" });
  #closer = create("button", { className: "close", textContent: "✕", ariaLabel: "Close", onclick: () => this.#dialog.close() });
  /** @type {HTMLDialogElement} */
  #dialog = create("dialog", { part: "dialog" });
  /** @type {InPlace | undefined} */
  #inPlace;
  /** @type {Record<string, Promise<unknown> | undefined>} */
  #sheets = {};
  /** @type {Promise<unknown> | undefined} */
  #firstLoad;
  #hasFailed = false;

  connectedCallback() {
    elements.add(this);
    if (this.#inPlace) return;
    this.#inPlace = new InPlace({
      root: this.#root,
      product: this.#product,
      credentials: "omit",
      replace: (page, url) => this.#replace(page, url),
      keep: (url) => store(TICKET + this.#product, url.searchParams.get("ticket") ?? ""),
      // What another tab has stored goes first, since it may open the member's card.
      reload: (url) => this.#load(new URL(url).searchParams.getAll("ticket")),
      afterSending: () => {
        if (!this.#box.querySelector(".standing")) return;
        for (const other of elements) if (other !== this && other.#product === this.#product) other.#load();
      },
      // The next person at this computer should find nobody's ticket, for any product.
      forget: async () => {
        for (const key of recall(TICKET).keys()) store(key);
        await WaitlistForm.forgetAll();
        focusOnForm(this.#root);
      },
      tell: (what, detail) => this.#tell(what, detail),
    });
    if (this.hasAttribute("popup")) {
      const slot = create("slot", { onclick: () => this.open() });
      slot.append(this.#opener);
      this.#opener.hidden = true;
      this.#dialog.setAttribute("closedby", "any");
      this.#dialog.append(this.#box, this.#closer);
      this.#root.append(slot, this.#dialog);
      // If this module fails to load, the pop-up has the browser's own colours.
      import("./ground.js").then(({ paintWhenOpen }) => paintWhenOpen(this, this.#dialog), () => {});
    } else this.#root.append(this.#box);
    this.#firstLoad = this.#load();
  }

  disconnectedCallback() {
    elements.delete(this);
  }

  async open() {
    if (!this.#dialog.isConnected) return;
    this.#dialog.showModal();
    this.#tell("open");
    if (!this.#box.querySelector("main")) await (this.#hasFailed ? this.#load() : this.#firstLoad);
    focusOnForm(this.#root);
  }

  /** The last person's card goes at once, even where the form cannot be fetched. */
  static forgetAll() {
    const showing = [...elements].filter((it) => it.#box.querySelector(".standing"));
    for (const it of showing) it.#box.replaceChildren();
    if (showing.length > 0) showing[0].#tell("forget");
    return Promise.all([...elements].filter((it) => !it.#box.firstChild).map((it) => it.#load()));
  }

  static retry() {
    for (const it of elements) if (it.#hasFailed) it.#load();
  }

  get #product() {
    return this.getAttribute("product") ?? "";
  }

  /**
   * @param {string[]} shown The ticket that is shown now, in case it is no longer stored.
   * @returns {Promise<string | undefined>} Why it failed.
   */
  async #load(shown = []) {
    const view = this.#product + location.pathname;
    const isFirstView = !viewed.has(view);
    viewed.add(view);
    // The server gets every ticket, this product's first, since a slug can change.
    const kept = recall(TICKET);
    const tickets = [...new Set([kept.get(TICKET + this.#product) ?? "", ...kept.values(), ...shown])].map((it) => ["ticket", it]);
    const locale = this.getAttribute("locale") ?? this.closest("[lang]")?.getAttribute("lang") ?? "";
    const query = new URLSearchParams([["layout", "element"], ["locale", locale], ["views", isFirstView ? "" : "script"], ...arrival, ...tickets]);
    const styled = this.#style("form.css").catch(() => {});
    const failure = await this.#inPlace?.load(new URL(`../waitlist/${this.#product}/embed?${query}`, import.meta.url).href);
    await styled;
    this.#opener.hidden = false;
    this.#hasFailed = !!failure && !this.#box.querySelector("main");
    if (failure && this.#hasFailed) {
      if (isFirstView) viewed.delete(view);
      this.#box.replaceChildren(alertOf(failure), create("button", { className: "link", textContent: "Try again", onclick: () => this.#load() }));
    }
    return failure;
  }

  /** @param {string} name */
  #style(name) {
    return (this.#sheets[name] ??= new Promise((onload, onerror) => {
      this.#root.append(create("link", { rel: "stylesheet", href: new URL(name, import.meta.url), onload, onerror }));
    }).catch((error) => {
      delete this.#sheets[name];
      throw error;
    }));
  }

  /**
   * @param {Document} page
   * @param {string} url
   */
  async #replace(page, url) {
    await this.#style("form.css");
    if (page.querySelector(".standing")) await this.#style("form-ticket.css").catch(() => {});
    const { accent = "", ink = "", join = "", close = "" } = wordsOf(page);
    this.#opener.textContent = this.#dialog.ariaLabel = join;
    this.#closer.ariaLabel = close;
    for (const part of all(this.#root, "slot, dialog", HTMLElement).concat(this.#box)) {
      part.style.setProperty("--own-accent", accent);
      part.style.setProperty("--own-ink", ink);
    }
    for (const name of ["href", "action", "formaction", "data-challenge", "data-suggest", "data-watch", "data-answered-in-place"]) {
      for (const it of page.querySelectorAll(`[${name}]`)) it.setAttribute(name, new URL(it.getAttribute(name) ?? "", url).href);
    }
    page.querySelectorAll("a, form:not([target])").forEach((it) => it.setAttribute("target", "_blank"));
    this.querySelector("[slot=captcha]")?.remove();
    this.#box.lang = page.documentElement.lang;
    this.#box.replaceChildren(...page.querySelectorAll("body > main, body > footer"));
    // The site has its own landmarks.
    for (const part of this.#box.children) part.role = "none";
    for (const [part, selector] of Object.entries(PARTS)) this.#box.querySelectorAll(selector).forEach((it) => it.part.add(part));
  }

  /**
   * @param {string} what
   * @param {object} [more]
   */
  #tell(what, more) {
    const detail = { product: this.#product, ...more };
    this.dispatchEvent(new CustomEvent(`waitlist:${what}`, { bubbles: true, composed: true, detail }));
  }
}

/**
 * The shadow root hides the field from the site, whose keyboard shortcuts would then take the keys.
 * @param {Event} event
 */
function hideTyping(event) {
  const isInside = event.target instanceof WaitlistForm && event.composedPath()[0] !== event.target;
  if (isInside && !["Escape", "Tab"].includes(Reflect.get(event, "key"))) event.stopImmediatePropagation();
}

/**
 * @param {[string, string][]} fields How the visitor came to this site.
 * @param {Set<string>} views Those that this page has counted, also for its forms and frames.
 */
export function define(fields, views = viewed) {
  arrival = fields;
  viewed = views;
  if (customElements.get("waitlist-form")) return;
  customElements.define("waitlist-form", WaitlistForm);
  for (const type of ["keydown", "keypress", "keyup", "paste"]) addEventListener(type, hideTyping, true);
  addEventListener("online", WaitlistForm.retry);
  // Pressing "Not you?" in another tab removes the stored tickets.
  addEventListener("storage", ({ key, newValue }) => key?.startsWith(TICKET) && !newValue && WaitlistForm.forgetAll());
}
