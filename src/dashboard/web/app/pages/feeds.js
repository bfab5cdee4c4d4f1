// The project's feeds, and the dead letters of all loads.
import { api, mayAct } from "../api.js";
import { h } from "../dom.js";
import { ago, capital, number } from "../format.js";
import { live } from "../live.js";
import { deadLetters } from "../parts/dead_letters.js";
import { actionButton, toast } from "../parts/dialog.js";
import { grid, rowLink } from "../parts/lists.js";
import { badge, empty, heading } from "../parts/notes.js";
import { feedPlace } from "../places.js";

/** @import { Feed } from "../types.js" */

/** @param {Feed} feed */
export function feedBadge({ paused, problem, running, source }) {
  if (paused) return badge("paused", "warn");
  if (problem) return badge("failing", "bad");
  if (source === "http") return badge("listening", "good");
  return running ? badge("running", "good") : badge("idle");
}

/**
 * @param {Feed} feed
 * @param {string} [look]
 */
export function pauseButton({ name, paused }, look) {
  if (!mayAct()) return null;
  const verb = paused ? "Resume" : "Pause";
  const attributes = { class: look, "data-key": `pause ${name}`, "aria-label": `${verb} ${name}` };
  return actionButton(verb, attributes, async () => {
    await api.setPaused(name, !paused);
    toast(`${verb}d ${name}`);
  });
}

/**
 * @param {number | null} count
 * @param {string} [tone] For more than none.
 */
function amount(count, tone = "") {
  if (!count) return h("span", "quiet", count === null ? "–" : "0");
  return h("span", tone && `${tone} toned`, number(count));
}

/**
 * @param {Feed[]} feeds
 * @param {boolean} brief For a narrow place.
 */
function feedList(feeds, brief) {
  if (feeds.length === 0) {
    const [section, file] = ["[feed.NAME]", "drumlin.toml"].map((it) => h("code", "", it));
    return empty("No feeds are declared", "Add a ", section, " to ", file, ", and restart.");
  }
  const route = (/** @type {Feed} */ it) =>
    it.problem ? capital(it.problem.message) : `${it.source} · ${it.format} → ${it.table}`;
  /** @type {Parameters<typeof grid<Feed>>[1]} */
  const columns = [
    ["State", feedBadge, "fit"],
    [
      "Feed",
      (it) => [
        rowLink(feedPlace(it.name), it.name),
        !brief && h("span", "below clamped", route(it)),
      ],
      "grows",
    ],
    ["Lag", (it) => amount(it.lag), "fit end"],
    ["Parked", (it) => amount(it.values_parked, "warn"), "fit end"],
    ["Dead letters", (it) => amount(it.dead_letters, "bad"), "fit end"],
    [
      "Last batch",
      (it) => (it.last_batch_at ? ago(it.last_batch_at) : "–"),
      "fit end quiet optional",
    ],
  ];
  if (!brief) columns.splice(2, 0, ["Rows", (it) => amount(it.rows), "fit end optional"]);
  if (!brief && mayAct()) columns.push(["Action", (it) => pauseButton(it, "small"), "fit end"]);
  return grid(feeds, columns);
}

/** The few feeds that most need attention. */
export function feedHealth() {
  const trouble = (/** @type {Feed} */ it) =>
    (it.problem ? 4 : 0) + (it.paused ? 2 : 0) + (it.dead_letters ? 1 : 0);
  return live(api.feeds, ({ feeds }) => {
    const worst = feeds.toSorted((a, b) => trouble(b) - trouble(a) || (b.lag ?? 0) - (a.lag ?? 0));
    return feedList(worst.slice(0, 5), true);
  });
}

export function feedsPage() {
  const terms = "Lag is the messages not yet loaded. Parked values went to their row's _extra.";
  return [
    heading("Feeds", null, terms),
    live(api.feeds, ({ feeds }) => h("section", "panel", feedList(feeds, false))),
    deadLetters({}),
  ];
}
