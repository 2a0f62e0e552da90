/** Who is at a shared table. The host also gets the invitation, and a say over each seat. */

import { openDialog } from "./dialogs.js";
import { button, checkbox, html, svg } from "./dom.js";
import { insist } from "./server.js";
import { capital } from "./words.js";

/** @import {Game} from "./game.js" */
/** @import {Answer, Player} from "./types.js" */

/** The blank border that a scanner needs, in modules. */
const QUIET_ZONE = 4;

/** Resolves to true if the host asks for another table. @type {(game: Game) => Promise<boolean | undefined>} */
export const showPeople = (game) =>
  openDialog("Players", (finish, signal) => {
    const { is_host, has_guests, awaits } = game.snapshot;
    const list = html("ul", { class: "stack", "aria-live": "polite" });
    const problem = html("p", { class: "problem", role: "alert" });
    const hints = checkbox("Allow hints. Everyone is told when one is used.");
    /** @param {Promise<Answer>} request */
    const report = async (request) => {
      problem.textContent = (await request).error ?? "";
      update();
    };
    let shown = "";

    function update() {
      const { players, settings } = game.snapshot;
      if (awaits === "guests" && game.snapshot.awaits !== "guests") finish(false); // the game is on
      hints.input.checked = Boolean(settings.hints);
      const seated = players.toSorted((one, other) => one.seat - other.seat);
      const state = JSON.stringify(seated.map((player) => [player.name, describe(player)]));
      if (state === shown) return;
      shown = state;
      list.replaceChildren(...seated.map(row));
    }

    /** @param {Player} player */
    function row(player) {
      const who = html("p", {}, html("b", {}, html("bdi", {}, player.name)));
      who.append(html("span", {}, describe(player)));
      const buttons = (is_host ? offersFor(player) : []).map(([label, kind]) => {
        const body = { seat: player.seat, kind };
        return button(label, () => report(game.send("POST", game.path("seat"), body)), "small");
      });
      return html("li", { class: "listing person" }, who, ...buttons);
    }

    game.addEventListener("change", update, { signal });
    update();
    if (!is_host) {
      const rule = game.snapshot.settings.hints ? "allows hints" : "has turned hints off";
      return [list, html("p", { class: "note" }, `The host ${rule}.`)];
    }
    hints.input.addEventListener("change", () =>
      report(game.request(game.path("settings"), { hints: hints.input.checked })),
    );
    const invitation = html("div", { class: "invitation" });
    if (has_guests) {
      insist("GET", game.path("invitation"), { signal }).then((answer) =>
        invitation.append(...invitationOf(answer)),
      );
    }
    const other = button("Start a game with other players…", () => finish(true));
    return [...(has_guests ? [invitation] : []), list, problem, hints.label, other];
  });

/** @param {Player} player */
function describe({ kind, level, is_away, has_stand_in }) {
  if (kind === "computer") return `Computer, ${capital(level ?? "")}`;
  if (kind === "open") return "Waiting for a guest";
  if (has_stand_in) return "Away. A computer plays until they return";
  if (is_away) return "Away";
  return kind === "here" ? "On the host's device" : "On their own device";
}

/** What the host can do with a seat: a label, and the server's word for it. @type {(player: Player) => string[][]} */
function offersFor({ kind, is_away, has_stand_in }) {
  if (kind === "open") return [["Seat a computer", "computer"]];
  if (kind !== "guest" || !(is_away || has_stand_in)) return [];
  const cover = has_stand_in ? ["Wait for them", "wait"] : ["Let a computer play", "stand-in"];
  return [cover, ["Free the seat", "open"]];
}

/** Without `--lan` the link works only on this machine. @type {(answer: Answer) => HTMLElement[]} */
function invitationOf({ fragment, links = [], qr, note, error }) {
  if (!fragment) return [html("p", { class: "problem" }, error ?? "")];
  const addresses = links.length ? links : [new URL(fragment, location.href).href];
  const how = note || "Guests on this network scan the code or open the link. Late comers watch.";
  const words = html("div", { class: "stack" }, html("p", {}, how), ...addresses.map(linkField));
  return qr ? [qrCode(qr), words] : [words];
}

/** A browser lets a page copy only on this machine, so the link can be selected too. @param {string} link */
function linkField(link) {
  const field = html("input", { type: "text", readonly: "", "aria-label": "Invitation link" });
  field.value = link;
  field.addEventListener("focus", () => field.select());
  const copy = button("Copy", async () => {
    field.focus();
    await navigator.clipboard.writeText(link);
    copy.textContent = "Copied";
  });
  return html("div", { class: "row link" }, field, ...(navigator.clipboard ? [copy] : []));
}

/** @param {string[]} rows Of 0 and 1. */
function qrCode(rows) {
  const size = rows.length + 2 * QUIET_ZONE;
  const squares = rows.flatMap((row, y) =>
    [...row].map((module, x) => (module === "1" ? `M${x},${y}h1v1h-1z` : "")),
  );
  const viewBox = `${-QUIET_ZONE} ${-QUIET_ZONE} ${size} ${size}`;
  const code = svg("svg", { viewBox, role: "img", "aria-label": "QR code of the invitation" });
  code.append(svg("path", { d: squares.join("") }));
  return html("div", { class: "qr" }, code);
}
