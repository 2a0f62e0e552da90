/** The server's sentences, as they are shown and as they are read aloud. */

import { colourOf, spoken, written } from "./cards.js";
import { html } from "./dom.js";

const CARD_OR_PILE = /\b((?:10|[2-9AJQK])[SCHD]|[NS][EW]|[NESW])\b/;
/** @type {Record<string, string>} */
const POINTS = { N: "north", E: "east", S: "south", W: "west" };

/** @type {(number: number, thing: string) => string} */
export const counted = (number, thing) => `${number} ${thing}${number === 1 ? "" : "s"}`;
/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** @param {string} pile */
export const compass = (pile) => [...pile].map((point) => POINTS[point]).join("-");

/** Finds the people's names, so that one such as KS or Séb is not taken for a card or a pile. */
let names = /(?!)/u;

/** @param {string[]} people */
export function useNames(people) {
  const patterns = people
    .toSorted((one, other) => other.length - one.length)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
  names = new RegExp(`(?<![\\p{L}\\d])(${patterns.join("|") || "(?!)"})(?![\\p{L}\\d])`, "u");
}

/** Text with its cards in their colours, and cards and piles spelled out for a screen reader. */
export const illustrated = (/** @type {string} */ text) =>
  text.split(names).flatMap((part, index) => (index % 2 ? html("bdi", {}, part) : withCards(part)));

/** @param {string} text */
const withCards = (text) =>
  text.split(CARD_OR_PILE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part[0] in POINTS) return twofold(part, compass(part), "pile-name");
    return twofold(written(part), spoken(part), `card-name ${colourOf(part)}`);
  });

/** @type {(seen: string, heard: string, kind: string) => HTMLElement} */
const twofold = (seen, heard, kind) =>
  html(
    "span",
    { class: "twofold" },
    html("span", { class: kind, "aria-hidden": "true" }, seen),
    html("span", { class: "unseen" }, heard),
  );
