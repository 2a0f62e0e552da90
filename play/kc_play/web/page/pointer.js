/** Tapping and dragging, by mouse, finger or pen. */

import { byId } from "./dom.js";
import { contains } from "./geometry.js";

/** @import {Board} from "./board.js" */
/** @import {Place} from "./scenes.js" */

/** How far a press may wander and still be a tap. */
const WOBBLE = 16;

/** @param {Board} board */
export function followPointer(board) {
  const stage = byId("stage");
  /** @type {{place: Place, era: number, x: number, y: number} | null} */
  let press = null;

  /** @param {Event} event */
  const placeOf = ({ target }) =>
    board.place(target instanceof HTMLElement ? target.dataset.place : undefined);

  stage.addEventListener("pointerdown", (event) => {
    const place = placeOf(event);
    if (!event.isPrimary || event.button || !place) return;
    board.awaitsHint = false;
    press = { place, era: board.era, x: event.clientX, y: event.clientY };
  });

  addEventListener("pointermove", (event) => {
    if (press?.era !== board.era || !event.isPrimary) return;
    const { place, x, y } = press;
    const [right, down] = [event.clientX - x, event.clientY - y];
    if (!board.isDragging && Math.hypot(right, down) > WOBBLE) board.lift(place.id);
    if (!board.isDragging) return;
    for (const [index, { card, box }] of place.cards.entries()) {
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
    const { place, era, x, y } = press;
    press = null;
    if (era !== board.era) return;
    const origin = stage.getBoundingClientRect();
    const finger = { x: event.clientX - origin.x, y: event.clientY - origin.y };
    const under = board.scene.places.find(({ hit }) => contains(hit, finger));
    const isNear = Math.hypot(event.clientX - x, event.clientY - y) <= WOBBLE;
    if (event.type === "pointercancel") board.putBack();
    else if (board.isDragging) board.drop(place, under);
    else if (isNear || under?.id === place.id) board.tap(place);
  }
  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);

  // A click with no pointer comes from the keyboard or a screen reader.
  stage.addEventListener("click", (event) => {
    const place = placeOf(event);
    if (place && event.detail === 0) board.press(place);
  });
}
