/** The Rules page, with its pictures, and the strategy advice that it leads to. */

import { face, watermark } from "./cards.js";
import { openDialog } from "./dialogs.js";
import { button, html } from "./dom.js";
import { capital } from "./words.js";

/** @import {Menus, Option, Rule, Rulebook, Snapshot, Value} from "./types.js" */

const GESTURES =
  "Tap a card and then its place, or drag it there. A double tap plays a card that has one kind of place.";

/**
 * Resolves to the house rules if the host changed them, or to the id of what is to open next.
 * @type {(rulebook: Rulebook, snapshot: Snapshot, menus: Menus) => Promise<Record<string, Value> | "strategy" | "guide" | undefined>}
 */
export const showRules = (rulebook, { game, settings, keys, is_host }, menus) =>
  openDialog("Rules", (finish) => {
    const offered = menus.house_rules[game] ?? {};
    const chosen = Object.fromEntries(Object.keys(offered).map((rule) => [rule, settings[rule]]));
    const apply = button("Start a game by these rules", () => finish(chosen), "primary apply");
    apply.hidden = true;
    const groups = houseRules(offered, chosen, () => {
      apply.hidden = Object.keys(chosen).every((rule) => chosen[rule] === settings[rule]);
    });
    const links = [button("How to play well", () => finish("strategy"))];
    if (is_host && game === "cross") links.unshift(button("Guided deal", () => finish("guide")));
    const help = [...keys, ...toolbarKeys()].map(([key, use]) => [key, capital(use)]);
    return [
      html("div", { class: "row" }, ...links),
      html("ul", { class: "rules" }, ...rulebook.rules.map(illustratedRule)),
      html("p", { class: "note" }, GESTURES),
      html("h3", {}, "Words"),
      definitions(rulebook.words),
      ...(groups.length ? [html("h3", {}, "House rules"), ...groups, apply] : []),
      html("div", { class: "keys stack" }, html("h3", {}, "Keys"), definitions(help)),
    ];
  });

/** Resolves to true for the way back. @type {(rulebook: Rulebook) => Promise<boolean | undefined>} */
export const showStrategy = ({ advice }) =>
  openDialog("How to play well", (finish) => {
    const tips = advice.map(([tip, why]) => html("li", {}, html("b", {}, tip), " ", why));
    return [
      html("ol", { class: "rules advice" }, ...tips),
      html(
        "div",
        { class: "row" },
        button("Back to the rules", () => finish(true)),
      ),
    ];
  });

/** @param {Rule} rule */
function illustratedRule({ text, picture, caption }) {
  if (!picture.length) return html("li", {}, text);
  const rows = picture.map((row) => html("div", {}, ...row.map(part)));
  const drawing = html("div", { class: "picture", "aria-hidden": "true" }, ...rows);
  return html("li", {}, text, html("figure", {}, drawing, html("figcaption", {}, caption)));
}

/** A pile, an empty place or a sign. @param {string} text */
function part(text) {
  if (text.startsWith("[")) {
    const mark = text.slice(1, -1);
    return html("span", { class: "place" }, ...(mark ? [watermark(mark)] : []));
  }
  if (!/[SCHD]$/.test(text)) return html("span", {}, text);
  const cards = text.split(" ").map((card) => html("span", { class: "card" }, face(card)));
  return html("span", { class: "pile" }, ...cards);
}

/** @param {string[][]} rows */
const definitions = (rows) =>
  html("dl", {}, ...rows.flatMap(([term, text]) => [html("dt", {}, term), html("dd", {}, text)]));

const toolbarKeys = () =>
  [...document.querySelectorAll("nav button:not([hidden])")].map((button) => [
    button.getAttribute("aria-keyshortcuts") ?? "",
    button.querySelector("small, b")?.textContent?.trim() ?? "",
  ]);

/**
 * A group of radio buttons for each rule, which write to `chosen`.
 * @type {(offered: Record<string, Option[]>, chosen: Record<string, Value>, onChange?: () => void) => HTMLElement[]}
 */
export const houseRules = (offered, chosen, onChange) =>
  Object.entries(offered).map(([rule, options]) => {
    const current = chosen[rule];
    const isListed = options.some(({ value }) => value === current);
    const own = isListed
      ? []
      : [{ value: current, label: rule === "match" ? `to ${current} points` : `${current}` }];
    const labels = [...options, ...own].map(({ value, label }) => {
      const input = html("input", { type: "radio", name: rule, value: String(value) });
      input.checked = value === current;
      input.addEventListener("change", () => {
        chosen[rule] = value;
        onChange?.();
      });
      return html("label", {}, input, capital(label));
    });
    return html("fieldset", {}, html("legend", {}, capital(rule.replaceAll("_", " "))), ...labels);
  });
