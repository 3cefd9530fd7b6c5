// Progressive enhancements for the console. Every page works without them.

/** Shows the server that a request comes from a page of the console. */
const headers = { "x-form-id": document.querySelector("[name=form_id]")?.getAttribute("value") ?? "" };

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

/** An open menu closes on Escape, and on a press anywhere else. */
function closeMenus() {
  const openMenus = () => document.querySelectorAll("details.menu[open]");
  addEventListener("click", ({ target }) => {
    for (const menu of openMenus()) if (!(target instanceof Node && menu.contains(target))) menu.removeAttribute("open");
  });
  addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    for (const menu of openMenus()) {
      menu.removeAttribute("open");
      menu.querySelector("summary")?.focus();
    }
  });
}

/** Ctrl+K, or Cmd+K on a Mac, goes to the search field. */
function searchByKey() {
  addEventListener("keydown", (event) => {
    const field = document.querySelector("[data-search]");
    if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || !(field instanceof HTMLInputElement)) return;
    event.preventDefault();
    if (field.checkVisibility()) field.focus();
    else field.form?.requestSubmit();
  });
}

/** A search shows its results as it is typed. They are all that follows its form. */
function searchAsTyped() {
  const field = document.querySelector("[data-instant]");
  if (!(field instanceof HTMLInputElement) || !field.form) return;
  const form = field.form;
  let pause = 0;
  let request = new AbortController();
  const cancel = () => {
    clearTimeout(pause);
    request.abort();
  };
  const refresh = async () => {
    request = new AbortController();
    const url = new URL(form.action);
    url.search = "";
    for (const [name, value] of new FormData(form)) if (value) url.searchParams.append(name, `${value}`);
    const response = await fetch(url, { headers, signal: request.signal });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const freshForm = page.querySelector("[data-instant]")?.closest("form");
    if (!response.ok || !freshForm) return;
    while (form.nextSibling) form.nextSibling.remove();
    while (freshForm.nextSibling) form.parentElement?.append(freshForm.nextSibling);
    // The page's actions are for whoever is found.
    document.querySelector(".page-actions")?.replaceChildren(...(page.querySelector(".page-actions")?.childNodes ?? []));
    history.replaceState(null, "", url);
    dispatchEvent(new Event("results"));
  };
  field.addEventListener("input", () => {
    cancel();
    // If it fails, Enter still sends the form.
    pause = setTimeout(() => refresh().catch(() => {}), 250);
  });
  form.addEventListener("submit", cancel);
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
      if (!fresh || isInUse) continue;
      if (fresh.textContent !== shown.textContent) shown.replaceWith(fresh);
      else shown.toggleAttribute("data-live", "live" in fresh.dataset);
    }
  }
}

// A launch page that was opened before signing in reloads, and so drops the owner's analytics.
new BroadcastChannel("console").postMessage("open");
suggestOwnZone();
followProgress();
tickOnCopy();
closeMenus();
searchByKey();
searchAsTyped();
