/** Keeps the page in step with the server: sends what the player does, and shows what comes back. */

import { Board } from "./board.js";
import { isDialogOpen } from "./dialogs.js";
import { byId } from "./dom.js";
import { centred } from "./geometry.js";
import * as panels from "./panels.js";
import { Reviewer } from "./review.js";
import { route } from "./scenes.js";
import { Outage } from "./server.js";
import { boxOf } from "./stage.js";

/** @import {Place} from "./scenes.js" */
/** @import {Answer, Server} from "./server.js" */
/** @import {Motion} from "./sprites.js" */
/** @import {Arrow} from "./stage.js" */
/** @import {GameReview, Play, Snapshot, Step} from "./types.js" */

/** How long a computer waits before each move, and how long its card flies. */
const PACE = { normal: { pause: 850, flight: 480 }, fast: { pause: 260, flight: 200 } };
const OWN_FLIGHT_MS = 240;
const DEAL = { ms: 380, stagger: 40 };
const HINT_MS = 5000;
const AT_ONCE_MS = 250;
const POLL_MS = 2000;
const MOST_TRIES = 3;
const BEHIND = "This tab was behind, and is now up to date.";

/** Shows why there is no server, or with no `outage`, that it is back. @param {Outage} [outage] */
export function showOutage(outage) {
  const text = outage?.message ?? "";
  if (byId("outage").textContent !== text) byId("outage").textContent = text;
}

export class Game {
  reviewer = new Reviewer((step) => this.#showStep(step));
  #server;
  /** Requests that change the game go one after another. @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #waiting = 0;
  #computerTimer = 0;
  #hintTimer = 0;
  #isExpertNext = false;
  /** @type {GameReview | undefined} */
  #review;

  /** @param {Server} server @param {Snapshot} snapshot */
  constructor(server, snapshot) {
    this.#server = server;
    this.snapshot = snapshot;
    this.board = new Board(snapshot.table, {
      play: (move) => this.play(move),
      refuse: (place) => this.#explain(place),
    });
    this.#show(snapshot, null);
    snapshot.notices.forEach(panels.notify);
    setTimeout(() => this.#keepPolling(), POLL_MS);
    document.addEventListener("visibilitychange", () => this.#poll());
  }

  /** A move belongs to the position on the screen, so a second press of it changes nothing. */
  play(/** @type {string} */ move) {
    if (this.snapshot.awaits !== "person") return;
    this.act("move", { move, revision: this.snapshot.revision });
  }

  /** @type {(action: string, body?: object) => Promise<unknown>} */
  act(action, body = {}) {
    return this.#enqueue(() => this.#ask(action, body));
  }

  /**
   * A choice belongs to the deal in which it was offered, whatever moves have landed since.
   * @type {(seen: Snapshot, action: string, body?: object) => Promise<unknown>}
   */
  decide(seen, action, body = {}) {
    return this.#enqueue(async () => {
      for (let tries = 0; tries < MOST_TRIES && this.snapshot.deal === seen.deal; tries++) {
        const dropsUnasked = action === "new" && this.snapshot.leaving && !seen.leaving;
        if (dropsUnasked) break;
        const { is_stale, choices: isReopened } = await this.#ask(action, body);
        if (!is_stale && !isReopened) return;
      }
      const hasNewGame = action === "new" && this.snapshot.deal !== seen.deal; // a double press
      if (!hasNewGame) panels.say(`${BEHIND} ${this.snapshot.status}`);
    });
  }

  async hint() {
    if (this.snapshot.awaits !== "person") return;
    const { hint } = await this.#search("hint", "Thinking…", { expert: this.#isExpertNext });
    if (hint?.revision !== this.snapshot.revision) return;
    this.#offerExpert(!hint.is_expert);
    panels.say(hint.brief, "hint");
    const places = route(hint.play);
    const { board } = this;
    board.cursor = board.reach.find(({ id }) => places.includes(id))?.id ?? board.cursor;
    board.pick(null);
    if (document.activeElement !== byId("hint")) board.stage.focus(board.cursor);
    this.#outlineHint(places, hint.play.kind === "end");
    this.#hintTimer = setTimeout(() => this.#outlineHint([], false), HINT_MS);
  }

  async review() {
    if (this.#review?.revision !== this.snapshot.revision) {
      this.#review = (await this.#search("review", "The expert is going over your moves…")).review;
    }
    const review = this.#review;
    if (review?.revision === this.snapshot.revision) this.reviewer.open(review);
  }

  closeReview() {
    this.#show(this.snapshot, this.snapshot);
    byId("review").focus();
  }

  /** Lets the computer move, after its pause. It waits while a menu is open. */
  prompt() {
    if (this.#computerTimer || this.snapshot.awaits !== "computer") return;
    this.#computerTimer = setTimeout(() => {
      this.#computerTimer = 0;
      const isWatched = !document.hidden && !isDialogOpen();
      if (isWatched && this.snapshot.awaits === "computer") {
        this.act("advance", { revision: this.snapshot.revision });
      }
    }, this.#pace.pause);
  }

  get #pace() {
    return this.snapshot.settings.speed === "fast" ? PACE.fast : PACE.normal;
  }

