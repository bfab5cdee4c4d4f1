// Every table that Drumlin has changed, loaded or planned for.
import { api } from "../api.js";
import { h } from "../dom.js";
import { ago, counted, number } from "../format.js";
import { live } from "../live.js";
import { grid, pageRequest, pager, rowLink, searchBox, tabs } from "../parts/lists.js";
import { badge, empty, heading, panel } from "../parts/notes.js";
import { subject, verb } from "../parts/timeline.js";
import { option, tablePlace } from "../places.js";

/** @import { ListedTable } from "../types.js" */

function nothing() {
  if (option("search")) return empty("No table matches", "Each word must be part of its name.");
  const command = h("code", "", "drumlin ingest FILE --table T");
  return empty("No tables yet", "A table is listed once a feed or a model fills it. Try ", command);
}

/** @param {ListedTable} table */
function latest({ last }) {
  if (!last) return h("span", "quiet", "–");
  return h("span", "clamped", h("span", "quiet", `${verb(last)} · `), subject(last));
}

/** @param {{total: number, tables: ListedTable[]}} found */
function list({ total, tables }) {
  const orders = tabs("Order", "order", [
    ["", "Recent"],
    ["changes", "Most changed"],
    ["name", "Name"],
  ]);
  const rows = grid(tables, [
    ["Table", (it) => rowLink(tablePlace(it.table), h("code", "", it.table)), "grows"],
    ["Review", (it) => it.for_review > 0 && badge(`${it.for_review} waiting`, "warn"), "fit"],
    ["Latest", latest, "grows optional"],
    ["When", (it) => it.last && ago(it.last.at), "fit end quiet"],
    ["Changes", (it) => number(it.changes), "fit end"],
  ]);
  return panel(counted(total, "table"), orders, tables.length ? rows : nothing(), pager(total));
}

export function tablesPage() {
  const scope = "Those that Drumlin has changed, loaded or planned for.";
  return [
    heading("Tables", null, scope, searchBox("Search tables")),
    live(() => api.tables({ ...pageRequest(), order: option("order") }), list),
  ];
}
