// Progressive enhancements for the console. Every page works without them.

/** Shows the server that a request comes from a page of the console. */
const headers = { "x-form-id": document.querySelector("[name=form_id]")?.getAttribute("value") ?? "" };

/** A menu of the filter applies as soon as it is chosen with a pointer; keys still need Enter. */
function filterAtOnce() {
  const form = document.querySelector("form.filter");
  if (!(form instanceof HTMLFormElement)) return;
  let byPointer = false;
  form.addEventListener("pointerdown", () => (byPointer = true));
  form.addEventListener("keydown", () => (byPointer = false));
  form.addEventListener("change", ({ target }) => {
    if (byPointer && target instanceof HTMLSelectElement) form.requestSubmit();
  });
}

function helpSelecting() {
  const all = document.querySelector("[data-select-all]");
  const count = document.querySelector("[data-selected]");
  if (!(all instanceof HTMLInputElement) || !all.form || !count) return;
  const boxes = [...all.form.querySelectorAll("input")].filter((input) => input.name === "id");
  const show = () => {
    const selected = boxes.filter((box) => box.checked).length;
    count.textContent = `${selected} selected`;
    all.checked = selected === boxes.length;
    all.indeterminate = selected > 0 && !all.checked;
  };
  all.hidden = false;
  all.addEventListener("change", () => boxes.forEach((box) => (box.checked = all.checked)));
  all.form.addEventListener("change", show);
  show();
}

/** Copying leaves no trace on the server, so the checklist is told. */
function tickOnCopy() {
  const place = document.querySelector("[data-checklist]");
  if (!(place instanceof HTMLElement)) return;
  const body = new URLSearchParams({ step: "embed" });
  // If it fails, the step can still be skipped.
  const tick = () => fetch(place.dataset.checklist ?? "", { method: "POST", headers, body, redirect: "manual", keepalive: true }).catch(() => {});
  place.addEventListener("copy", tick);
  for (const button of place.querySelectorAll("[data-copy]")) button.addEventListener("click", tick);
}

/** Enter in a field that names a button presses that button, even if the field is empty. */
function pressOwnButton() {
  const field = document.querySelector("[data-enter]");
  if (!(field instanceof HTMLInputElement)) return;
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    field.form?.requestSubmit(field.form.querySelector(`button[value="${field.dataset.enter}"]`));
  });
}

/** One key presses the control that names it, unless someone is typing. */
function pressByKey() {
  if (!document.querySelector("[aria-keyshortcuts]")) return;
  let isPressed = false;
  addEventListener("pageshow", () => (isPressed = false));
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof Element && event.target.matches("textarea, select, input:not([type=checkbox])");
    if (isPressed || isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toUpperCase())}"]`);
    if (!(control instanceof HTMLElement)) return;
    isPressed = true;
    control.click();
  });
}

function suggestOwnZone() {
  const field = document.querySelector("[data-own-zone]");
  if (field instanceof HTMLInputElement) field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** Keeps a page's progress fresh, except while someone is about to press one of its buttons. */
async function followProgress() {
  while (document.querySelector("[data-live]")) {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    if (document.hidden) continue;
    const text = await fetch(location.href, { headers }).then((response) => response.text()).catch(() => "");
    const page = new DOMParser().parseFromString(text, "text/html");
    for (const shown of document.querySelectorAll("[data-live]")) {
      const fresh = page.getElementById(shown.id);
      const isInUse = shown.querySelector(":is(form, a):is(:hover, :focus-within)");
      if (fresh && !isInUse && fresh.textContent !== shown.textContent) shown.replaceWith(fresh);
    }
  }
}

// A launch page that was opened before signing in reloads, and so drops the owner's analytics.
new BroadcastChannel("console").postMessage("open");
filterAtOnce();
suggestOwnZone();
followProgress();
helpSelecting();
tickOnCopy();
pressOwnButton();
pressByKey();
