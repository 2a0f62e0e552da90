/**
 * The page's address, `#table=ID&key=KEY`, and the table that it leads to.
 *
 * The host's key and a guest's seat are secrets. They are kept out of the address, which people
 * copy to each other, unless the browser cannot remember them.
 */

import { recall, remember } from "./memory.js";
import { insist, isShutOut, randomName, useKey } from "./server.js";

/** @import {Answer} from "./types.js" */

/** Whatever a messaging app or a person's typing adds after a value is left out. @param {string} name */
const part = (name) => new URLSearchParams(location.hash.slice(1)).get(name)?.match(/[\w-]+/)?.[0];

/** This address with some parts changed, or with `null` left out. @param {Record<string, string | null>} changes */
export function addressWith(changes) {
  const parts = { table: part("table"), key: part("key"), seat: part("seat"), ...changes };
  const pairs = Object.entries(parts).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return `#${new URLSearchParams(pairs)}`;
}

/** @param {Record<string, string | null>} changes */
const rewrite = (changes) => history.replaceState(null, "", addressWith(changes));

/** Gives a table its address, so that Back leads to the one before. @param {string} table */
export function showAddress(table) {
  if (table !== part("table")) history.pushState(null, "", addressWith({ table }));
}

/** The table at this address, or else the host's latest game. @returns {Promise<Answer>} */
export async function enter() {
  const table = part("table");
  const linked = table ? await withEachKey("GET", `tables/${table}`) : {};
  const answer = linked.snapshot ? linked : await withEachKey("POST", "start", {});
  if (!answer.snapshot) return table ? linked : answer;
  if (linked.error) answer.notices?.push(`${linked.error} This is your latest game.`);
  const key = part("key");
  if (answer.snapshot.is_host && key && remember("host-key", key)) rewrite({ key: null });
  rewrite({ table: answer.snapshot.id });
  return answer;
}

/**
 * Tries the keys that this browser may have, and goes on with the first that is let in.
 * @type {(method: string, path: string, body?: object) => Promise<Answer>}
 */
async function withEachKey(method, path, body) {
  const given = part("key");
  const keys = given ? [ownSeat(), given] : ["", recall("host-key")];
  /** @type {Answer} */
  let answer = {};
  for (const key of keys.filter((key) => key !== null)) {
    useKey(key);
    answer = await insist(method, path, { body });
    if (!isShutOut(answer)) break;
  }
  return answer;
}

const ownSeat = () => part("seat") ?? recall(`seat-${part("key")}`);

/** The secret of this browser's seat. It is kept before the seat is asked for, in case of a reload. */
export function seatSecret() {
  const secret = ownSeat() ?? randomName();
  if (!remember(`seat-${part("key")}`, secret)) rewrite({ seat: secret });
  return secret;
}
