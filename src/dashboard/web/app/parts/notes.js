// Panels, badges, and what stands in for content that is missing.
import { h } from "../dom.js";
import { capital, spaced } from "../format.js";

/** @import { Child } from "../dom.js" */
/** @import { Problem } from "../types.js" */
/** @typedef {"good" | "info" | "warn" | "bad" | "odd" | "plain"} Tone */

/** @type {Record<string, Tone>} */
const TONES = {
  additive: "good",
  widening: "info",
  breaking: "bad",
  complex: "odd",
  applied: "good",
  deployed: "good",
  approved: "info",
  running: "info",
  waiting: "warn",
  undoing: "warn",
  rolled_back: "warn",
  manual_ddl: "warn",
  incompatible: "warn",
  failed: "bad",
  undo_failed: "bad",
  refused: "bad",
};

/** @param {string} word A class of change, a status or an event. */
export const toneOf = (word) => TONES[word] ?? "plain";

/**
 * @param {string} word
 * @param {Tone} [tone]
 */
export const badge = (word, tone = toneOf(word)) =>
  h("span", `badge ${tone}`, capital(spaced(word)));

/**
 * @param {Child} title
 * @param {Child} beside What goes at the other end of the heading.
 * @param {Child[]} content
 */
export function panel(title, beside, ...content) {
  return h("section", "panel", h("header", "", h("h2", "", title), beside), ...content);
}

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export const empty = (title, ...advice) =>
  h("div", "empty", h("strong", "", title), h("p", "", ...advice));

/** @param {string} text From Drumlin, which puts commands between backticks. */
function withCommands(text) {
  return text.split("`").map((part, at) => (at % 2 ? h("code", "", part) : part));
}

/**
 * @param {Problem} problem
 * @param {Child} [action]
 */
export function problemNote(problem, action) {
  return h(
    "div",
    `note ${problem.severity === "warning" ? "warn" : "bad"}`,
    h(
      "div",
      "",
      h("p", "", capital(problem.message)),
      problem.evidence && h("p", "", h("code", "", problem.evidence)),
      problem.next_step && h("p", "quiet", withCommands(capital(problem.next_step))),
      problem.code && h("p", "quiet", h("code", "", problem.code)),
    ),
    action,
  );
}

/** @param {([string, Child] | false | null | undefined)[]} pairs */
export function facts(pairs) {
  return h(
    "dl",
    "facts",
    pairs.map((pair) => pair && h("div", "", h("dt", "", pair[0]), h("dd", "", pair[1]))),
  );
}

/**
 * @param {string} key Unique on the page, so that it stays open when the page is drawn again.
 * @param {Child} summary
 * @param {Child[]} content
 */
export const folded = (key, summary, ...content) =>
  h("details", "", h("summary", { "data-key": key }, summary), ...content);

/**
 * @param {string} title
 * @param {Child} above
 * @param {Child} below
 * @param {Child} [beside]
 */
export function heading(title, above, below, beside) {
  document.title = `${title} · Drumlin`;
  return h(
    "header",
    "heading",
    h("div", "", above && h("p", "trail", above), h("h1", "", title), h("p", "quiet", below)),
    beside,
  );
}

/**
 * @param {string} title
 * @param {string} value
 * @param {Child} detail
 */
export function tile(title, value, detail) {
  return h("div", "", h("dt", "", title), h("dd", "value", value), h("dd", "quiet", detail));
}
