/** The keyboard. Enter and Space need nothing here, since every place is a button. */

import { isDialogOpen } from "./dom.js";
import { centre } from "./geometry.js";

/** @import {Board} from "./board.js" */
/** @import {Place} from "./scenes.js" */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const OTHER_ALPHABET = /^[^\p{ASCII}\p{Script=Latin}]$/u;

/** @param {Board} board */
export function followKeys(board) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (isDialogOpen()) return;
    document.body.classList.add("typing");
    const shortcut = shortcutOf(event);
    if (!board.isDragging) shortcut?.click();
    if (shortcut || steer(board, event)) event.preventDefault();
  });
}

/** In another alphabet, a key stands for the letter that it has on a US keyboard. */
const latinKey = (/** @type {KeyboardEvent} */ { key, code }) =>
  OTHER_ALPHABET.test(key) ? code.replace(/^Key/, "") : key;

/** The visible button that names a key in `aria-keyshortcuts`. @param {KeyboardEvent} event */
export function shortcutOf(event) {
  if (isDialogOpen()) return undefined;
  const key = latinKey(event).toLowerCase();
  return [...document.querySelectorAll("button")].find(
    (button) =>
      button.getAttribute("aria-keyshortcuts")?.toLowerCase() === key &&
      !button.closest("[hidden]"),
  );
}

/** @type {(board: Board, event: KeyboardEvent) => boolean} */
function steer(board, { key, shiftKey, target }) {
  if (board.isDragging) return false;
  if (key in ARROWS || ["Tab", "Escape"].includes(key)) board.awaitsHint = false;
  const focused = board.place(target instanceof HTMLElement ? target.dataset.place : undefined);
  if (key === "Tab" && board.picked && board.targets.length) {
    board.stage.focus(next(board.targets, focused, shiftKey ? -1 : 1).id);
  } else if (key === "Escape" && board.picked) {
    board.pick(null);
    board.stage.focus(board.cursor);
  } else if (key in ARROWS || (target === document.body && ["Enter", " "].includes(key))) {
    if (focused && board.reach.includes(focused)) {
      board.cursor = neighbour(board.reach, focused, ARROWS[key]).id;
    }
    if (board.picked && board.reach[0]?.group === "hand") board.pick(null);
    board.stage.focus(board.cursor);
  } else return false;
  return true;
}

/** @type {(places: Place[], from: Place | undefined, step: number) => Place} */
function next(places, from, step) {
  const index = from ? places.indexOf(from) : -1;
  return places[index < 0 ? 0 : (index + step + places.length) % places.length];
}

/** Left and right go along the rows and wrap. @type {(places: Place[], from: Place, arrow: [number, number]) => Place} */
function neighbour(places, from, [right, down]) {
  if (right) return next(places, from, right);
  const here = centre(from.shape);
  /** @param {Place} place */
  const distance = ({ shape }) => Math.hypot(centre(shape).x - here.x, centre(shape).y - here.y);
  const beyond = places.filter(({ shape }) => (centre(shape).y - here.y) * down > 1);
  return beyond.sort((a, b) => distance(a) - distance(b))[0] ?? from;
}
