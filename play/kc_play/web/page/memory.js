/** What the browser remembers between visits. Where site data is blocked, it lasts for one. */

/** @type {Map<string, string>} */
const visit = new Map();

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(name) ?? visit.get(name);
  } catch {
    return visit.get(name);
  }
}

/** @type {(name: string, value: string) => void} */
export function remember(name, value) {
  visit.set(name, value);
  try {
    localStorage.setItem(name, value);
  } catch {
    // `visit` has it.
  }
}
