// The editor of every email. Without this script, a button refreshes the preview and Enter saves.

export {};

const PAUSE_MS = 250;

/**
 * Replaces the frame's content in place, so that it neither flashes nor adds to the history. The
 * frame parses it, because the console's own policy would refuse an email's inline styles.
 * @param {HTMLIFrameElement} frame
 * @param {string} html
 */
function show(frame, html) {
  const root = frame.contentDocument?.documentElement;
  if (!root) return;
  const { scrollTop } = root;
  root.innerHTML = html;
  root.scrollTop = scrollTop;
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement} button The one that refreshes the preview without scripts.
 * @param {HTMLIFrameElement} frame
 */
function followTyping(form, button, frame) {
  const refresh = async () => {
    const fields = new FormData(form);
    const body = new URLSearchParams();
    for (const [name, value] of fields) if (name !== "form_id") body.append(name, `${value}`);
    const headers = { "x-form-id": `${fields.get("form_id")}` };
    const response = await fetch(button.formAction, { method: "POST", headers, body });
    if (!response.ok || response.redirected) throw new Error(`The preview answered ${response.status}.`);
    show(frame, await response.text());
    button.hidden = true;
  };
  let [pause, latest] = [0, Promise.resolve()];
  const refreshSoon = () => {
    clearTimeout(pause);
    // Refreshes run one after another. After one that fails, the button is there to try again.
    pause = setTimeout(() => (latest = latest.then(refresh).catch(() => void (button.hidden = false))), PAUSE_MS);
  };
  button.hidden = true;
  form.addEventListener("input", refreshSoon);
  // The frame loads what is stored, and the form may hold more by then.
  window.addEventListener("load", () => "unsaved" in form.dataset && refreshSoon());
}

/** @param {HTMLFormElement} form */
function warnBeforeLosingEdits(form) {
  form.addEventListener("input", ({ target }) => {
    if (target !== form.elements.namedItem("email")) form.dataset.unsaved = "";
  });
  document.addEventListener("submit", ({ submitter }) => {
    if (!submitter?.hasAttribute("formtarget")) delete form.dataset.unsaved;
  });
  window.addEventListener("beforeunload", (event) => "unsaved" in form.dataset && event.preventDefault());
}

/**
 * Enter in a field that has a button of its own presses that button.
 * @param {HTMLFormElement} form
 */
function pressOwnButton(form) {
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLInputElement)) return;
    const then = event.target.closest("[data-then]")?.getAttribute("data-then");
    if (!then) return;
    event.preventDefault();
    form.requestSubmit(form.querySelector(`button[name=then][value=${then}]`));
  });
}

/**
 * A broadcast's main button says whether it sends or schedules.
 * @param {HTMLFormElement} form
 */
function nameSendButton(form) {
  const rename = () => {
    const label = form.querySelector("[name=when]:checked")?.getAttribute("data-label");
    if (label) form.querySelector("button[value=send]")?.replaceChildren(label);
  };
  form.addEventListener("change", rename);
  rename();
}

const form = document.getElementById("editor");
const button = document.getElementById("refresh-preview");
const frame = document.querySelector("iframe");
if (form instanceof HTMLFormElement && button instanceof HTMLButtonElement && frame) {
  followTyping(form, button, frame);
  warnBeforeLosingEdits(form);
  pressOwnButton(form);
  nameSendButton(form);
}
