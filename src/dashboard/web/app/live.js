// Parts of a page that load their own data and keep it fresh. Each has its own loading and error
// state, so a warehouse that is down blanks nothing that the state alone can show.
import { problemOf } from "./api.js";
import { fragment, h } from "./dom.js";
import { problemNote } from "./parts/notes.js";

/** @import { Child } from "./dom.js" */

const USUAL_MS = 10000;

/** @type {Map<HTMLElement, () => Promise<void>>} */
const mounted = new Map();

/** Loads the page's parts again: after an action, or when its options have changed. */
export async function refresh() {
  for (const box of mounted.keys()) if (!box.isConnected) mounted.delete(box);
  await Promise.all([...mounted.values()].map((update) => update()));
}

/**
 * Elements with the same `data-key` before and after keep the focus, and stay open.
 * @param {HTMLElement} box
 * @param {Child} content
 */
function replace(box, content) {
  const keyed = () => /** @type {HTMLElement[]} */ ([...box.querySelectorAll("[data-key]")]);
  const hadFocus = box.contains(document.activeElement);
  const focused = keyed().find((it) => it === document.activeElement)?.dataset.key;
  const open = new Set(keyed().map((it) => it.matches("[open] > summary") && it.dataset.key));
  box.replaceChildren(fragment(content));
  for (const it of keyed()) {
    if (open.has(it.dataset.key)) it.parentElement?.setAttribute("open", "");
  }
  if (!hadFocus) return;
  (keyed().find((it) => it.dataset.key === focused) ?? box).focus({ preventScroll: true });
}

/**
 * @template Data
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => Child} render Called again only when the data or the address differs.
 * @param {(data: Data) => number} [pause] Milliseconds until the next load. 0: only on refresh().
 */
export function live(load, render, pause = () => USUAL_MS) {
  const box = h(
    "div",
    { class: "live", tabindex: -1, "aria-busy": "true" },
    h("div", "skeleton", h("span", "unseen", "Loading"), h("i"), h("i"), h("i")),
  );
  let shown = "";
  let latest = 0;
  let timer = 0;

  /** @param {number} milliseconds */
  function schedule(milliseconds) {
    if (!milliseconds) return;
    timer = setTimeout(() => {
      if (!box.isConnected) mounted.delete(box);
      else if (document.hidden) schedule(1000);
      else update();
    }, milliseconds);
  }

  /** @param {unknown} error */
  function fail(error) {
    const retry = h("button", { class: "small", type: "button", click: update }, "Try again");
    const note = h("div", "failure", problemNote(problemOf(error), retry));
    box.querySelector(":scope > .failure")?.remove();
    // What was loaded before stays, under the note, since it is better than nothing.
    box.querySelector(":scope > .skeleton")?.remove();
    box.prepend(note);
    shown = "";
  }

  async function update() {
    clearTimeout(timer);
    const turn = ++latest;
    try {
      const data = await load();
      if (turn !== latest) return;
      const now = location.hash + JSON.stringify(data);
      if (now !== shown) replace(box, render(data));
      shown = now;
      schedule(pause(data));
    } catch (error) {
      if (turn !== latest) return;
      fail(error);
      schedule(USUAL_MS);
    }
    box.removeAttribute("aria-busy");
  }

  mounted.set(box, update);
  update();
  return box;
}

/** For what asks the warehouse, which polling would keep awake. */
export const once = () => 0;
