/** Opens the table, and ties each button to what it does. */

import { enter } from "./address.js";
import { Coach } from "./coach.js";
import { choose } from "./dialogs.js";
import { byId } from "./dom.js";
import { Game } from "./game.js";
import { showGames } from "./games.js";
import { followKeys, shortcutOf } from "./keys.js";
import { showRules, showScores } from "./pages.js";
import { awaitedGuest, notify, say, showDeadEnd } from "./panels.js";
import { showPeople } from "./people.js";
import { followPointer } from "./pointer.js";
import { filterPresses } from "./presses.js";
import { insist } from "./server.js";
import { joinTable, setUpTable } from "./setup.js";
import { counted } from "./words.js";

/** @import {Menus, Option, Value} from "./types.js" */

const GAMES = [
  { value: "cross", label: "Cross", note: "Be the first to play all your cards." },
  { value: "solitaire", label: "Solitaire", note: "Frame the board with the face cards." },
];
const PLAYERS = [
  ...[2, 3, 4].map((value) => ({ value, label: `You and ${counted(value - 1, "computer")}` })),
  { value: "people", label: "With other people…", note: "On this device, or each on their own." },
];
const SPEEDS = [
  { value: "normal", label: "Normal" },
  { value: "fast", label: "Fast" },
];
const DEALS = [
  { value: false, label: "Any deal" },
  { value: true, label: "Winnable", note: "Someone who knew the deck could win it." },
];
/** @type {Menus} */
const NO_MENUS = { levels: [], house_rules: {}, is_lan: false };

/** What each button does, by its id. @type {(game: Game, menus: Menus) => Record<string, () => unknown>} */
function commands(game, menus) {
  const coach = new Coach(game);
  const { view } = game;
  /** @param {Record<string, Value>} changes */
  const change = (changes) => game.request(game.path("settings"), changes);
  /** @param {string | null} id */
  const open = (id) => game.send("GET", `tables/${id}`);

  /** @type {(id: string, title: string, options: Option[], setting?: string) => Promise<void>} */
  async function menu(id, title, options, setting = id) {
    const { settings, level } = game.snapshot;
    const current = setting === "level" ? level : settings[setting];
    const value = await choose(title, options, current, byId(id));
    if (value !== undefined && value !== current) await change({ [setting]: value });
  }

  async function players() {
    const { is_shared, settings } = game.snapshot;
    if (is_shared && !(await showPeople(game))) return;
    const current = is_shared ? null : settings.players;
    const players = await choose("Players", PLAYERS, current, byId("players"));
    if (players === undefined || players === current) return;
    if (players === "people") {
      if ((await setUpTable(game, menus)) && game.snapshot.has_guests) await showPeople(game);
    } else if (is_shared) await game.request("tables", { settings: { game: "cross", players } });
    else await change({ players });
  }

  return {
    async game() {
      await menu("game", "Game", GAMES);
      await askForLevel(game, menus);
    },
    players,
    invite: players,
    level: () => menu("level", "Level", menus.levels),
    speed: () => menu("speed", "Computer speed", SPEEDS),
    deals: () => menu("deals", "Deals", DEALS, "winnable"),
    async rules() {
      const changes = await showRules(game.snapshot, menus);
      if (changes) await change(changes);
    },
    scores: () => showScores(game),
    async games() {
      const chosen = await showGames(game);
      if (!chosen || !(await open(chosen.id)).snapshot || !chosen.isForReview) return;
      if (game.snapshot.actions.some(({ name }) => name === "review")) await coach.review();
      else say("You made no move in this game, so there is nothing to review.", "refusal");
    },
    fullscreen: () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen(),
    new: () => game.request(game.path("new")),
    follow: () => open(game.snapshot.next),
    next: () => game.act("next"),
    end: () => game.play("end"),
    undo: () => byId("undo").ariaDisabled === "true" || game.act("undo"),
    hint: () => coach.hint(),
    review: () => coach.review(),
    uncover: () => game.act("uncover"),
    join: () => joinTable(game),
    "stand-in": () => {
      const seat = awaitedGuest(game.snapshot)?.seat;
      return game.send("POST", game.path("seat"), { seat, kind: "stand-in" });
    },
    "play-on": () => game.request(game.path("play-from"), view.reviewer.where),
    "close-review": () => view.closeReview(),
  };
}

/** Closing the question changes nothing. @type {(game: Game, menus: Menus) => Promise<void>} */
async function askForLevel(game, { levels }) {
  if (!game.snapshot.asks_level) return;
  const level = await choose("Choose your opponent", levels, game.snapshot.level);
  if (level) await game.request(game.path("settings"), { level });
}

async function start() {
  const { snapshot, notices = [], error = "" } = await enter();
  if (!snapshot) return showDeadEnd(error);
  const menus = { ...NO_MENUS, ...(snapshot.is_host && (await insist("GET", "menus"))) };
  const game = new Game(snapshot);
  notices.forEach(notify);
  filterPresses(shortcutOf, () => game.sayBusy());
  followPointer(game.view.board);
  followKeys(game.view.board);
  byId("fullscreen").hidden = !document.fullscreenEnabled;
  for (const [id, command] of Object.entries(commands(game, menus))) {
    byId(id).addEventListener("click", async () => {
      const table = game.snapshot.id;
      await command();
      if (table !== game.snapshot.id && !game.view.reviewer.isOpen) byId(id).blur();
      game.view.keepFocus();
    });
  }
  await (snapshot.joining?.can_join ? joinTable(game) : askForLevel(game, menus));
  game.view.keepFocus();
}

// Another address, typed or reached by Back, may be another table and another person.
addEventListener("hashchange", () => location.reload());
await start();
