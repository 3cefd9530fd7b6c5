// Solves the built-in captcha, an ALTCHA proof of work, while the visitor types.

/**
 * @typedef {{nonce: string, salt: string, cost: number, keyLength: number, keyPrefix: string}} Parameters
 * @typedef {{parameters: Parameters, signature: string}} Challenge
 */

/** This many guesses run at once, which lets the browser use more than one core. */
const PARALLEL_GUESSES = 16;
/** A challenge lives for twenty minutes. An answer older than this is worked out again. */
const FRESH_FOR_MS = 15 * 60 * 1000;

/** @param {string} hex */
const fromHex = (hex) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));

/** @param {ArrayBuffer} bytes */
const toHex = (bytes) => Array.from(new Uint8Array(bytes), (byte) => byte.toString(16).padStart(2, "0")).join("");

/**
 * @param {Parameters} parameters
 * @param {number} counter
 */
async function guess({ nonce, salt, cost, keyLength }, counter) {
  const password = fromHex(nonce + counter.toString(16).padStart(8, "0"));
  const key = await crypto.subtle.importKey("raw", password, "PBKDF2", false, ["deriveBits"]);
  const derivation = { name: "PBKDF2", hash: "SHA-256", salt: fromHex(salt), iterations: cost };
  return { counter, derivedKey: toHex(await crypto.subtle.deriveBits(derivation, key, keyLength * 8)) };
}

/**
 * Fetches a challenge and gives its `captchaToken`, which is empty where the server needs none.
 * @param {string | URL} challengeUrl
 * @returns {Promise<string>}
 */
export async function solve(challengeUrl) {
  const response = await fetch(challengeUrl);
  if (!response.ok) throw new Error(`The captcha's challenge was answered with ${response.status}.`);
  if (response.status === 204) return "";
  /** @type {Challenge} */
  const challenge = await response.json();
  const { parameters } = challenge;
  for (let first = 0; ; first += PARALLEL_GUESSES) {
    const guesses = Array.from({ length: PARALLEL_GUESSES }, (_, index) => guess(parameters, first + index));
    const solution = (await Promise.all(guesses)).find(({ derivedKey }) => derivedKey.startsWith(parameters.keyPrefix));
    if (solution) return btoa(JSON.stringify({ challenge, solution }));
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 * @param {string} value
 */
export function setHiddenField(form, name, value) {
  const existing = form.querySelector(`input[name="${name}"]`);
  const input = existing ?? form.appendChild(Object.assign(document.createElement("input"), { type: "hidden", name }));
  if (input instanceof HTMLInputElement) input.value = value;
}

/**
 * Starts on the first touch of the form, and holds a submission back until the answer is in.
 * If solving fails the form goes without, and the server's page says what to do.
 * @param {HTMLFormElement} form
 * @param {string | URL} challengeUrl
 * @param {() => void} send By default as a browser does. A field named "submit" would hide the form's own method.
 */
export function guard(form, challengeUrl, send = () => HTMLFormElement.prototype.submit.call(form)) {
  /** @type {{token: Promise<string>, startedAt: number} | undefined} */
  let attempt;
  // A failure is not kept, so the next touch or the submission tries again.
  const giveUp = () => {
    attempt = undefined;
    return "";
  };
  const start = () => {
    if (!attempt || Date.now() - attempt.startedAt > FRESH_FOR_MS) {
      attempt = { token: solve(challengeUrl).catch(giveUp), startedAt: Date.now() };
    }
    return attempt.token;
  };
  form.addEventListener("focusin", start);
  if (form.contains(document.activeElement)) start();

  form.addEventListener("submit", async (event) => {
    // Signing in with a provider causes no mail to a stranger, and needs no captcha.
    if (event.defaultPrevented || event.submitter?.getAttribute("name") === "sign-in-with") return;
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    setHiddenField(form, "captchaToken", await start());
    attempt = undefined;
    form.ariaBusy = "false";
    send();
  });
}
