/** Opens the table, and ties each button to what it does. */

import { choose, confirmLeaving, showRules, showScores } from "./dialogs.js";
import { byId } from "./dom.js";
import { Game, showOutage } from "./game.js";
import { followKeys, shortcutOf } from "./keys.js";
import { followPointer } from "./pointer.js";
import { filterPresses } from "./presses.js";
import { Outage, Server } from "./server.js";
import { counted } from "./words.js";

/** @import {Choices, Option, Snapshot} from "./types.js" */

const RETRY_MS = 2000;

/** Each menu's button, with the setting that it changes. @type {(choices: Choices) => Record<string, {title: string, setting: string, options: Option[]}>} */
const menus = ({ levels }) => ({
  game: {
    title: "Game",
    setting: "game",
    options: [
      { value: "cross", label: "Cross", note: "Be the first to play all your cards." },
      { value: "solitaire", label: "Solitaire", note: "Frame the board with the face cards." },
    ],
  },
  players: {
    title: "Players",
    setting: "players",
    options: [2, 3, 4].map((value) => ({
      value,
      label: `You and ${counted(value - 1, "computer")}`,
    })),
  },
  level: { title: "Level", setting: "level", options: levels },
  speed: {
    title: "Computer speed",
    setting: "speed",
    options: [
      { value: "normal", label: "Normal" },
      { value: "fast", label: "Fast" },
    ],
  },
  deals: {
    title: "Deals",
    setting: "winnable",
    options: [
      { value: false, label: "Any deal" },
      { value: true, label: "Winnable", note: "Someone who knew the deck could win it." },
    ],
  },
});

/** @type {(server: Server) => Promise<{snapshot: Snapshot, choices: Choices}>} */
async function openTable(server) {
  for (;;) {
    try {
      const { snapshot, choices, error } = await server.open();
      if (!snapshot || !choices) throw new Outage(error);
      showOutage();
      return { snapshot, choices };
    } catch (error) {
      if (!(error instanceof Outage)) throw error;
      showOutage(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/** @type {(game: Game, choices: Choices) => Record<string, () => unknown>} */
function commands(game, choices) {
  const settings = Object.entries(menus(choices)).map(([id, { title, setting, options }]) => [
    id,
    async () => {
      const seen = game.snapshot;
      const current = seen.settings[setting] ?? seen.level;
      const value = await choose(title, options, current, byId(id));
      if (value === undefined || value === current) return;
      if (id === "deals" && !(await mayLeave(game.snapshot))) return;
      await game.decide(seen, "settings", { [setting]: value });
    },
  ]);
  return {
    ...Object.fromEntries(settings),
    async rules() {
      const seen = game.snapshot;
      const changes = await showRules(seen, choices);
      if (changes) await game.decide(seen, "settings", changes);
    },
    async new() {
      const seen = game.snapshot;
      if (await mayLeave(seen)) await game.decide(seen, "new");
    },
    scores: () => showScores(game.snapshot),
    fullscreen: toggleFullscreen,
    end: () => game.play("end"),
    undo: () => game.snapshot.can_undo && game.act("undo"),
    hint: () => game.hint(),
    review: () => game.review(),
    "play-on": () => game.act("play-from", { step: game.reviewer.step.number }),
    "close-review": () => game.closeReview(),
  };
}

/** @param {Snapshot} snapshot */
const mayLeave = async ({ leaving }) => !leaving || (await confirmLeaving(leaving));

/** @type {(game: Game, choices: Choices) => Promise<void>} */
async function askForLevel(game, { levels }) {
  if (!game.snapshot.asks_level) return;
  const level = await choose("Choose your opponent", levels, game.snapshot.level);
  if (level) await game.decide(game.snapshot, "settings", { level });
}

const toggleFullscreen = () =>
  document.fullscreenElement
    ? document.exitFullscreen()
    : document.documentElement.requestFullscreen();

history.replaceState(null, "", location.pathname); // a token is in a cookie by now, and need not be on show
const server = new Server();
const { snapshot, choices } = await openTable(server);
const game = new Game(server, snapshot);
filterPresses(shortcutOf, () => game.sayBusy());
followPointer(game.board);
followKeys(game.board);
byId("fullscreen").hidden = !document.fullscreenEnabled;
for (const [id, command] of Object.entries(commands(game, choices))) {
  byId(id).addEventListener("click", async () => {
    await command();
    if (id === "game") await askForLevel(game, choices);
    game.keepFocus();
    game.prompt();
  });
}
await askForLevel(game, choices);
game.keepFocus();
game.prompt();
