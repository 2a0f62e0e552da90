/** What stands around the table: the toolbar, the seats, the status line and the log. */

import { colourOf, spoken, written } from "./cards.js";
import { byId, enable, html } from "./dom.js";
import { capital, counted, illustrated } from "./words.js";

/** @import {Player, Snapshot, Table} from "./types.js" */

const LONG_STATUS = 110;
const MOST_BACKS = 12;
const SHORT_NAME = "Comp".length;

/** @param {Snapshot} snapshot */
export function showToolbar({ game, settings, level }) {
  for (const element of document.querySelectorAll("[data-game]")) {
    /** @type {HTMLElement} */ (element).hidden = element.getAttribute("data-game") !== game;
  }
  const deals = settings.winnable ? "winnable" : "any";
  const values = { game, players: settings.players, level, speed: settings.speed, deals };
  for (const [name, value] of Object.entries(values)) {
    byId(`${name}-value`).textContent = capital(String(value));
  }
}

/** @param {Snapshot["game"]} game */
export const endLabel = (game) => (game === "cross" ? "End turn" : "Stop removing");

/** @param {Snapshot} snapshot */
export function showActions(snapshot) {
  const { game, awaits, legal, ending, match, can_undo, can_review, settings } = snapshot;
  const canEnd = legal.some((play) => play.kind === "end");
  const end = byId("end");
  end.hidden = Boolean(ending) || (game === "solitaire" && settings.removal === "all");
  end.textContent = endLabel(game);
  end.classList.toggle("primary", canEnd && legal.length === 1);
  enable(end, canEnd);
  byId("hint").hidden = Boolean(ending);
  enable(byId("hint"), awaits === "person");
  enable(byId("undo"), can_undo);
  byId("review").hidden = !can_review;
  byId("new").textContent = match?.goes_on ? "Next game" : "New game";
  byId("new").classList.toggle("primary", Boolean(ending));
}

/** @type {(text: string, kind?: string) => void} */
export function say(text, kind = "") {
  const status = byId("status");
  status.className = `${kind} ${text.length > LONG_STATUS ? "long" : ""}`;
  if (status.dataset.text === text) return; // or a screen reader would repeat it
  status.dataset.text = text;
  status.replaceChildren(html("span", {}, ...illustrated(text)));
}

/** In a review, `table` is an earlier one than the snapshot's. @type {(snapshot: Snapshot, table: Table) => void} */
export function showSeats(snapshot, table) {
  const seats = byId("seats");
  const isPresent = table === snapshot.table;
  seats.classList.toggle("revealed", isPresent && "hand" in table && Boolean(snapshot.ending));
  if (!("hand" in table)) {
    const { won = 0, drawn = 0, lost = 0 } = snapshot.counts.solitaire ?? {};
    const wins = `${won} of ${won + drawn + lost}`;
    seats.replaceChildren(counter("Moves", String(table.moves)), counter("Won", wins));
    return;
  }
  const all = snapshot.players.map((player, number) => {
    const element = seat(
      { ...player, hand: isPresent && number ? player.hand : null },
      table.hand_sizes[number],
    );
    element.dataset.player = String(number);
    element.classList.toggle("to-move", isPresent && snapshot.turn === number);
    element.classList.toggle(
      "winner",
      isPresent && Boolean(snapshot.ending?.winners.includes(number)),
    );
    return element;
  });
  seats.classList.toggle("crowded", all.length + (snapshot.match ? 1 : 0) > 3);
  seats.classList.toggle("scored", Boolean(snapshot.match));
  seats.replaceChildren(...all.slice(1), all[0]);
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

/** @type {(player: Player, size: number) => HTMLElement} */
function seat({ name, agent, hand, points }, size) {
  const [word, number = ""] = name.split(/(?= \d)/);
  const facts = [counted(size, "card"), ...(points === null ? [] : [counted(points, "pt")])];
  const cards = hand
    ? hand.map(smallCard)
    : Array.from({ length: Math.min(size, MOST_BACKS) }, () => html("i", { class: "back" }));
  const element = html(
    "li",
    { class: "seat" },
    html(
      "span",
      { class: "name" },
      html("span", {}, word.slice(0, SHORT_NAME), html("span", {}, word.slice(SHORT_NAME))),
      number,
      html("small", {}, agent && ` ${agent}`),
    ),
    html("span", { class: "facts" }, ...facts.flatMap((fact) => [html("span", {}, fact), " "])),
    html("span", { class: hand ? "faces" : "backs" }, ...cards),
  );
  element.style.setProperty("--cards", String(size));
  return element;
}

/** @param {string} card */
const smallCard = (card) =>
  html("span", { class: colourOf(card), role: "img", "aria-label": spoken(card) }, written(card));

/** @param {Snapshot} snapshot */
export const logLines = ({ events }) =>
  events.map(({ text, player, note }) =>
    html("li", { class: player === 0 ? "own" : "" }, ...illustrated(`${text} ${note}`)),
  );

/** @param {Snapshot} snapshot */
export function showLog(snapshot) {
  const log = byId("log");
  log.replaceChildren(...logLines(snapshot).reverse());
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
  const banner = ending ? [html("strong", { class: ending.result }, ending.title)] : [];
  byId("board-room").replaceChildren(...banner);
  for (const element of banner) element.addEventListener("animationend", () => element.remove());
}
