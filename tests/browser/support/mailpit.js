// A real SMTP server, and the inbox behind it.

import { join } from "node:path";

import { eventually, freePorts, onPath, startProgram } from "./processes.js";

export async function startMailpit(directory) {
  const [smtpPort, webPort] = await freePorts(2);
  const api = `http://127.0.0.1:${webPort}/api/v1`;
  const get = async (route) => (await fetch(api + route)).json();
  const args = [
    `--smtp=127.0.0.1:${smtpPort}`,
    `--listen=127.0.0.1:${webPort}`,
    `--database=${join(directory, "mailpit.db")}`,
    "--disable-version-check",
    "--smtp-disable-rdns",
  ];
  const { stop } = await startProgram(onPath("mailpit"), args, { env: {}, readyUrl: `${api}/messages` });

  /** Waits for the newest mail to `address` whose subject matches. */
  async function waitFor(address, subject) {
    const { ID } = await eventually(`mail to ${address} about ${subject}`, async () => {
      const { messages } = await get("/messages?limit=500");
      return messages.find(({ To, Subject }) => To[0].Address === address && subject.test(Subject));
    });
    const { Subject, Text } = await get(`/message/${ID}`);
    const links = Text.match(/^http\S+/gm) ?? [];
    return {
      subject: Subject,
      /** How well mail clients support its HTML and CSS. */
      compatibility: () => get(`/message/${ID}/html-check`),
      text: Text,
      link: (part) => links.find((link) => link.includes(part)),
      // On localhost, so that a click in it comes from another site, as it does from webmail.
      viewUrl: `http://localhost:${webPort}/view/${ID}.html`,
    };
  }

  async function count(address) {
    return (await get("/messages?limit=500")).messages.filter(({ To }) => To[0].Address === address).length;
  }

  return { smtpUrl: `smtp://127.0.0.1:${smtpPort}`, waitFor, count, stop };
}
