/** What stands around the table: the toolbar, the buttons, the status line and the log. */

import { byId, enable, html } from "./dom.js";
import { capital, illustrated } from "./words.js";

/** @import {Snapshot} from "./types.js" */

const LONG_STATUS = 110;

/** Words that stand before whatever the status line says, such as Practice. @type {string[]} */
let badges = [];

/** @param {Record<string, unknown>} conditions By the id of the element. */
function showIf(conditions) {
  for (const [id, isShown] of Object.entries(conditions)) byId(id).hidden = !isShown;
}

/** @param {Snapshot} snapshot */
export function showToolbar({ game, settings, level, is_host, badge, is_saved }) {
  const hasComputers = is_host && level;
  showIf({
    game: is_host,
    players: game === "cross",
    level: hasComputers,
    speed: hasComputers,
    deals: game === "solitaire",
    games: is_host,
  });
  const deals = { true: "winnable", hints: "hints win" }[String(settings.winnable)] ?? "any";
  const values = { game, players: settings.players, level, speed: settings.speed, deals };
  for (const [name, value] of Object.entries(values)) {
    byId(`${name}-value`).textContent = capital(String(value));
  }
  byId("scores-value").textContent = is_host ? "Wins" : "Score";
  badges = [...(badge ? [badge] : []), ...(is_saved ? [] : ["Not saved"])];
}

/** @param {Snapshot["game"]} game */
export const endLabel = (game) => (game === "cross" ? "End turn" : "End removing");

/** The guest whose turn it is, if they are away and the host could let a computer play for them. */
export function awaitedGuest(/** @type {Snapshot} */ { is_host, awaits, players, turn }) {
  const player = is_host && awaits === "person" && turn !== null ? players[turn] : undefined;
  return player?.is_away && player.kind === "guest" ? player : undefined;
}

/** Whether anyone plays on this device. @param {Snapshot} snapshot */
const hasSeat = ({ is_host, seat, players }) =>
  is_host ? players.some(({ kind }) => kind === "here") : seat !== null;

/** A player's buttons are greyed between turns, not hidden, so that they keep their places. */
export function showActions(/** @type {Snapshot} */ snapshot) {
  const { game, awaits, legal, ending, settings, actions, is_host } = snapshot;
  const offered = Object.fromEntries(actions.map((action) => [action.name, action]));
  const isPlaying = hasSeat(snapshot) && !ending && awaits !== "guests";
  const absent = awaitedGuest(snapshot);
  showIf({
    new: offered.new,
    follow: snapshot.next && !offered.new,
    next: offered.next,
    undo: game === "solitaire" || (isPlaying && settings.take_back),
    share: ending?.number,
    hint: isPlaying && settings.hints,
    review: ending && offered.review,
    end: isPlaying && !absent && (game === "cross" || settings.removal === "optional"),
    invite: is_host && awaits === "guests",
    "stand-in": absent,
  });
  const canEnd = legal.some((play) => play.kind === "end");
  byId("end").textContent = endLabel(game);
  byId("end").classList.toggle("primary", canEnd && legal.length === 1);
  enable(byId("end"), canEnd);
  enable(byId("hint"), "hint" in offered);
  enable(byId("undo"), "undo" in offered);
  byId("end").classList.toggle("taught", snapshot.taught?.kind === "end");
  byId("new").textContent = offered.new?.label ?? "";
  byId("new").setAttribute("aria-keyshortcuts", offered.new?.key ?? "");
  byId("new").classList.toggle("primary", Boolean(ending) && !offered.next);
}

/** What takes the place of the hand for a watcher, and between turns on a shared device. */
export function showCover(/** @type {Snapshot} */ snapshot) {
  const { handover, joining, seat, ending, is_watched } = snapshot;
  const why = hasSeat(snapshot) ? "The hands are covered." : "You are watching.";
  const isCovered = seat === null && !ending && !is_watched;
  showIf({ cover: joining || isCovered, uncover: handover, join: joining?.can_join });
  byId("cover-text").textContent = joining?.text ?? (handover ? "" : why);
  byId("uncover-name").textContent = handover?.name ?? "";
}

/** How things stand, for the status line. @param {Snapshot} snapshot */
export function standing({ status, ending, match, next, is_host }) {
  const isInvited = next && (ending || !is_host);
  const parts = [status, ending && match?.standing, isInvited && "A new game is waiting."];
  return parts.filter(Boolean).join(" ");
}

/** A `kind` marks a remark, such as a hint, which takes the place of how things stand. */
export function say(/** @type {string} */ text, kind = "") {
  const status = byId("status");
  status.className = `${kind} ${text.length > LONG_STATUS ? "long" : ""}`;
  const before = JSON.stringify(status.dataset);
  Object.assign(status.dataset, { text, badges: badges.join() });
  if (JSON.stringify(status.dataset) === before) return; // or a screen reader would repeat it
  const marks = badges.flatMap((badge) => [html("b", { class: "badge" }, badge), " "]);
  status.replaceChildren(html("span", {}, ...marks, ...illustrated(text)));
}

export const isRemarkShown = () => byId("status").matches(".hint, .refusal, .waiting");

/** @param {Snapshot} snapshot */
export const logLines = ({ events, seat }) =>
  events.map(({ text, player, note }) => {
    const kind = player === 0 && seat !== null ? "own" : "";
    return html("li", { class: kind }, ...illustrated(`${text} ${note}`));
  });

/** @param {Snapshot} snapshot */
export function showLog(snapshot) {
  byId("log").replaceChildren(...logLines(snapshot).reverse());
}

/** A message that stays until it is tapped. @param {string} text */
export function notify(text) {
  const close = html("span", { class: "close", "aria-hidden": "true" }, "×");
  const notice = html("button", { type: "button" }, html("span", {}, ...illustrated(text)), close);
  notice.addEventListener("click", () => notice.remove());
  byId("notices").append(notice);
}

/** The result, across the table for a moment. @param {Snapshot["ending"]} ending */
export function proclaim(ending) {
  const banner = ending ? [html("strong", { class: ending.result ?? "" }, ending.title)] : [];
  byId("board-room").replaceChildren(...banner);
  for (const element of banner) element.addEventListener("animationend", () => element.remove());
}

/** Says why there is no table to show. @param {string} why */
export function showDeadEnd(why) {
  byId("status").textContent = "";
  byId("dead-end-text").textContent = why;
  byId("dead-end").hidden = false;
}
