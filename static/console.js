// Comforts for the console. Every page works without them.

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
  const tick = () => fetch(place.dataset.checklist ?? "", { method: "POST", body, redirect: "manual", keepalive: true }).catch(() => {});
  place.addEventListener("copy", tick);
  for (const button of place.querySelectorAll("[data-copy]")) button.addEventListener("click", tick);
}

filterAtOnce();
helpSelecting();
tickOnCopy();
