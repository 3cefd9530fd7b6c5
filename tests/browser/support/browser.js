// Chromium, and what is checked of every page that it opens.

import axe from "axe-core";
import { chromium } from "playwright-core";

import { onPath } from "./processes.js";

export function launchChromium() {
  return chromium.launch({
    executablePath: onPath("chromium"),
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--disable-quic",
      "--no-first-run",
      // A page that does ask another site for something is reported, and gets nowhere.
      "--host-resolver-rules=MAP wait.example.com 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
      "--test-third-party-cookie-phaseout",
    ],
  });
}

/** Reports script errors, policy violations, missing assets and our pages' requests to other sites. */
export function watch(context, ownOrigin, report) {
  const isOurs = (url) => url.startsWith(`${ownOrigin}/`);
  context.on("weberror", (error) => report(`script error: ${error.error().stack || error.error()}`));
  context.on("console", (message) => {
    // That another site may not frame us is the policy at work, not a page at fault.
    const violation = /Content.Security.Policy/i.test(message.text()) && !message.text().includes("frame-ancestors");
    if (violation) report(message.text());
  });
  context.on("request", (request) => {
    const fromUs = !request.isNavigationRequest() && isOurs(request.frame().url());
    if (fromUs && !isOurs(request.url())) report(`request to another site: ${request.url()}`);
  });
  context.on("response", (response) => {
    const isAsset = ["script", "stylesheet", "image"].includes(response.request().resourceType());
    if (isAsset && isOurs(response.url()) && response.status() >= 400) report(`missing: ${response.url()}`);
  });
}

/** What axe-core finds on the page in light and in dark, and whether it is wider than its window. */
export async function accessibilityFaults(page) {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  const faults = [];
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    for (const { id, nodes } of violations) {
      faults.push(...nodes.map(({ target, failureSummary }) => `${colorScheme}: ${id} at ${target}: ${failureSummary}`));
    }
  }
  if (await page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth)) {
    faults.push("the page scrolls sideways");
  }
  return faults;
}