  /** @param {() => Promise<unknown>} request */
  #enqueue(request) {
    this.#waiting += 1;
    const answered = this.#queue.then(request);
    this.#queue = Promise.allSettled([answered]).then(() => this.#waiting--);
    return answered;
  }

  /** Asks for something slow, and says so if the answer is not there at once. */
  #search(/** @type {string} */ action, /** @type {string} */ meanwhile, body = {}) {
    const { revision } = this.snapshot;
    const tell = () => revision === this.snapshot.revision && panels.say(meanwhile);
    const timer = setTimeout(tell, AT_ONCE_MS);
    return this.#ask(action, body).finally(() => clearTimeout(timer));
  }

  /** @type {(action: string, body: object) => Promise<Answer>} */
  async #ask(action, body) {
    const { revision } = this.snapshot;
    const answer = await this.#take(this.#server.send(action, { revision, ...body }));
    if (!answer.is_stale && answer.error) panels.say(answer.error, "refusal");
    if (answer.is_stale && action !== "advance" && this.snapshot.revision !== revision) {
      panels.say(`${BEHIND} ${this.snapshot.status}`);
    }
    if (action === "move") this.board.draw(); // a dragged card that was refused goes home
    return answer;
  }

  async #keepPolling() {
    await this.#poll();
    setTimeout(() => this.#keepPolling(), POLL_MS);
  }

  /** Hears of other tabs' moves, and of the server's going and coming back. */
  async #poll() {
    await this.#take(this.#server.poll(this.snapshot.revision));
    if (!this.#waiting) this.prompt();
  }

  /** @type {(request: Promise<Answer>) => Promise<Answer>} */
  async #take(request) {
    let answer;
    try {
      answer = await request;
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      showOutage(error);
      return {};
    }
    showOutage();
    const [before, after] = [this.snapshot, answer.snapshot];
    if (!after) return answer;
    after.notices.forEach(panels.notify);
    const isReopened = Boolean(answer.choices);
    if (after.revision > before.revision || isReopened) this.#show(after, before);
    return answer;
  }

  /** @type {(snapshot: Snapshot, before: Snapshot | null) => void} */
  #show(snapshot, before) {
    this.snapshot = snapshot;
    const isNewDeal = snapshot.deal !== before?.deal;
    const flight = this.#flight(before);
    this.reviewer.close();
    this.#offerExpert(false);
    this.#stopHint();
    panels.showToolbar(snapshot);
    panels.showActions(snapshot);
    panels.showSeats(snapshot, snapshot.table);
    panels.showLog(snapshot);
    const { status, ending, match } = snapshot;
    panels.say(ending && match ? `${status} ${match.standing}` : status);
    panels.proclaim(before && !before.ending ? snapshot.ending : null);
    if (isNewDeal) this.board.stage.sprites.clear();
    this.board.show(snapshot.table, snapshot.legal, isNewDeal ? DEAL : flight);
    if (before && !isNewDeal) this.#showComputersDraw(before);
    Object.assign(document.body.dataset, {
      revision: snapshot.revision,
      awaits: snapshot.awaits ?? "nobody",
    });
    this.prompt();
  }

  /** A computer's card comes from its seat. @type {(before: Snapshot | null) => Partial<Motion>} */
  #flight(before) {
    if (!before?.turn) return { ms: OWN_FLIGHT_MS };
    const ms = this.#pace.flight;
    const isFromHand = this.snapshot.events.findLast(({ play }) => play)?.play?.kind === "card";
    return isFromHand ? { ms, from: seatBox(before.turn) } : { ms };
  }

  /** @param {Snapshot} before */
  #showComputersDraw({ table: was }) {
    const { table } = this.snapshot;
    if (!("hand" in table && "hand" in was)) return;
    const player = table.hand_sizes.findIndex((size, number) => size > was.hand_sizes[number]);
    if (player < 1) return;
    const { stage, scene } = this.board;
    stage.sprites.dealUnseen(scene.stock.box, seatBox(player), this.#pace.flight);
  }

  /** @param {Step} step */
  #showStep({ table, play, better, is_mistake, text }) {
    panels.showSeats(this.snapshot, table);
    panels.say(text, is_mistake ? "refusal" : "");
    panels.proclaim(null);
    this.board.show(table, [], { from: null });
    /** @type {(move: Play, kind: string) => Arrow} */
    const arrow = (move, kind) => ({
      route: route(move),
      kind,
      label: move.kind === "end" ? panels.endLabel(this.snapshot.game) : undefined,
    });
    this.board.point([arrow(play, "played"), ...(better ? [arrow(better, "hinted")] : [])]);
  }

  /** @type {(places: string[], isEnd: boolean) => void} */
  #outlineHint(places, isEnd) {
    this.#stopHint();
    this.board.point([{ route: places, kind: "hinted" }]);
    byId("end").classList.toggle("hinted", isEnd);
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

  /** Says why a tap did nothing. @param {Place} place */
  #explain({ group, cards }) {
    if (!this.board.isPlayable) return;
    let why = "Pick a card first, and then where it goes.";
    if (group === "hand") why = `${cards[0].card} has no place to go.`;
    else if (this.snapshot.game === "solitaire") {
      why = `${cards.length ? `${cards[0].card} cannot be removed. ` : ""}${this.snapshot.status}`;
    }
    panels.say(why, "refusal");
  }
}

/** A small card at a player's seat. @param {number} player */
function seatBox(player) {
  const seat = document.querySelector(`[data-player="${player}"]`) ?? byId("seats");
  return centred(boxOf(seat), 28);
}
