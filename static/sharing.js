// The Copy and Share buttons.

import { all } from "./comforts.js";

/** @param {HTMLInputElement | HTMLTextAreaElement} source */
async function copy(source) {
  source.focus();
  source.select();
  try {
    await navigator.clipboard.writeText(source.value);
    return true;
  } catch {
    // A frame without `allow="clipboard-write"`, and a page on plain http, can still copy a selection.
    return document.execCommand("copy");
  }
}

/** @param {Document | ShadowRoot} root */
function offerCopying(root) {
  for (const button of all(root, "button[data-copy]", HTMLButtonElement)) {
    const source = root.getElementById(button.dataset.copy ?? "");
    if (!(source instanceof HTMLInputElement || source instanceof HTMLTextAreaElement)) continue;
    const label = button.textContent;
    // Only visitors' pages are translated, and so only they bring these words.
    const textContent = button.dataset.notCopied ?? "Your browser did not let us copy this. It is selected, so that you can.";
    const advice = Object.assign(document.createElement("p"), { className: "fine", role: "alert", textContent });
    button.hidden = false;
    button.addEventListener("click", async () => {
      advice.remove();
      if (!(await copy(source))) return (source.closest(".row") ?? source).after(advice);
      button.focus();
      button.textContent = button.dataset.copied ?? "";
      setTimeout(() => (button.textContent = label), 2000);
    });
  }
}

/** @param {Document | ShadowRoot} root */
function offerShareSheet(root) {
  for (const button of all(root, "button[data-share]", HTMLButtonElement)) {
    const link = { url: button.dataset.share, text: button.dataset.message };
    // A frame without `allow="web-share"` has `share`, and may not use it.
    button.hidden = !navigator.canShare?.(link);
    // It rejects when the person closes the sheet, which needs no answer.
    button.addEventListener("click", () => navigator.share(link).catch(() => {}));
  }
}

/** @param {Document | ShadowRoot} root */
export function offerSharing(root) {
  offerCopying(root);
  offerShareSheet(root);
}
