// The open plans, by whom they wait for.
import { api } from "../api.js";
import { h } from "../dom.js";
import { number } from "../format.js";
import { live } from "../live.js";
import { planList } from "../parts/changes.js";
import { pageRequest, pager, searchBox, tabs } from "../parts/lists.js";
import { empty, heading } from "../parts/notes.js";
import { option } from "../places.js";

/** @import { Queue } from "../types.js" */

function nothing() {
  if (option("search")) return empty("No plan matches", "Search by table, column, feed or id.");
  if (option("lane") === "refused") {
    return empty("Nothing is refused", "Plans that policy forbids are listed here, with the rule.");
  }
  if (option("lane") === "under_way") {
    return empty("Nothing is under way", "Allowed plans wait here for their window or their run.");
  }
  return empty(
    "Nothing waits for review",
    "A rename, a removal or another type will wait here, while its feed keeps loading.",
  );
}

/** @param {Queue} queue */
function list({ sizes, plans, total }) {
  const title = (/** @type {string} */ text, /** @type {number} */ size) => [
    text,
    h("span", "count", number(size)),
  ];
  const lanes = tabs("Plans", "lane", [
    ["", title("For review", sizes.review)],
    ["under_way", title("Under way", sizes.under_way)],
    ["refused", title("Refused", sizes.refused)],
  ]);
  const rows = plans.length > 0 ? planList(plans) : nothing();
  return h("section", "panel", h("header", "", lanes), rows, pager(total));
}

export function queuePage() {
  const order = "Failed plans first, then those that affect the most, then the riskiest.";
  return [
    heading("Review", null, order, searchBox("Search plans")),
    live(() => api.queue({ ...pageRequest(), lane: option("lane") }), list),
  ];
}
