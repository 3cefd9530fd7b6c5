// What a ticket does by itself, on our page and in each embed.

import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, accessibilityFaults, eventually, joinAs, seeHeading, useWaitlist } from "./support/index.js";
import { otherCode, seeConfirmedTicket } from "./support/person.js";

const app = useWaitlist({ CAPTCHA: "builtin", CAPTCHA_DIFFICULTY: "20" });

const ELEMENT = '<waitlist-form product="launch"></waitlist-form>';
const LISTENER = `<input aria-label="Search"><script>window.heard = [];
  for (const what of ["joined", "confirmed"]) addEventListener("waitlist:" + what, ({ detail }) => heard.push(what + " " + detail.product));
</script>`;
const frame = () => `<iframe data-waitlist src="${app.url("/waitlist/launch/embed")}" title="Join" style="width: 100%; border: 0"></iframe>`;
const siteWith = (path, html) => app.site.publish(path, `${LISTENER}${html}<script src="${app.url("/static/embed.js")}" defer></script>`);

/** Each opens its form in a page, and gives the part of the page that holds it. */
const PLACES = {
  async "our page"(page) {
    await page.goto(app.url("/"));
    return page;
  },
  async element(page) {
    await page.goto(siteWith("/element", ELEMENT));
    return page;
  },
  async "pop-up"(page) {
    await page.goto(siteWith("/pop-up", '<waitlist-form product="launch" popup></waitlist-form>'));
    await page.getByRole("button", { name: "Join the waitlist" }).click();
    return page.getByRole("dialog");
  },
  async iframe(page) {
    await page.goto(siteWith("/iframe", frame()));
    return page.frameLocator("iframe");
  },
};

let people = 0;
const newAddress = () => `person${++people}@example.com`;
const confirmElsewhere = async (email) => fetch(await app.confirmLink(email), { method: "POST" });
const seeCard = (where) => where.getByRole("link", { name: "Open my page" }).waitFor();
const seeForm = (where) => where.getByRole("button", { name: "Join the waitlist" }).waitFor();

function hear(page, ...events) {
  const wanted = events.map((what) => `${what} launch`).join();
  return eventually(wanted, async () => (await page.evaluate(() => window.heard.join())) === wanted);
}

/** The requests that pass `isWanted`, as they are made. */
function record(page, isWanted) {
  const requests = [];
  page.on("request", (request) => isWanted(request) && requests.push(request));
  return requests;
}

/** What a screen reader adds to the label of the code's field, once that has the focus. */
function description(where) {
  return where.locator("#ticket-code[aria-describedby]:focus").evaluate((field) => {
    const ids = field.getAttribute("aria-describedby").split(" ");
    return ids.map((id) => field.getRootNode().getElementById(id).textContent).join(" ");
  });
}

async function enterCode(where, email) {
  await where.getByLabel("Six-digit code").fill(await app.mail.code(email));
  await seeCard(where);
}

function setHidden(page, hidden) {
  return page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);
}

