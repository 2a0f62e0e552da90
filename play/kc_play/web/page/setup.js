/** Setting up a table for several people, and taking a seat at one. */

import { seatSecret } from "./address.js";
import { form, openDialog } from "./dialogs.js";
import { button, checkbox, html } from "./dom.js";
import { recall, remember } from "./memory.js";
import { playsChoice } from "./menus.js";
import { houseRules } from "./rules.js";

/** @import {Game} from "./game.js" */
/** @import {Level, Menus, Value} from "./types.js" */

const [FEWEST, MOST] = [2, 4];
const NO_LAN = "Other devices can join only if the server is started with kc serve --lan.";

/** Resolves to true once the table is made. @type {(game: Game, menus: Menus) => Promise<boolean | undefined>} */
export const setUpTable = (game, menus) =>
  openDialog("Play with other people", (finish) => {
    const { settings } = game.snapshot;
    /** @type {Record<string, Value>} */
    const rules = Object.fromEntries(
      Object.keys(menus.house_rules.cross).map((rule) => [rule, settings[rule]]),
    );
    const seats = [seatRow(0, "here"), seatRow(1, menus.is_lan ? "guest" : "here")];
    seats[0].name.value = recall("name") ?? "";
    const list = html("div", { class: "stack" });
    const note = html("p", { class: "note" });
    const hints = checkbox("Allow hints. Everyone is told when one is used.");
    const switches = menus.switches.map(({ value, label }) => {
      const box = checkbox(label);
      box.input.checked = Boolean(settings[String(value)]);
      return { name: String(value), ...box };
    });
    const add = button("Add a player", () => {
      seats.push(seatRow(seats.length, seats[seats.length - 1].kind.value));
      arrange();
      seats[seats.length - 1].kind.focus();
    });
    const remove = button("Remove one", () => {
      seats.pop();
      arrange();
      add.focus();
    });
    function arrange() {
      for (const seat of seats) seat.offer(menus.levels[String(rules.plays)]);
      list.replaceChildren(...seats.map(({ element }) => element));
      add.hidden = seats.length === MOST;
      remove.hidden = seats.length === FEWEST;
      explain();
    }
    function explain() {
      /** @param {string} kind */
      const count = (kind) => seats.filter((seat) => seat.kind.value === kind).length;
      const invitation = menus.is_lan ? "Next you get a link and a QR code to show." : NO_LAN;
      note.textContent = [
        count("here") > 1 ? "On this device, each hand is covered between turns." : "",
        count("guest") ? invitation : "",
      ].join(" ");
    }
    list.addEventListener("change", explain);
    arrange();

    async function start() {
      for (const { name, input } of switches) rules[name] = input.checked;
      const body = {
        seats: seats.map((seat) => seat.chosen()),
        hints: hints.input.checked,
        settings: { game: "cross", ...rules },
      };
      const answer = await game.request("tables", body);
      if (answer.snapshot) remember("name", seats[0].name.value);
      return answer;
    }
    const { plays: _, ...others } = menus.house_rules.cross;
    const more = [...houseRules(others, rules), ...switches.map(({ label }) => label)];
    const fields = [
      list,
      html("div", { class: "row" }, add, remove),
      note,
      playsChoice(menus, rules.plays, (plays) => {
        rules.plays = plays;
        arrange();
      }),
      hints.label,
      html("details", {}, html("summary", {}, "Match and house rules"), ...more),
    ];
    return [form(fields, "Set up the table", start, () => finish(true))];
  });

/** @type {(number: number, first: string) => {element: HTMLElement, kind: HTMLSelectElement, name: HTMLInputElement, offer: (levels: Level[]) => void, chosen: () => object}} */
function seatRow(number, first) {
  const title = `Player ${number + 1}`;
  const kind = html("select", { "aria-label": title });
  const name = nameField({ "aria-label": `Name of ${title}`, placeholder: "Name" });
  const showName = () => {
    name.hidden = kind.value !== "here";
  };
  kind.addEventListener("change", showName);
  /** @param {Level[]} levels */
  function offer(levels) {
    const current = kind.value || first;
    const options = [
      ["here", "On this device"],
      ["guest", "On their own device"],
      ...levels.map(({ value, label, place, places }) => [
        String(value),
        `Computer: ${label}${place ? `, ${place} of ${places}` : ""}`,
      ]),
    ];
    kind.replaceChildren(...options.map(([value, label]) => html("option", { value }, label)));
    kind.value = current;
    showName();
  }
  function chosen() {
    if (kind.value === "here") return { kind: "here", name: name.value };
    return kind.value === "guest" ? { kind: "guest" } : { kind: "computer", level: kind.value };
  }
  const label = html("b", { "aria-hidden": "true" }, String(number + 1));
  const element = html("div", { class: "seat-row" }, label, kind, name);
  return { element, kind, name, offer, chosen };
}

/** @param {Game} game */
export const joinTable = (game) =>
  openDialog("Join the table", (finish) => {
    const name = nameField({ id: "guest-name", required: "", autofocus: "" });
    name.value = recall("name") ?? "";
    const people = game.snapshot.players.filter(({ kind }) => kind !== "open");
    const names = people.flatMap(({ name }) => [", ", html("bdi", {}, name)]).slice(1);
    async function join() {
      const answer = await game.join(name.value, seatSecret());
      if (answer.snapshot) remember("name", name.value);
      return answer;
    }
    const fields = [
      html("p", { class: "note" }, ...(names.length ? ["At the table: ", ...names, "."] : [])),
      html("label", { for: "guest-name", class: "caption" }, "Your name"),
      name,
    ];
    const watch = button("Just watch", () => finish(false));
    return [form(fields, "Take a seat", join, () => finish(true)), watch];
  });

/** The server has the last word on a name's length, and says so. @param {Record<string, string>} attributes */
const nameField = (attributes) =>
  html("input", { type: "text", maxlength: "60", autocomplete: "nickname", ...attributes });
