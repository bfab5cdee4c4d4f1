// One plan: all that a reviewer needs in order to decide, and the decision.
import { api, caller, mayAct } from "../api.js";
import { h } from "../dom.js";
import { ago, bytes, capital, cost, counted } from "../format.js";
import { live, once } from "../live.js";
import { headline, riskiest, standing } from "../parts/changes.js";
import { recordBlock, sqlBlock } from "../parts/code.js";
import { columnDiff } from "../parts/column_diff.js";
import { decisionButtons, rehearseButton } from "../parts/decisions.js";
import { lineagePicture, useCount } from "../parts/lineage.js";
import { badge, empty, facts, folded, heading, panel, problemNote } from "../parts/notes.js";
import { checkList, planHistory } from "../parts/timeline.js";
import { planPlace, tablePlace } from "../places.js";

/** @import { Plan, Queue, Review, Step } from "../types.js" */

/** @param {Review} review The latest entry that has checks. */
const lastTrial = ({ entries }) => entries.find((it) => it.checks.length > 0);

/**
 * @param {Review} review
 * @param {Node} downstream
 */
function summary(review, downstream) {
  const { plan } = review;
  const trial = lastTrial(review);
  const failed = trial?.checks.filter((it) => !it.passed).length;
  const hazards = plan.steps.flatMap((it) => it.hazards).length;
  const toned = (/** @type {string} */ tone, /** @type {string} */ text) =>
    h("span", `${tone} toned`, text);
  const checks = failed
    ? toned("bad", `${counted(failed, "check")} failed`)
    : toned("good", "Passed");
  const size = plan.bytes ? `About ${bytes(plan.bytes)}` : "Yes, size unknown";
  return facts([
    ["Class", badge(riskiest(plan.changes).class)],
    ["Downstream", downstream],
    plan.steps.length > 0 && ["Rehearsal", trial ? checks : "Not run"],
    ["Hazards", hazards ? toned("warn", String(hazards)) : "None"],
    ["Rows rewritten", review.rewrites ? size : "None"],
    review.rewrites && ["Estimated cost", plan.bytes ? cost(plan.cost) : "Unknown"],
    plan.steps.length > 0 && [
      "Rollback",
      plan.steps.some((it) => it.irreversible) ? toned("bad", "Not possible") : "Possible",
    ],
  ]);
}

/** @param {Plan} plan */
function explanation(plan) {
  const by = plan.decided_by ? ` by ${plan.decided_by}` : "";
  const isFeed = plan.origin.kind === "feed";
  /** @type {Record<string, string>} */
  const meanings = {
    waiting: isFeed ? "The feed's values are kept meanwhile." : "The model does not run meanwhile.",
    refused: "An approval cannot override this. Change the policy or the source.",
    allowed: "Policy allows it, so the next run applies it.",
    approved: `Approved${by}, and about to be applied.`,
    scheduled: `Allowed${by}.`,
    running: "Its steps are running.",
    undoing: "It is being undone.",
    applied: by ? `Approved${by}, and applied.` : "Policy allowed it, so nobody had to decide.",
    rejected: `Rejected${by}. It is not proposed again.`,
    failed: "The table is as it was. Approving it tries again.",
    rolled_back: "It is held until someone approves it again.",
    superseded: "The table or what is needed of it has changed. See the table for its successor.",
  };
  return meanings[standing(plan)];
}

/**
 * @param {Review} review
 * @param {Node} downstream
 * @param {Node} next
 */
function decision(review, downstream, next) {
  const { plan, obstacle } = review;
  const buttons = decisionButtons(plan, mayAct() ? review.actions : []);
  const waits = standing(plan) === "waiting" || plan.status === "failed";
  const barred = mayAct()
    ? obstacle && [obstacle.message, obstacle.next_step].filter(Boolean).join("; ")
    : `A ${caller.role} cannot decide; ask an approver`;
  return panel(
    "Decision",
    badge(standing(plan)),
    h(
      "div",
      "padded stack",
      h("div", "", h("p", "", explanation(plan)), h("p", "quiet", `Policy · ${plan.rule}`)),
      summary(review, downstream),
      waits && barred && h("p", "quiet", `${barred}.`),
      buttons.length > 0 && h("div", "buttons", buttons),
      next,
    ),
  );
}

/**
 * @param {Step} step
 * @param {number} at
 */