for (const [name, open] of Object.entries(PLACES)) {
  const isEmbed = name !== "our page";

  test(`${name}: the sixth digit sends the code once, and the focus brings each answer`, async () => {
    const page = await app.visitor({ viewport: { width: 360, height: 640 } });
    const [where, email] = [await open(page), newAddress()];
    await joinAs(where, `x${email}`);
    assert.match(await description(where), /^You are number \d+ Type the code .* xperson/);
    await eventually("the field to be on the first screen", async () => {
      const { y, height } = await where.getByLabel("Six-digit code").boundingBox();
      return height >= 56 && y + height <= 640;
    });
    assert.equal(await page.evaluate(() => window.scrollY), 0);

    const challenges = record(page, (request) => request.url().endsWith("/challenge"));
    const guesses = record(page, (request) => request.postData()?.includes("ticket-code="));
    await page.keyboard.type(otherCode(await app.mail.code(`x${email}`)));
    await where.locator("#ticket-code[aria-invalid]:focus").waitFor();
    assert.equal(await description(where), await where.getByRole("alert").textContent());
    assert.equal(challenges.length, 0);

    await where.getByRole("button", { name: "Send it again" }).click();
    await where.getByText("We have your request").waitFor();
    assert.match(await description(where), /^We have your request/);
    await where.getByText("Correct it").click();
    await where.locator("#email:focus").fill(email);
    await page.keyboard.press("Enter");
    await where.getByText("Your address is corrected").waitFor();
    assert.match(await description(where), /^Your address is corrected.* person/);
    assert.equal(challenges.length, 2);
    if (isEmbed) await hear(page, "joined");

    // A pasted subject, and a hasty press of the button.
    const { subject } = await app.mail.waitFor(email, /^\d{6}/);
    await where.getByLabel("Six-digit code").evaluate((field) => field.addEventListener("input", () => field.form.requestSubmit()));
    await page.keyboard.insertText(subject);
    if (isEmbed) {
      await where.locator(".standing h2:focus", { hasText: "Your place in line" }).waitFor();
      await hear(page, "joined", "confirmed");
    } else await seeHeading(page, "Your place in line");
    assert.equal(guesses.length, 2);
  });

  test(`${name}: it turns to Confirmed by itself, and tells a screen reader`, async () => {
    const page = await app.visitor(PHONE);
    const [where, email] = [await open(page), newAddress()];
    await joinAs(where, email);
    await description(where);
    await confirmElsewhere(email);
    await seeConfirmedTicket(where);
    await where.locator(".ticket h1:focus").waitFor();
    if (isEmbed) await hear(page, "joined", "confirmed");
    else assert.deepEqual(await accessibilityFaults(page), []);
  });
}

test("digits that no person typed are not sent", async () => {
  const page = await app.visitor();
  await joinAs(await PLACES["our page"](page), newAddress());
  await description(page);
  const wasSent = await page.getByLabel("Six-digit code").evaluate((field) => {
    field.value = "123456";
    field.dispatchEvent(new Event("input"));
    return field.form.ariaBusy === "true";
  });
  assert.equal(wasSent, false);
});

test("a ticket asks nothing while it is hidden or done, and waits for someone who is typing", async () => {
  const [page, email] = [await app.visitor(), newAddress()];
  await page.clock.install();
  await joinAs(await PLACES.element(page), email);
  await description(page);
  await page.evaluate(() => {
    const { fetch } = window;
    window.asked = [];
    window.fetch = (url, options) => (window.asked.push(url), fetch(url, options));
  });
  const askedDuring = async (time) => {
    await page.evaluate(() => (window.asked = []));
    await page.clock.runFor(time);
    return page.evaluate(() => window.asked.length);
  };
  await setHidden(page, true);
  assert.equal(await askedDuring("10:00"), 0);

  await page.getByText("Correct it").click();
  await page.getByLabel("Email address").fill("half");
  await page.clock.runFor("01:00");
  await app.join(newAddress(), { ref: new URL(await page.getByLabel("Your share link").inputValue()).searchParams.get("ref") });
  await confirmElsewhere(email);
  await setHidden(page, false);
  // The answer that brings the friend also says that she has confirmed.
  await page.locator("[data-friends]", { hasText: "1" }).waitFor();
  assert.deepEqual(await page.evaluate(() => window.asked.filter((url) => url.includes("/embed"))), []);
  assert.equal(await page.getByLabel("Email address").inputValue(), "half");

  await page.getByText("Correct it").click();
  await page.getByLabel("Search").focus();
  await seeConfirmedTicket(page);
  await page.getByRole("alert").getByRole("heading", { name: "Confirmed" }).waitFor();
  assert.equal(await page.locator("[aria-label=Search]:focus").count(), 1);
  assert.equal(await askedDuring("10:00"), 0);
});

test("a closed pop-up asks nothing until it is opened", async () => {
  const [page, email] = [await app.visitor(), newAddress()];
  await page.clock.install();
  await joinAs(await PLACES["pop-up"](page), email);
  await page.reload({ waitUntil: "networkidle" });
  const polls = record(page, (request) => request.url().includes("/v1/waitlist/ticket?"));
  await page.clock.runFor("10:00");
  await confirmElsewhere(email);
  assert.equal(polls.length, 0);
  await page.getByRole("button", { name: "Join the waitlist" }).click();
  await seeConfirmedTicket(page.getByRole("dialog"));
  assert.equal(polls.length, 1);
});

