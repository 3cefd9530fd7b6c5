// Someone on a journey, whose effort is counted.

/** Where a person acts is a page, a frame or a part of one. Looking and waiting cost nothing. */
export class Person {
  /** Pages that they had to open themselves, fields that they typed in, and taps. */
  actions = { pages: 0, fields: 0, taps: 0 };

  async open(page, url) {
    this.actions.pages += 1;
    await page.goto(url);
  }

  async type(where, label, text) {
    this.actions.fields += 1;
    const field = where.getByLabel(label);
    // Key by key, since in Firefox `fill` only imitates typing.
    await field.press("ControlOrMeta+a");
    await field.pressSequentially(text);
  }

  async paste(where, label, text) {
    this.actions.fields += 1;
    await where.getByLabel(label).fill(text);
  }

  async tap(where, name) {
    this.actions.taps += 1;
    const folded = where.locator("summary", { hasText: name });
    await where.getByRole("button", { name, exact: true }).or(folded).click();
  }

  /** Sends both steps of the form of a list from `openList`. Gives the ticket's number and link. */
  async join(where, email, role) {
    await this.type(where, "Email address", email);
    await this.tap(where, "Join the waitlist");
    await this.type(where, "Your role", role);
    await this.tap(where, "Join the waitlist");
    return readTicket(where);
  }

  /** The sixth digit sends the form, where scripts run. */
  enterCode(where, code) {
    return this.type(where, "Six-digit code", code);
  }

  /** Gives the ticket's number and link once it names the new address. */
  async correct(where, email) {
    await this.tap(where, "Correct it");
    await this.type(where, "Email address", email);
    await this.tap(where, "Send it there");
    await where.getByText(email).first().waitFor();
    return readTicket(where);
  }
}

export async function readTicket(where) {
  const number = Number(await where.locator(".ticket h1 strong").textContent());
  return { number, link: await where.getByLabel("Your share link").inputValue() };
}

export function seeConfirmedTicket(where) {
  return where.locator(".ticket.confirmed").getByRole("heading", { name: "Confirmed" }).waitFor();
}

/** Six digits that are not these. */
export function otherCode(code) {
  return code === "000000" ? "000001" : "000000";
}
