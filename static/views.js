// Runs on the owner's site, and decides which of its plain forms and frames count a view.

const JOINED = "waitlist-joined-";

/** @param {URL} url The address of a join page or of its frame. */
export const productAt = (url) => url.pathname.split("/waitlist/").at(-1)?.split("/")[0] ?? "";

/**
 * @param {string} product
 * @param {Set<string>} viewed The views that this page has counted, which form.js shares.
 */
export function isFirstView(product, viewed) {
  const view = product + location.pathname;
  const isFirst = !viewed.has(view);
  viewed.add(view);
  return isFirst;
}

/**
 * A plain form shows a member what it shows anyone, so only this browser knows of their return.
 * @param {HTMLFormElement} form
 * @param {[string, string][]} arrival How the visitor came to this site.
 * @param {Set<string>} viewed
 */
export function countForm(form, arrival, viewed) {
  const joinUrl = new URL(form.getAttribute("action") ?? "", location.href);
  const product = productAt(joinUrl);
  let hasJoined = false;
  try {
    hasJoined = !!localStorage.getItem(JOINED + product);
    form.addEventListener("submit", () => localStorage.setItem(JOINED + product, "yes"));
  } catch {
    // Without storage, everyone is new.
  }
  if (isFirstView(product, viewed) && !hasJoined) navigator.sendBeacon(`${joinUrl.origin}${joinUrl.pathname}/view`, new URLSearchParams(arrival));
}
