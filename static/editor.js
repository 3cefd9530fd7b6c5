// The live preview of the page's editor. Without it, the preview shows the draft as last saved.

export {};

const form = document.querySelector("form[data-preview]");
const screen = document.querySelector(".screen");
const frame = screen?.querySelector("iframe");

/**
 * @param {HTMLElement} screen
 */
function scaleToFit(screen) {
  new ResizeObserver(() => {
    const width = parseFloat(getComputedStyle(screen).getPropertyValue("--width"));
    screen.style.setProperty("--scale", `${screen.clientWidth / width}`);
    screen.classList.add("scaled");
  }).observe(screen);
}

/**
 * Swaps the parts of the page, so that it neither flashes nor loses its place.
 * @param {Document} shown
 * @param {string} html
 */
async function swap(shown, html) {
  // The console's own policy would refuse the draft's CSS, even in a page that is only parsed.
  const [element = "", css = ""] = html.match(/<style>(.*?)<\/style>/s) ?? [];
  const fresh = new DOMParser().parseFromString(html.replace(element, ""), "text/html");
  const [old, sheet] = [shown, fresh].map((page) => page.querySelector("link[rel=stylesheet]"));
  if (old && sheet && old.getAttribute("href") !== sheet.getAttribute("href")) {
    await new Promise((resolve) => {
      for (const ending of ["load", "error"]) sheet.addEventListener(ending, resolve);
      old.after(sheet);
    });
    old.remove();
  }
  shown.querySelector("style")?.replaceChildren(css);
  shown.documentElement.className = fresh.documentElement.className;
  shown.body.replaceChildren(...fresh.body.children);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLIFrameElement} frame
 */
function followTyping(form, frame) {
  const refresh = async () => {
    const body = new URLSearchParams();
    for (const [name, value] of new FormData(form)) if (typeof value === "string" && name !== "form_id") body.append(name, value);
    const headers = { "x-form-id": `${new FormData(form).get("form_id")}` };
    const response = await fetch(form.dataset.preview ?? "", { method: "POST", headers, body });
    if (!response.ok || response.redirected || !frame.contentDocument) return;
    await swap(frame.contentDocument, await response.text());
  };
  let [pause, latest] = [0, Promise.resolve()];
  const changed = () => {
    form.dataset.unsaved = "";
    const tag = Object.assign(document.createElement("span"), { className: "tag warn", textContent: "Not saved" });
    document.getElementById("draft-state")?.replaceChildren(tag);
    clearTimeout(pause);
    // Refreshes run one after another. After one that fails, the next change tries again.
    pause = setTimeout(() => (latest = latest.then(refresh).catch(() => {})), 250);
  };
  form.addEventListener("input", changed);
  // A form that was refused holds more than the saved draft does.
  if ("unsaved" in form.dataset) window.addEventListener("load", changed);

  // A picture can be shown only once it is uploaded.
  form.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || !target.files?.length) return;
    form.requestSubmit(target.closest(".section")?.querySelector("button[value^=more]") ?? undefined);
  });
  form.addEventListener("submit", () => delete form.dataset.unsaved);
  window.addEventListener("beforeunload", (event) => "unsaved" in form.dataset && event.preventDefault());
}

if (form instanceof HTMLFormElement && screen instanceof HTMLElement && frame) {
  scaleToFit(screen);
  followTyping(form, frame);
}
