import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { NO_SCRIPTS, OWNER, PHONE, joinAs, seeHeading, shownRank, useWaitlist } from "./support/index.js";

const app = useWaitlist();

const EARLIER_SIGN_UPS = ["Email;Name;Signed up", "zoe@example.com;Zoë;2024-03-02", "ann@example.com;Lee, Ann;2024-03-01"];

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();

test("an owner's first day, from the set-up link through an import to an export", async () => {
  const owner = await app.owner({ permissions: ["clipboard-read", "clipboard-write"] });
  const nextStep = async (name, stepsDone) => {
    await follow(owner, "Overview");
    await seeHeading(owner, "Overview");
    assert.equal(await owner.locator(".checklist .done").count(), stepsDone);
    await follow(owner.locator(".checklist"), name);
  };

  await nextStep("Name", 0);
  await owner.getByLabel("Your product's name").fill("Lantern");
  await owner.getByLabel("URL", { exact: true }).fill("launch");
  await press(owner, "Save and go on");
  await owner.frameLocator(".screen iframe.light").locator("h1", { hasText: "Lantern" }).waitFor();
  await press(owner, "Skip this step");
  await seeHeading(owner, "Email delivery");

  await nextStep("Email", 2);
  assert.equal(await owner.getByLabel("To", { exact: true }).inputValue(), OWNER.email);
  await press(owner, "Send test email");
  await app.mail.waitFor(OWNER.email, /test email/);

  await nextStep("Import", 3);
  const file = { name: "earlier.csv", mimeType: "text/csv", buffer: Buffer.from(EARLIER_SIGN_UPS.join("\r\n")) };
  await owner.getByLabel("File", { exact: true }).setInputFiles(file);
  await press(owner, "Upload and preview");
  await press(owner, "Import");
  await owner.getByRole("heading", { name: "Imported earlier.csv" }).waitFor();

  await nextStep("Share", 4);
  const ticked = owner.waitForResponse(app.url("/admin/products/launch/checklist"));
  await owner.getByText("Inline form").click();
  await press(owner, "Copy code");
  await owner.getByRole("button", { name: "Copied" }).waitFor();
  await ticked;
  const snippet = await owner.evaluate(() => navigator.clipboard.readText());

  const visitor = await app.visitor();
  await visitor.goto(app.site.publish("/", snippet));
  await joinAs(visitor, "new@example.com");
  await app.clickConfirmInMail(visitor, "new@example.com");
  await visitor.getByRole("button", { name: "Confirm my place" }).click();
  assert.equal(await shownRank(visitor), "#3");

  await follow(owner, "Overview");
  await seeHeading(owner, "Overview");
  assert.ok(await owner.locator(".checklist").isHidden());
  await follow(owner, "People");
  await owner.getByText("More", { exact: true }).click();
  await follow(owner, "Export");
  const [download] = await Promise.all([owner.waitForEvent("download"), press(owner, "Download")]);
  const sheet = await readFile(await download.path(), "utf8");
  assert.match(sheet, /ann@example\.com.*"Lee, Ann".*\r?\n.*zoe@example\.com.*Zoë.*\r?\n.*new@example\.com/);
});

for (const [tag, options] of [
  ["scripted", PHONE],
  ["unscripted", NO_SCRIPTS],
]) {
  test(`a selection is found, tagged and erased on a page that is ${tag}`, async () => {
    for (const name of ["one", "two"]) await app.member(`${name}@${tag}.example`);
    const owner = await app.owner(options);
    const applyToBoth = async (action, fill = async () => {}) => {
      if (options === PHONE) await owner.getByLabel("Select all").check();
      else for (const name of ["one", "two"]) await owner.getByLabel(`Select ${name}@`).check();
      await owner.getByLabel("Action").selectOption(action);
      await fill();
      await press(owner, "Apply");
    };
    await owner.goto(app.url("/admin/products/launch/entries"));
    await owner.getByRole("searchbox", { name: "Search people" }).fill(`@${tag}`);
    await press(owner, "Find");
    await owner.waitForURL(/search=/);
    await owner.getByText("2 people", { exact: true }).waitFor();

    await applyToBoth("tag", () => owner.getByLabel("Tag to add").fill("press"));
    await owner.getByText("Tagged 2 people.").waitFor();
    await applyToBoth("erase");
    await press(owner, "Erase for good");
    await owner.getByText("Nobody matches").waitFor();
  });
}

test("on a phone, a person is found as their address is typed, and Back keeps the search", async () => {
  for (const name of ["greta", "hugo"]) await app.member(`${name}@typed.example`);
  const owner = await app.owner(PHONE);
  await owner.goto(app.url("/admin/products/launch"));
  await press(owner, "Menu");
  await follow(owner, "People");
  await owner.getByRole("searchbox", { name: "Search people" }).fill("greta");
  await owner.getByText("1 person", { exact: true }).waitFor();
  await owner.getByLabel("Select all").check();
  await owner.getByText("1 selected").waitFor();
  await follow(owner, "greta@typed.example");
  await seeHeading(owner, "greta@typed.example");
  await owner.goBack();
  await owner.getByText("1 person", { exact: true }).waitFor();
  assert.equal(await owner.getByRole("searchbox", { name: "Search people" }).inputValue(), "greta");
});

test("without scripts, a phone opens the menu and finds a setting", async () => {
  const owner = await app.owner({ ...PHONE, ...NO_SCRIPTS });
  await owner.goto(app.url("/admin/products/launch"));
  await press(owner, "Menu");
  await owner.getByLabel("Search the console").fill("time zone");
  await owner.keyboard.press("Enter");
  await owner.getByRole("link", { name: "Time zone" }).click();
  await seeHeading(owner, "Time zone");
});

test("a mail's new wording shows in the preview before it is saved", async () => {
  const owner = await app.owner();
  await owner.goto(app.url("/admin/products/launch/mails?kind=welcome"));
  await owner.getByLabel("Subject").fill("Seat {{ position }} is yours");
  await owner.frameLocator(".preview").locator("h1", { hasText: "Seat 412 is yours" }).waitFor();
});

test("Enter in a question saves it, and removes none", async () => {
  await app.ask("launch", [{ label: "Role", kind: "short_text" }]);
  const owner = await app.owner();
  await owner.goto(app.url("/admin/products/launch/questions"));
  await owner.getByText("Add a question").click();
  await owner.getByLabel("Question", { exact: true }).last().fill("Company");
  await owner.frameLocator(".preview").getByText("Company").waitFor({ state: "attached" });
  await owner.keyboard.press("Enter");
  await owner.getByText("2. Company").waitFor();
});
