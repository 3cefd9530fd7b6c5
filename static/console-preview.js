// What the console's live previews share.

const PAUSE_MS = 250;

/**
 * Posts a form's text to a preview's URL, and gives the page that comes back.
 * @param {HTMLFormElement} form
 * @param {string} url
 */
export async function fetchPreview(form, url) {
  const fields = new FormData(form);
  const headers = { "x-form-id": `${fields.get("form_id")}` };
  const body = new URLSearchParams();
  for (const [name, value] of fields) {
    // With the form's ID in its body, the server would take a second preview for a repeat.
    if (typeof value === "string" && name !== "form_id") body.append(name, value);
  }
  const response = await fetch(url, { method: "POST", headers, body });
  if (response.status !== 200 || response.redirected) throw new Error(`The preview answered ${response.status}.`);
  return response.text();
}

/**
 * Refreshes after each pause in typing, one refresh at a time. After one that fails, the next
 * change tries again.
 * @param {HTMLFormElement} form
 * @param {() => Promise<unknown>} refresh
 */
export function followTyping(form, refresh) {
  let pause = 0;
  /** @type {Promise<unknown>} */
  let latest = Promise.resolve();
  const refreshSoon = () => {
    clearTimeout(pause);
    pause = setTimeout(() => {
      latest = latest.then(refresh).catch(() => {});
    }, PAUSE_MS);
  };
  form.addEventListener("input", refreshSoon);
  // A frame loads what is stored, and the form may hold more by then.
  window.addEventListener("load", () => {
    if ("unsaved" in form.dataset) refreshSoon();
  });
}
