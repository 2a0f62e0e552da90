/** Dialogs. One is open at a time, and each resolves to what was chosen in it. */

import { button, html } from "./dom.js";

/** @import {Option, Value} from "./types.js" */

const MENU_WIDTH = 340;

/**
 * @template Result
 * @param {string} title
 * @param {(finish: (result: Result) => void, closed: AbortSignal) => Node[]} content
 * @param {HTMLElement} [anchor] The button that it hangs from.
 * @returns {Promise<Result | undefined>}
 */
export function openDialog(title, content, anchor) {
  const dialog = html("dialog", { "aria-labelledby": "dialog-title", class: anchor ? "menu" : "" });
  const closing = new AbortController();
  return new Promise((resolve) => {
    /** @param {Result} [result] */
    function finish(result) {
      closing.abort();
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
    dialog.append(html("div", { class: "sheet" }, heading, ...content(finish, closing.signal)));
    dialog.addEventListener("close", () => finish());
    // Selecting text in a field may end on the backdrop, and that must not close it.
    let beganOutside = false;
    dialog.addEventListener("pointerdown", ({ target }) => {
      beganOutside = target === dialog;
    });
    dialog.addEventListener("click", ({ target }) => beganOutside && target === dialog && finish());
    if (anchor) {
      const { left, bottom } = anchor.getBoundingClientRect();
      dialog.style.setProperty("--left", `${Math.min(left, innerWidth - MENU_WIDTH - 8)}px`);
      dialog.style.setProperty("--top", `${bottom + 4}px`);
    }
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** @type {(title: string, options: Option[], current?: Value | null, anchor?: HTMLElement) => Promise<Value | undefined>} */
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
  return openDialog(title, content, anchor);
}
