// Every page and mail in each of its states, for checks that apply to them all.

import { joinAs, seeHeading } from "./index.js";
import { Person, otherCode } from "./person.js";
import { EVERY_KIND_OF_QUESTION, LANTERN } from "./samples.js";

export const TOUR_SETTINGS = { WAITLIST_PRODUCTS: "launch,survey,closed" };

/** Calls `look(name)` each time that `page` shows another of the visitor's pages. */
export async function tourVisitorPages(app, page, { accent, tag }, look) {
  await app.configure("launch", { ...LANTERN, accent });
  await app.configure("survey", { name: "Field Notes", accent });
  await app.configure("closed", { name: "First Edition", accent, open: false });
  await app.ask("survey", EVERY_KIND_OF_QUESTION);
  const email = `${tag}@example.com`;
  const press = (name) => page.getByRole("button", { name }).click();
  const unfold = (name) => page.locator("summary", { hasText: name }).click();
  const visit = async (name, url) => {
    await page.goto(new URL(url, app.url("/")).href);
    await look(name);
  };
  const arrive = async (name, heading) => {
    await seeHeading(page, heading);
    await look(name);
  };

  await visit("list of products", "/");
  await visit("closed", "/waitlist/closed");
  await visit("join with questions", "/waitlist/survey");
  await page.getByLabel("Email address").fill(email);
  await press("Join the waitlist");
  await arrive("second step", "Almost there");
  await page.getByLabel("Email address").fill("two..dots@example.com");
  await page.getByLabel("Just me").check();
  await press("Join the waitlist");
  await page.locator(".error").first().waitFor();
  await look("refused form");
  await app.join(`answers.${email}`, { product: "survey", answers: { company: "Acme", size: "More", devices: ["Phone", "Laptop"] } });
  await visit("confirm with answers", await app.confirmLink(`answers.${email}`));
  await visit("embed", "/waitlist/launch/embed");
  await visit("find", "/waitlist/launch/find");
  await page.getByLabel("Email address").fill(`lost.${email}`);
  await press("Email me my link");
  await arrive("code after finding", "Check your inbox");
  await page.context().clearCookies();
  await visit("expired", "/confirm/outdated");
  await visit("error", "/no-such-page");

  await page.goto(app.url("/waitlist/launch"));
  await joinAs(page, `typo.${email}`);
  await look("ticket");
  await new Person().correct(page, email);
  await unfold("Correct it");
  await look("corrected ticket");
  await new Person().enterCode(page, otherCode(await app.mail.code(email)));
  await page.locator("#ticket-code[aria-invalid]").waitFor();
  await look("wrong code");
  const cookiesOfTicket = await page.context().cookies();
  await page.context().clearCookies();
  await visit("confirm", await app.confirmLink(email));
  await press("Confirm my place");
  await seeHeading(page, "Your place in line");
  const statusUrl = page.url();
  await page.context().clearCookies();
  await page.context().addCookies(cookiesOfTicket);
  await page.goto(app.url("/waitlist/launch"));
  await arrive("confirmed ticket", "Confirmed");
  await page.goto(statusUrl);
  const shareUrl = await page.getByLabel("Your share link").inputValue();
  const ref = new URL(shareUrl).searchParams.get("ref");
  for (const friend of [`one.${email}`, `two.${email}`, `${tag}+again@example.com`]) await app.member(friend, { ref });

  await visit("join page of a member", shareUrl);
  await press("Not you?");
  await page.getByLabel("Email address").waitFor();
  await visit("join by invitation", shareUrl);
  await page.getByLabel("Email address").fill("reader@gmial.com");
  await press("Join the waitlist");
  await page.getByRole("button", { name: "No, keep what I typed" }).waitFor();
  await look("typo hint");
  await visit("status closed by the next person", statusUrl);
  await page.context().clearCookies();
  await visit("leaderboard", "/waitlist/launch/leaderboard");
  await visit("status with friends and rewards", statusUrl);
  await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
  await look("status unfolded");
  await page.getByLabel("Your message").fill("Hello,\n\nwill it work offline?");
  await press("Send message");
  await page.getByText("Your message is on its way").waitFor();
  await unfold("Your email and your data");
  await unfold("Download or erase my data");
  await press("Email me the link");
  await visit("data", (await app.mail.waitFor(email, /^Your data/)).link("/data/"));

  await visit("unsubscribe", (await app.mail.waitFor(email, /reward/)).link("/unsubscribe/"));
  await press("Stop updates");
  await page.getByRole("button", { name: "Resume updates" }).waitFor();
  await look("unsubscribed");

  await page.goto(statusUrl);
  await unfold("Your email and your data");
  await unfold("Leave the line");
  await press("Leave the line");
  await arrive("just left", "You have left the line");
  await visit("left", (await app.mail.waitFor(email, /^You have left/)).link("/status"));
}

/** Follows the console's own links, and calls `look(path, status)` on each kind of page. Gives the paths. */
export async function tourConsole(app, page, look) {
  // One entry's page stands for the others'.
  const kindOf = (path) => path.replace(/[0-9A-Z]{26}/, "{id}");
  const paths = new Map([["/admin", "/admin"]]);
  for (const path of paths.values()) {
    const response = await page.goto(app.url(path));
    await look(path, response.status());
    const linked = await page.locator('a[href^="/admin"]').evaluateAll((links) => links.map((link) => link.pathname));
    // Downloads are not pages, and one product's pages stand for the others'.
    const isWanted = (next) => !next.includes(".") && !/\/products\/(survey|closed)/.test(next);
    for (const next of linked.filter(isWanted)) if (!paths.has(kindOf(next))) paths.set(kindOf(next), next);
  }
  return [...paths.keys()];
}
