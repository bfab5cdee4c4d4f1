// What waits, what changed, and how the feeds and migrations are doing.
import { api } from "../api.js";
import { h } from "../dom.js";
import { bytes, cost, counted, duration, number } from "../format.js";
import { live } from "../live.js";
import { planList } from "../parts/changes.js";
import { driftChart } from "../parts/chart.js";
import { grid, tabs } from "../parts/lists.js";
import { empty, heading, panel, tile } from "../parts/notes.js";
import { recentList } from "../parts/timeline.js";
import { option } from "../places.js";
import { feedHealth } from "./feeds.js";

/** @import { Child } from "../dom.js" */
/** @import { Figures, Queue } from "../types.js" */

/** @param {Queue} queue */
function waiting({ sizes, with_impact: risky }) {
  const count = sizes.review;
  const rest = [
    count > 0 && risky === 0 && "Nothing known reads what they change.",
    risky > 0 && `${number(risky)} would affect models or views downstream.`,
    sizes.under_way > 0 && `${number(sizes.under_way)} more allowed and under way.`,
    sizes.refused > 0 && `${number(sizes.refused)} refused.`,
  ].filter(Boolean);
  const title = count
    ? `${counted(count, "plan")} ${count === 1 ? "waits" : "wait"} for review`
    : "Nothing waits for review";
  const usual = "Safe changes apply on their own. Any other will be listed here.";
  return heading(title, null, rest.join(" ") || usual);
}

/** @param {Figures} it */
function tiles(it) {
  const tried = it.migrations_applied + it.migrations_failed;
  const median = it.median_seconds_to_deploy;
  const late = it.decode_errors_after_migration + it.type_errors_after_migration;
  return h(
    "dl",
    "tiles",
    tile("Schema diffs", number(it.diffs), `${number(it.diffs_last_day)} in the last 24 h`),
    tile("Fields added", number(it.fields_added), counted(it.renames, "rename")),
    tile("Incompatible", number(it.compatibility_failures), "schema versions"),
    tile(
      "Migration success",
      tried ? `${Math.floor((it.migrations_applied / tried) * 1000) / 10}%` : "–",
      tried ? `${number(it.migrations_failed)} of ${number(tried)} failed` : "none has run",
    ),
    tile("Time to deploy", median === null ? "–" : duration(median), "median, from detection"),
    tile("Backfilled", bytes(it.backfill_bytes), `estimated cost ${cost(it.backfill_cost)}`),
    tile(
      "Errors after migration",
      number(late),
      `${number(it.decode_errors_after_migration)} decode, ${number(it.type_errors_after_migration)} type`,
    ),
  );
}

/** @param {Figures["drift"]} drift */
function busiest(drift) {
  if (drift.length === 0) return empty("None yet", "No feed has changed its fields.");
  return grid(drift, [
    [
      "Feed",
      (it) => [h("code", "", it.feed), it.account && h("span", "below", it.account)],
      "grows",
    ],
    ["24 h", (it) => number(it.diffs_last_day), "fit end"],
    ["Diffs", (it) => number(it.diffs), "fit end"],
    ["Fields", (it) => number(it.fields_added), "fit end"],
  ]);
}

function drift() {
  const spans = () =>
    tabs("Period", "days", [
      ["7", "7 days"],
      ["", "30 days"],
      ["90", "90 days"],
    ]);
  return live(
    () => api.drift(option("days") || 30),
    ({ days }) => panel("Changes per day", spans(), driftChart(days)),
  );
}

function recent() {
  const start = ["Load records with ", h("code", "", "drumlin ingest"), " or run a model."];
  return live(
    () => api.timeline({ limit: 9 }),
    ({ entries }) =>
      entries.length ? recentList(entries) : empty("Nothing has changed yet", start),
  );
}

/** @returns {Child} */
export function overviewPage() {
  const queue = () => api.queue({ limit: 5 });
  const more = (/** @type {string} */ href, /** @type {string} */ text) => h("a", { href }, text);
  const first = live(queue, ({ plans, total }) => {
    const all = more("#/review", total > plans.length ? `All ${number(total)}` : "Open the queue");
    return plans.length > 0 && panel("Most urgent", all, planList(plans, true));
  });
  const accounts = live(api.figures, (it) => busiest(it.drift.slice(0, 6)));
  return [
    live(queue, waiting),
    live(api.figures, tiles),
    h(
      "div",
      "split",
      h("div", "stack", first, drift(), panel("Feeds", more("#/feeds", "All feeds"), feedHealth())),
      h(
        "div",
        "stack",
        panel("Latest activity", more("#/tables", "By table"), recent()),
        panel("Drift by feed and account", null, accounts),
      ),
    ),
  ];
}
