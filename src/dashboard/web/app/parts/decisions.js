// What a person can do with a plan. Nothing that changes a table runs before its SQL is shown.
import { api } from "../api.js";
import { h } from "../dom.js";
import { capital } from "../format.js";
import { headline } from "./changes.js";
import { sqlBlock } from "./code.js";
import { actionButton, ask, toast } from "./dialog.js";

/** @import { Action, Plan } from "../types.js" */

/**
 * @param {string} id
 * @param {string} what It did, in words.
 * @param {string} [look]
 */
export function rollbackButton(id, what, look) {
  return actionButton("Roll back…", { class: look, "data-key": `rollback ${id}` }, async () => {
    const { sql, set_aside: aside } = await api.rollBack(id, { dry_run: true });
    ask({
      title: `Roll back plan ${id}?`,
      content: [
        h("p", "", h("strong", "", what), ". Its undo runs now, whatever the maintenance window:"),
        sqlBlock(sql),
        aside.map((it) => h("p", "", `${capital(it)}.`)),
        h("p", "quiet", "The change is then held until someone approves it again."),
      ],
      verb: "Roll back",
      danger: true,
      comment: true,
      act: async (comment) => {
        const done = await api.rollBack(id, { comment });
        return ["Rolled back", ...done.set_aside].join(": ");
      },
    });
  });
}

/** @param {Plan} plan */
function consequences(plan) {
  const lasting = plan.steps.find((it) => it.irreversible)?.irreversible;
  return [
    h("p", "", h("strong", "", headline(plan.changes)), " in ", h("code", "", plan.table)),
    plan.ddl.length > 0 && sqlBlock(plan.ddl),
    lasting && h("p", "bad toned", `It cannot be rolled back: ${lasting}`),
  ].filter((it) => it instanceof Node);
}

/** @param {Plan} plan */
function approve(plan) {
  const then = "The approval holds for these statements only. They are rehearsed before they run.";
  ask({
    title: "Approve this plan?",
    content: [consequences(plan), plan.ddl.length > 0 && h("p", "quiet", then)],
    verb: "Approve",
    comment: true,
    act: (comment) => api.decide(plan.id, "approve", comment).then(() => "Approved"),
  });
}

/** @param {Plan} plan */
function reject(plan) {
  const then =
    plan.origin.kind === "feed"
      ? "Values that do not fit stay in _extra."
      : "The model waits until it no longer needs the change.";
  ask({
    title: "Reject this plan?",
    content: h("p", "", `The table stays as it is, and the change is not proposed again. ${then}`),
    verb: "Reject",
    danger: true,
    comment: true,
    act: (comment) => api.decide(plan.id, "reject", comment).then(() => "Rejected"),
  });
}

/** @param {Plan} plan */
function apply(plan) {
  ask({
    title: "Apply this plan now?",
    content: consequences(plan),
    verb: "Apply",
    act: async () => {
      const { applied, ...others } = await api.apply(plan.id);
      if (applied.some((it) => it.id === plan.id)) return "Applied";
      const held = [...others.failed, ...others.refused, ...others.waiting];
      const why = held.find((it) => it.id === plan.id)?.problem?.message;
      return why ? `Not applied: ${why}` : "Not applied";
    },
  });
}

/** @param {Plan} plan */
export function rehearseButton(plan) {
  return actionButton("Rehearse", { class: "small" }, async () => {
    const { checks } = await api.rehearse(plan.id);
    if (checks.length === 0) toast("It could not be rehearsed");
    else toast(`The rehearsal ${checks.every((it) => it.passed) ? "passed" : "failed"}`);
  });
}

/**
 * @param {Plan} plan
 * @param {Action[]} actions Those that the plan's status and the caller's role allow.
 */
export function decisionButtons(plan, actions) {
  /**
   * @param {Action} action
   * @param {string} title
   * @param {(plan: Plan) => void} open
   * @param {import("../dom.js").Attributes} [more]
   */
  const button = (action, title, open, more) =>
    actions.includes(action) &&
    h("button", { type: "button", "data-key": action, click: () => open(plan), ...more }, title);
  const look = plan.status === "rejected" || plan.status === "rolled_back" ? "" : "primary";
  return [
    button("approve", "Approve…", approve, { class: look, "aria-keyshortcuts": "a" }),
    button("apply", "Apply now…", apply),
    button("reject", "Reject…", reject, { "aria-keyshortcuts": "r" }),
    actions.includes("rollback") && rollbackButton(plan.id, headline(plan.changes)),
  ].filter((it) => it instanceof Node);
}
