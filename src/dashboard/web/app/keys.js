// Keyboard shortcuts. Each only reaches a control that Tab reaches too.
import { h } from "./dom.js";
import { openDialog } from "./parts/dialog.js";

/** @type {Record<string, string>} */
const PLACES = { o: "#/", r: "#/review", t: "#/tables", f: "#/feeds" };

const HELP = [
  ["g o", "Overview"],
  ["g r", "Review queue"],
  ["g t", "Tables"],
  ["g f", "Feeds"],
  ["/", "Search the list, or else the tables"],
  ["j k", "Next and previous row"],
  ["a", "Approve the plan, after asking"],
  ["r", "Reject the plan, after asking"],
  ["n", "Next plan in the queue"],
  ["Ctrl Enter", "Confirm"],
  ["?", "This list"],
];

const enabled = () => localStorage.getItem("keys") !== "off";

export function showKeys() {
  const box = h("input", { type: "checkbox", checked: enabled() });
  box.addEventListener("change", () => localStorage.setItem("keys", box.checked ? "on" : "off"));
  const rows = HELP.map(([keys = "", meaning]) => {
    const caps = keys.split(" ").map((it) => h("kbd", "", it));
    return h("div", "", h("dt", "", caps), h("dd", "", meaning));
  });
  openDialog("Keyboard", [h("dl", "keys", rows), h("label", "", box, " Use single-key shortcuts")]);
}

/** @param {number} by */
function move(by) {
  const stops = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".row-link, .stop")]);
  const at = stops.indexOf(/** @type {HTMLElement} */ (document.activeElement));
  stops[at < 0 ? 0 : at + by]?.focus();
}

/** @param {string} selector */
const inPage = (selector) =>
  /** @type {HTMLElement | null} */ (document.querySelector(`main ${selector}`));

function search() {
  const focus = () => inPage("[type=search]")?.focus();
  if (inPage("[type=search]")) return focus();
  addEventListener("hashchange", focus, { once: true });
  location.hash = "#/tables";
}

/**
 * @param {string} key
 * @param {string} previous
 * @returns {(() => unknown) | null}
 */
function command(key, previous) {
  if (previous === "g") {
    const place = PLACES[key];
    return place ? () => location.assign(place) : null;
  }
  if (key === "j" || key === "k") return () => move(key === "j" ? 1 : -1);
  if (key === "/") return search;
  if (key === "?") return showKeys;
  const control = inPage(`[aria-keyshortcuts="${CSS.escape(key)}"]`);
  return control && (() => control.click());
}

export function listenForKeys() {
  let previous = "";
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open]")) return;
    if (event.target instanceof HTMLInputElement) {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      move(1);
      return;
    }
    const run = enabled() && command(event.key, previous);
    previous = event.key;
    if (!run) return;
    event.preventDefault();
    run();
  });
}
