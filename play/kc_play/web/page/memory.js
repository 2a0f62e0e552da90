/** What the browser remembers between visits. Where site data is blocked, that is nothing. */

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

/** Returns whether it could. @type {(name: string, value: string) => boolean} */
export function remember(name, value) {
  try {
    localStorage.setItem(name, value);
    return true;
  } catch {
    return false;
  }
}
