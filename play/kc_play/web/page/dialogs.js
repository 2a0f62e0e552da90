/** Menus and pages. One is open at a time, and each resolves to what was chosen in it. */

import { button, html } from "./dom.js";
import { logLines } from "./panels.js";
import { capital } from "./words.js";

/** @import {Choices, Match, Option, Player, Snapshot, Value} from "./types.js" */

const KEYS = [
  ["Arrows", "Move over the hand, or the solitaire's board"],
  ["Enter, Space", "Pick a card or a pile, and play it"],
  ["Tab", "Move over the piles, or the lit slots"],
  ["Esc", "Drop the choice"],
  ["E, H, N", "End turn, Hint, New game"],
  ["U, V", "Undo in the solitaire, Review"],
  ["G, P, L, S, D", "Game, Players, Level, Speed, Deals"],
  ["R, W, F", "Rules, Wins, Fullscreen"],
];
const MENU_WIDTH = 340;

/**
 * @template Result
 * @param {string} title
 * @param {(finish: (result: Result) => void) => Node[]} content
 * @param {HTMLElement} [anchor] The button that it hangs from.
 * @returns {Promise<Result | undefined>}
 */
function open(title, content, anchor) {
  const dialog = html("dialog", { "aria-labelledby": "dialog-title", class: anchor ? "menu" : "" });
  return new Promise((resolve) => {
    /** @param {Result} [result] */
    function finish(result) {
      dialog.close();
      dialog.remove();
      resolve(result);
    }
    const close = button("×", () => finish(), "close");
    close.setAttribute("aria-label", "Close");
    const heading = html(
      "div",
      { class: "heading" },
      html("h2", { id: "dialog-title" }, title),
      close,
    );
    dialog.append(html("div", { class: "sheet" }, heading, ...content(finish)));
    dialog.addEventListener("close", () => finish());
    dialog.addEventListener("click", ({ target }) => target === dialog && finish());
    if (anchor) {
      const { left, bottom } = anchor.getBoundingClientRect();
      dialog.style.setProperty("--left", `${Math.min(left, innerWidth - MENU_WIDTH - 8)}px`);
      dialog.style.setProperty("--top", `${bottom + 4}px`);
    }
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** @type {(title: string, options: Option[], current: Value, anchor?: HTMLElement) => Promise<Value | undefined>} */
export function choose(title, options, current, anchor) {
  /** @param {(value: Value) => void} finish */
  function content(finish) {
    const items = options.map(({ value, label, note }) => {
      const item = button("", () => finish(value), "option");
      item.append(html("b", {}, label), ...(note ? [" ", html("span", {}, note)] : []));
      item.setAttribute("aria-pressed", String(value === current));
      item.autofocus = value === current;
      return item;
    });
    const list = html("div", { class: "options" }, ...items);
    list.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step) return;
      event.preventDefault();
      const index = items.indexOf(/** @type {HTMLButtonElement} */ (event.target));
      items.at((index + step) % items.length)?.focus();
    });
    return [list];
  }
  return open(title, content, anchor);
}

/** @type {(question: string) => Promise<boolean | undefined>} */
export const confirmLeaving = (question) =>
  open("New game", (finish) => {
    const leave = button("New game", () => finish(true), "primary");
    leave.autofocus = true;
    const stay = button("Keep playing", () => finish(false));
    return [html("p", {}, question), html("div", { class: "row" }, stay, leave)];
  });

/** Resolves to the house rules, if they were changed. @type {(snapshot: Snapshot, choices: Choices) => Promise<Record<string, Value> | undefined>} */
export const showRules = ({ game, rules, settings }, choices) =>
  open("Rules", (finish) => {
    /** @type {Record<string, Value>} */
    const changes = {};
    const apply = button("Start a game by these rules", () => finish(changes), "primary apply");
    apply.hidden = true;
    const groups = Object.entries(choices.house_rules[game]).map(([rule, options]) =>
      houseRule(rule, options, settings[rule], (value) => {
        changes[rule] = value;
        apply.hidden = Object.keys(changes).every((name) => changes[name] === settings[name]);
      }),
    );
    const keys = KEYS.flatMap(([key, use]) => [html("dt", {}, key), html("dd", {}, use)]);
    return [
      html("ul", { class: "rules" }, ...rules.map((rule) => html("li", {}, rule))),
      html("h3", {}, "House rules"),
      ...groups,
      apply,
      html("h3", {}, "Keys"),
      html("dl", {}, ...keys),
    ];
  });

/** @type {(rule: string, options: Option[], current: Value, onChange: (value: Value) => void) => HTMLElement} */
function houseRule(rule, options, current, onChange) {
  const isListed = options.some(({ value }) => value === current);
  const all = isListed ? options : [...options, { value: current, label: `to ${current} points` }];
  const labels = all.map(({ value, label }) => {
    const input = html("input", { type: "radio", name: rule, value: String(value) });
    input.checked = value === current;
    input.addEventListener("change", () => onChange(value));
    return html("label", {}, input, capital(label));
  });
  return html("fieldset", {}, html("legend", {}, capital(rule)), ...labels);
}

/** @param {Snapshot} snapshot */
export const showScores = (snapshot) =>
  open("Wins and scores", () => {
    const { counts, match, players, ending } = snapshot;
    const rows = Object.entries(counts)
      .filter(([, { won, drawn, lost }]) => won + drawn + lost)
      .map(([column, { won, drawn, lost }]) => [capital(column), won, drawn, lost]);
    const wins = rows.length
      ? table(["Level", "Won", "Drawn", "Lost"], rows)
      : html("p", {}, "No game has been finished yet.");
    const seed = typeof ending?.seed === "number" ? ` of seed ${ending.seed}` : "";
    return [
      ...(match ? scoreSheet(match, players) : []),
      html("h3", {}, "Your games"),
      wins,
      html("h3", {}, `Latest moves${seed}`),
      html("ol", { class: "log" }, ...logLines(snapshot).reverse()),
    ];
  });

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

export const isDialogOpen = () => Boolean(document.querySelector("dialog[open]"));
