/** Requests to the server, and the notice that shows while it does not answer. */

import { byId } from "./dom.js";

/** @import {Answer} from "./types.js" */

/**
 * @typedef {object} Options
 * @property {object} [body]
 * @property {AbortSignal} [signal]
 * @property {number} [patience] How many milliseconds to wait for the answer.
 */

/** Longer than the server holds a request for the next change. */
const PATIENCE_MS = 15_000;
const RETRY_MS = 1000;
const GONE = "The server is not answering. The game goes on as soon as it is back.";

let key = "";
/** What is wrong now, by who noticed it. @type {Map<unknown, string>} */
const troubles = new Map();

/** The secret that says who is asking: the host, a guest or a watcher. @param {string} secret */
export function useKey(secret) {
  key = secret;
}

/** Shows a notice, or with no `text`, takes it down. @type {(source: unknown, text?: string) => void} */
export function showTrouble(source, text) {
  if (text) troubles.set(source, text);
  else troubles.delete(source);
  const shown = troubles.get("link") ?? [...troubles.values()][0] ?? "";
  if (byId("outage").textContent !== shown) byId("outage").textContent = shown;
}

/**
 * One try. A request that gets no answer, or is called off, has the code `no-answer`.
 * @type {(method: string, path: string, options?: Options) => Promise<Answer>}
 */
export async function ask(method, path, { body, signal, patience = PATIENCE_MS } = {}) {
  const attempt = new AbortController();
  const stop = () => attempt.abort();
  const timer = setTimeout(stop, patience);
  signal?.addEventListener("abort", stop);
  try {
    const response = await fetch(`api/${path}`, {
      method,
      headers: { "Content-Type": "application/json", ...(key && { "X-Key": key }) },
      body: body && JSON.stringify(body),
      cache: "no-store", // or a second tab's request waits for the first tab's held one
      signal: attempt.signal,
    });
    const answer = await response.json();
    showTrouble("link");
    return answer;
  } catch {
    if (!signal?.aborted) showTrouble("link", GONE);
    return { code: "no-answer", error: "The server did not answer. Please try again." };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", stop);
  }
}

/** Asks until there is an answer, so the request must be safe to repeat. @type {typeof ask} */
export async function insist(method, path, options = {}) {
  for (let is_repeat = false; ; is_repeat = true) {
    const answer = await ask(method, path, options);
    if (answer.code !== "no-answer" && answer.code !== "busy") return { ...answer, is_repeat };
    if (!options.signal?.aborted) await pause();
    if (options.signal?.aborted) return {};
  }
}

/** @param {Answer} answer */
export const isShutOut = ({ code }) => code === "no-table" || code === "no-key";

export const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));

/** `crypto.randomUUID` is not there for a phone, whose page comes over plain HTTP. */
export const randomName = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
