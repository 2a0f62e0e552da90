/** Who is playing, with their cards and points; or the solitaire's counters. */

import { colourOf, spoken, written } from "./cards.js";
import { byId, html } from "./dom.js";
import { capital, counted } from "./words.js";

/** @import {Player, Position, Snapshot} from "./types.js" */

const MOST_BACKS = 12;
const SHORT_NAME = "Comp".length;

/**
 * `reviewed` is an earlier position, as that seat saw it.
 * @type {(snapshot: Snapshot, reviewed?: {position: Position, seat: number}) => void}
 */
export function showSeats(snapshot, reviewed) {
  const [seats, { position }] = [byId("seats"), reviewed ?? snapshot];
  if (!("hand" in position)) {
    const { won = 0, drawn = 0, lost = 0 } = snapshot.counts.solitaire ?? {};
    const wins = `${won} of ${won + drawn + lost}`;
    seats.className = "";
    seats.replaceChildren(counter("Moves", String(position.moves)), counter("Won", wins));
    return;
  }
  const first = reviewed ? snapshot.players.findIndex(({ seat }) => seat === reviewed.seat) : 0;
  const players = [...snapshot.players.slice(first), ...snapshot.players.slice(0, first)];
  const all = players.map((player, number) => {
    const isOnTheTable = number === 0 && position.hand.length > 0;
    const hand = reviewed || isOnTheTable ? null : player.hand;
    const element = seat({ ...player, hand }, position.hand_sizes[number], snapshot.level);
    element.dataset.player = String(number);
    const isToMove = snapshot.turn === number && snapshot.awaits !== "guests";
    element.classList.toggle("to-move", !reviewed && isToMove);
    element.classList.toggle("winner", !reviewed && !!snapshot.ending?.winners.includes(number));
    return element;
  });
  const showsEveryone = Boolean(snapshot.match) || snapshot.is_shared || snapshot.is_watched;
  seats.classList.toggle("everyone", showsEveryone);
  seats.classList.toggle("crowded", all.length + Number(showsEveryone) > 3);
  seats.classList.toggle("revealed", !reviewed && players.some(({ hand }) => hand));
  // In the order of play, ending with the reader. A watcher's list starts with the first seat.
  seats.replaceChildren(...(snapshot.joining ? all : [...all.slice(1), all[0]]));
}

/** @type {(name: string, value: string) => HTMLElement} */
const counter = (name, value) =>
  html(
    "li",
    { class: "seat counter" },
    html("span", { class: "name" }, name),
    " ",
    html("b", {}, value),
  );

/** Whether a person is at the table, if that needs saying. @param {Player} player */
export function absence({ kind, is_away, has_stand_in }) {
  if (kind === "open") return "open";
  if (has_stand_in) return "computer plays";
  return is_away ? "away" : "";
}

/** @type {(player: Player, size: number, tableLevel: string | null) => HTMLElement} */
function seat(player, size, tableLevel) {
  const { hand, points, kind } = player;
  const mark = absence(player);
  const facts = [
    ...(kind === "open" ? [] : [html("span", {}, counted(size, "card"))]),
    ...(points === null ? [] : [html("span", { class: "points" }, counted(points, "pt"))]),
    ...(mark ? [html("span", { class: "mark" }, mark)] : []),
  ];
  const cards = hand
    ? hand.map(smallCard)
    : Array.from({ length: Math.min(size, MOST_BACKS) }, () => html("i", { class: "back" }));
  return html(
    "li",
    { class: mark ? "seat absent" : "seat" },
    html("span", { class: "name" }, ...nameOf(player, tableLevel)),
    html("span", { class: "facts" }, ...facts.flatMap((fact) => [fact, " "])),
    html("span", { class: hand ? "faces" : "backs" }, ...cards),
  );
}

/** The toolbar names the level, unless the computers differ. @type {(player: Player, tableLevel: string | null) => (Node | string)[]} */
function nameOf({ name, kind, level, agent }, tableLevel) {
  if (kind !== "computer") return [html("bdi", {}, name)];
  const [word, number = ""] = name.split(/(?= \d)/);
  const playedBy = level === "custom" ? agent : capital(level ?? "");
  return [
    html("span", {}, word.slice(0, SHORT_NAME), html("span", {}, word.slice(SHORT_NAME))),
    number,
    html("small", {}, tableLevel === "custom" ? ` ${playedBy}` : ""),
  ];
}

/** @param {string} card */
const smallCard = (card) =>
  html("span", { class: colourOf(card), role: "img", "aria-label": spoken(card) }, written(card));
