/**
 * Decides which presses count, before any other listener hears of them.
 *
 * A tap, click or key counts once, and only against the position that was on the screen when it
 * began. So a held key does not repeat, the second half of a double press does not land on what the
 * first half brought up, and nothing is kept for later while a move is on its way to the server.
 * Only a card that the first tap picked takes the second.
 */

/**
 * @typedef {object} Press
 * @property {number} time
 * @property {Element} control The button that it presses, or else the element under it.
 * @property {number} position Which position was on the screen.
 * @property {boolean} isVoid
 * @property {boolean} [isDouble] Whether it is the second tap on a card that such a tap plays.
 * @property {boolean} isEarly Whether it came before the player could have seen the last move.
 * @property {string} [key]
 * @property {{x: number, y: number, box: DOMRect}} [point] With the box that its control had.
 */

const DOUBLE_TAP_MS = 500;
const DOUBLE_KEY_MS = 350;
const DOUBLE_TAP_PX = 24;
/** Everything that acts on the position. */
const TABLE = "#stage, #end, #undo, #hint, #next, #uncover, #play-on";
const FIELD = "input[type=text], select";
const MOVING_KEY = /^(Arrow|Page|Tab$|Home$|End$|Shift$)/;

let position = 0;
let isBusy = false;
/** @type {Press | null} */
let latest = null;
/** The press whose click is still to come. @type {Press | null} */
let unfinished = null;

/** Presses that are under way no longer count against the table. */
export function positionChanged() {
  position += 1;
}

/** While the table is busy it takes no presses, and shows it. @param {boolean} busy */
export function setBusy(busy) {
  isBusy = busy;
  document.body.classList.toggle("busy", busy);
  document.querySelector("#stage")?.setAttribute("aria-busy", String(busy));
}

export const isTableBusy = () => isBusy;

export const isDoubleTap = () => Boolean(latest?.isDouble);

/** The next press is meant to follow at once, as Enter on a pile follows Enter on a card. */
export function expectAnotherPress() {
  latest = null;
}

/**
 * @param {(event: KeyboardEvent) => Element | undefined} shortcutOf The button that a key stands for.
 * @param {() => void} onEarly Called for a press that is dropped because the table was busy.
 */
export function filterPresses(shortcutOf, onEarly) {
  /** @type {(event: Event, control: Element, how: {key?: string, point?: Press["point"]}) => void} */
  function begin(event, control, how) {
    const [before, time] = [latest, event.timeStamp];
    const isSoon = before && time - before.time < (how.key ? DOUBLE_KEY_MS : DOUBLE_TAP_MS);
    // The rest of a quick run of taps was meant for cards that never came.
    const isEarly = Boolean(control.closest(TABLE) && (isBusy || (isSoon && before.isEarly)));
    const press = { ...how, time, control, position, isEarly, isVoid: isEarly };
    if (isSoon && repeats(press, before)) {
      const isStill = !(isEarly || before.isVoid) && before.position === position;
      const isDouble =
        isStill && how.point && control === before.control && control.matches(".quick");
      Object.assign(press, isDouble ? { isDouble } : { isVoid: true, isEarly: before.isEarly });
    }
    latest = unfinished = press;
    if (press.isEarly) onEarly();
    if (press.isVoid) swallow(event);
  }

  /** @type {<Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void) => void} */
  const first = (type, listener) => addEventListener(type, listener, { capture: true });

  first("pointerdown", (event) => {
    const control = controlOf(event);
    if (!event.isPrimary || event.button || control.matches(FIELD)) return;
    const box = control.matches("a, button, label")
      ? control.getBoundingClientRect()
      : new DOMRect();
    begin(event, control, { point: { x: event.clientX, y: event.clientY, box } });
  });
  // A void press must not take the focus either.
  first("mousedown", (event) => unfinished?.point && unfinished.isVoid && event.preventDefault());

  first("keydown", (event) => {
    const { key, ctrlKey, metaKey, altKey } = event;
    const [shortcut, control] = [shortcutOf(event), controlOf(event)];
    const isPress = shortcut || ["Enter", " ", "Escape"].includes(key);
    const isTyping = control.matches(FIELD) && key !== "Enter";
    if (!isPress || isTyping || MOVING_KEY.test(key) || ctrlKey || metaKey || altKey) latest = null;
    else if (event.repeat) swallow(event);
    else begin(event, shortcut ?? control, { key });
  });
  // Space clicks when it is let go. A click after that is a screen reader's, with no press.
  first("keyup", () => {
    const press = unfinished;
    setTimeout(() => {
      if (unfinished === press && press?.key) unfinished = null;
    });
  });

  first("click", (event) => {
    const press = Boolean(unfinished?.point) === event.detail > 0 ? unfinished : null;
    if (press?.point) unfinished = null;
    const isLate = isBusy || (press && press.position !== position);
    if (press?.isVoid || (isLate && controlOf(event).closest(TABLE))) swallow(event);
  });
}

/** Whether a press is the second half of a double one. Undo and the like may be pressed quickly. */
function repeats(/** @type {Press} */ press, /** @type {Press} */ before) {
  if (press.control === before.control && press.control.hasAttribute("data-repeats")) return false;
  if (!press.point || !before.point) return press.key === before.key;
  const [{ x, y }, { box }] = [press.point, before.point];
  const isOnTheSameControl = x > box.left && x < box.right && y > box.top && y < box.bottom;
  return isOnTheSameControl || Math.hypot(x - before.point.x, y - before.point.y) < DOUBLE_TAP_PX;
}

/** @param {Event} event */
function controlOf({ target }) {
  const element = target instanceof Element ? target : document.body;
  return element.closest("a, button, label, input, select") ?? element;
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}
