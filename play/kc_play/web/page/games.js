/** Your games: every table that is kept, to resume, review or delete. */

import { addressWith } from "./address.js";
import { openDialog } from "./dialogs.js";
import { button, html } from "./dom.js";
import { notify } from "./panels.js";
import { insist } from "./server.js";
import { capital } from "./words.js";

/** @import {Game} from "./game.js" */
/** @import {Listing} from "./types.js" */

/** @typedef {{id: string, isForReview: boolean}} Chosen */

const PAGE = 30;
const STATES = ["under way", "finished", "not started"];

/** @type {(game: Game) => Promise<Chosen | undefined>} */
export const showGames = (game) =>
  openDialog("Your games", (finish, signal) => {
    const list = html("div", { class: "stack" }, html("p", {}, "Looking…"));
    const problem = html("p", { class: "problem", role: "alert" });
    let limit = PAGE;

    /** `focused` is the row that is to have the focus afterwards. @param {number} focused */
    async function load(focused) {
      const answer = await insist("GET", `tables?limit=${limit}`, { signal });
      const { tables = [], total = 0, notices = [] } = answer;
      notices.forEach(notify);
      if (answer.error) problem.textContent = answer.error;
      const sections = STATES.flatMap((state) => {
        const rows = tables.filter((listing) => listing.state === state).map(row);
        return rows.length ? [html("h3", {}, capital(state)), html("ul", {}, ...rows)] : [];
      });
      const more = button("Show older games", () => {
        limit += PAGE;
        load(tables.length);
      });
      list.replaceChildren(...sections, ...(total > tables.length ? [more] : []));
      const links = list.querySelectorAll("a");
      links[Math.min(focused, links.length - 1)]?.focus({ preventScroll: true });
    }

    /** @param {Listing} listing */
    function row(listing) {
      const { id, title, state } = listing;
      const link = linkTo(listing, () => finish({ id, isForReview: false }));
      if (id === game.snapshot.id) link.setAttribute("aria-current", "true");
      const review = button("Review", () => finish({ id, isForReview: true }), "small");
      const remove = button("Delete", confirm, "small");
      review.setAttribute("aria-label", `Review ${title}`);
      remove.setAttribute("aria-label", `Delete ${title}`);
      const parts = [link, ...(state === "finished" ? [review] : []), remove];
      const item = html("li", { class: "listing", "data-id": id }, ...parts);

      function confirm() {
        const keep = button("Keep", restore, "small");
        const question = html("p", {}, "Delete ", html("bdi", {}, title), " for good?");
        item.replaceChildren(question, button("Delete", destroy, "small danger"), keep);
        keep.focus();
      }
      function restore() {
        item.replaceChildren(...parts);
        remove.focus();
      }
      async function destroy() {
        const place = [...list.querySelectorAll("li")].indexOf(item);
        problem.textContent = (await game.delete(id)).error ?? "";
        await load(place);
      }
      return item;
    }

    load(0);
    return [problem, list];
  });

/** A real link, so that a game can be bookmarked or opened in another tab. @type {(listing: Listing, open: () => void) => HTMLElement} */
function linkTo({ id, title, detail, is_practice, updated }, open) {
  const badge = is_practice ? [" ", html("b", { class: "badge" }, "Practice")] : [];
  const link = html(
    "a",
    { href: addressWith({ table: id }) },
    html("b", {}, html("bdi", {}, title), ...badge),
    html(
      "span",
      {},
      html("bdi", {}, detail),
      " · ",
      html("time", {}, when(new Date(updated * 1000))),
    ),
  );
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    open();
  });
  return link;
}

/** @param {Date} date */
const when = (date) =>
  date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString([], { timeStyle: "short" })
    : date.toLocaleDateString([], { dateStyle: "medium" });
