/** Building elements. Text only ever goes in as text, never as markup. */

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  setAttributes(element, attributes);
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes: Record<string, string>) => SVGElement} */
export function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  setAttributes(element, attributes);
  return element;
}

/** @type {(element: Element, attributes: Record<string, string>) => void} */
export function setAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
}

/** @type {(label: string, onClick: () => void, kind?: string) => HTMLButtonElement} */
export function button(label, onClick, kind = "") {
  const element = html("button", { type: "button", class: `button ${kind}` }, label);
  element.addEventListener("click", onClick);
  return element;
}

/** @param {string} text */
export function checkbox(text) {
  const input = html("input", { type: "checkbox" });
  return { input, label: html("label", {}, input, text) };
}

/** Greys a button out. Unlike `disabled`, this leaves it the keyboard's focus. */
export const enable = (/** @type {Element} */ element, /** @type {boolean} */ isEnabled) =>
  element.setAttribute("aria-disabled", String(!isEnabled));

export const prefersStillness = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export const isDialogOpen = () => Boolean(document.querySelector("dialog[open]"));
