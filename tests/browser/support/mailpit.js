// A real SMTP server, and the inbox behind it.

import { join } from "node:path";

import { eventually, freePorts, onPath, startProgram } from "./processes.js";

/** The subject of a mail that confirms an address. It starts with the code. */
export const WITH_CODE = /^\d{6}\b/;

export async function startMailpit(directory) {
  const [smtpPort, webPort] = await freePorts(2);
  const api = `http://127.0.0.1:${webPort}/api/v1`;
  const get = async (route) => (await fetch(api + route)).json();
  const args = [
    `--smtp=127.0.0.1:${smtpPort}`,
    `--listen=127.0.0.1:${webPort}`,
    `--database=${join(directory, "mailpit.db")}`,
    "--max=0",
    "--disable-version-check",
    "--smtp-disable-rdns",
  ];
  const { stop } = await startProgram(onPath("mailpit"), args, { env: {}, readyUrl: `${api}/messages` });

  /** The newest first. */
  async function mailsTo(address) {
    const { messages } = await get(`/search?query=${encodeURIComponent(`to:${address}`)}`);
    // The search also finds addresses that only contain this one.
    return messages.filter(({ To }) => To[0].Address === address);
  }

  /** Waits for the newest mail to `address` whose subject matches. */
  async function waitFor(address, subject) {
    const { ID } = await eventually(`mail to ${address} about ${subject}`, async () => {
      return (await mailsTo(address)).find(({ Subject }) => subject.test(Subject));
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

  return {
    smtpUrl: `smtp://127.0.0.1:${smtpPort}`,
    waitFor,
    /** The newest code, read from the subject as a notification shows it. */
    code: async (address) => (await waitFor(address, WITH_CODE)).subject.slice(0, 6),
    count: async (address) => (await mailsTo(address)).length,
    stop,
  };
}
