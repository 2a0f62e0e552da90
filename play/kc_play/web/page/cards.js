/** Cards as pictures and as words. Ranks are strokes, so they look the same on every system. */

import { svg } from "./dom.js";

/** A card's height, in card widths. */
export const TALL = 1.4;
/** How much of a card must show, across and down, for its rank and suit to be read. */
export const INDEX = 0.5;
export const INDEX_DEPTH = 0.88;

/** @type {Record<string, string>} */
const RANKS = {
  A: "M0 34 13 0 26 34M5 23H21",
  2: "M2 8C2 3 6 0 12 0S22 3.5 22 9C22 17 8 23 2 34H23",
  3: "M2.5 6C4 2 7.5 0 12 0 17.5 0 21 3 21 8S17 16 11 16C18 16 22.5 19 22.5 25S18 34 12 34C7 34 3 32 1.5 27.5",
  4: "M18 34V0L0 24H25",
  5: "M21 0H5L3 15.5C5.5 13.5 8.5 12.5 12 12.5 18.5 12.5 22.5 17 22.5 23S18 34 12 34C7 34 3.5 32 2 28",
  6: "M20 3C18 1 15.5 0 13 0 5.5 0 1.5 7 1.5 19 1.5 29 5.5 34 12 34S22.5 29.5 22.5 23.5 18.5 13.5 12.5 13.5C7 13.5 2.5 17 1.5 22",
  7: "M1.5 0H22.5L9 34",
  8: "M12 15.5a9 7.75 0 1 1 .01 0a10.5 9.25 0 1 1-.01 0",
  9: "M4 31C6 33 8.5 34 11 34 18.5 34 22.5 27 22.5 15 22.5 5 18.5 0 12 0S1.5 4.5 1.5 10.5 5.5 20.5 11.5 20.5C17 20.5 21.5 17 22.5 12",
  10: "M-1 4 4 0V34M23 0C17 0 14.5 6 14.5 17S17 34 23 34 31.5 28 31.5 17 29 0 23 0",
  J: "M20 0V24C20 30.5 16.5 34 11.5 34S3 31 2.5 26",
  Q: "M13 0C5 0 1 6.5 1 17S5 34 13 34 25 27.5 25 17 21 0 13 0M15 24 27 37",
  K: "M2 0V34M22 0 2 21M9.5 14 23 34",
};

/** Each is drawn in a square of 100. @type {Record<string, string>} */
const SUITS = {
  S: "M50 0C40 18 5 38 5 61 5 75 15 82 27 82 35 82 42 78 46 72 45 84 41 93 33 100H67C59 93 55 84 54 72 58 78 65 82 73 82 85 82 95 75 95 61 95 38 60 18 50 0",
  C: "M50 0A23 23 0 0 0 33.5 39 23 23 0 1 0 46 69C45 83 41 93 33 100H67C59 93 55 83 54 69A23 23 0 1 0 66.5 39 23 23 0 0 0 50 0",
  H: "M50 98C40 78 3 58 3 30 3 14 14 4 27 4 38 4 46 10 50 21 54 10 62 4 73 4 86 4 97 14 97 30 97 58 60 78 50 98",
  D: "M50 0Q68 28 91 50 68 72 50 100 32 72 9 50 32 28 50 0",
};

/** What a face card wears above its suit, 100 wide and 60 high. @type {Record<string, string>} */
const HEADWEAR = {
  K: "M8 46 0 6 28 27 50-6 72 27 100 6 92 46ZM8 52H92V62H8Z",
  Q: "M14 62 2 26 24 42 28 14 42 38 50 6 58 38 72 14 76 42 98 26 86 62ZM50-6a7 7 0 1 0 .01 0M27 4a6 6 0 1 0 .01 0M73 4a6 6 0 1 0 .01 0M3 17a5 5 0 1 0 .01 0M97 17a5 5 0 1 0 .01 0",
  J: "M22 47C22 32 16 26 5 28 10 10 30 12 39 28 39 18 44 10 50 4 56 10 61 18 61 28 70 12 90 10 95 28 84 26 78 32 78 47ZM20 52H80V62H20ZM50-7a6 6 0 1 0 .01 0M5 28a6 6 0 1 0 .01 0M95 28a6 6 0 1 0 .01 0",
};

/** @type {Record<string, string>} */
const WORDS = {
  A: "ace",
  J: "jack",
  Q: "queen",
  K: "king",
  S: "spades",
  C: "clubs",
  H: "hearts",
  D: "diamonds",
};
/** @type {Record<string, string>} */
const SYMBOLS = { S: "♠", C: "♣", H: "♥", D: "♦" };

/** @param {string} card */
const rankOf = (card) => card.slice(0, -1);
/** @param {string} card */
const suitOf = (card) => card.slice(-1);
/** @param {string} card */
export const colourOf = (card) => ("HD".includes(suitOf(card)) ? "red" : "black");
/** @param {string} rank */
export const rankName = (rank) => WORDS[rank] ?? rank;
/** "queen of spades". @param {string} card */
export const spoken = (card) => `${rankName(rankOf(card))} of ${WORDS[suitOf(card)]}`;
/** "Q♠", with a selector that keeps phones from drawing an emoji. @param {string} card */
export const written = (card) => `${rankOf(card)}${SYMBOLS[suitOf(card)]}\uFE0E`;

/** @param {string} card */
export function face(card) {
  const [rank, suit] = [rankOf(card), SUITS[suitOf(card)]];
  const picture = svg("svg", { viewBox: "0 0 100 140", class: colourOf(card) });
  picture.append(path(RANKS[rank], "rank", 11, 12, 1.05), path(suit, "suit", 9, 57, 0.28));
  if (rank in HEADWEAR) picture.append(path(HEADWEAR[rank], "headwear", 51, 55, 0.42));
  picture.append(
    rank in HEADWEAR ? path(suit, "suit", 50, 87, 0.44) : path(suit, "suit", 40, 78, 0.54),
  );
  return picture;
}

/** The watermark of an empty place that is kept for a face card. @param {string} rank */
export function watermark(rank) {
  const picture = svg("svg", { viewBox: "0 0 100 140", class: "watermark" });
  picture.append(path(HEADWEAR[rank], "suit", 26, 32, 0.48), path(RANKS[rank], "rank", 38, 76, 1));
  return picture;
}

/** @type {(d: string, kind: string, x: number, y: number, scale: number) => SVGElement} */
const path = (d, kind, x, y, scale) =>
  svg("path", { d, class: kind, transform: `translate(${x} ${y}) scale(${scale})` });
