import assert from "node:assert/strict";
import { test } from "node:test";

import { NO_SCRIPTS, eventually, joinAs, seeHeading, shownRank, useWaitlist } from "./support/index.js";

const app = useWaitlist({ WAITLIST_PRODUCTS: "plain,framed,launch" });

/** Opens the status page of the fifth in a new line, and gives the link that it offers. */
async function fifthInLine(product, page) {
  for (const number of [1, 2, 3, 4]) await app.member(`${product}-${number}@example.com`, { product });
  await page.goto((await app.member(`${product}-5@example.com`, { product })).statusUrl);
  assert.equal(await shownRank(page), "#5");
  await page.getByText("one more friend would take you to number 2").waitFor();
  return page.getByLabel("Your share link").inputValue();
}

async function seeOneFriendCounted(page) {
  await page.reload();
  assert.equal(await shownRank(page), "#2");
  await page.locator(".story").getByText("3 places").waitFor();
  await page.locator("#friends").getByText("Counted", { exact: true }).waitFor();
}

test("with scripts off, a friend who follows a share link and confirms moves its owner up", async () => {
  const sharer = await app.visitor(NO_SCRIPTS);
  const friend = await app.visitor(NO_SCRIPTS);
  await friend.goto(await fifthInLine("plain", sharer));
  await friend.getByText("A friend invited you").waitFor();
  await joinAs(friend, "plain-friend@example.com");
  await sharer.reload();
  assert.equal(await shownRank(sharer), "#5");

  await app.clickConfirmInMail(friend, "plain-friend@example.com");
  assert.equal(await shownRank(friend), "#6");
  await seeOneFriendCounted(sharer);
});

test("the same works in a frame on the owner's site, with third-party cookies blocked", async () => {
  const siteUrl = app.site.publish(
    "/",
    `<iframe data-waitlist src="${app.url("/waitlist/framed/embed")}" title="Join"
       style="width: 100%; height: 40px; border: 0"></iframe>
     <script src="${app.url("/static/embed.js")}" defer></script>`,
  );
  await app.configure("framed", { siteUrl });
  const sharer = await app.visitor();
  const shareUrl = await fifthInLine("framed", sharer);

  const friend = await app.visitor();
  await friend.goto(shareUrl);
  assert.equal(friend.url(), siteUrl + new URL(shareUrl).search);
  const frame = friend.frameLocator("iframe");
  const referralArrives = () => frame.locator('input[name="ref"]').first().waitFor({ state: "attached" });
  await referralArrives();
  const cookies = await frame.locator("html").evaluate(() => {
    document.cookie = "probe=1; SameSite=None; Secure";
    return document.cookie;
  });
  assert.equal(cookies, "", "the frame should have no cookies");

  const fittedHeight = () =>
    eventually("the frame to fit its page", () =>
      frame.locator("html").evaluate((html) => {
        const fits = Math.abs(html.getBoundingClientRect().height - window.innerHeight) < 1;
        return fits && window.innerHeight;
      }),
    );
  const formHeight = await fittedHeight();
  await joinAs(frame, "framed-mistake@example.com");
  assert.notEqual(await fittedHeight(), formHeight);

  await frame.getByText("Correct it").click();
  await frame.getByLabel("Email address").fill("framed-friend@example.com");
  await frame.getByRole("button", { name: "Send it there" }).click();

  // The frame could not keep the cookie that saves the second click.
  await app.clickConfirmInMail(friend, "framed-friend@example.com");
  await friend.getByRole("button", { name: "Confirm my place" }).click();
  await seeHeading(friend, "Your place in line");
  await seeOneFriendCounted(sharer);
});

test("the copy button puts the share link on the clipboard", async () => {
  const { statusUrl, shareUrl } = await app.member("copier@example.com");
  const page = await app.visitor({ permissions: ["clipboard-read", "clipboard-write"] });
  await page.goto(statusUrl);
  await page.getByRole("button", { name: "Copy" }).click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), shareUrl);
});

test("where the clipboard is refused, the copy button says so, and leaves the link selected", async () => {
  const { statusUrl, shareUrl } = await app.member("refused@example.com");
  const page = await app.visitor();
  await page.goto(statusUrl);
  await page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new DOMException("", "NotAllowedError"));
    document.execCommand = () => false;
  });
  await page.getByRole("button", { name: "Copy" }).click();
  await page.getByRole("alert").getByText("you can copy it yourself").waitFor();
  assert.equal(await page.evaluate(() => String(getSelection())), shareUrl);
  assert.ok(await page.getByRole("button", { name: "Copied" }).isHidden());
});

test("of all our pages, another site can frame only the embed page", async () => {
  const page = await app.owner();
  const { statusUrl } = await app.member("unframed@example.com");
  const showsInFrame = async (url) => {
    await page.goto(app.site.publish("/framing", `<iframe src="${url}"></iframe>`));
    return page.frames()[1].url().startsWith(app.url("/"));
  };
  assert.ok(await showsInFrame(app.url("/waitlist/launch/embed")));
  const routes = ["/", "/waitlist/launch", "/admin", "/admin/sign-in", "/admin/products/launch/embed"];
  for (const url of [statusUrl, ...routes.map((route) => app.url(route))]) {
    assert.ok(!(await showsInFrame(url)), url);
  }
});
