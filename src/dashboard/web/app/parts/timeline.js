// Entries of the ledger, newest first.
import { h } from "../dom.js";
import { ago, bytes, capital, cost, counted, duration, spaced } from "../format.js";
import { planPlace, tablePlace } from "../places.js";
import { headline, riskiest } from "./changes.js";
import { sqlBlock } from "./code.js";
import { rowLink } from "./lists.js";
import { badge, folded, toneOf } from "./notes.js";

/** @import { Child } from "../dom.js" */
/** @import { Check, Entry } from "../types.js" */

/** @param {Pick<Entry, "event">} entry */
export const verb = ({ event }) =>
  event === "manual_ddl" ? "Changed by hand" : capital(spaced(event));

/** @param {Pick<Entry, "event" | "why" | "changes">} entry */
export function subject(entry) {
  const [gist = ""] = entry.why.split(": ");
  return headline(entry.changes) || capital(gist) || verb(entry);
}

/** @param {Check[]} checks */
export function checkList(checks) {
  const items = checks.map(({ name, passed, detail }) =>
    h(
      "li",
      "",
      h(
        "span",
        {
          class: `mark ${passed ? "good" : "bad"}`,
          role: "img",
          "aria-label": passed ? "Passed" : "Failed",
        },
        passed ? "✓" : "✕",
      ),
      h("span", "", capital(name)),
      h("span", "quiet", detail),
    ),
  );
  return h("ul", "checks", items);
}

/**
 * @param {Entry[]} entries
 * @param {(entry: Entry) => Child} line
 */
function thread(entries, line) {
  return h(
    "ol",
    "timeline",
    entries.map((entry) => h("li", toneOf(entry.event), line(entry))),
  );
}

/** @param {Entry[]} entries Of any tables. */
export function recentList(entries) {
  return thread(entries, (entry) => [
    h(
      "div",
      "line",
      rowLink(entry.plan ? planPlace(entry.plan) : tablePlace(entry.table), subject(entry)),
      ago(entry.at),
    ),
    h("p", "quiet clamped", `${verb(entry)} · `, h("code", "", entry.table)),
  ]);
}

/** @param {Entry} entry */
function particulars(entry) {
  const { sql, checks, set_aside: aside } = entry;
  const summary = [
    sql.length > 0 && counted(sql.length, "statement"),
    checks.length > 0 && counted(checks.length, "check"),
    entry.milliseconds > 0 && duration(entry.milliseconds / 1000),
    entry.bytes > 0 && `${bytes(entry.bytes)} rewritten, cost ${cost(entry.cost)}`,
  ];
  return [
    ...aside.map((it) => h("p", "warn toned", capital(it))),
    sql.length + checks.length > 0 &&
      folded(
        `entry ${entry.number}`,
        summary.filter(Boolean).join(" · "),
        sql.length > 0 && sqlBlock(sql),
        checks.length > 0 && checkList(checks),
      ),
  ];
}

/**
 * @param {Entry[]} entries Of one table.
 * @param {(entry: Entry) => Child} action
 */
export function tableTimeline(entries, action) {
  return thread(entries, (entry) => {
    const { plan, changes, why } = entry;
    const reason = changes.length > 0 ? why : why.split(": ").slice(1).join(": ");
    const link = { href: planPlace(plan ?? ""), class: "stop", "data-key": `plan ${entry.number}` };
    return [
      h(
        "div",
        "line",
        h(
          "span",
          "",
          plan ? h("a", link, subject(entry)) : h("strong", "", subject(entry)),
          changes.length > 0 && [" ", badge(riskiest(changes).class)],
        ),
        action(entry),
        ago(entry.at),
      ),
      h(
        "p",
        "quiet",
        h("span", "toned", verb(entry)),
        !["manual_ddl", "incompatible"].includes(entry.event) && ` by ${entry.actor}`,
        reason && ` · ${reason}`,
      ),
      entry.event !== "rejected" && particulars(entry),
    ];
  });
}

/** @param {Entry[]} entries Of one plan. */
export function planHistory(entries) {
  return thread(entries, (entry) => [
    h("div", "line", h("span", "", `${verb(entry)} by ${entry.actor}`), ago(entry.at)),
    entry.why && h("p", "quiet", capital(entry.why)),
    entry.set_aside.map((it) => h("p", "warn toned", capital(it))),
  ]);
}
