// A table's columns before and after a plan, side by side.
import { h } from "../dom.js";
import { bytes, capital, counted } from "../format.js";
import { badge, problemNote, toneOf } from "./notes.js";

/** @import { ColumnDiff, ColumnPair, ShownColumn } from "../types.js" */

/** Unchanged columns are folded away when they are further than this from a change. */
const CONTEXT = 2;

/**
 * @param {ShownColumn | null} column
 * @param {ShownColumn | null} other
 * @param {"del" | "ins"} tag Marks what differs.
 */
function side(column, other, tag) {
  if (!column) return h("td", { colspan: 2, class: "absent" }, h("span", "unseen", "No column"));
  const part = (/** @type {string} */ text, /** @type {boolean} */ same) =>
    text && h("code", "", same ? text : h(tag, "", text));
  return [
    h("td", "name", part(column.name, column.name === other?.name)),
    h(
      "td",
      "type",
      part(column.type, column.type === other?.type),
      column.required && [" ", part("NOT NULL", other?.required === true)],
    ),
  ];
}

/** @param {ColumnPair} pair */
function rows(pair) {
  const tone = pair.class ? `changed ${toneOf(pair.class)}` : "";
  const notes = pair.reasons.map(capital);
  if (pair.kept_as) notes.push(`The old column stays, as ${pair.kept_as}`);
  const why = notes.length > 0 && [pair.class && badge(pair.class), " ", `${notes.join(". ")}.`];
  return [
    h("tr", tone, side(pair.before, pair.after, "del"), side(pair.after, pair.before, "ins")),
    ...(why ? [h("tr", `${tone} why`, h("td", { colspan: 4 }, why))] : []),
  ];
}

/** @param {ColumnPair[]} pairs */
function fold(pairs) {
  if (pairs.length <= CONTEXT) return pairs.flatMap(rows);
  const click = () => {
    const body = row.closest("table");
    row.replaceWith(...pairs.flatMap(rows));
    body?.focus({ preventScroll: true });
  };
  const title = `Show ${counted(pairs.length, "unchanged column")}`;
  const button = h("button", { class: "plain small", type: "button", click }, title);
  const row = h("tr", "fold", h("td", { colspan: 4 }, button));
  return [row];
}

/** @param {ColumnDiff} diff */
export function columnDiff({ columns, problem, rows: rowCount, bytes: size }) {
  const body = [];
  /** @type {ColumnPair[]} */
  let far = [];
  for (const [at, pair] of columns.entries()) {
    if (columns.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).some((it) => it.class)) {
      body.push(...fold(far), ...rows(pair));
      far = [];
    } else {
      far.push(pair);
    }
  }
  body.push(...fold(far));
  const estimates = [rowCount && counted(rowCount, "row"), size && bytes(size)].filter(Boolean);
  const head = h(
    "tr",
    "",
    h("th", { colspan: 2, scope: "colgroup" }, ["Before", ...estimates].join(" · ")),
    h("th", { colspan: 2, scope: "colgroup" }, "After"),
  );
  const message = `The warehouse gave no answer, so only the changed columns are shown: ${problem?.message}`;
  return [
    problem && problemNote({ ...problem, message, severity: "warning" }),
    columns.length > 0 &&
      h("table", { class: "diff", tabindex: -1 }, h("thead", "", head), h("tbody", "", body)),
  ];
}
