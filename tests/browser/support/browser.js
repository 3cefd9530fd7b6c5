// The browsers, and what is checked of every page that they open.

import { once } from "node:events";
import { createServer } from "node:net";

import axe from "axe-core";
import { chromium, firefox } from "playwright-core";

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

/**
 * A stock Firefox, which reaches only loopback. Playwright drives it through WebDriver BiDi, and is
 * held at 1.64 because later versions send a command that Firefox ESR 153 does not know.
 */
export async function launchFirefox() {
  // Firefox sends all but loopback to its proxy, and this one hangs up.
  const deadEnd = createServer((socket) => socket.destroy()).unref();
  await once(deadEnd.listen(0, "127.0.0.1"), "listening");
  const { port } = deadEnd.address();
  const browser = await firefox.launch({
    channel: "moz-firefox",
    executablePath: onPath("firefox-esr"),
    firefoxUserPrefs: {
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": port,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": port,
      "network.proxy.allow_bypass": false,
      "network.proxy.failover_direct": false,
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.captive-portal-service.enabled": false,
      // A click does not reach a frame that runs in a process of its own.
      "fission.webContentIsolationStrategy": 0,
      // Playwright turns off what people's Firefox does: it keeps a frame's cookies and storage apart for each site.
      "browser.contentblocking.features.standard": "cookieBehavior5",
      "network.cookie.cookieBehavior": 5,
    },
  });
  return browser.on("disconnected", () => deadEnd.close());
}

/** Reports script errors, policy violations, missing assets and our pages' requests to other sites. */
export function watch(context, ownOrigin, report) {
  const isOurs = (url) => url.startsWith(`${ownOrigin}/`);
  context.on("weberror", (event) => {
    const error = event.error();
    // Firefox reports each cookie that it refuses a frame in the same way as a script's error.
    if (!/^Cookie .* has been rejected/.test(error.stack)) report(`script error: ${error.stack || error}`);
  });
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
