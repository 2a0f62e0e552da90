/** Choosing what to play: the game, the deal and the level, and a new player's first questions. */

import { choose, form, openDialog, optionList } from "./dialogs.js";
import { button, byId, checkbox, html } from "./dom.js";

/** @import {Game} from "./game.js" */
/** @import {Level, Menus, Value} from "./types.js" */

/** @type {(game: Game, changes: Record<string, Value>) => Promise<unknown>} */
export const change = (game, changes) => game.request(game.path("settings"), changes);

/** Asks each thing that has yet to be chosen. Closing a question changes nothing. @type {(game: Game, menus: Menus) => Promise<void>} */
export async function askWhatIsLeft(game, menus) {
  const questions = { game: welcome, level: chooseLevel, deals: chooseDeals };
  for (let asked = null; game.snapshot.asks && game.snapshot.asks !== asked; ) {
    asked = game.snapshot.asks;
    await questions[asked](game, menus);
  }
}

/** @type {(game: Game, menus: Menus) => Promise<void>} */
async function welcome(game, menus) {
  const [guide] = menus.given;
  const title = "What would you like to play?";
  await start(game, menus, await choose(title, [guide, ...menus.games], guide.value));
}

/** @type {(game: Game, menus: Menus) => Promise<void>} */
export async function chooseGame(game, menus) {
  const { settings } = game.snapshot;
  /** @param {(value: Value) => void} finish */
  const content = (finish) => [
    optionList(menus.games, settings.game, finish),
    html("h3", {}, "Deals"),
    optionList(menus.given, null, finish),
    ...(settings.game === "cross" ? [html("h3", {}, "Your turns"), ...switches(game, menus)] : []),
  ];
  await start(game, menus, await openDialog("Game", content, byId("game")));
}

/** Goes to a game, or to a given deal. @type {(game: Game, menus: Menus, choice?: Value) => Promise<void>} */
export async function start(game, menus, choice) {
  if (choice === "number") await showNumbers(game);
  else if (menus.games.some(({ value }) => value === choice)) {
    await change(game, { game: String(choice) });
  } else if (choice) await game.request("deals", { source: choice, game: game.snapshot.game });
}

/** Each takes effect at once. @type {(game: Game, menus: Menus) => HTMLElement[]} */
const switches = (game, menus) =>
  menus.switches.map(({ value, label: text }) => {
    const [{ input, label }, setting] = [checkbox(text), String(value)];
    const show = () => {
      input.checked = Boolean(game.snapshot.settings[setting]);
    };
    input.addEventListener("change", () => change(game, { [setting]: input.checked }).then(show));
    show();
    return label;
  });

/** This deal's number, and for the host a field for another. @param {Game} game */
export const showNumbers = (game) =>
  openDialog("Deal by number", (finish) => {
    const { sharing, ending, is_host } = game.snapshot;
    const own = [html("p", {}, sharing), ...(ending?.number ? [copier(ending.number)] : [])];
    const field = html("input", { type: "text", id: "deal-number", maxlength: "40", required: "" });
    field.placeholder = "2-48213";
    field.autofocus = !ending?.number;
    const label = html("label", { for: field.id, class: "caption" }, "Another deal's number");
    const send = () => game.request("deals", { source: "number", number: field.value });
    return [
      ...own,
      ...(is_host ? [form([label, field], "Play it", send, () => finish(true))] : []),
    ];
  });

/** @param {string} number */
function copier(number) {
  const field = html("input", { type: "text", readonly: "", "aria-label": "This deal's number" });
  field.value = number;
  // The clipboard's own API is not there for a phone, whose page comes over plain HTTP.
  const copy = button("Copy", () => {
    field.select();
    copy.textContent = document.execCommand("copy") ? "Copied" : "Copy";
  });
  return html("div", { class: "row link" }, field, copy);
}

/** @type {(game: Game, menus: Menus) => Promise<void>} */
export async function chooseDeals(game, { deals }) {
  const { asks, settings } = game.snapshot;
  const winnable = asks
    ? await choose("The solitaire is seldom won", deals, deals[0].value)
    : await choose("Deals", deals, settings.winnable, byId("deals"));
  if (winnable !== undefined) await change(game, { winnable });
}

/** The ladder, under whichever rule is ticked above it. @type {(game: Game, menus: Menus) => Promise<void>} */
export async function chooseLevel(game, menus) {
  const { asks, settings, level: current } = game.snapshot;
  let { plays } = settings;
  /** @param {(level: Value | null) => void} finish */
  function content(finish) {
    const ladder = html("div");
    const apply = button("Start a game by this rule", () => finish(null), "primary apply");
    /** @param {Value} rule */
    function show(rule) {
      plays = rule;
      ladder.replaceChildren(optionList(menus.levels[String(rule)], current, finish, levelMarks));
      apply.hidden = Boolean(asks) || rule === settings.plays;
    }
    show(plays);
    return [playsChoice(menus, plays, show), ladder, apply];
  }
  const level = await (asks
    ? openDialog("Choose your opponent", content)
    : openDialog("Level", content, byId("level")));
  if (level === undefined) return;
  await change(game, {
    ...(level && (asks || level !== current) && { level }),
    ...(plays !== settings.plays && { plays }),
  });
}

/** @type {(menus: Menus, current: Value, onChange: (plays: Value) => void) => HTMLElement} */
export function playsChoice({ plays }, current, onChange) {
  const labels = plays.map(({ value, label, note }) => {
    const input = html("input", { type: "radio", name: "plays", value: String(value) });
    input.checked = value === current;
    input.addEventListener("change", () => onChange(value));
    const small = html("small", {}, note ?? "");
    return html("label", { class: "wide" }, input, html("span", {}, label, " ", small));
  });
  return html("fieldset", { "aria-label": "May cards be held back?" }, ...labels);
}

/** @param {Level} level */
function levelMarks({ place, places, wants_forced }) {
  if (!place) return [];
  const bars = Array.from({ length: places }, (_, step) => {
    const bar = html("i", { class: step < place ? "reached" : "" });
    bar.style.setProperty("--step", String(step));
    return bar;
  });
  const advice = html("span", { class: "advised" }, " More fun with “Play every card you can”.");
  const rung = html("span", { class: "rung" }, ` ${place} of ${places}`, ...bars);
  return [rung, ...(wants_forced ? [advice] : [])];
}
