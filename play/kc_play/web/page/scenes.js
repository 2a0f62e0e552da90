/** From a position to a scene: the places that can be tapped, and the cards that lie on them. */

import { rankName, spoken, TALL } from "./cards.js";
import * as geometry from "./geometry.js";
import { capital, compass, counted } from "./words.js";

/** @import {Box} from "./geometry.js" */
/** @import {CrossPosition, Play, SolitairePosition} from "./types.js" */

/**
 * @typedef {object} Place
 * @property {string} id A card of the hand, a pile, a slot, or `SHOWN`.
 * @property {"hand" | "board"} group
 * @property {Box} hit
 * @property {Box} shape What an outline goes around.
 * @property {{card: string, box: Box}[]} cards
 * @property {string} label
 * @property {string} [mark] The face card that it is kept for.
 * @property {string} [tag] A few letters in its corner.
 */

/**
 * @typedef {object} Scene
 * @property {Place[]} places
 * @property {{box: Box, count: number, note: string}} stock
 * @property {Box[]} inlay The pattern in the felt.
 * @property {string | null} drawn
 * @property {string | null} held The place that is picked without being tapped.
 */

/** @typedef {{board: Box, hand: Box, isBeside: boolean}} Rooms */

export const SHOWN = "shown";
const CELLS = ["NW", "N", "NE", "W", "", "E", "SW", "S", "SE"];

/**
 * The places between which a move goes. A ten leaves alone, and `end` touches nothing.
 * @type {(play: Play) => string[]}
 */
export function route({ kind, cards, source, target, slots }) {
  if (kind === "remove") return slots;
  return target ? [kind === "place" ? SHOWN : (source ?? cards[0]), target] : [];
}

/** How the hand is laid out, given the room that it shares with the board. */
export function handShape(/** @type {CrossPosition} */ position, /** @type {Rooms} */ rooms) {
  const { board, hand, isBeside } = rooms;
  const count = position.hand.length;
  if (isBeside) {
    return geometry.handShape(count, hand.width, hand.height, geometry.cross(board).card * 1.2);
  }
  const height = board.height + hand.height;
  const { card } = geometry.cross({ ...board, height: height * 0.76 });
  const most = Math.max(height * 0.36, card * TALL * 1.05);
  return geometry.handShape(count, hand.width, most, card * 1.05);
}

/** @type {(position: CrossPosition, rooms: Rooms) => Scene} */
export function crossScene(position, rooms) {
  const { card: width, cells } = geometry.cross(rooms.board);
  const fan = geometry.hand(rooms.hand, position.hand.length, handShape(position, rooms));
  /** @type {Place[]} */
  const hand = position.hand.map((card, index) => ({
    id: card,
    group: "hand",
    hit: fan[index].open,
    shape: fan[index].open,
    cards: [{ card, box: fan[index].box }],
    label: capital(spoken(card)) + (card === position.drawn ? ", just drawn" : ""),
  }));
  const piles = CELLS.flatMap((name, index) =>
    name ? [pile(name, position.piles[name], cells[index], width)] : [],
  );
  const idle = position.idle_turns
    ? `${position.idle_turns} of ${position.hand_sizes.length} passed`
    : "";
  return {
    places: [...hand, ...piles],
    stock: { box: geometry.centred(cells[4], width), count: position.stock, note: idle },
    inlay: [geometry.span(cells[1], cells[7]), geometry.span(cells[3], cells[5])],
    drawn: position.drawn,
    held: null,
  };
}

/** @type {(name: string, cards: string[], cell: Box, width: number) => Place} */
function pile(name, cards, cell, width) {
  const boxes = geometry.pile(cell, Math.max(cards.length, 1), width);
  const isCorner = name.length === 2;
  const ends = cards.length > 1 ? [cards[0], cards[cards.length - 1]] : cards;
  const content = ends.map(spoken).join(" down to ") || "empty";
  return {
    id: name,
    group: "board",
    hit: cell,
    shape: geometry.span(boxes[0], boxes[boxes.length - 1]),
    cards: cards.map((card, index) => ({ card, box: boxes[index] })),
    label: `${capital(compass(name))} ${isCorner ? "corner" : "side"}: ${content}`,
    mark: isCorner ? "K" : "",
    tag: name,
  };
}

/** @type {(position: SolitairePosition, rooms: Rooms) => Scene} */
export function solitaireScene(position, rooms) {
  const laid = geometry.solitaire(rooms.board, rooms.isBeside ? rooms.hand : null);
  const places = Object.entries(position.board).map(([name, card], index) =>
    slot(name, card, position.marks[name], laid.slots[index], laid.card),
  );
  if (position.shown) {
    places.unshift({
      id: SHOWN,
      group: "hand",
      hit: geometry.padded(laid.shown, 2),
      shape: laid.shown,
      cards: [{ card: position.shown, box: laid.shown }],
      label: `To place: ${spoken(position.shown)}`,
    });
  }
  return {
    places,
    stock: { box: laid.stock, count: position.stock - (position.shown ? 1 : 0), note: "" },
    inlay: [],
    drawn: SHOWN,
    held: position.shown && SHOWN,
  };
}

/** @type {(name: string, card: string | null, mark: string, cell: Box, width: number) => Place} */
function slot(name, card, mark, cell, width) {
  const box = geometry.centred(cell, width);
  const purpose = mark && `, marked for a ${rankName(mark)}`;
  const borrowedFrom = card?.startsWith(mark) ? "" : mark;
  return {
    id: name,
    group: "board",
    hit: cell,
    shape: box,
    cards: card ? [{ card, box }] : [],
    label: `${name}${purpose}: ${card ? spoken(card) : "empty"}`,
    mark,
    tag: card ? borrowedFrom : name,
  };
}

/** @param {Scene["stock"]} stock */
export const stockLabel = ({ count, note }) =>
  count ? `Stock: ${counted(count, "card")}` : `The stock is gone. ${note}`;
