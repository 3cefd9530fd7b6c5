// A real OpenID Connect provider, with pages of our own for signing in. It signs with RS256, insists
// on PKCE, and gives the address only through its userinfo endpoint.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import Provider, { interactionPolicy } from "oidc-provider";

import { freePorts } from "./processes.js";

export const CLIENT = { client_id: "waitlist", client_secret: "a secret: with & marks+that need encoding" };

const PAGE = `<!doctype html><title>Acme</title><form method="post"><label>Account <input name="account"></label>
<button>Allow</button><button name="cancel" value="yes">Cancel</button></form>`;

/** An account's name is its address, which is verified unless it starts with "unverified". */
export async function startProvider(callbackUrl, port) {
  port ??= (await freePorts(1))[0];
  // On localhost, so that it is another site than ours, as a real one is.
  const issuer = `http://localhost:${port}`;
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  // Like Google, it lets a browser that is signed in straight through, unless it is told to ask which account.
  const policy = interactionPolicy.base();
  policy.add(new interactionPolicy.Prompt({ name: "select_account", requestable: true }), 0);
  const provider = new Provider(issuer, {
    interactions: { policy },
    clients: [{ ...CLIENT, redirect_uris: [callbackUrl] }],
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["the provider's own key"] },
    claims: { email: ["email", "email_verified"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 60, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_, email) => ({
      accountId: email,
      claims: () => ({ sub: email, email, email_verified: !email.startsWith("unverified") }),
    }),
  });

  async function interact(request, response) {
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(PAGE);
    const form = new URLSearchParams(await text(request));
    if (form.has("cancel")) return provider.interactionFinished(request, response, { error: "access_denied" });
    const accountId = form.get("account");
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid email");
    const result = { select_account: {}, login: { accountId }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }

  const endpoints = provider.callback();
  const server = createServer((request, response) => (request.url.startsWith("/interaction/") ? interact : endpoints)(request, response));
  await once(server.listen(port, "127.0.0.1"), "listening");
  return { issuer, stop: () => server.close().closeAllConnections() };
}
