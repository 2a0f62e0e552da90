/** The line to the server. A browser has one table there, which all its tabs share. */

import { recall, remember } from "./memory.js";

/** @import {Choices, GameReview, Hint, Snapshot} from "./types.js" */

/**
 * @typedef {object} Answer
 * @property {Snapshot} [snapshot]
 * @property {Choices} [choices]
 * @property {number} [opponents_key]
 * @property {Hint} [hint]
 * @property {GameReview} [review]
 * @property {string} [error]
 * @property {boolean} [is_stale]
 */

/** The server cannot be reached, or will not seat this browser. The message says which. */
export class Outage extends Error {}

const GONE = "The server is not answering. The game goes on when kc serve is back.";
const PATIENCE_MS = 10_000;
const NOT_OPEN = 404;
const SHUT_OUT = [401, 403, 429];

export class Server {
  #address;

  constructor() {
    const table = recall("table") ?? randomName();
    remember("table", table);
    this.#address = `api/tables/${table}`;
    addEventListener("pagehide", () => {
      fetch(`${this.#address}/leave`, { method: "POST", keepalive: true }).catch(() => {});
    });
  }

  /** Asks for the game last seen, in case the server has restarted. @returns {Promise<Answer>} */
  open() {
    return this.#fetch("", { method: "PUT", body: recall("last-seen") ?? "{}" });
  }

  /** The table, if it has changed since `revision`. @param {number} revision */
  poll(revision) {
    return this.#fetch(`?revision=${revision}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
  }

  /** @type {(action: string, body: object, hasDeadline?: boolean) => Promise<Answer>} */
  send(action, body, hasDeadline = false) {
    const signal = hasDeadline ? AbortSignal.timeout(PATIENCE_MS) : null;
    return this.#fetch(`/${action}`, { method: "POST", body: JSON.stringify(body), signal });
  }

  /** @type {(path: string, request: RequestInit) => Promise<Answer>} */
  async #fetch(path, request) {
    const headers = { "Content-Type": "application/json" };
    let response;
    /** @type {Answer} */
    let answer;
    try {
      response = await fetch(this.#address + path, { ...request, headers });
      answer = await response.json();
    } catch (cause) {
      throw new Outage(GONE, { cause });
    }
    if (SHUT_OUT.includes(response.status)) throw new Outage(answer.error);
    if (response.status === NOT_OPEN && path) return this.open();
    if (answer.snapshot) {
      const { game, deal } = answer.snapshot;
      const before = JSON.parse(recall("last-seen") ?? "{}");
      const opponents_key = answer.opponents_key ?? before.opponents_key;
      remember("last-seen", JSON.stringify({ game, deal, opponents_key }));
    }
    return answer;
  }
}

/** `crypto.randomUUID` is not there for a phone, whose page comes over plain HTTP. */
const randomName = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
