/** The table as the player handles it: what is picked, where it can go, and what a tap does. */

import { byId } from "./dom.js";
import { expectAnotherPress, isDoubleTap, positionChanged } from "./presses.js";
import { arrange, Stage, showArrows } from "./stage.js";

/** @import {Place, Scene} from "./scenes.js" */
/** @import {Motion} from "./sprites.js" */
/** @import {Arrow, Dress} from "./stage.js" */
/** @import {Pick, Position} from "./types.js" */

/**
 * @typedef {object} Listener
 * @property {(move: string) => void} play
 * @property {(why: string) => void} refuse
 * @property {(isAdvised: boolean) => void} picked Told of each pick, and of each that is dropped.
 */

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
  /** It rises when a move or a turn of the phone ends whatever press is under way. */
  era = 0;
  /** Whether the keyboard waits for a hint, which will move its focus. */
  awaitsHint = false;
  /** @type {Record<string, Pick>} */
  #picks = {};
  /** The places of the latest hint, which the keyboard follows. @type {string[]} */
  #advised = [];
  #isDragging = false;
  /** @type {Arrow[]} */
  #arrows = [];
  #position;
  #listener;

  /** @param {Position} position @param {Listener} listener */
  constructor(position, listener) {
    this.#position = position;
    this.#listener = listener;
    this.scene = arrange(position);
    const observer = new ResizeObserver(() => requestAnimationFrame(() => this.#fit()));
    for (const room of ["board-room", "hand-room"]) observer.observe(byId(room));
    matchMedia("(orientation: portrait)").addEventListener("change", () => {
      this.era += 1;
      this.putBack();
    });
  }

  /**
   * Shows a position. New cards come from the stock, unless `motion` says otherwise.
   * @type {(position: Position, picks: Record<string, Pick>, motion: Partial<Motion>) => void}
   */
  show(position, picks, motion) {
    const hadFocus = byId("stage").contains(document.activeElement);
    const wasAt = this.reach.findIndex(({ id }) => id === this.cursor);
    this.#position = position;
    this.#picks = picks;
    this.#arrows = [];
    this.#advised = [];
    this.picked = null;
    this.awaitsHint = this.isDragging = false;
    this.era += 1;
    positionChanged();
    this.scene = arrange(position);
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

  /**
   * Outlines a hinted move. The focus goes to where it starts, unless the player has begun a move
   * of their own since asking. @param {string[]} route
   */
  advise(route) {
    this.#advised = route;
    if (this.awaitsHint) {
      this.picked = null;
      this.cursor = this.reach.find(({ id }) => route.includes(id))?.id ?? this.cursor;
      const start = route.find((id) => id !== this.scene.held);
      if (start) this.stage.focus(start);
      else byId("end").focus();
    }
    this.point([{ route, kind: "hinted" }]);
  }

  draw(motion = QUICK) {
    if (this.isDragging) return;
    this.stage.show(this.scene, (place) => this.#dress(place), motion);
    showArrows(this.scene, this.#arrows);
  }

  /** The places that the arrow keys go over: the hand, or the solitaire's slots. */
  get reach() {
    const group = "hand" in this.#position ? "hand" : "board";
    return this.scene.places.filter((place) => place.group === group);
  }

  /** The places that take what is picked. */
  get targets() {
    const from = this.picked ?? this.scene.held;
    return this.scene.places.filter(({ id }) => from && this.#move(from, id));
  }

  get isPlayable() {
    return Object.keys(this.#picks).length > 0;
  }

  /** Whether cards are in the player's fingers, where a redraw must leave them. */
  get isDragging() {
    return this.#isDragging;
  }

  set isDragging(isDragging) {
    this.#isDragging = isDragging;
    byId("stage").classList.toggle("dragging", isDragging);
    if (!isDragging) requestAnimationFrame(() => this.#fit());
  }

  /** @param {string | undefined} id */
  place(id) {
    return this.scene.places.find((place) => place.id === id);
  }

  /** @param {string | null} id */
  pick(id) {
    this.picked = id;
    if (id) this.#arrows = this.#arrows.filter((arrow) => arrow.route.includes(id));
    this.#listener.picked(id !== null && this.#advised.includes(id));
    this.draw();
  }

  /** With something picked, a tap on the board is where it is to go. @param {Place} place */
  tap(place) {
    const { id } = place;
    const from = this.picked ?? this.scene.held;
    if (this.reach.some((other) => other.id === id)) this.cursor = id;
    if (!this.isPlayable) return;
    if (id === from && isDoubleTap()) this.#playOnly(id);
    else if (id === from) this.pick(null);
    else if (from && place.group === "board") this.#attempt(from, id);
    else if (this.#picks[id].move) this.#listener.play(this.#picks[id].move);
    else {
      this.pick(this.canMove(id) ? id : null);
      this.#explain(id);
    }
  }

  /** A tap by the keyboard, whose focus goes on to where a picked card fits. @param {Place} place */
  press(place) {
    if (this.awaitsHint) return;
    this.tap(place);
    if (this.picked !== place.id) return;
    const { targets } = this;
    const advised = this.#advised.includes(place.id) ? this.#advised : [];
    this.stage.focus((targets.find(({ id }) => advised.includes(id)) ?? targets[0]).id);
    expectAnotherPress();
  }

  /** Starts a drag, if there is a card to lift. What cannot move says why not. @param {string} id */
  lift(id) {
    if (this.#picks[id]?.card) {
      this.pick(id);
      this.isDragging = true;
    }
    this.#explain(id);
  }

  /** Ends a drag on the place under the finger, if there is one. @type {(from: Place, under?: Place) => void} */
  drop(from, under) {
    this.isDragging = false;
    const { move } = this.#picks[from.id];
    if (!this.canMove(from.id)) this.picked = null;
    if (under?.id === from.id) {
      if (move) this.picked = null;
      this.draw();
    } else if (under?.group === "board") this.#attempt(from.id, under.id);
    else if (move) this.#listener.play(move);
    else {
      this.pick(null);
      this.#explain(from.id);
    }
  }

  /** Sends dragged cards home. */
  putBack() {
    if (!this.isDragging) return;
    this.isDragging = false;
    this.pick(null);
  }

  /** @param {string} id */
  canMove(id) {
    return id in this.#picks && !this.#picks[id].refusal;
  }

  /** Sends a move even if it is not legal, for the server to say why. @type {(from: string, to: string) => void} */
  #attempt(from, to) {
    const move = this.#move(from, to);
    // The player may have meant to pick `to` instead, which the next tap then does.
    if (!move && (this.canMove(to) || this.#picks[from].move)) this.picked = null;
    this.#listener.play(move ?? this.#picks[from].prefix + to);
  }

  /** @param {string} id */
  #playOnly(id) {
    const { only, targets } = this.#picks[id];
    if (only) this.#listener.play(targets[only]);
  }

  /** @param {string} id */
  #explain(id) {
    const refusal = this.#picks[id]?.refusal;
    if (refusal) this.#listener.refuse(refusal);
  }

  /** @type {(from: string, to: string) => string | undefined} */
  #move(from, to) {
    return this.#picks[from]?.targets[to];
  }

  /** Under a drag the places stay where they are, even if a longer status line moves their room. */
  #fit() {
    if (this.isDragging) return;
    const before = JSON.stringify(this.scene);
    this.scene = arrange(this.#position);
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
      quick: id === from && Boolean(this.#picks[id]?.only),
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
    return "hand" in this.#position || canMove;
  }
}

/** @param {Record<string, boolean>} flags */
const namesOfTrue = (flags) => Object.keys(flags).filter((name) => flags[name]);
