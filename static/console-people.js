// Progressive enhancements for the list of people and its review.

export {};

/** A choice of people is counted as soon as it is made with a pointer. Keys still need Enter. */
function chooseAtOnce() {
  const form = document.querySelector("[data-at-once]");
  if (!(form instanceof HTMLFormElement)) return;
  let byPointer = false;
  form.addEventListener("pointerdown", () => (byPointer = true));
  form.addEventListener("keydown", () => (byPointer = false));
  form.addEventListener("change", () => {
    if (byPointer) form.requestSubmit();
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

chooseAtOnce();
helpSelecting();
addEventListener("results", helpSelecting);
pressByKey();
