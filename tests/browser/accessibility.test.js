import assert from "node:assert/strict";
import { test } from "node:test";

import { PHONE, accessibilityFaults, useWaitlist } from "./support/index.js";
import { EVERY_KIND_OF_QUESTION } from "./support/samples.js";
import { TOUR_SETTINGS, tourConsole, tourVisitorPages } from "./support/tour.js";

const app = useWaitlist(TOUR_SETTINGS);

/** Gathers faults over a whole tour, so that one run shows them all. */
async function assertFaultless(page, tour) {
  const faults = [];
  await tour(async (name, status = 200) => {
    const found = status === 200 ? await accessibilityFaults(page) : [`it answers ${status}`];
    faults.push(...found.map((fault) => `${name}: ${fault}`));
  });
  assert.deepEqual(faults, []);
}

test("the set-up and sign-in pages are accessible", async () => {
  const page = await app.visitor(PHONE);
  await assertFaultless(page, async (look) => {
    await page.goto(await app.server.setUpLink());
    await look("set-up");
    await app.owner();
    await page.goto(app.url("/admin"));
    await look("sign-in");
  });
});

for (const [tag, accent, screen] of [
  ["indigo", "#4f46e5", {}],
  ["yellow", "#ffe600", PHONE],
]) {
  test(`every visitor's page is accessible in light and dark, with ${tag} as its accent`, async () => {
    const page = await app.visitor(screen);
    await assertFaultless(page, (look) => tourVisitorPages(app, page, { accent, tag }, look));
  });
}

test("every page of the console is accessible in light and dark", async () => {
  const { referralCode } = await app.member("referrer@example.com");
  await app.member("friend@example.com", { ref: referralCode });
  await app.ask("launch", EVERY_KIND_OF_QUESTION);
  await app.server.run("demo", "--product", "launch", "--entries", "10");
  const page = await app.owner(PHONE);
  await assertFaultless(page, async (look) => {
    const paths = await tourConsole(app, page, look);
    assert.ok(paths.includes("/admin/products/launch/entries/{id}"), `the tour reached only ${paths}`);
  });
});
