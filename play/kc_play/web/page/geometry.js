/** Where things go on a table of any size. Everything here is arithmetic, in CSS pixels. */

import { INDEX, INDEX_DEPTH, TALL } from "./cards.js";

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** The least of a card in the hand that is left uncovered, each way, for a thumb to hit. */
const THUMB = 40;
const WIDEST_CARD = 132;
/** A pile's place, in card widths: its first card's index, the edges of the rest, and its top. */
const PILE = { width: 1.7, height: TALL + 0.12, edges: 3, edge: 0.04 };
const SLOT_GAP = 0.1;

/** @type {(x: number, y: number, width: number) => Box} */
const cardAt = (x, y, width) => ({ x, y, width, height: width * TALL });

/** @param {Box} box */
export const centre = (box) => ({ x: box.x + box.width / 2, y: box.y + box.height / 2 });

/** A card in the middle of a box. @type {(box: Box, width: number) => Box} */
export const centred = (box, width) =>
  cardAt(centre(box).x - width / 2, centre(box).y - (width * TALL) / 2, width);

/**
 * Cells of one size in the middle of `room`, in reading order.
 * @type {(room: Box, columns: number, rows: number, width: number, height: number) => Box[]}
 */
function grid(room, columns, rows, width, height) {
  const { x, y } = centre(room);
  return Array.from({ length: columns * rows }, (_, cell) => ({
    x: x + ((cell % columns) - columns / 2) * width,
    y: y + (Math.floor(cell / columns) - rows / 2) * height,
    width,
    height,
  }));
}

/** The nine places of the cross, and the width of a card there. @param {Box} room */
export function cross(room) {
  const card = Math.min(room.width / 3 / PILE.width, room.height / 3 / PILE.height, WIDEST_CARD);
  const width = Math.min(room.width / 3, card * PILE.width * 1.1);
  const height = Math.min(room.height / 3, card * PILE.height * 1.1);
  return { card, cells: grid(room, 3, 3, width, height) };
}

/**
 * A pile's cards, of which the first and the top can be read: a move depends on no others.
 * @type {(cell: Box, count: number, card: number) => Box[]}
 */
export function pile(cell, count, card) {
  /** @param {number} index */
  const offset = (index) => index && card * (INDEX + PILE.edge * Math.min(index - 1, PILE.edges));
  const { x, y } = centred(cell, card);
  return Array.from({ length: count }, (_, index) =>
    cardAt(x + offset(index) - offset(count - 1) / 2, y, card),
  );
}

/**
 * The fewest rows that leave each card a thumb's room, with cards as large as the height allows.
 * @type {(count: number, width: number, height: number, widest: number) => HandShape}
 * @typedef {{card: number, columns: number, across: number, down: number, height: number}} HandShape
 */
export function handShape(count, width, height, widest) {
  const rows = Math.max(Math.ceil(count / Math.max(Math.floor(width / (THUMB + 2)), 1)), 1);
  const columns = Math.max(Math.ceil(count / rows), 1);
  const gaps = columns - 1;
  const card = Math.max(
    THUMB,
    Math.min(
      widest,
      width - gaps * THUMB,
      width / (1 + gaps * INDEX),
      (height - (rows - 1) * THUMB) / TALL,
      height / (TALL + (rows - 1) * INDEX_DEPTH),
    ),
  );
  const across = Math.min(card * 1.06, gaps ? (width - card) / gaps : card);
  const down = Math.max(THUMB, Math.min(card * 0.92, (height - card * TALL) / (rows - 1 || 1)));
  return { card, columns, across, down, height: card * TALL + (rows - 1) * down };
}

/**
 * Each card of a hand, and the part of it that no other covers.
 * @type {(room: Box, count: number, shape: HandShape) => {box: Box, open: Box}[]}
 */
export function hand(room, count, { card, columns, across, down, height }) {
  const left = centre(room).x - (card + (columns - 1) * across) / 2;
  const top = centre(room).y - height / 2;
  return Array.from({ length: count }, (_, index) => {
    const column = index % columns;
    const box = cardAt(left + column * across, top + Math.floor(index / columns) * down, card);
    const endsRow = column === columns - 1 || index === count - 1;
    const isInLastRow = index - column + columns >= count;
    const width = endsRow ? card : Math.min(across, card);
    return { box, open: { ...box, width, height: isInLastRow ? box.height : down } };
  });
}

/**
 * The solitaire's slots, stock and shown card. Without a room of their own, those two go beside
 * the board or below it, whichever leaves the cards larger.
 * @type {(room: Box, own: Box | null) => {card: number, slots: Box[], stock: Box, shown: Box}}
 */
export function solitaire(room, own) {
  const [wide, tall] = [1 + SLOT_GAP, TALL + SLOT_GAP];
  /** @type {(columns: number, rows: number) => number} */
  const fitting = (columns, rows) =>
    Math.min(room.width / columns / wide, room.height / rows / tall, WIDEST_CARD);
  /** @type {(board: Box, card: number, [stock, shown]: Box[]) => ReturnType<typeof solitaire>} */
  const laid = (board, card, [stock, shown]) => ({
    card,
    slots: grid(board, 4, 4, card * wide, card * tall),
    stock: centred(stock, card),
    shown: centred(shown, card),
  });
  if (own) {
    const card = fitting(4, 4);
    return laid(room, card, grid(own, 2, 1, card * wide * 1.1, card * tall));
  }
  const [beside, below] = [fitting(5.3, 4), fitting(4, 5.15)];
  /** @type {(right: number, down: number) => Box} */
  const moved = (right, down) => ({ ...room, x: room.x + right, y: room.y + down });
  if (beside > below) {
    const step = beside * wide;
    const side = grid(moved(-2.15 * step, 0), 1, 2, step, beside * tall * 1.06);
    return laid(moved(0.65 * step, 0), beside, side);
  }
  const step = below * tall;
  const foot = grid(moved(0, 2.075 * step), 2, 1, below * wide * 1.12, step);
  return laid(moved(0, -0.575 * step), below, foot);
}

/** From the top left of one box to the bottom right of another. @type {(first: Box, last: Box) => Box} */
export const span = (first, last) => ({
  ...first,
  width: last.x + last.width - first.x,
  height: last.y + last.height - first.y,
});

/** @type {(box: Box, point: {x: number, y: number}) => boolean} */
export const contains = (box, { x, y }) =>
  x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;

/** @type {(box: Box, margin: number) => Box} */
export const padded = ({ x, y, width, height }, margin) => ({
  x: x - margin,
  y: y - margin,
  width: width + 2 * margin,
  height: height + 2 * margin,
});
