/** Hints and reviews: asking for them, and putting them on the table. */

import { choose } from "./dialogs.js";
import { byId } from "./dom.js";
import { say } from "./panels.js";
import { route } from "./scenes.js";
import { ask } from "./server.js";

/** @import {Game} from "./game.js" */
/** @import {Answer, GameReview, Option} from "./types.js" */

const HINT_MS = 5000;
const AT_ONCE_MS = 250;
/** The first search may have to be compiled. */
const PATIENCE_MS = 300_000;

export class Coach {
  #game;
  #hintTimer = 0;
  #isExpertNext = false;
  /** The search under way. @type {AbortController | null} */
  #search = null;
  /** @type {Map<string, GameReview>} */
  #reviews = new Map();

  /** @param {Game} game */
  constructor(game) {
    this.#game = game;
    game.view.addEventListener("position", () => {
      this.#search?.abort();
      this.#search = null;
      this.#reviews.clear();
      this.#offerExpert(false);
      this.#stopHint();
    });
  }

  async hint() {
    const { snapshot, view } = this.#game;
    const { board } = view;
    if (snapshot.awaits !== "you" || this.#search) return;
    board.awaitsHint = true;
    const body = { revision: snapshot.revision, expert: this.#isExpertNext };
    const { hint } = await this.#ask("hint", "Thinking…", body);
    const places = hint ? route(hint.play) : [];
    if (hint) board.advise(places);
    board.awaitsHint = false;
    if (!hint) return;
    this.#offerExpert(!hint.is_expert);
    say(hint.brief, "hint");
    this.#stopHint();
    byId("end").classList.toggle("hinted", !places.length);
    this.#hintTimer = setTimeout(() => {
      this.#stopHint();
      board.point([]);
    }, HINT_MS);
  }

  /** Asks whose game and which one, where there is more than one. */
  async review() {
    if (this.#search) return;
    const { snapshot, view } = this.#game;
    const people = snapshot.reviewers.map(({ seat, name }) => ({ value: seat, label: name }));
    const games = snapshot.reviewable.map((value) => ({ value, label: `Game ${value}` }));
    const seat = await oneOf("Review whose moves?", people, people[0]);
    if (seat === undefined) return;
    const game = await oneOf("Review which game?", games, games.at(-1));
    if (game === undefined || snapshot.id !== this.#game.snapshot.id) return;
    const name = [snapshot.id, seat, game].join();
    const meanwhile = "The expert is going over your moves…";
    const review =
      this.#reviews.get(name) ?? (await this.#ask("review", meanwhile, { seat, game })).review;
    if (!review) return;
    this.#reviews.set(name, review);
    if (review.steps.length)
      view.reviewer.open(review, !snapshot.is_shared && !snapshot.is_watched);
    else say(review.summary, "hint");
  }

  /**
   * Says so if the answer is not there at once. An answer about an earlier position is dropped.
   * @type {(action: string, meanwhile: string, body: object) => Promise<Answer>}
   */
  async #ask(action, meanwhile, body) {
    const [game, search] = [this.#game, new AbortController()];
    const { signal } = search;
    this.#search = search;
    const timer = setTimeout(() => signal.aborted || say(meanwhile, "waiting"), AT_ONCE_MS);
    const answer = await ask("POST", game.path(action), { body, signal, patience: PATIENCE_MS });
    clearTimeout(timer);
    if (signal.aborted) return {};
    this.#search = null;
    if (answer.error && !answer.is_stale) say(answer.error, "refusal");
    else game.view.sayStatus();
    return answer;
  }

  #stopHint() {
    clearTimeout(this.#hintTimer);
    byId("end").classList.remove("hinted");
  }

  /** @param {boolean} isOffered */
  #offerExpert(isOffered) {
    this.#isExpertNext = isOffered;
    byId("hint").textContent = isOffered ? "Expert hint" : "Hint";
  }
}

/** @type {(title: string, options: Option[], likely?: Option) => Promise<Option["value"] | undefined>} */
const oneOf = async (title, options, likely) =>
  options.length > 1 ? choose(title, options, likely?.value) : likely?.value;
