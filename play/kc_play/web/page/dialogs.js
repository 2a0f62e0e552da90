/** Dialogs. One is open at a time, and each resolves to what was chosen in it. */

import { button, html } from "./dom.js";

/** @import {Answer, Option, Value} from "./types.js" */

const MENU_WIDTH = 400;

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
export const choose = (title, options, current, anchor) =>
  openDialog(title, (finish) => [optionList(options, current, finish)], anchor);

/**
 * A button for each option, which the arrow keys go over. `extras` gives more to show on one.
 * @template {Option} Each
 * @param {Each[]} options
 * @param {Value | null | undefined} current
 * @param {(value: Value) => void} onChoice
 * @param {(option: Each) => Node[]} [extras]
 */
export function optionList(options, current, onChoice, extras = () => []) {
  const items = options.map((option) => {
    const { value, label, note } = option;
    const item = button("", () => onChoice(value), "option");
    item.append(html("b", {}, label), ...(note ? [" ", html("span", {}, note)] : []));
    item.append(...extras(option));
    item.setAttribute("aria-pressed", String(value === current));
    item.autofocus = value === current;
    return item;
  });
  const list = html("div", { class: "options" }, ...items);
  list.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const all = [...(list.closest("dialog") ?? list).querySelectorAll("button.option")];
    const next = all.at((all.indexOf(/** @type {Element} */ (event.target)) + step) % all.length);
    if (next instanceof HTMLElement) next.focus();
  });
  return list;
}

/**
 * A form that stays open, with the reason, if the server refuses it.
 * @type {(fields: Node[], label: string, send: () => Promise<Answer>, done: () => void) => HTMLElement}
 */
export function form(fields, label, send, done) {
  const problem = html("p", { class: "problem", role: "alert" });
  const submit = html("button", { type: "submit", class: "button primary apply" }, label);
  const element = html("form", { class: "stack" }, ...fields, problem, submit);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    const { error } = await send();
    problem.textContent = error ?? "";
    if (error) problem.scrollIntoView({ block: "center" });
    else done();
  });
  return element;
}
