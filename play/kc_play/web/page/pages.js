/** The page behind Wins. */

import { openDialog } from "./dialogs.js";
import { html } from "./dom.js";
import { logLines } from "./panels.js";
import { capital } from "./words.js";

/** @import {Game} from "./game.js" */
/** @import {Match, Player, Snapshot} from "./types.js" */

/** It stays up to date while it is open. @param {Game} game */
export const showScores = (game) =>
  openDialog(game.snapshot.is_host ? "Wins and scores" : "Score", (_, signal) => {
    const page = html("div", { class: "stack" });
    const update = () => page.replaceChildren(...scores(game.snapshot));
    game.addEventListener("change", update, { signal });
    update();
    game.refresh();
    return [page];
  });

/** @param {Snapshot} snapshot */
function scores(snapshot) {
  const { counts, match, players, is_host } = snapshot;
  const rows = Object.entries(counts)
    .filter(([, { won, drawn, lost }]) => won + drawn + lost)
    .map(([column, { won, drawn, lost }]) => [capital(column), won, drawn, lost]);
  const wins = rows.length
    ? table(["Level", "Won", "Drawn", "Lost"], rows)
    : html("p", {}, "You have not finished a game on your own yet.");
  return [
    ...(match ? scoreSheet(match, players) : []),
    ...(is_host ? [html("h3", {}, "Your wins"), wins] : []),
    html("h3", {}, "Latest moves"),
    html("ol", { class: "log" }, ...logLines(snapshot).reverse()),
  ];
}

/** @type {(match: Match, players: Player[]) => HTMLElement[]} */
function scoreSheet({ target, rows, totals, aim }, players) {
  const games = rows.map((row, index) => [index + 1, ...row]);
  const sheet = table(
    ["Game", ...players.map(({ name }) => name)],
    [...games, ["Total", ...totals]],
  );
  sheet.className = "score-sheet";
  return [html("h3", {}, `Match to ${target}: the lowest score wins`), html("p", {}, aim), sheet];
}

/** @type {(headings: string[], rows: (string | number)[][]) => HTMLElement} */
function table(headings, rows) {
  const head = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) => {
    const numbers = cells.map((cell) => html("td", {}, String(cell)));
    return html("tr", {}, html("th", { scope: "row" }, String(name)), ...numbers);
  });
  return html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
}
