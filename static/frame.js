// Our page in an iframe on the owner's site. Its forms are answered in place, so the site's history
// gets no entries, and Back cannot lead to the person who was here before "Not you?".

import { needsDarkGround } from "./ground.js";
import { InPlace, alertOf, wordsOf } from "./in-place.js";
import { adopt, tellIfConfirmed } from "./ticket-in-place.js";

const product = decodeURIComponent(location.pathname.split("/").at(-2) ?? "");

/** @param {object} message */
const post = (message) => window.parent.postMessage(message, "*");

/** Reaches this product's other frames on the site. A browser that blocks all storage has none. */
function openChannel() {
  try {
    return new BroadcastChannel(`waitlist-not-you-${product}`);
  } catch {
    return undefined;
  }
}

const otherFrames = openChannel();

/** Loads the form anew, since the security policy of a member's card allows no hosted captcha. */
function showForm() {
  inPlace.host.tell("forget");
  const url = new URL(location.href);
  url.searchParams.delete("ticket");
  location.replace(url);
}

/** @type {InPlace} */
const inPlace = new InPlace({
  root: document,
  product,
  credentials: "same-origin",
  async replace(page) {
    document.title = page.title;
    document.body.replaceChildren(...page.body.children);
  },
  // The URL restores the ticket after a reload, in a browser that keeps no cookie here.
  keep: (url) => history.replaceState(null, "", url),
  reload: (url) => inPlace.load(url),
  async forget(form) {
    const body = new URLSearchParams({ "not-you": "yes" });
    // The answer clears the cookies. Its redirect is followed by `showForm`.
    const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => undefined);
    if (response?.type !== "opaqueredirect") return form.replaceChildren(alertOf(inPlace.offline), ...form.querySelectorAll("button"));
    otherFrames?.postMessage("");
    showForm();
  },
  tell: (what, detail) => post({ waitlistEvent: `waitlist:${what}`, detail: { product, ...detail } }),
});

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

function reportHeight() {
  // The height is rounded up, since half a pixel too little brings a scroll bar.
  post({ waitlistHeight: Math.ceil(document.documentElement.getBoundingClientRect().height) });
}

/** @param {[string, string][]} arrival How the visitor came to the site. */
function takeArrival(arrival) {
  for (const form of document.forms) {
    form.querySelectorAll("[data-arrival]").forEach((field) => field.remove());
    // The fields go in front, since of two fields with one name the server takes the first.
    form.prepend(...arrival.filter(isCarried).map(arrivalField));
  }
}

function countView() {
  const mark = document.querySelector("input[data-view]");
  if (!(mark instanceof HTMLInputElement) || !mark.form) return;
  const fields = [...mark.form.querySelectorAll("input")].map(({ name, value }) => /** @type {[string, string]} */ ([name, value]));
  navigator.sendBeacon(mark.dataset.view ?? "", new URLSearchParams(fields.filter(isCarried)));
  delete mark.dataset.view;
}

/**
 * A frame with no background shows the site's. Where its text could not be read on that, it becomes
 * a card. A line with no theme of its own takes the one that suits the site.
 * @param {{color: string, colorScheme: string}} site
 */
function suitSite(site) {
  const html = document.documentElement;
  if (!html.matches(".see-through, .line-layout")) return;
  const wanted = site.colorScheme === "dark" || needsDarkGround(site.color, html) ? "dark" : "light";
  const sheet = document.querySelector("link[href*='/static/look/']");
  const hasTheme = html.matches(".see-through");
  if (!hasTheme && wanted === "dark" && sheet instanceof HTMLLinkElement) sheet.href = sheet.href.replace(/(\/look\/\w+)-light-/, "$1-dark-");
  const suits = !hasTheme || getComputedStyle(html).colorScheme === wanted;
  html.classList.toggle("own-ground", !suits);
  post({ waitlistScheme: wanted });
}

new ResizeObserver(reportHeight).observe(document.documentElement);
// The site makes room after the answer is shown, so only then can the field be scrolled to.
window.addEventListener("resize", () => {
  if (document.hasFocus()) document.querySelector("#ticket-code:focus")?.scrollIntoView({ block: "nearest" });
});
window.addEventListener("message", ({ source, data }) => {
  if (source !== window.parent || !Array.isArray(data?.waitlistArrival)) return;
  // The site's script may have missed all that was said before it started.
  reportHeight();
  tellIfConfirmed(inPlace.host);
  takeArrival(data.waitlistArrival);
  if (!data.waitlistIsCopy) countView();
  if (data.waitlistSite) suitSite(data.waitlistSite);
});
otherFrames?.addEventListener("message", () => document.querySelector(".standing") && showForm());

inPlace.offline = wordsOf(document).offline ?? inPlace.offline;
inPlace.listen();
if (document.querySelector(".standing")) adopt(inPlace.host);
