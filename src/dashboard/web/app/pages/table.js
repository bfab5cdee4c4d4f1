// One table: what waits, its timeline with rollback, and the versions of its schema.
import { api, mayAct } from "../api.js";
import { h } from "../dom.js";
import { ago, counted, spaced } from "../format.js";
import { live } from "../live.js";
import { planList } from "../parts/changes.js";
import { rollbackButton } from "../parts/decisions.js";
import { grid, olderPager, tabs } from "../parts/lists.js";
import { badge, empty, heading, panel } from "../parts/notes.js";
import { subject, tableTimeline } from "../parts/timeline.js";
import { option } from "../places.js";

/** @import { Child } from "../dom.js" */
/** @import { Entry, TableDetail, Version } from "../types.js" */

const FIELDS_SHOWN = 6;

/** @param {Version} version */
function fieldChanges({ changes, version }) {
  if (changes.length === 0) return h("span", "quiet", version === 1 ? "The first" : "No field");
  const lines = changes.slice(0, FIELDS_SHOWN).map(({ kind, field, from, to }) => {
    const types = [from, to].filter(Boolean).join(" → ");
    return h(
      "div",
      "",
      h("code", "", field),
      h("span", "quiet", ` ${spaced(kind)}${types && ": "}${types}`),
    );
  });
  const more = changes.length - FIELDS_SHOWN;
  return [lines, more > 0 && h("span", "quiet", `and ${counted(more, "more change")}`)];
}

/** @param {Version[]} rows */
function versionList(rows) {
  return grid(rows, [
    ["Version", (it) => it.version, "fit"],
    ["Changes", fieldChanges, "grows"],
    ["Seen at", (it) => h("span", "clamped", it.source), "grows quiet optional"],
    ["Status", (it) => badge(it.status), "fit"],
    ["When", (it) => ago(it.recorded_at), "fit end quiet"],
  ]);
}

/** @param {Entry[]} entries */
function timeline(entries) {
  if (entries.length === 0)
    return empty("Nothing has happened yet", "Its first plan will show here.");
  return tableTimeline(
    entries,
    (it) =>
      it.can_roll_back && it.plan && mayAct() && rollbackButton(it.plan, subject(it), "small"),
  );
}

/**
 * @param {TableDetail} detail
 * @param {Child} content
 * @param {number | null} next
 */
function frame({ table, changes, open, subjects }, content, next) {
  /** @type {[string, string][]} */
  const schemas = subjects.map((it) => [
    `subject:${it}`,
    subjects.length > 1 ? `Versions of ${it}` : "Schema versions",
  ]);
  const views = tabs("View", "view", [
    ["", "Changes"],
    ["all", "With loads and rehearsals"],
    ...schemas,
  ]);
  return [
    heading(table, h("a", { href: "#/tables" }, "Tables"), `${counted(changes, "change")} applied`),
    open.length > 0 && panel("Open plans", null, planList(open)),
    panel("Timeline", views, content, olderPager(next)),
  ];
}

/** @param {string} table */
export function tablePage(table) {
  const load = () => {
    const [, schema] = option("view").match(/^subject:(.*)/s) ?? [];
    const [all, before] = [option("view") === "all", option("before")];
    const part = schema ? api.versions(schema, { before }) : api.timeline({ table, all, before });
    return Promise.all([api.table(table), part]);
  };
  return live(load, ([detail, part]) =>
    frame(
      detail,
      "versions" in part ? versionList(part.versions) : timeline(part.entries),
      part.next,
    ),
  );
}
