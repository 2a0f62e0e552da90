/** The cards on the table. Each keeps its element, so a new position is shown as a movement. */

import { face } from "./cards.js";
import { html, prefersStillness } from "./dom.js";

/** @import {Box} from "./geometry.js" */

/** @typedef {{card: string, box: Box, layer: number, looks: string}} Placement */
/** @typedef {{from: Box | null, ms: number, stagger: number}} Motion */

const IN_FLIGHT = 900;
const EASING = "cubic-bezier(.25, .8, .3, 1)";

/** @type {(element: HTMLElement, box: Box) => void} */
export function put(element, { x, y, width, height }) {
  element.style.transform = `translate(${x}px, ${y}px)`;
  element.style.width = `${width}px`;
  element.style.height = `${height}px`;
}

export class Sprites {
  /** @type {Map<string, {element: HTMLElement, box: Box}>} */
  #cards = new Map();
  #parent;

  /** @param {HTMLElement} parent */
  constructor(parent) {
    this.#parent = parent;
  }

  clear() {
    this.#parent.replaceChildren();
    this.#cards.clear();
  }

  /** New cards fly in from `motion.from`. @type {(placements: Placement[], motion: Motion) => void} */
  show(placements, motion) {
    const ms = prefersStillness() ? 0 : motion.ms;
    const staying = new Set(placements.map(({ card }) => card));
    for (const [card, { element }] of this.#cards) {
      if (staying.has(card)) continue;
      this.#cards.delete(card);
      delete element.dataset.card;
      vanish(element, [{ opacity: 1 }, { opacity: 0, translate: "0 -30%" }], ms);
    }
    let delay = 0;
    for (const { card, box, layer, looks } of placements) {
      const known = this.#cards.get(card);
      const element = known?.element ?? html("div", { "data-card": card }, face(card));
      element.className = `card ${looks}`;
      element.style.zIndex = String(layer);
      put(element, box);
      this.#cards.set(card, { element, box });
      if (!known) this.#parent.append(element);
      const from = known?.box ?? motion.from;
      if (ms && from && distance(from, box) > 0.5) fly(element, from, box, ms, known ? 0 : delay);
      if (!known) delay += motion.stagger;
    }
  }

  /** Holds a card above the rest, wherever a drag has it. @type {(card: string, box: Box, index: number) => void} */
  lift(card, box, index) {
    const sprite = this.#cards.get(card);
    if (!sprite) return;
    sprite.box = box;
    sprite.element.className = "card dragged";
    sprite.element.style.zIndex = String(IN_FLIGHT + index);
    for (const animation of sprite.element.getAnimations()) animation.cancel();
    put(sprite.element, box);
  }

  /** A card that goes face down to a computer. @type {(from: Box, to: Box, ms: number) => void} */
  dealUnseen(from, to, ms) {
    if (prefersStillness()) return;
    const element = this.#parent.appendChild(html("div", { class: "card back" }));
    put(element, from);
    const arrived = { transform: transform(to, from), zIndex: IN_FLIGHT, opacity: 0.3 };
    vanish(element, [{ zIndex: IN_FLIGHT }, arrived], ms);
  }
}

/** @type {(a: Box, b: Box) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.width - b.width);

/** What shows an element of the size `own` at `box`. @type {(box: Box, own: Box) => string} */
const transform = (box, own) => `translate(${box.x}px, ${box.y}px) scale(${box.width / own.width})`;

/** @type {(element: HTMLElement, from: Box, to: Box, duration: number, delay: number) => void} */
function fly(element, from, to, duration, delay) {
  // A card that only shifts along its hand or pile stays among its neighbours.
  const zIndex = Number(element.style.zIndex) + (distance(from, to) > to.height ? IN_FLIGHT : 0);
  element.animate([{ zIndex }, { zIndex }], { duration, delay });
  // By itself, a transform is animated off the main thread.
  const frames = [from, to].map((box) => ({ transform: transform(box, to) }));
  element.animate(frames, { duration, delay, easing: EASING });
  if (delay) element.animate([{ opacity: 0 }, { opacity: 0 }], delay);
}

/** @type {(element: HTMLElement, frames: Keyframe[], duration: number) => void} */
function vanish(element, frames, duration) {
  if (duration) element.animate(frames, { duration, easing: EASING }).onfinish = remove;
  else remove();
  function remove() {
    element.remove();
  }
}
