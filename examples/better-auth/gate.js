// Asks the waitlist whether someone may have an account.

const { WAITLIST_URL = "http://127.0.0.1:8080", WAITLIST_KEY, WAITLIST_PRODUCT = "launch", WAITLIST_GATE } = process.env;

/** @type {Record<string, string>} */
const REFUSALS = {
  waiting: "You are still on the waitlist. We will write to you when you can come in.",
  invite_expired: "Your invite has expired.",
  code_unknown: "We do not know that code.",
  code_used: "That code has been used up.",
  code_ended: "That code has ended.",
  too_many_guesses: "Too many wrong codes. Please try again later.",
};

/**
 * Gives what to tell someone who may not, or else null.
 * @param {string} email One that the app has verified.
 * @param {string} [code]
 * @returns {Promise<string | null>}
 */
export async function refusal(email, code) {
  if (WAITLIST_GATE === "off") return null;
  try {
    const response = await fetch(`${WAITLIST_URL}/v1/waitlist/admin/gate`, {
      method: "POST",
      headers: { authorization: `Bearer ${WAITLIST_KEY}`, "content-type": "application/json" },
      body: JSON.stringify({ product: WAITLIST_PRODUCT, email, code }),
      signal: AbortSignal.timeout(4000),
    });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    const { allowed, reason } = /** @type {{allowed: boolean, reason: string}} */ (await response.json());
    return allowed ? null : (REFUSALS[reason] ?? "Sign-up is by invitation for now.");
  } catch (error) {
    // A yes that was lost on the way is given again, so trying again costs nobody their invite.
    console.error("The gate could not be asked:", error);
    return "We cannot check your invitation just now. Please try again in a minute.";
  }
}
