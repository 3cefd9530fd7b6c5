// A ticket or a member's card in the element or the frame, and what the owner's site hears of it.

import { all } from "./comforts.js";
import { offerSharing } from "./sharing.js";
import { recall, store } from "./storage.js";
import { enliven, focusOnAnswer } from "./ticket.js";

/** @typedef {import("./in-place.js").Host} Host */

const UNCONFIRMED = ".ticket:not(.confirmed)";

/**
 * This key is stored while a ticket waits, so that a confirmation is announced only once: by
 * whichever form or tab sees it first, even on a later visit.
 * @param {Host} host
 */
const waitingKey = (host) => `waitlist-unconfirmed-${host.product}`;

/** @param {Host} host */
export function tellIfConfirmed(host) {
  const key = waitingKey(host);
  if (!host.root.querySelector(".standing") || host.root.querySelector(UNCONFIRMED) || !recall(key).has(key)) return;
  store(key);
  host.tell("confirmed");
}

/** @param {Host} host */
function tellJoined({ root, tell }) {
  const number = Number(root.querySelector(".ticket h1 strong")?.textContent?.replace(/\D/g, "")) || null;
  tell("joined", { number, shareUrl: all(root, "#share-url", HTMLInputElement)[0]?.value });
}

/**
 * Someone who is busy elsewhere on the site keeps their focus, and is told by an alert.
 * @param {Host} host
 */
async function showConfirmed(host) {
  const { root } = host;
  const hadFocus = root.querySelector("main:focus-within, footer:focus-within") !== null;
  const failure = await host.reload(root.querySelector("[data-answered-in-place]")?.getAttribute("data-answered-in-place") ?? "");
  if (failure) return;
  if (hadFocus) focusOnAnswer(root);
  else root.querySelector(".standing")?.setAttribute("role", "alert");
}

/**
 * Attaches the scripts to the ticket or card that a page came with.
 * @param {Host} host
 */
export function adopt(host) {
  offerSharing(host.root);
  enliven(host.root, () => showConfirmed(host));
  if (host.root.querySelector(UNCONFIRMED)) store(waitingKey(host), "yes");
}

/**
 * Attaches the scripts to an answer that has just been put in place.
 * @param {Host} host
 * @param {URLSearchParams} [sent] The form that it answers.
 */
export function adoptAnswer(host, sent) {
  adopt(host);
  if (sent) focusOnAnswer(host.root);
  // The code, a correction and "Send it again" all name the ticket that they come from.
  if (sent && !sent.has("held-ticket") && host.root.querySelector(".ticket")) tellJoined(host);
  tellIfConfirmed(host);
}
