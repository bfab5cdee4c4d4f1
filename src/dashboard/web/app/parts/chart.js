// Changes per day, stacked by class.
import { h, measured } from "../dom.js";
import { capital, counted, day, number } from "../format.js";
import { CLASSES } from "./changes.js";
import { empty, toneOf } from "./notes.js";

/** @import { Day } from "../types.js" */

const SERIES = [
  ...CLASSES.map((name) => ({
    name: capital(name),
    look: toneOf(name),
    of: (/** @type {Day} */ it) => it.applied[name],
  })),
  { name: "Not yet applied", look: "warn open", of: (/** @type {Day} */ it) => it.open },
];

/** @param {number[]} values */
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** @param {Day} it */
const total = (it) => sum(SERIES.map((series) => series.of(it)));

/** @param {number} most The next round number with a whole half. */
function ceiling(most) {
  const step = 10 ** Math.max(Math.floor(Math.log10(Math.max(most, 1))) - 1, 0);
  const tops = [4, 6, 8, 10, 12, 16, 20, 30, 40, 50, 60, 80, 100].map((it) => it * step);
  return tops.find((it) => it >= most) ?? most;
}

/** @param {Day[]} days One, or all. */
function legend(days) {
  const [only] = days.length === 1 ? days : [];
  return [
    h("strong", "", only ? day(only.day) : `${days.length} days`),
    ...SERIES.map(({ name, look, of }) =>
      h("span", "", h("i", look), `${name} `, h("b", "", number(sum(days.map(of))))),
    ),
  ];
}

/** @param {Day[]} days */
export function driftChart(days) {
  if (!days.some(total))
    return empty("No drift", `No schema changed in these ${days.length} days.`);
  const top = ceiling(Math.max(...days.map(total)));
  const readout = h("p", { class: "legend", "aria-live": "polite" }, legend(days));
  let chosen = -1;

  /** @param {number} at -1 for all. */
  function choose(at) {
    chosen = at;
    for (const [place, bar] of bars.entries()) bar.classList.toggle("chosen", place === at);
    readout.replaceChildren(...legend(at < 0 ? days : days.slice(at, at + 1)));
  }

  /** @param {Event} event */
  function step(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[/** @type {KeyboardEvent} */ (event).key];
    if (!by) return;
    event.preventDefault();
    choose(chosen < 0 ? days.length - 1 : Math.min(Math.max(chosen + by, 0), days.length - 1));
  }

  const bars = days.map((it, at) =>
    h(
      "div",
      { pointerenter: () => choose(at) },
      SERIES.map(({ look, of }) => of(it) > 0 && measured(h("i", look), "share", of(it) / top)),
    ),
  );
  const plot = h(
    "div",
    {
      class: "plot",
      tabindex: 0,
      role: "img",
      "aria-label": `${counted(sum(days.map(total)), "change")}. The arrow keys read each day.`,
      "data-key": "chart",
      keydown: step,
      pointerleave: () => choose(-1),
      blur: () => choose(-1),
    },
    bars,
  );
  const marks = [0, days.length >> 1, days.length - 1].flatMap((at) => days[at] ?? []);
  const labels = (/** @type {string} */ axis, /** @type {string[]} */ texts) =>
    h(
      "div",
      { class: axis, "aria-hidden": "true" },
      texts.map((it) => h("span", "", it)),
    );
  return h(
    "figure",
    "chart",
    labels("scale", [top, top / 2, 0].map(number)),
    plot,
    labels(
      "dates",
      marks.map((it) => day(it.day)),
    ),
    readout,
  );
}
