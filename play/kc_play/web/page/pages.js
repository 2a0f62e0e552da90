/** The pages behind Rules and Wins. */

import { openDialog } from "./dialogs.js";
import { button, html } from "./dom.js";
import { logLines } from "./panels.js";
import { capital } from "./words.js";

/** @import {Game} from "./game.js" */
/** @import {Match, Menus, Option, Player, Snapshot, Value} from "./types.js" */

/** Resolves to the house rules, if the host changed them. @type {(snapshot: Snapshot, menus: Menus) => Promise<Record<string, Value> | undefined>} */
export const showRules = ({ game, rules, settings, keys }, menus) =>
  openDialog("Rules", (finish) => {
    const offered = menus.house_rules[game] ?? {};
    const chosen = Object.fromEntries(Object.keys(offered).map((rule) => [rule, settings[rule]]));
    const apply = button("Start a game by these rules", () => finish(chosen), "primary apply");
    apply.hidden = true;
    const groups = houseRules(offered, chosen, () => {
      apply.hidden = Object.keys(chosen).every((rule) => chosen[rule] === settings[rule]);
    });
    const help = [...keys, ...toolbarKeys()].flatMap(([key, use]) => [
      html("dt", {}, key),
      html("dd", {}, capital(use)),
    ]);
    return [
      html("ul", { class: "rules" }, ...rules.map((rule) => html("li", {}, rule))),
      ...(groups.length ? [html("h3", {}, "House rules"), ...groups, apply] : []),
      html("h3", {}, "Keys"),
      html("dl", {}, ...help),
    ];
  });

const toolbarKeys = () =>
  [...document.querySelectorAll("nav button:not([hidden])")].map((button) => [
    button.getAttribute("aria-keyshortcuts") ?? "",
    button.querySelector("small, b")?.textContent?.trim() ?? "",
  ]);

/**
 * A group of radio buttons for each rule, which write to `chosen`.
 * @type {(offered: Record<string, Option[]>, chosen: Record<string, Value>, onChange?: () => void) => HTMLElement[]}
 */
export const houseRules = (offered, chosen, onChange) =>
  Object.entries(offered).map(([rule, options]) => {
    const current = chosen[rule];
    const isListed = options.some(({ value }) => value === current);
    const own = isListed
      ? []
      : [{ value: current, label: rule === "match" ? `to ${current} points` : `${current}` }];
    const labels = [...options, ...own].map(({ value, label }) => {
      const input = html("input", { type: "radio", name: rule, value: String(value) });
      input.checked = value === current;
      input.addEventListener("change", () => {
        chosen[rule] = value;
        onChange?.();
      });
      return html("label", {}, input, capital(label));
    });
    return html("fieldset", {}, html("legend", {}, capital(rule.replaceAll("_", " "))), ...labels);
  });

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
  const { counts, match, players, ending, is_host } = snapshot;
  const rows = Object.entries(counts)
    .filter(([, { won, drawn, lost }]) => won + drawn + lost)
    .map(([column, { won, drawn, lost }]) => [capital(column), won, drawn, lost]);
  const wins = rows.length
    ? table(["Level", "Won", "Drawn", "Lost"], rows)
    : html("p", {}, "You have not finished a game on your own yet.");
  const seed = typeof ending?.seed === "number" ? ` of seed ${ending.seed}` : "";
  return [
    ...(match ? scoreSheet(match, players) : []),
    ...(is_host ? [html("h3", {}, "Your wins"), wins] : []),
    html("h3", {}, `Latest moves${seed}`),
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
