import assert from "node:assert/strict";
import { test } from "node:test";

import { NO_SCRIPTS, PHONE, accessibilityFaults, freePorts, joinAs, seeHeading, useWaitlist } from "./support/index.js";

// Nothing listens there, so no mail leaves.
const [deadPort] = await freePorts(1);
const app = useWaitlist({ SMTP_URL: `smtp://127.0.0.1:${deadPort}` });

const shareUrl = (pageOrFrame) => pageOrFrame.getByLabel("Your share link").inputValue();

test("on a phone and with the mail server off, someone joins, shares, and sees a friend arrive", async () => {
  const page = await app.visitor({ ...PHONE, permissions: ["clipboard-read", "clipboard-write"] });
  await page.goto(app.url("/"));
  await joinAs(page, "first@gmail.com");
  await seeHeading(page, "You are number 1");
  await page.getByRole("link", { name: "Open Gmail" }).waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);
  await page.getByRole("button", { name: "Copy" }).click();
  const copied = await page.evaluate(() => navigator.clipboard.readText());

  const friend = await app.visitor(PHONE);
  await friend.goto(copied);
  await friend.getByText("A friend invited you").waitFor();
  await joinAs(friend, "friend@example.com");
  await seeHeading(friend, "You are number 2");

  await page.getByText("Joined through your link 1").waitFor();
  assert.equal(await app.mail.count("first@gmail.com"), 0);
});

for (const [scripts, options] of Object.entries({ with: {}, without: NO_SCRIPTS })) {
  test(`${scripts} scripts, the same ticket is there after a reload and on a later visit`, async () => {
    const page = await app.visitor(options);
    await page.goto(app.url("/"));
    await joinAs(page, `${scripts}@example.com`);
    const link = await shareUrl(page);
    for (const comeBack of [() => page.reload(), () => page.goto(app.url("/"))]) {
      await comeBack();
      assert.equal(await shareUrl(page), link);
      await page.getByText(`${scripts}@example.com`).waitFor();
    }
  });

  test(`${scripts} scripts, two devices that got the same page and type the same address each get their own ticket`, async () => {
    const body = await (await fetch(app.url("/"))).text();
    const links = [];
    for (const page of [await app.visitor(options), await app.visitor(options)]) {
      // The server renders the page anew each second, which two browsers could straddle.
      await page.route(app.url("/"), async (route) => route.fulfill({ response: await route.fetch(), body }), { times: 1 });
      await page.goto(app.url("/"));
      const redirects = [];
      page.on("response", (response) => response.status() === 307 && redirects.push(response.url()));
      await joinAs(page, `twice-${scripts}@example.com`);
      assert.equal(redirects.length, scripts === "with" ? 0 : 1);
      links.push(await shareUrl(page));
    }
    assert.notEqual(links[0], links[1]);
  });
}

test("in a frame on another site too, although third-party cookies are blocked", async () => {
  const page = await app.visitor();
  await page.goto(app.site.publish("/framed", `<iframe src="${app.url("/waitlist/launch/embed")}" height="900"></iframe>`));
  const frame = page.frameLocator("iframe");
  await joinAs(frame, "framed@example.com");
  const link = await shareUrl(frame);
  await page.goto(page.url());
  assert.equal(await shareUrl(frame), link);
  await frame.getByRole("button", { name: "Not you?" }).click();
  await frame.getByLabel("Email address").waitFor();
});
