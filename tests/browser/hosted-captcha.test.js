// Turnstile and hCaptcha, with stand-ins for their scripts and for the check of a token.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Waitlist, seeHeading } from "./support/index.js";

const SCRIPTS = { turnstile: "https://challenges.cloudflare.com/", hcaptcha: "https://js.hcaptcha.com/" };

/** Offers the documented `render`, whose widget is a button that gives a new token. */
function standInScript(name, url) {
  return `window.${name} = {
    render(container, { sitekey, callback }) {
      if (container.getRootNode() !== document) throw new Error("The container is not in the document.");
      const onclick = () => callback(sitekey + Math.random());
      container.append(Object.assign(document.createElement("button"), { type: "button", textContent: "I am human", onclick }));
    },
  };
  window.${new URL(url).searchParams.get("onload")}();`;
}

/** Accepts each token once. */
async function startVerifier(t) {
  const spent = new Set();
  const server = createServer(async (request, response) => {
    const token = new URLSearchParams(await text(request)).get("response");
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ success: token.startsWith("site-key") && !spent.has(token) }));
    spent.add(token);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/`;
}

for (const [provider, origin] of Object.entries(SCRIPTS)) {
  test(`${provider} guards the join, and comes to a ticket only when a mail is wanted`, async (t) => {
    const app = new Waitlist();
    await app.start({ CAPTCHA: provider, CAPTCHA_SITE_KEY: "site-key", CAPTCHA_SECRET: "secret", CAPTCHA_VERIFY_URL: await startVerifier(t) });
    t.after(() => app.stop());
    const script = `<script src="${app.url("/static/embed.js")}" defer></script>`;
    const urls = {
      page: app.url("/"),
      element: app.site.publish("/element", `<waitlist-form product="launch"></waitlist-form>${script}`),
      frame: app.site.publish("/frame", `<iframe data-waitlist src="${app.url("/waitlist/launch/embed")}"></iframe>${script}`),
    };
    for (const [name, url] of Object.entries(urls)) {
      const page = await app.visitor();
      let loads = 0;
      await page.route(`${origin}**`, (route) => {
        loads += 1;
        return route.fulfill({ contentType: "text/javascript", body: standInScript(provider, route.request().url()) });
      });
      await page.goto(url);
      const where = name === "frame" ? page.frameLocator("iframe") : page;
      const press = (name) => where.getByRole("button", { name }).click();
      await where.getByLabel("Email address").fill(`typo-${name}@example.com`);
      await press("I am human");
      await press("Join the waitlist");
      await seeHeading(where, "You are number");
      await page.reload({ waitUntil: "networkidle" });
      await seeHeading(where, "You are number");
      assert.equal(loads, 1, name);

      await press("Send it again");
      await press("I am human");
      await where.getByText("We have your request").waitFor();
      await where.locator("#ticket-code:focus").waitFor();
      assert.equal(await where.getByText("I am human").count(), 0);

      await where.getByText("Correct it").click();
      await where.getByLabel("Email address").fill(`${name}@example.com`);
      await press("I am human");
      await press("Send it there");
      await where.getByText("Your address is corrected").waitFor();
      await app.mail.code(`${name}@example.com`);
    }
    assert.deepEqual((await app.closePages()).filter((fault) => !fault.startsWith(`request to another site: ${origin}`)), []);
  });
}