test("a confirmation while the site was closed is told on the next visit, and only then", async () => {
  const [page, email] = [await app.visitor(), newAddress()];
  await joinAs(await PLACES.element(page), email);
  await hear(page, "joined");
  await page.goto("about:blank");
  await confirmElsewhere(email);
  await seeConfirmedTicket(await PLACES.element(page));
  await hear(page, "confirmed");
  await page.reload();
  await seeConfirmedTicket(page);
  assert.deepEqual(await page.evaluate(() => window.heard), []);
});

for (const storage of ["kept", "blocked"]) {
  test(`with storage ${storage}, two elements show one card, and "Not you?" clears both`, async () => {
    const [page, email] = [await app.visitor(), newAddress()];
    if (storage === "blocked") {
      await page.addInitScript(() => {
        const get = () => {
          throw new DOMException("Access is denied.", "SecurityError");
        };
        Object.defineProperty(window, "localStorage", { get });
      });
    }
    await page.goto(siteWith("/two", ELEMENT + ELEMENT));
    const both = await page.locator("waitlist-form").all();
    await joinAs(both[0], email);
    await enterCode(both[1], email);
    await seeCard(both[0]);
    await hear(page, "joined", "confirmed");
    if (storage === "kept") await page.reload();
    for (const element of both) await seeCard(element);

    await both[0].getByRole("button", { name: "Not you?" }).click();
    await both[0].locator("#email:focus").waitFor();
    await seeForm(both[1]);
    await page.reload();
    for (const element of both) await seeForm(element);
  });
}

test('another tab gets the card too, and loses it at "Not you?" even with the server out of reach', async () => {
  const [page, email] = [await app.visitor(), newAddress()];
  await joinAs(await PLACES.element(page), email);
  const other = await PLACES.element(await page.context().newPage());
  await seeHeading(other, "You are number");
  await enterCode(page, email);
  await seeCard(other);

  await page.route("**/embed?*", (route) => route.abort(), { times: 1 });
  await page.getByRole("button", { name: "Not you?" }).click();
  await page.getByRole("button", { name: "Try again" }).click();
  await seeForm(page);
  await seeForm(other);
});

test('in frames, "Not you?" clears them all, and Back does not bring the card again', async () => {
  const [page, email] = [await app.visitor(), newAddress()];
  await page.goto(siteWith("/frames", frame() + frame()));
  const both = [0, 1].map((index) => page.frameLocator("iframe").nth(index));
  const entries = await page.evaluate(() => history.length);
  await joinAs(both[0], email);
  await enterCode(both[0], email);
  await page.reload();
  for (const inside of both) await seeCard(inside);
  await both[1].getByRole("button", { name: "Not you?" }).click();
  for (const inside of both) await seeForm(inside);
  assert.equal(await page.evaluate(() => history.length), entries);
  await page.reload();
  for (const inside of both) await seeForm(inside);
});

test('a frame that can keep no cookie still takes the code, and "Not you?"', async () => {
  const [page, email] = [await app.visitor(), newAddress()];
  const inside = await PLACES.iframe(page);
  await joinAs(inside, email);
  await page.context().clearCookies();
  await enterCode(inside, email);
  await page.context().clearCookies();
  await inside.getByRole("button", { name: "Not you?" }).click();
  await seeForm(inside);
  assert.doesNotMatch(page.frames()[1].url(), /ticket=/);
});

test("a plain ticket token in the site's storage opens its ticket, which takes the code", async () => {
  const [ours, email] = [await app.visitor(), newAddress()];
  await joinAs(await PLACES["our page"](ours), email);
  await ours.waitForURL("**/ticket?*");
  const page = await PLACES.element(await app.visitor());
  await page.evaluate((token) => localStorage.setItem("waitlist-ticket-launch", token), new URL(ours.url()).searchParams.get("token"));
  await page.reload();
  assert.equal(await page.getByLabel("Your share link").inputValue(), await ours.getByLabel("Your share link").inputValue());
  await enterCode(page, email);
});
