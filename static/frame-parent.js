// Runs on the owner's site, and exchanges messages with frame.js in our iframe.

import { isFirstView, productAt } from "./views.js";

/**
 * @param {HTMLIFrameElement} frame
 * @param {[string, string][]} arrival How the visitor came to this site.
 * @param {Set<string>} viewed The views that this page has counted.
 */
export function talkTo(frame, arrival, viewed = new Set()) {
  const isCopy = !isFirstView(productAt(new URL(frame.src, location.href)), viewed);
  window.addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    if (data?.waitlistHeight > 0) frame.style.height = `${data.waitlistHeight}px`;
    // A browser paints a backdrop behind a frame whose scheme is not that of its page.
    if (data?.waitlistScheme) frame.style.colorScheme = data.waitlistScheme;
    if (data?.waitlistEvent) frame.dispatchEvent(new CustomEvent(data.waitlistEvent, { bubbles: true, detail: data.detail }));
  });
  // The arrival is sent by message, since a new `src` loads the frame twice, and mid-load can leave it blank.
  const greet = () => {
    const { color, colorScheme } = getComputedStyle(frame);
    frame.contentWindow?.postMessage({ waitlistArrival: arrival, waitlistIsCopy: isCopy, waitlistSite: { color, colorScheme } }, "*");
  };
  frame.addEventListener("load", greet);
  greet();
}
