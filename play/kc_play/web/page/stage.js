/** Draws a scene over the rooms that the style sheet leaves for the board and the hand. */

import { watermark } from "./cards.js";
import { byId, html, setAttributes, svg } from "./dom.js";
import { centre } from "./geometry.js";
import { crossScene, handShape, solitaireScene, stockLabel } from "./scenes.js";
import { put, Sprites } from "./sprites.js";

/** @import {Box} from "./geometry.js" */
/** @import {Place, Rooms, Scene} from "./scenes.js" */
/** @import {Motion} from "./sprites.js" */
/** @import {Position} from "./types.js" */

/**
 * How a place is shown: `looks` are CSS classes, and `remark` is added to its label.
 * @typedef {{looks: string[], remark: string, isTabStop: boolean}} Dress
 */

/**
 * A move that is pointed out. One that goes nowhere has a `label`, which is shown on the stock.
 * @typedef {{route: string[], kind: string, label?: string}} Arrow
 */

const LAYERS_PER_PLACE = 15;

/** @param {Element} element @returns {Box} */
export function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const origin = byId("stage").getBoundingClientRect();
  return { x: x - origin.x, y: y - origin.y, width, height };
}

/** @returns {Rooms} */
function rooms() {
  const [board, hand] = [boxOf(byId("board-room")), boxOf(byId("hand-room"))];
  return { board, hand, isBeside: hand.x >= board.x + board.width };
}

/** Gives the hand the height that it needs, and the board the rest. @type {(position: Position) => Scene} */
export function arrange(position) {
  const before = rooms();
  // Beside the board, the hand takes whatever height there is, and only its least is set.
  const given = before.isBeside ? { ...before, hand: { ...before.hand, height: 0 } } : before;
  const height = "hand" in position ? handShape(position, given).height : 0;
  document.body.style.setProperty("--hand-height", `${Math.ceil(height)}px`);
  document.body.classList.toggle("solitaire", !("hand" in position));
  return "hand" in position ? crossScene(position, rooms()) : solitaireScene(position, rooms());
}

export class Stage {
  sprites = new Sprites(byId("cards"));
  /** @type {Map<string, {spot: HTMLElement, shape: HTMLElement}>} */
  #places = new Map();

  /** @type {(scene: Scene, dress: (place: Place) => Dress, motion: Motion) => void} */
  show(scene, dress, motion) {
    for (const [id, { spot, shape }] of this.#places) {
      if (scene.places.some((place) => place.id === id)) continue;
      spot.remove();
      shape.remove();
      this.#places.delete(id);
    }
    const placements = scene.places.flatMap((place, index) => {
      const [dressed, layer] = [dress(place), 1 + index * LAYERS_PER_PLACE];
      this.#showPlace(place, scene.places[index - 1], dressed);
      return place.cards.map(({ card, box }, depth) => {
        const isBuried = place.cards[depth + 1]?.box.x === box.x;
        const looks = isBuried ? "buried" : dressed.looks.join(" ");
        return { card, box, layer: layer + depth, looks };
      });
    });
    this.sprites.show(placements, motion);
    showStock(scene.stock);
    byId("inlay").replaceChildren(...scene.inlay.map(strip));
  }

  /** @param {string} id */
  focus(id) {
    this.#places.get(id)?.spot.focus({ preventScroll: true });
  }

  /** @type {(place: Place, previous: Place | undefined, dress: Dress) => void} */
  #showPlace(place, previous, { looks, remark, isTabStop }) {
    const { spot, shape } = this.#places.get(place.id) ?? this.#add(place, previous);
    put(spot, place.hit);
    setAttributes(spot, {
      class: ["spot", ...looks].join(" "),
      tabindex: isTabStop ? "0" : "-1",
      "aria-label": place.label + (remark && `, ${remark}`),
      "aria-pressed": String(looks.includes("picked")),
    });
    put(shape, place.shape);
    shape.className = ["shape", place.group, ...looks].join(" ");
    shape.classList.toggle("empty", !place.cards.length);
    shape.style.setProperty("--card", `${(place.cards[0]?.box ?? place.shape).width}px`);
    shape.dataset.tag = place.tag ?? "";
  }

  /** Elements are added in order and never moved, because a move would take their focus. */
  #add(/** @type {Place} */ place, /** @type {Place | undefined} */ previous) {
    const spot = html("button", { type: "button", "data-place": place.id });
    const shape = html("div", { "aria-hidden": "true" });
    if (place.mark) shape.append(watermark(place.mark));
    const neighbour = previous?.group === place.group && this.#places.get(previous.id);
    if (neighbour) neighbour.shape.after(spot, shape);
    else byId(place.group).prepend(spot, shape);
    this.#places.set(place.id, { spot, shape });
    return { spot, shape };
  }
}

/** @param {Scene["stock"]} stock */
function showStock(stock) {
  const element = byId("stock");
  put(element, stock.box);
  element.className = stock.count ? "card back" : "gone";
  element.style.setProperty("--card", `${stock.box.width}px`);
  element.setAttribute("aria-label", stockLabel(stock));
  element.replaceChildren(html("span", {}, stock.count ? String(stock.count) : stock.note));
}

/** @param {Box} box */
function strip(box) {
  const element = html("div");
  put(element, box);
  return element;
}

/** @type {(scene: Scene, arrows: Arrow[]) => void} */
export function showArrows(scene, arrows) {
  const drawn = arrows.flatMap(({ route, kind }) => {
    const [from, to] = route.map((id) => scene.places.find((place) => place.id === id));
    return from && to ? [arrow(from.shape, to.shape, kind)] : [];
  });
  byId("arrows").replaceChildren(...drawn);
  const labels = arrows.flatMap(({ kind, label }) =>
    label ? [html("b", { class: kind }, label)] : [],
  );
  put(byId("move-label"), scene.stock.box);
  byId("move-label").replaceChildren(...labels);
}

/** @type {(from: Box, to: Box, kind: string) => SVGElement} */
function arrow(from, to, kind) {
  const [start, end] = [centre(from), centre(to)];
  const [across, down] = [end.x - start.x, end.y - start.y];
  const unit = to.height / 30;
  const length = Math.hypot(across, down);
  // It starts near the card's edge, clear of its rank.
  const [tail, tip] = [Math.min(from.height * 0.45, length * 0.25), length - 3 * unit];
  const neck = tip - 6 * unit;
  const half = [
    [tail, 0.6 * unit],
    [neck, 1.2 * unit],
    [neck, 3.4 * unit],
  ];
  const points = [...half, [tip, 0], ...half.map(([x, y]) => [x, -y]).reverse()];
  const degrees = (Math.atan2(down, across) * 180) / Math.PI;
  return svg("polygon", {
    class: kind,
    points: points.join(" "),
    transform: `translate(${start.x} ${start.y}) rotate(${degrees})`,
  });
}
