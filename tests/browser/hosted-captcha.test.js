// Turnstile and hCaptcha, with stand-ins for their scripts and for the check of a token.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";

import { Waitlist, seeHeading } from "./support/index.js";

const SCRIPTS = { turnstile: "https://challenges.cloudflare.com/", hcaptcha: "https://js.hcaptcha.com/" };

/** Offers the documented `render`. The widget is a button, and hCaptcha's then asks for a picture. */
function standInScript(name, url) {
  return `window.${name} = {
    render(container, { sitekey, callback, "open-callback": onOpen }) {
      if (container.getRootNode() !== document) throw new Error("The container is not in the document.");
      const button = (textContent, onclick) => Object.assign(document.createElement("button"), { type: "button", textContent, onclick });
      const solve = () => callback(sitekey + Math.random());
      const picture = button("A bus", () => (picture.remove(), solve()));
      Object.assign(picture.style, { position: "fixed", top: 0, left: "50%", zIndex: 9 });
      const ask = () => (document.body.append(picture), onOpen?.());
      container.append(button("I am human", ${name === "hcaptcha" ? "ask" : "solve"}));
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
      popup: app.site.publish("/popup", `<waitlist-form product="launch" popup><button>Open</button></waitlist-form>${script}`),
      frame: app.site.publish("/frame", `<iframe data-waitlist src="${app.url("/waitlist/launch/embed")}"></iframe>${script}`),
    };
    for (const [name, url] of Object.entries(urls)) {
      const page = await app.visitor();
      let loads = 0;
      await page.route(`${origin}**`, (route) => {
        loads += 1;
        return route.fulfill({ contentType: "text/javascript", body: standInScript(provider, route.request().url()) });
      });
      const where = name === "frame" ? page.frameLocator("iframe") : page;
      const press = (name) => where.getByRole("button", { name }).click();
      const arrive = async () => {
        await page.goto(url, { waitUntil: "networkidle" });
        if (name === "popup") await press("Open");
      };
      const solve = async () => {
        await press("I am human");
        if (provider === "hcaptcha") await press("A bus");
      };
      await arrive();
      await where.getByLabel("Email address").fill(`typo-${name}@example.com`);
      await solve();
      await press("Join the waitlist");
      await seeHeading(where, "You are number");
      await arrive();
      await seeHeading(where, "You are number");
      assert.equal(loads, 1, name);

      await press("Send it again");
      await solve();
      await where.getByText("We have your request").waitFor();
      await where.locator("#ticket-code:focus").waitFor();
      assert.equal(await where.getByText("I am human").count(), 0);

      await where.getByText("Correct it").click();
      await where.getByLabel("Email address").fill(`${name}@example.com`);
      await solve();
      await press("Send it there");
      await where.getByText("Your address is corrected").waitFor();
      await app.mail.code(`${name}@example.com`);
    }
    assert.deepEqual((await app.closePages()).filter((fault) => !fault.startsWith(`request to another site: ${origin}`)), []);
  });
}
