/** What is on the screen: the table as a snapshot has it, or a step of a review. */

import { Board } from "./board.js";
import { byId, isDialogOpen } from "./dom.js";
import { centred } from "./geometry.js";
import * as panels from "./panels.js";
import { Reviewer } from "./review.js";
import { route } from "./scenes.js";
import { showSeats } from "./seats.js";
import { boxOf } from "./stage.js";
import { useNames } from "./words.js";

/** @import {Motion} from "./sprites.js" */
/** @import {Arrow} from "./stage.js" */
/** @import {Play, Snapshot, Step} from "./types.js" */

const FLIGHT_MS = { own: 240, normal: 480, fast: 200 };
const DEAL = { ms: 380, stagger: 40 };

/** The same for two snapshots that differ only in such things as settings and who is away. */
const positionOf = (/** @type {Snapshot} */ { deal, revision, seat, awaits }) =>
  [deal, revision, seat, awaits === "you"].join();

/** It fires `position` each time that it draws another. */
export class View extends EventTarget {
  reviewer = new Reviewer((step) => this.#showStep(step));
  /** The snapshot whose position was drawn last. @type {Snapshot | null} */
  #drawn = null;

  /** @param {Snapshot} snapshot @param {(move: string) => void} play */
  constructor(snapshot, play) {
    super();
    this.snapshot = snapshot;
    this.board = new Board(snapshot.position, {
      play,
      refuse: (why) => panels.say(why, "refusal"),
      picked: (isAdvised) => isAdvised || this.sayStatus(),
    });
    this.show(snapshot);
  }

  /** A review stays open while others play on at its table. @param {Snapshot} snapshot */
  show(snapshot) {
    const before = this.snapshot;
    this.snapshot = snapshot;
    useNames(snapshot.players.filter(({ kind }) => kind !== "computer").map(({ name }) => name));
    panels.showToolbar(snapshot);
    if (snapshot.id !== before.id) this.reviewer.close();
    if (!this.reviewer.isOpen) this.#draw();
    else if (snapshot.deal !== before.deal) {
      panels.notify("The next game has begun. Close the review to play.");
    }
    Object.assign(document.body.dataset, {
      table: snapshot.id,
      revision: `${snapshot.id}.${snapshot.revision}`,
      awaits: snapshot.awaits ?? "nobody",
    });
  }

  closeReview() {
    this.reviewer.close();
    this.#draw(true);
    byId("review").focus();
    this.keepFocus();
  }

  sayStatus() {
    if (!this.reviewer.isOpen) panels.say(panels.standing(this.snapshot));
  }

  /** If nothing has the focus, gives it to what the player is likely to use next. */
  keepFocus() {
    const focused = document.activeElement;
    if (isDialogOpen() || (focused !== document.body && !focused?.closest("[hidden]"))) return;
    const next = ["uncover", "join", ...(this.snapshot.ending ? ["next", "new", "follow"] : [])];
    const button = ["graph", ...next].map(byId).find((element) => !element.closest("[hidden]"));
    if (button) button.focus();
    else this.board.stage.focus(this.board.cursor);
  }

  #draw(isForced = false) {
    const [before, { snapshot }] = [this.#drawn, this];
    const isSame = !isForced && before && positionOf(before) === positionOf(snapshot);
    this.#drawn = snapshot;
    panels.showActions(snapshot);
    panels.showCover(snapshot);
    panels.showLog(snapshot);
    showSeats(snapshot);
    // A hint or a refusal stays for as long as its position does.
    if (!isSame || !panels.isRemarkShown()) this.sayStatus();
    if (!isSame) {
      const isNewDeal = !before || snapshot.deal !== before.deal;
      this.dispatchEvent(new Event("position"));
      panels.proclaim(isNewDeal || before.ending ? null : snapshot.ending);
      if (isNewDeal) this.board.stage.sprites.clear();
      this.board.show(snapshot.position, snapshot.picks, isNewDeal ? DEAL : this.#flight(before));
      if (snapshot.taught) this.board.advise(route(snapshot.taught));
      document.body.classList.toggle("guided", Boolean(snapshot.taught));
      if (!isNewDeal) this.#showOthersDraw(before);
      if (snapshot.handover) byId("uncover").focus();
    }
    this.keepFocus();
  }

  get #pace() {
    return this.snapshot.settings.speed === "fast" ? FLIGHT_MS.fast : FLIGHT_MS.normal;
  }

  /** Another player's card comes from their seat. @type {(before: Snapshot) => Partial<Motion>} */
  #flight({ awaits, turn, settings }) {
    const latest = this.snapshot.events.findLast(({ play }) => play);
    if (awaits === "you" || awaits === "handover" || !latest) return { ms: FLIGHT_MS.own };
    // Where moves can be taken back, a person's whole turn arrives at once.
    if (awaits === "person" && settings.take_back)
      return { ms: this.#pace, from: seatBox(turn ?? 0) };
    const isFromHand = latest.play?.kind === "card";
    return { ms: this.#pace, ...(isFromHand && { from: seatBox(latest.player ?? 0) }) };
  }

  /** @param {Snapshot} before */
  #showOthersDraw({ position: was, players }) {
    const { position, seat } = this.snapshot;
    if (!("hand" in position && "hand" in was)) return;
    const player = this.snapshot.players.findIndex((player, number) => {
      const had = was.hand_sizes[players.findIndex((other) => other.seat === player.seat)];
      return player.seat !== seat && position.hand_sizes[number] > had;
    });
    const { stage, scene } = this.board;
    if (player >= 0) stage.sprites.dealUnseen(scene.stock.box, seatBox(player), this.#pace);
  }

  /** @param {Step} step */
  #showStep({ position, play, better, is_mistake, text }) {
    showSeats(this.snapshot, { position, seat: this.reviewer.seat });
    byId("cover").hidden = true;
    panels.say(text, is_mistake ? "refusal" : "");
    panels.proclaim(null);
    this.board.show(position, {}, { from: null });
    /** @type {(move: Play, kind: string) => Arrow} */
    const arrow = (move, kind) => ({
      route: route(move),
      kind,
      label: move.kind === "end" ? panels.endLabel(this.snapshot.game) : undefined,
    });
    this.board.point([arrow(play, "played"), ...(better ? [arrow(better, "hinted")] : [])]);
  }
}

/** A small card at a player's seat. @param {number} player */
function seatBox(player) {
  const seat = document.querySelector(`[data-player="${player}"]`) ?? byId("seats");
  return centred(boxOf(seat), 28);
}
