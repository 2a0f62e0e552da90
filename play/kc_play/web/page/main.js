/** Opens the table, and ties each button to what it does. */

import { enter } from "./address.js";
import { Coach } from "./coach.js";
import { choose } from "./dialogs.js";
import { byId, isDialogOpen } from "./dom.js";
import { Game } from "./game.js";
import { showGames } from "./games.js";
import { followKeys, shortcutOf } from "./keys.js";
import {
  askWhatIsLeft,
  change,
  chooseDeals,
  chooseGame,
  chooseLevel,
  showNumbers,
  start,
} from "./menus.js";
import { showScores } from "./pages.js";
import { awaitedGuest, notify, say, showDeadEnd } from "./panels.js";
import { showPeople } from "./people.js";
import { followPointer } from "./pointer.js";
import { filterPresses } from "./presses.js";
import { showRules, showStrategy } from "./rules.js";
import { ask, insist } from "./server.js";
import { joinTable, setUpTable } from "./setup.js";
import { counted } from "./words.js";

/** @import {Menus} from "./types.js" */

const PLAYERS = [
  ...[2, 3, 4].map((value) => ({ value, label: `You and ${counted(value - 1, "computer")}` })),
  { value: "people", label: "With other people…", note: "On this device, or each on their own." },
];
const SPEEDS = [
  { value: "normal", label: "Normal" },
  { value: "fast", label: "Fast" },
];
/** What a guest has. @type {Menus} */
const NO_MENUS = {
  games: [],
  given: [],
  deals: [],
  plays: [],
  levels: {},
  switches: [],
  house_rules: {},
  is_lan: false,
};

/** What each button does, by its id. @type {(game: Game, menus: Menus) => Record<string, () => unknown>} */
function commands(game, menus) {
  const coach = new Coach(game);
  const { view } = game;
  /** @param {string | null} id */
  const open = (id) => game.send("GET", `tables/${id}`);

  async function speed() {
    const current = game.snapshot.settings.speed;
    const speed = await choose("Computer speed", SPEEDS, current, byId("speed"));
    if (speed !== undefined && speed !== current) await change(game, { speed });
  }

  async function rules() {
    const { rulebook, error = "" } = await ask("GET", game.path("rules"));
    if (!rulebook) return say(error, "refusal");
    if (isDialogOpen()) return; // another press came first
    const result = await showRules(rulebook, game.snapshot, menus);
    if (result === "guide") await start(game, menus, result);
    else if (result === "strategy") (await showStrategy(rulebook)) && (await rules());
    else if (result) await change(game, result);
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
    else await change(game, { players });
  }

  return {
    game: () => chooseGame(game, menus),
    players,
    invite: players,
    level: () => chooseLevel(game, menus),
    speed,
    deals: () => chooseDeals(game, menus),
    share: () => showNumbers(game),
    rules,
    scores: () => showScores(game),
    async games() {
      const chosen = await showGames(game);
      if (!chosen || !(await open(chosen.id)).snapshot || !chosen.isForReview) return;
      if (game.snapshot.actions.some(({ name }) => name === "review")) await coach.review();
      else say("A guided deal has no review, nor has a game without a move of yours.", "refusal");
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

async function main() {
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
      const { id: table, asks } = game.snapshot;
      await command();
      if (game.snapshot.asks !== asks) await askWhatIsLeft(game, menus);
      if (table !== game.snapshot.id && !game.view.reviewer.isOpen) byId(id).blur();
      game.view.keepFocus();
    });
  }
  await (snapshot.joining?.can_join ? joinTable(game) : askWhatIsLeft(game, menus));
  game.view.keepFocus();
}

// Another address, typed or reached by Back, may be another table and another person.
addEventListener("hashchange", () => location.reload());
await main();
