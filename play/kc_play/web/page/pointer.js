/** Tapping and dragging, by mouse, finger or pen. */

import { byId } from "./dom.js";
import { overlap } from "./geometry.js";

/** @import {Board} from "./board.js" */
/** @import {Place} from "./scenes.js" */

/** How far a press may wander and still be a tap. */
const SLACK = 8;

/** @param {Board} board */
export function followPointer(board) {
  const stage = byId("stage");
  /** @type {{place: Place, x: number, y: number} | null} */
  let press = null;
  let wasDragged = false;

  /** @param {Event} event */
  const placeOf = ({ target }) =>
    board.place(target instanceof HTMLElement ? target.dataset.place : undefined);

  stage.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button) return;
    const place = placeOf(event);
    const isLoose = place && (place.group === "hand" || board.canMove(place.id));
    press = isLoose && board.isPlayable ? { place, x: event.clientX, y: event.clientY } : null;
    wasDragged = false;
  });

  addEventListener("pointermove", (event) => {
    if (!press || !event.isPrimary) return;
    const [right, down] = [event.clientX - press.x, event.clientY - press.y];
    if (!wasDragged && Math.hypot(right, down) > SLACK) {
      board.pick(press.place.id);
      board.isDragging = wasDragged = true;
    }
    stage.classList.toggle("dragging", board.isDragging);
    if (!board.isDragging) return;
    for (const [index, { card, box }] of press.place.cards.entries()) {
      board.stage.sprites.lift(card, { ...box, x: box.x + right, y: box.y + down }, index);
    }
  });

  // Or the browser takes a quick drag for a fling, and spends the next tap on stopping it.
  stage.addEventListener("touchmove", (event) => board.isDragging && event.preventDefault(), {
    passive: false,
  });

  /** @param {PointerEvent} event */
  function release(event) {
    if (!press || !event.isPrimary) return;
    const { place, x, y } = press;
    press = null;
    stage.classList.remove("dragging");
    if (!board.isDragging) return;
    board.isDragging = false;
    const under =
      event.type === "pointerup" && landing(board, place, event.clientX - x, event.clientY - y);
    if (under === place)
      board.draw(); // a shaky tap: the card stays picked
    else if (under) board.attempt(place.id, under.id);
    else board.pick(null);
  }
  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);

  stage.addEventListener("click", (event) => {
    const [place, isByKey] = [placeOf(event), event.detail === 0];
    if (!place || (wasDragged && !isByKey)) return;
    if (board.reach.includes(place)) board.cursor = place.id;
    board.tap(place);
    if (isByKey && board.picked === place.id) board.stage.focus(board.targets[0]?.id);
  });
}

/**
 * The place that dragged cards are let go on. One that takes them need only be overlapped a little.
 * @type {(board: Board, from: Place, right: number, down: number) => Place | undefined}
 */
function landing(board, from, right, down) {
  const box = { ...from.shape, x: from.shape.x + right, y: from.shape.y + down };
  /** @param {Place} place */
  const share = (place) => overlap(box, place.hit) / (box.width * box.height);
  /** @type {(places: Place[], least: number) => Place | undefined} */
  const mostCovered = (places, least) =>
    places.filter((place) => share(place) > least).sort((a, b) => share(b) - share(a))[0];
  const others = board.scene.places.filter((place) => place.group === "board" || place === from);
  return mostCovered(board.targets, 0.25) ?? mostCovered(others, 0.2);
}
