// One feed: how it runs, the plans that its parked values wait for, and its dead letters.
import { api } from "../api.js";
import { h } from "../dom.js";
import { ago, number } from "../format.js";
import { live } from "../live.js";
import { planList } from "../parts/changes.js";
import { deadLetters } from "../parts/dead_letters.js";
import { empty, heading, panel, problemNote, tile } from "../parts/notes.js";
import { tablePlace } from "../places.js";
import { feedBadge, pauseButton } from "./feeds.js";

/** @import { Feed, Queue } from "../types.js" */

const trail = () => h("a", { href: "#/feeds" }, "Feeds");

/**
 * @param {Feed} feed
 * @param {Queue} queue
 */
function status(feed, queue) {
  const source = [feed.source, feed.format, ...feed.reads].join(" · ");
  const about = [feedBadge(feed), feed.paused && ` by ${feed.paused_by} ·`, ` ${source}`];
  const tables = feed.tables.map((it) => h("a", { href: tablePlace(it) }, h("code", "", it)));
  const filled = tables.length > 0 && h("span", "chips", h("span", "quiet", "Fills"), tables);
  const waiting = queue.plans.length
    ? planList(queue.plans)
    : empty("No plan waits", "Approving a plan moves the values that then fit to their columns.");
  return [
    heading(feed.name, trail(), about, pauseButton(feed)),
    feed.problem && problemNote(feed.problem),
    h(
      "dl",
      "tiles",
      tile(
        "Rows",
        number(feed.rows),
        feed.last_batch_at ? ["last batch ", ago(feed.last_batch_at)] : "no batch yet",
      ),
      tile("Lag", feed.lag === null ? "–" : number(feed.lag), "messages not yet loaded"),
      tile("Parked values", number(feed.values_parked), "went to _extra as they came"),
      tile("Dead letters", number(feed.dead_letters), "records that could not be stored"),
    ),

    panel("Plans that its values wait for", filled, waiting),
  ];
}

/** @param {string} name */
export function feedPage(name) {
  const load = () => Promise.all([api.feeds(), api.queue({ feed: name })]);
  const letters = deadLetters({ feed: name });
  return live(load, ([{ feeds }, queue]) => {
    const feed = feeds.find((it) => it.name === name);
    if (feed) return [...status(feed, queue), letters];
    return [
      heading(name, trail(), null),
      empty("No such feed", "drumlin.toml does not declare it."),
    ];
  });
}
