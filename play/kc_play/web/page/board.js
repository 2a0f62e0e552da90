/** The table as the player handles it: what is picked, where it can go, and what a tap does. */

import { byId } from "./dom.js";
import { route } from "./scenes.js";
import { arrange, Stage, showArrows } from "./stage.js";

/** @import {Place, Scene} from "./scenes.js" */
/** @import {Motion} from "./sprites.js" */
/** @import {Arrow, Dress} from "./stage.js" */
/** @import {Play, Table} from "./types.js" */

/** @typedef {{play: (move: string) => void, refuse: (place: Place) => void}} Listener */

/** @type {Motion} */
const QUICK = { from: null, ms: 180, stagger: 0 };

export class Board {
  stage = new Stage();
  /** @type {Scene} */
  scene;
  /** @type {string | null} */
  picked = null;
  /** The place that the arrow keys move from. */
  cursor = "";
  /** Whether cards are in the player's fingers, where a redraw must leave them. */
  isDragging = false;
  /** The legal moves, and a pair once from each of its cards. @type {{text: string, route: string[]}[]} */
  #moves = [];
  /** @type {Arrow[]} */
  #arrows = [];
  #table;
  #listener;

  /** @param {Table} table @param {Listener} listener */
  constructor(table, listener) {
    this.#table = table;
    this.#listener = listener;
    this.scene = arrange(table);
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));
    for (const room of ["board-room", "hand-room"]) observer.observe(byId(room));
  }

  /**
   * Shows a position. New cards come from the stock, unless `motion` says otherwise.
   * @type {(table: Table, legal: Play[], motion: Partial<Motion>) => void}
   */
  show(table, legal, motion) {
    const hadFocus = byId("stage").contains(document.activeElement);
    const wasAt = this.reach.findIndex(({ id }) => id === this.cursor);
    this.#table = table;
    this.#moves = legal.flatMap((play) => {
      const ways = play.kind === "remove" ? [play.slots, play.slots.toReversed()] : [route(play)];
      return ways.map((way) => ({ text: play.text, route: way }));
    });
    this.#arrows = [];
    this.picked = null;
    this.isDragging = false;
    this.scene = arrange(table);
    const { reach } = this;
    if (!reach.some(({ id }) => id === this.cursor)) {
      this.cursor = reach[Math.min(Math.max(wasAt, 0), reach.length - 1)]?.id ?? "";
    }
    this.draw({ ...QUICK, from: this.scene.stock.box, ...motion });
    if (hadFocus) this.stage.focus(this.cursor);
  }

  /** Outlines moves and draws their arrows, until the next position. @param {Arrow[]} arrows */
  point(arrows) {
    this.#arrows = arrows;
    this.draw();
  }

  draw(motion = QUICK) {
    if (this.isDragging) return;
    this.stage.show(this.scene, (place) => this.#dress(place), motion);
    showArrows(this.scene, this.#arrows);
  }

  /** The places that the arrow keys go over: the hand, or the solitaire's slots. */
  get reach() {
    const group = "hand" in this.#table ? "hand" : "board";
    return this.scene.places.filter((place) => place.group === group);
  }

  /** The places that take what is picked. */
  get targets() {
    const from = this.picked ?? this.scene.held;
    return this.scene.places.filter(({ id }) => from && this.#move(from, id));
  }

  get isPlayable() {
    return this.#moves.length > 0;
  }

  /** @param {string | undefined} id */
  place(id) {
    return this.scene.places.find((place) => place.id === id);
  }

  /** @param {string | null} id */
  pick(id) {
    this.picked = id;
    if (id) this.#arrows = this.#arrows.filter((arrow) => arrow.route.includes(id));
    this.draw();
  }

  /** @param {Place} place */
  tap(place) {
    const { id } = place;
    const from = this.picked ?? this.scene.held;
    const move = (from && this.#move(from, id)) || this.#move(id);
    if (move) this.#listener.play(move.text);
    else if (id === from) this.pick(null);
    else if (this.canMove(id)) this.pick(id);
    else if (from && place.group === "board") this.attempt(from, id);
    else {
      this.pick(null);
      this.#listener.refuse(place);
    }
  }

  /** Sends a move even if it is not legal, for the server to say why. @type {(from: string, to: string) => void} */
  attempt(from, to) {
    this.#listener.play(this.#move(from, to)?.text ?? this.scene.notation(from, to));
  }

  /** @param {string} id */
  canMove(id) {
    return this.#moves.some((move) => move.route[0] === id);
  }

  /** @type {(from: string, to?: string) => {text: string} | undefined} */
  #move(from, to) {
    return this.#moves.find(({ route }) => route[0] === from && route[1] === to);
  }

  #fit() {
    const before = JSON.stringify(this.scene);
    this.scene = arrange(this.#table);
    if (JSON.stringify(this.scene) !== before) this.draw();
  }

  /** @type {(place: Place) => Dress} */
  #dress(place) {
    const { id } = place;
    const from = this.picked ?? this.scene.held;
    const isTarget = Boolean(from && this.#move(from, id));
    const [canMove, isInReach] = [this.canMove(id), this.reach.includes(place)];
    const isDim =
      this.isPlayable && isInReach && !this.scene.held && !canMove && place.cards.length > 0;
    const looks = {
      drawn: id === this.scene.drawn,
      picked: id === this.picked,
      movable: canMove,
      target: isTarget,
      free: isTarget && !this.picked,
      dim: isDim,
    };
    const remarks = { "takes it": isTarget, "can move": canMove, "cannot move": isDim };
    const pointed = this.#arrows.filter((arrow) => arrow.route.includes(id));
    return {
      looks: [...namesOfTrue(looks), ...pointed.map(({ kind }) => kind)],
      remark: namesOfTrue(remarks)[0] ?? "",
      isTabStop: this.#isTabStop(place, isTarget, canMove),
    };
  }

  /** Tab goes over the piles and the lit slots, and enters the hand once. */
  #isTabStop(/** @type {Place} */ place, /** @type {boolean} */ isTarget, canMove = false) {
    if (place.id === this.cursor || isTarget) return true;
    if (this.picked || place.group === "hand") return false;
    return "hand" in this.#table || canMove;
  }
}

/** @param {Record<string, boolean>} flags */
const namesOfTrue = (flags) => Object.keys(flags).filter((name) => flags[name]);
