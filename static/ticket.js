// Sends a ticket's code once it is complete, and polls for news, on our page and in every embed.

import { all } from "./comforts.js";

/** @typedef {Document | ShadowRoot} Root */

const FIRST_WAIT_MS = 3000;
const LONGEST_WAIT_MS = 60_000;
const SLOWING = 1.15;
/** Someone who pressed a key this recently is still typing. */
const TYPING_MS = 10_000;

/**
 * Finds the code as the server does: the only six digits, however they are spaced, or else the
 * first six that stand together.
 * @param {string} text
 */
function codeIn(text) {
  const runs = text.match(/\p{Nd}+/gu) ?? [];
  return [runs.join(""), ...runs].find((digits) => digits.length === 6);
}

/** @param {HTMLInputElement} field */
function sendAtSixDigits(field) {
  /** @type {string | undefined} */
  let last;
  const send = () => {
    const code = codeIn(field.value);
    // Each wrong guess is counted, so a space after the code must not send it again.
    if (code && code !== last) field.form?.requestSubmit();
    last = code;
  };
  field.addEventListener("input", (event) => event.isTrusted && send());
  // A code may have been typed before this script arrived. After Back or a reload, the browser may have put it there.
  const [navigation] = performance.getEntriesByType("navigation");
  if (field.matches(":focus") && Reflect.get(navigation ?? {}, "type") === "navigate") send();
}

/**
 * "Send it again" sends the address field too, so an abandoned correction must not stay in it.
 * @param {HTMLInputElement} field
 * @param {string} address The ticket's own.
 */
function foldCorrection(field, address) {
  const correction = field.closest("details");
  correction?.addEventListener("toggle", () => {
    if (!correction.open) field.value = field.defaultValue = address;
    else if (correction.querySelector("summary:focus")) field.focus();
  });
}

/**
 * Asks for news ever more rarely while the ticket is in view, and at once when it comes back.
 * @param {Root} root
 * @param {HTMLElement} ticket
 * @param {() => Promise<unknown>} showConfirmed
 */
function watch(root, ticket, showConfirmed) {
  const ended = new AbortController();
  const { signal } = ended;
  let typedAt = -Infinity;
  let timer = 0;
  let wait = FIRST_WAIT_MS;
  let isAsking = false;
  let hasBox = ticket.offsetHeight > 0;

  const isOccupied = () =>
    Date.now() - typedAt < TYPING_MS ||
    root.querySelector("form[aria-busy=true]") !== null ||
    all(root, "#email", HTMLInputElement).some((field) => field.value !== field.defaultValue);

  async function ask() {
    const response = await fetch(ticket.dataset.watch ?? "");
    // The ticket's time is up.
    if (response.status === 400 || response.status === 404) return ended.abort();
    /** @type {{friends?: number, confirmed?: boolean}} */
    const { friends, confirmed } = await response.json();
    if (!ticket.isConnected) return;
    const [count] = all(root, "[data-friends]", HTMLElement);
    const text = friends?.toLocaleString(ticket.closest("[lang]")?.getAttribute("lang") || undefined);
    if (count && text && text !== count.textContent) count.textContent = text;
    if (confirmed && !isOccupied()) await showConfirmed();
  }

  async function poll() {
    clearTimeout(timer);
    if (!ticket.isConnected) ended.abort();
    if (signal.aborted || isAsking || document.hidden || !hasBox) return;
    isAsking = true;
    // Whatever went wrong, the next turn tries again.
    await ask().catch(() => {});
    isAsking = false;
    wait = Math.min(SLOWING * wait, LONGEST_WAIT_MS);
    timer = setTimeout(poll, wait);
  }

  const wake = () => {
    wait = FIRST_WAIT_MS;
    poll();
  };
  root.addEventListener("input", () => (typedAt = Date.now()), { signal });
  document.addEventListener("visibilitychange", wake, { signal });
  for (const type of ["focus", "online"]) window.addEventListener(type, wake, { signal });
  // A ticket has no box in a closed pop-up, or in a part of the site that is folded away.
  new ResizeObserver(() => {
    const hadBox = hasBox;
    hasBox = ticket.offsetHeight > 0;
    if (hasBox && !hadBox) wake();
  }).observe(ticket);
  timer = setTimeout(poll, wait);
}

/**
 * Moves the focus to what comes next. A screen reader reads a field's description with it, so
 * that is where the news goes.
 * @param {Root} root
 */
export function focusOnAnswer(root) {
  const selectors = ["input[aria-invalid]", "[role=alert]:not([hidden]) ~ details[open] #email", "#ticket-code"];
  const [field] = selectors.flatMap((selector) => all(root, selector, HTMLInputElement));
  if (!field) {
    const [heading] = all(root, ".standing :is(h1, h2)", HTMLElement);
    heading?.setAttribute("tabindex", "-1");
    heading?.focus();
    return;
  }
  if (!field.ariaInvalid) {
    const notices = all(root, ":is(.note, .alert)[role]:not([hidden])", HTMLElement);
    const news = [...(notices.length > 0 ? notices : all(root, ".ticket h1", HTMLElement)), ...all(root, "p:has(> .address)", HTMLElement)];
    field.setAttribute("aria-describedby", news.map((it, index) => (it.id ||= `ticket-news-${index}`)).join(" "));
  }
  field.focus();
}

/**
 * @param {Root} root
 * @param {() => Promise<unknown>} showConfirmed
 */
export function enliven(root, showConfirmed) {
  all(root, "#ticket-code", HTMLInputElement).forEach(sendAtSixDigits);
  for (const field of all(root, "details #email", HTMLInputElement)) foldCorrection(field, root.querySelector(".address")?.textContent ?? "");
  for (const ticket of all(root, "[data-watch]", HTMLElement)) watch(root, ticket, showConfirmed);
}
