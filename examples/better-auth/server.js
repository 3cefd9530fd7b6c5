// The smallest app around Better Auth: one page, in three states.

import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import { fromNodeHeaders } from "better-auth/node";

import { auth, origin } from "./auth.js";

/** @param {string} value */
const escape = (value) => value.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);

/**
 * @param {URLSearchParams} fields
 * @param {string} [alert]
 */
function signUpForm(fields, alert) {
  return `<h1>Sign up</h1>${alert ? `<p role="alert">${escape(alert)}</p>` : ""}<form method="post">
    <p><label>Email address <input name="email" type="email" required value="${escape(fields.get("email") ?? "")}"></label>
    <p><label>Invite, code or guest pass, if you have one <input name="invite" value="${escape(fields.get("invite") ?? "")}"></label>
    <p><button>Email me a sign-in code</button></form>`;
}

/** @param {URLSearchParams} fields */
function codeForm(fields) {
  const kept = ["email", "invite"].map((name) => `<input type="hidden" name="${name}" value="${escape(fields.get(name) ?? "")}">`);
  return `<h1>Check your inbox</h1><form method="post">${kept.join("")}
    <p><label>Sign-in code <input name="otp" required></label> <button>Sign in</button></form>`;
}

/**
 * @param {import("node:http").IncomingMessage} request
 * @param {import("node:http").ServerResponse} response
 * @returns {Promise<string>}
 */
async function page(request, response) {
  const headers = fromNodeHeaders(request.headers);
  if (request.method !== "POST") {
    const session = await auth.api.getSession({ headers });
    return session ? `<h1>Welcome, ${escape(session.user.email)}</h1>` : signUpForm(new URL(request.url ?? "", origin).searchParams);
  }
  const fields = new URLSearchParams(await text(request));
  const [email, otp] = [fields.get("email") ?? "", fields.get("otp")];
  try {
    if (!otp) {
      await auth.api.sendVerificationOTP({ body: { email, type: "sign-in" } });
      return codeForm(fields);
    }
    headers.set("x-invite", fields.get("invite") ?? "");
    const signedIn = await auth.api.signInEmailOTP({ body: { email, otp }, headers, returnHeaders: true });
    response.writeHead(303, { location: "/", "set-cookie": signedIn.headers.getSetCookie() });
    return "";
  } catch (error) {
    return signUpForm(fields, error instanceof Error ? error.message : "That did not work.");
  }
}

createServer(async (request, response) => {
  response.setHeader("content-type", "text/html; charset=utf-8");
  response.end(`<!doctype html><html lang="en"><title>Example app</title><main>${await page(request, response)}</main>`);
}).listen(Number(new URL(origin).port), "127.0.0.1", () => console.log(`Open ${origin}`));
