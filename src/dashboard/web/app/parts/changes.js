// Changes and plans, put in words.
import { h } from "../dom.js";
import { ago, capital, counted, spaced } from "../format.js";
import { planPlace } from "../places.js";
import { grid, rowLink } from "./lists.js";
import { badge } from "./notes.js";

/** @import { Change, PlanSummary, QueuedPlan } from "../types.js" */

export const CLASSES = /** @type {const} */ (["additive", "widening", "breaking", "complex"]);

/** @param {Change} change */
function sentence({ kind, column, from, to }) {
  switch (kind) {
    case "add_column":
      return `Add ${column}`;
    case "widen_column":
      return `Widen ${column} to ${to}`;
    case "convert_column":
    case "retype_column":
      return `Convert ${column} to ${to}`;
    case "rename_column":
      return `Rename ${column} to ${to}`;
    case "drop_column":
      return `Drop ${column}`;
    case "remove_field":
      return `Stop expecting ${column}`;
    case "change_nested":
      return `Accept the new structure of ${column}`;
    case "allow_null":
      return `Allow NULL in ${column}`;
    case "close_keys":
      return `Close ${counted(Number(from) - Number(to), "key")} as deleted`;
    case "blocked":
      return column ? `Cannot change ${column}` : "Cannot change the table";
    case "other":
      return "Run a statement";
    default:
      return [capital(spaced(kind)), column].filter(Boolean).join(" ");
  }
}

/** @param {Change[]} changes At least one. */
export function riskiest(changes) {
  return changes.reduce((a, b) => (CLASSES.indexOf(b.class) > CLASSES.indexOf(a.class) ? b : a));
}

/** @param {Change[]} changes */
export function headline(changes) {
  if (changes.length === 0) return "";
  if (changes.length > 1 && changes.every((it) => it.kind === "add_column")) {
    const names = changes.map((it) => it.column);
    if (names.length <= 3) return `Add ${names.join(", ")}`;
    return `Add ${names.slice(0, 2).join(", ")} and ${names.length - 2} more`;
  }
  const more = changes.length > 1 ? `, and ${counted(changes.length - 1, "more change")}` : "";
  return sentence(riskiest(changes)) + more;
}

/** @param {PlanSummary} plan What holds it, in a word. */
export function standing({ status, decision, problem }) {
  if (status !== "pending" && status !== "approved") return status;
  if (decision === "refuse") return "refused";
  if (status === "pending" && decision === "review") return "waiting";
  if (problem?.code === "plan.outside-window") return "scheduled";
  return status === "approved" ? status : "allowed";
}

/** @param {QueuedPlan} plan */
function impact({ uses, class: riskiest }) {
  if (uses > 0) return h("span", "bad toned", counted(uses, "use"));
  return h("span", "quiet", riskiest === "additive" || riskiest === "widening" ? "–" : "None");
}

/**
 * @param {QueuedPlan[]} plans
 * @param {boolean} [brief] For a narrow place.
 */
export function planList(plans, brief = false) {
  /** @type {Parameters<typeof grid<QueuedPlan>>[1]} */
  const columns = [
    ["Class", (it) => badge(it.class), "fit"],
    [
      "Change",
      (it) => [
        rowLink(planPlace(it.id), headline(it.changes)),
        standing(it) !== "waiting" && [" ", badge(standing(it))],
        h("code", "below", it.table),
      ],
      "grows",
    ],
    ["Downstream", impact, "fit"],
    ["Proposed", (it) => ago(it.proposed_at), "fit end quiet"],
  ];
  if (!brief) {
    const why = (/** @type {QueuedPlan} */ it) => [
      h("span", "clamped", capital(it.problem?.message ?? riskiest(it.changes).reason)),
      h("span", "below clamped", `${capital(it.origin.kind)} ${it.origin.name} · ${it.rule}`),
    ];
    columns.splice(2, 0, ["Why", why, "grows optional"]);
  }
  return grid(plans, columns);
}
