/** The review: a graph of the chance to win, which steps through the game. */

import { button, byId, enable, setAttributes, svg } from "./dom.js";

/** @import {GameReview, Lesson, Step} from "./types.js" */

/** The solitaire's chances are mostly small, so the scale shrinks to fit them. */
const SCALES = [0.1, 0.25, 0.5, 1];

export class Reviewer {
  /** @type {Step[]} */
  #steps = [];
  #index = 0;
  #top = 1;
  #game = 1;
  /** Whose moves are reviewed. */
  seat = 0;
  #onStep;

  /** @param {(step: Step) => void} onStep */
  constructor(onStep) {
    this.#onStep = onStep;
    byId("earlier").addEventListener("click", () => this.#go(this.#index - 1));
    byId("later").addEventListener("click", () => this.#go(this.#index + 1));
    byId("mistake").addEventListener("click", () => this.#go(this.#nextMistake()));
    const graph = byId("graph");
    /** @param {PointerEvent} event */
    const scrub = (event) => {
      const { left, width } = byId("plot").getBoundingClientRect();
      const share = (event.clientX - left) / width;
      if (event.buttons) this.#go(Math.round(share * (this.#steps.length - 1)));
    };
    graph.addEventListener("pointerdown", scrub);
    graph.addEventListener("pointermove", scrub);
    graph.addEventListener("keydown", ({ key }) => {
      const jump = { Home: -Infinity, End: Infinity, ArrowDown: -1, ArrowUp: 1 }[key];
      if (jump) this.#go(this.#index + jump);
    });
  }

  get isOpen() {
    return this.#steps.length > 0;
  }

  get step() {
    return this.#steps[this.#index];
  }

  /** The game and the step that are on show. */
  get where() {
    return { game: this.#game, step: this.step.number };
  }

  /** @type {(review: GameReview, canPlayOn: boolean) => void} */
  open({ steps, summary, for_match, game, seat, lessons }, canPlayOn) {
    [this.#steps, this.#game, this.seat] = [steps, game, seat];
    byId("play-on").hidden = !canPlayOn;
    this.#top = SCALES.find((top) => steps.every(({ chance }) => chance <= top)) ?? 1;
    byId("summary").textContent = summary;
    byId("lessons").replaceChildren(...lessons.map((each) => this.#offer(each, canPlayOn)));
    const prize = for_match ? " the match" : "";
    byId("graph-title").textContent = `Chance to win${prize}, 0–${this.#top * 100}%`;
    enable(
      byId("mistake"),
      steps.some((step) => step.is_mistake),
    );
    this.#showPanel();
    this.#go(0);
    byId("graph").focus();
  }

  close() {
    this.#steps = [];
    this.#showPanel();
  }

  /** A button that shows where a habit would have gained most. @type {(lesson: Lesson, canPlayOn: boolean) => Element} */
  #offer({ name, advice, step, times }, canPlayOn) {
    return button(`${name}${times > 1 ? ` (${times} times)` : ""}`, () => {
      this.#go(step - 1);
      const text = `${advice}${canPlayOn ? " Play on lets you try this move again." : ""}`;
      this.#onStep({ ...this.step, text });
    });
  }

  #showPanel() {
    byId("reviewer").hidden = !this.isOpen;
    byId("actions").hidden = this.isOpen;
    document.body.classList.toggle("reviewing", this.isOpen);
  }

  #nextMistake() {
    const mistakes = this.#steps.flatMap((step, index) => (step.is_mistake ? [index] : []));
    return mistakes.find((index) => index > this.#index) ?? mistakes[0] ?? this.#index;
  }

  /** @param {number} index */
  #go(index) {
    const last = this.#steps.length - 1;
    this.#index = Math.min(Math.max(index, 0), last);
    enable(byId("earlier"), this.#index > 0);
    enable(byId("later"), this.#index < last);
    const { number, chance } = this.step;
    byId("where").textContent = `Move ${number}/${last + 1}`;
    setAttributes(byId("graph"), {
      "aria-valuemax": String(last + 1),
      "aria-valuenow": String(number),
      "aria-valuetext": `Move ${number} of ${last + 1}: ${Math.round(chance * 100)}%`,
    });
    this.#plot();
    this.#onStep(this.step);
  }

  #plot() {
    const points = this.#steps.map(({ chance }, index) => [
      (100 * index) / Math.max(this.#steps.length - 1, 1),
      100 * (1 - chance / this.#top),
    ]);
    /** A line of no length, whose round ends stay round when the graph is stretched. */
    const dot = (/** @type {number} */ index) => `M${points[index]}h0`;
    const mistakes = this.#steps.map((step, index) => (step.is_mistake ? dot(index) : ""));
    const paths = {
      area: `M0,100 ${points.join(" ")} V100`,
      middle: "M0,50H100",
      line: `M${points.join(" ")}`,
      cursor: `M${points[this.#index][0]},0V100`,
      here: dot(this.#index),
      mistakes: mistakes.join(""),
    };
    byId("plot").replaceChildren(
      ...Object.entries(paths).map(([kind, d]) => svg("path", { class: kind, d })),
    );
  }
}
