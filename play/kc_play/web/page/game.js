/** Keeps the page in step with one table at a time: sends what the player does, and follows it. */

import { showAddress } from "./address.js";
import { isDialogOpen } from "./dom.js";
import { notify, say } from "./panels.js";
import { isTableBusy, setBusy } from "./presses.js";
import { ask, insist, isShutOut, pause, randomName, showTrouble, useKey } from "./server.js";
import { View } from "./view.js";

/** @import {Answer, Snapshot} from "./types.js" */

const SLOW_MS = 2000;
const BUSY = "That press came too soon after the last one, and did nothing.";
const SLOW = "The server is slow to answer. What you last did is still on its way.";
const BEHIND = "The game had moved on, so that press did nothing.";

/** It fires `change` for each snapshot that it shows. */
export class Game extends EventTarget {
  #following = new AbortController();
  /** Set while a request is overdue. @type {AbortController | null} */
  #overdue = null;
  #autoEnd = 0;

  /** @param {Snapshot} snapshot */
  constructor(snapshot) {
    super();
    this.view = new View(snapshot, (move) => this.play(move));
    this.#follow();
    this.#endTurnLater();
    document.addEventListener("visibilitychange", () => this.#follow());
    addEventListener("online", () => this.#follow());
  }

  get snapshot() {
    return this.view.snapshot;
  }

  /** The address of the table on the screen, or of one of its actions. */
  path(action = "") {
    return `tables/${this.snapshot.id}${action && `/${action}`}`;
  }

  /** @param {string} move */
  play(move) {
    if (this.snapshot.awaits === "you") this.act("move", { move });
  }

  /** Acts on the position that is on the screen. Its revision keeps this from being done twice. */
  act(/** @type {string} */ action, body = {}) {
    return this.send("POST", this.path(action), { revision: this.snapshot.revision, ...body });
  }

  /** Asks for what may make a new table. The request's name keeps it from making two. */
  request(/** @type {string} */ path, body = {}) {
    return this.send("POST", path, { request: randomName(), ...body });
  }

  /**
   * Sends a request until it is answered, and shows the table in the answer. Meanwhile the table
   * is busy and nothing else is sent, so requests cannot overtake each other.
   * @type {(method: string, path: string, body?: object) => Promise<Answer>}
   */
  async send(method, path, body) {
    if (isTableBusy()) {
      this.sayBusy();
      return { error: BUSY };
    }
    const [sending, seen] = [new AbortController(), this.snapshot];
    const timer = setTimeout(() => {
      showTrouble(sending, SLOW);
      if (body && "revision" in body) this.#overdue = sending;
      this.#dropOverdue(seen);
    }, SLOW_MS);
    setBusy(true);
    const answer = await insist(method, path, { body, signal: sending.signal });
    clearTimeout(timer);
    this.#overdue = null;
    showTrouble(sending);
    this.#take(answer, seen);
    setBusy(false);
    // A repeat is stale if the first try was carried out.
    if (answer.is_stale && !answer.is_repeat) say(`${BEHIND} ${this.snapshot.status}`, "refusal");
    else if (answer.error && !answer.is_stale) say(answer.error, "refusal");
    this.view.board.draw(); // a dragged card that was refused goes home
    return answer;
  }

  sayBusy() {
    say(BUSY, "refusal");
  }

  /** Takes an open seat, whose key is `secret` from then on. @type {(name: string, secret: string) => Promise<Answer>} */
  async join(name, secret) {
    this.#following.abort(); // its answers are a watcher's
    const answer = await this.send("POST", this.path("join"), { name, secret });
    if (answer.snapshot) useKey(secret);
    this.#follow();
    return answer;
  }

  /** Deletes a game. If it is the one on the screen, the latest takes its place. @param {string} id */
  async delete(id) {
    const isShown = id === this.snapshot.id;
    if (isShown) this.#following.abort();
    const answer = await this.send("DELETE", `tables/${id}`);
    if (isShown && answer.error) this.#follow();
    else if (isShown) await this.send("POST", "start", {});
    return answer;
  }

  /** Ends a turn that has no move, once the player has had time to look at it. */
  #endTurnLater() {
    clearTimeout(this.#autoEnd);
    const { auto_end } = this.snapshot;
    if (auto_end === null) return;
    this.#autoEnd = setTimeout(() => {
      const isElsewhere = document.hidden || isDialogOpen() || this.view.reviewer.isOpen;
      if (isElsewhere || isTableBusy()) this.#endTurnLater();
      else this.play("end");
    }, auto_end * 1000);
  }

  /** Fetches what can change while the table does not, such as the win counts. */
  async refresh() {
    const seen = this.snapshot;
    const answer = await ask("GET", this.path(), { patience: SLOW_MS });
    if (seen === this.snapshot) this.#take(answer, seen);
  }

  /**
   * Asks for the table's next change, over and over. That also tells the server that this player
   * is here. A hidden tab stops, since a browser allows only six requests to a server at once.
   */
  async #follow() {
    this.#following.abort();
    this.#following = new AbortController();
    const { signal } = this.#following;
    let query = "";
    while (!signal.aborted && !document.hidden) {
      const seen = this.snapshot;
      const answer = await ask("GET", this.path() + query, { signal });
      if (signal.aborted) return;
      // The game is deleted, the seat is given up, or the key has changed. Entering says which.
      if (isShutOut(answer)) return location.reload();
      this.#take(answer, seen);
      query = answer.error ? "" : `?after=${this.snapshot.version}`;
      if (answer.error) await pause();
    }
  }

  /** Shows an answer, unless a later one has overtaken it. @type {(answer: Answer, seen: Snapshot) => void} */
  #take({ snapshot, notices = [] }, seen) {
    notices.forEach(notify);
    if (!snapshot) return;
    const shown = this.snapshot;
    const isAnother = snapshot.id !== shown.id;
    if (!isAnother && shown !== seen && snapshot.version < shown.version) return;
    this.view.show(snapshot);
    this.#endTurnLater();
    this.#dropOverdue(shown);
    if (isAnother) {
      showAddress(snapshot.id);
      this.#follow();
    }
    this.dispatchEvent(new Event("change"));
  }

  /** Once the position has changed, a late move either has been made or never will be. @param {Snapshot} before */
  #dropOverdue(before) {
    if (before.revision !== this.snapshot.revision) this.#overdue?.abort();
  }
}
