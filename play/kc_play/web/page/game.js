/** Keeps the page in step with the server: sends what the player does, and shows what comes back. */

import { Board } from "./board.js";
import { isDialogOpen } from "./dialogs.js";
import { byId } from "./dom.js";
import { centred } from "./geometry.js";
import * as panels from "./panels.js";
import { setBusy } from "./presses.js";
import { Reviewer } from "./review.js";
import { route } from "./scenes.js";
import { Outage } from "./server.js";
import { boxOf } from "./stage.js";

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
const SLOW_MS = 2000;
const MOST_TRIES = 3;
const BUSY = "Wait for your last move to reach the table. That press did nothing.";
const SLOW = "The server is slow to answer. Your move has not been made yet.";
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
  #isSearching = false;
  #isSlow = false;
  /** @type {GameReview & {position: string} | undefined} */
  #review;

  /** @param {Server} server @param {Snapshot} snapshot */
  constructor(server, snapshot) {
    this.#server = server;
    this.snapshot = snapshot;
    this.board = new Board(snapshot.table, {
      play: (move) => this.play(move),
      refuse: (why) => panels.say(why, "refusal"),
      picked: (isAdvised) => isAdvised || this.#sayStatus(),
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

  /**
   * Acts on the position that is on the screen. The table is busy until the server has answered,
   * and an unanswered request is sent again: its revision keeps it from being carried out twice.
   * @type {(action: string, body?: object) => Promise<void>}
   */
  async act(action, body = {}) {
    if (document.body.classList.contains("busy")) return;
    const request = { revision: this.snapshot.revision, ...body };
    const timer = setTimeout(() => {
      this.#isSlow = true;
      showOutage(new Outage(SLOW));
    }, SLOW_MS);
    setBusy(true);
    await this.#enqueue(async () => {
      while (!Object.keys(await this.#ask(action, request, true)).length) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    });
    clearTimeout(timer);
    this.#isSlow = false;
    showOutage();
    setBusy(false);
    this.board.draw(); // a dragged card that was refused goes home
  }

  sayBusy() {
    panels.say(BUSY, "refusal");
  }

  /** Gives the focus to the hand or to New game, if nothing has it. */
  keepFocus() {
    const focused = document.activeElement;
    if (isDialogOpen() || (focused !== document.body && !focused?.closest("[hidden]"))) return;
    if (this.snapshot.ending) byId(this.reviewer.isOpen ? "graph" : "new").focus();
    else this.board.stage.focus(this.board.cursor);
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
    const { board } = this;
    if (this.snapshot.awaits !== "person" || this.#isSearching) return;
    board.awaitsHint = true;
    const { hint } = await this.#search("hint", "Thinking…", { expert: this.#isExpertNext });
    board.awaitsHint = false;
    if (hint?.revision !== this.snapshot.revision) return;
    this.#offerExpert(!hint.is_expert);
    const places = route(hint.play);
    board.advised = places;
    if (!board.isDragging) board.pick(null);
    board.cursor = board.reach.find(({ id }) => places.includes(id))?.id ?? board.cursor;
    const start = places.find((id) => id !== board.scene.held);
    if (start) board.stage.focus(start);
    else byId("end").focus();
    panels.say(hint.brief, "hint");
    this.#outlineHint(places, hint.play.kind === "end");
    this.#hintTimer = setTimeout(() => this.#outlineHint([], false), HINT_MS);
  }

  async review() {
    if (this.#isSearching) return;
    const seen = positionOf(this.snapshot);
    if (this.#review?.position !== seen) {
      const { review } = await this.#search("review", "The expert is going over your moves…");
      this.#review = review && { ...review, position: seen };
    }
    if (this.#review?.position === positionOf(this.snapshot)) this.reviewer.open(this.#review);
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
        const { revision } = this.snapshot;
        this.#enqueue(() => this.#ask("advance", { revision }));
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
  async #search(/** @type {string} */ action, /** @type {string} */ meanwhile, body = {}) {
    const { revision } = this.snapshot;
    const tell = () => revision === this.snapshot.revision && panels.say(meanwhile);
    const timer = setTimeout(tell, AT_ONCE_MS);
    this.#isSearching = true;
    const answer = await this.#ask(action, body);
    this.#isSearching = false;
    clearTimeout(timer);
    if (byId("status").dataset.text === meanwhile) this.#sayStatus();
    return answer;
  }

  /** @type {(action: string, body: object, hasDeadline?: boolean) => Promise<Answer>} */
  async #ask(action, body, hasDeadline = false) {
    const { revision } = this.snapshot;
    const answer = await this.#take(this.#server.send(action, { revision, ...body }, hasDeadline));
    if (!answer.is_stale && answer.error) panels.say(answer.error, "refusal");
    if (answer.is_stale && action !== "advance" && this.snapshot.revision !== revision) {
      panels.say(`${BEHIND} ${this.snapshot.status}`);
    }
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
    if (!this.#isSlow) showOutage();
    const [before, after] = [this.snapshot, answer.snapshot];
    if (!after) return answer;
    after.notices.forEach(panels.notify);
    const isReopened = Boolean(answer.choices);
    if (after.revision <= before.revision && !isReopened) return answer;
    if (positionOf(after) !== positionOf(before)) this.#show(after, before);
    else {
      this.snapshot = after;
      panels.showToolbar(after);
      document.body.dataset.revision = String(after.revision);
      this.prompt();
    }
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
    this.#sayStatus();
    panels.proclaim(before && !before.ending ? snapshot.ending : null);
    if (isNewDeal) this.board.stage.sprites.clear();
    this.board.show(snapshot.table, snapshot.picks, isNewDeal ? DEAL : flight);
    if (before && !isNewDeal) this.#showComputersDraw(before);
    Object.assign(document.body.dataset, {
      revision: snapshot.revision,
      awaits: snapshot.awaits ?? "nobody",
    });
    this.keepFocus();
    this.prompt();
  }

  #sayStatus() {
    const { status, ending, match } = this.snapshot;
    if (!this.reviewer.isOpen) panels.say(ending && match ? `${status} ${match.standing}` : status);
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
    this.board.show(table, {}, { from: null });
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
}

/** The same for two snapshots that differ only in their settings. @param {Snapshot} snapshot */
const positionOf = ({ deal, table, turn, players, ending }) =>
  JSON.stringify([deal, table, turn, players, ending]);

/** A small card at a player's seat. @param {number} player */
function seatBox(player) {
  const seat = document.querySelector(`[data-player="${player}"]`) ?? byId("seats");
  return centred(boxOf(seat), 28);
}