function stepItem({ title, sql, undo, irreversible, hazards, bytes: size }, at) {
  return h(
    "li",
    "",
    h("h3", "", capital(title), size > 0 && h("span", "quiet", ` · about ${bytes(size)}`)),
    sql.length > 0 && sqlBlock(sql),
    hazards.map((it) => h("p", "hazard warn", capital(it))),
    irreversible && h("p", "hazard bad", `Cannot be undone: ${irreversible}`),
    undo.length > 0 && folded(`undo ${at}`, "Undo", sqlBlock(undo)),
  );
}

/** @param {Plan} plan */
function steps({ steps, dml, notes }) {
  return panel(
    "SQL and hazards",
    null,
    notes.map((message) => problemNote({ message, severity: "warning" })),
    steps.length > 0
      ? h("ol", "steps", steps.map(stepItem))
      : empty("No statement", "This plan changes nothing in the table's definition."),
    dml.length > 0 && folded("dml", "The load that follows", sqlBlock(dml)),
  );
}

/** @param {Review} review */
function trigger({ trigger, plan }) {
  if (plan.origin.kind !== "feed") return null;
  const place = trigger && h("code", "quiet", trigger.source);
  const none =
    trigger && !mayAct()
      ? empty("Not shown", "Only approvers see records.")
      : empty("No record is kept", "Samples are off, or no single record caused this.");
  const masked = /"<(text|number|boolean|nested)>"/.test(trigger?.sample ?? "");
  return panel(
    "Triggering record",
    place,
    trigger?.sample ? recordBlock(trigger.sample, trigger.fields) : none,
    masked &&
      h(
        "p",
        "footnote",
        "Values are masked, unless ",
        h("code", "", '[registry] samples = "whole"'),
        ".",
      ),
  );
}

/** @param {Review} review */
function rehearsal(review) {
  const trial = lastTrial(review);
  const offered = review.actions.includes("rehearse");
  if (!trial && !offered) return null;
  const skipped = review.entries.find((it) => it.event === "rehearsed")?.why;
  const missing = skipped
    ? empty("It could not be rehearsed", capital(skipped))
    : empty("Not rehearsed yet", "It is tried on a copy of the rows before it is applied.");
  const when = trial && h("span", "quiet", ago(trial.at));
  return panel(
    trial && trial.event !== "rehearsed" ? "Rehearsal and checks" : "Rehearsal",
    h("span", "buttons", when, offered && mayAct() && rehearseButton(review.plan)),
    trial ? checkList(trial.checks) : missing,
  );
}

/** @param {Plan} plan The changes that no column's row shows. */
function tableChanges({ changes }) {
  return changes
    .filter((it) => !it.column)
    .map((it) =>
      h(
        "p",
        "padded",
        badge(it.class),
        ` ${headline([it])}`,
        it.reason && h("span", "quiet", ` · ${it.reason}`),
      ),
    );
}

/**
 * @param {Queue} queue
 * @param {string} id
 */
function nextLink({ plans }, id) {
  const after = plans.slice(plans.findIndex((it) => it.id.startsWith(id)) + 1);
  const next = [...after, ...plans].find((it) => !it.id.startsWith(id));
  if (!next) return null;
  const link = { href: planPlace(next.id), "aria-keyshortcuts": "n", "data-key": "next" };
  return h("a", link, "Next plan in the queue →");
}

/** @param {string} id */
export function planPage(id) {
  const columns = live(() => api.columns(id), columnDiff, once);
  const lineage = live(() => api.lineage(id), lineagePicture, once);
  const downstream = live(() => api.lineage(id), useCount, once);
  const next = live(
    () => api.queue({}),
    (queue) => nextLink(queue, id),
  );
  const render = (/** @type {Review} */ review) => {
    const { plan, entries } = review;
    const table = h("a", { href: tablePlace(plan.table) }, plan.table);
    const origin = `Proposed for ${plan.origin.kind} ${plan.origin.name} by ${review.proposed_by}, `;
    const history = entries.length > 0 && panel("History", null, planHistory(entries));
    return [
      heading(
        headline(plan.changes),
        [table, " / plan ", h("code", "", plan.id)],
        [origin, ago(review.proposed_at)],
      ),
      plan.problem && problemNote(plan.problem),
      h(
        "div",
        "split reviewed",
        h("aside", "stack", decision(review, downstream, next), history),
        h(
          "div",
          "stack",
          panel("Columns", null, tableChanges(plan), columns),
          panel("What it affects", null, lineage),
          trigger(review),
          rehearsal(review),
          steps(plan),
        ),
      ),
    ];
  };
  const moving = ["approved", "running", "undoing"];
  return live(
    () => api.review(id),
    render,
    (review) => (moving.includes(standing(review.plan)) ? 1000 : 10000),
  );
}
