// Page, Form: the preview follows what is typed. Without this, it shows the form as last saved.

export {};

/**
 * @param {HTMLFormElement} form
 * @param {HTMLIFrameElement} frame
 */
async function refresh(form, frame) {
  const fields = new FormData(form);
  const headers = { "x-form-id": `${fields.get("form_id")}` };
  const body = new URLSearchParams();
  // With the form's ID, the server would take a second preview for a repeat.
  for (const [name, value] of fields) if (name !== "form_id") body.append(name, `${value}`);
  const response = await fetch(frame.src, { method: "POST", headers, body });
  if (response.status !== 200 || response.redirected || !frame.contentDocument) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  frame.contentDocument.body.className = fresh.body.className;
  frame.contentDocument.body.replaceChildren(...fresh.body.children);
}

const form = document.getElementById("join-form");
const frame = document.querySelector("iframe.preview");

if (form instanceof HTMLFormElement && frame instanceof HTMLIFrameElement) {
  let pause = 0;
  let latest = Promise.resolve();
  form.addEventListener("input", () => {
    clearTimeout(pause);
    // Refreshes run one after another. After one that fails, the next change tries again.
    pause = setTimeout(() => (latest = latest.then(() => refresh(form, frame)).catch(() => {})), 250);
  });
}

const newQuestion = document.getElementById("new-question");
newQuestion?.addEventListener("toggle", () => newQuestion.querySelector("input")?.focus());
