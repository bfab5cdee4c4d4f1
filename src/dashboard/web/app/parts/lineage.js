// The picture of what lies downstream of a plan: a card for each table, a column for each step.
import { h, svg } from "../dom.js";
import { counted, number } from "../format.js";
import { grid } from "./lists.js";
import { empty, folded, problemNote } from "./notes.js";

/** @import { Lineage, LineageNode, Use } from "../types.js" */

const CARDS_IN_A_COLUMN = 8;
const COLUMNS_ON_A_CARD = 4;

/** @param {LineageNode} node */
function card({ name, readers, columns, depth }) {
  const others = readers.filter((it) => it !== name);
  let kind = others.length > 0 ? `Filled by ${others.join(", ")}` : "View";
  if (depth === 0) kind = "This table";
  else if (columns.length === 0) kind = "Joins, filters or sorts by it";
  const more = columns.length - COLUMNS_ON_A_CARD;
  return h(
    "li",
    depth === 0 ? "card source" : "card",
    h("span", "quiet", kind),
    h(
      "code",
      "title",
      name.split(/(?<=\.)/).flatMap((part) => [part, h("wbr")]),
    ),
    h(
      "span",
      "chips",
      columns.slice(0, COLUMNS_ON_A_CARD).map((it) => h("code", "", it)),
      more > 0 && h("span", "quiet", `+${more}`),
    ),
  );
}

/**
 * @param {HTMLElement} from
 * @param {HTMLElement} to
 */
function curve(from, to) {
  const [x1, y1] = [from.offsetLeft + from.offsetWidth, from.offsetTop + from.offsetHeight / 2];
  const y2 = to.offsetTop + to.offsetHeight / 2;
  // A reader that is no further away than what it reads is reached from the right.
  const forward = to.offsetLeft > x1;
  const x2 = forward ? to.offsetLeft : to.offsetLeft + to.offsetWidth;
  const [bend1, bend2] = forward ? [(x1 + x2) / 2, (x1 + x2) / 2] : [x1 + 24, x2 + 24];
  const back = forward ? -5 : 5;
  const head = `m${back} -4 l${-back} 4 l${back} 4`;
  return svg("path", { d: `M${x1} ${y1} C${bend1} ${y1} ${bend2} ${y2} ${x2} ${y2} ${head}` });
}

/** @param {Lineage} lineage */
function picture({ nodes, edges }) {
  /** @type {Map<LineageNode | undefined, HTMLElement>} */
  const cards = new Map();
  const columns = [...Map.groupBy(nodes, (it) => it.depth).values()].map((group) => {
    const shown = group.slice(0, CARDS_IN_A_COLUMN);
    for (const node of shown) cards.set(node, card(node));
    const more = group.length - shown.length;
    return h(
      "ul",
      "",
      shown.map((node) => cards.get(node)),
      more > 0 && h("li", "quiet", `and ${number(more)} more`),
    );
  });
  const lines = svg("svg", { "aria-hidden": "true" });
  const board = h("div", "lineage", lines, columns);
  const drawn = edges.flatMap(([a, b]) => {
    const [from, to] = [cards.get(nodes[a]), cards.get(nodes[b])];
    return from && to ? [{ from, to }] : [];
  });
  new ResizeObserver(() => {
    lines.replaceChildren(...drawn.map(({ from, to }) => curve(from, to)));
  }).observe(board);
  return h("div", "scrolls", board);
}

/** @param {Use} use */
function how({ usage, feeds, through_star }) {
  if (usage !== "value") return `in its ${usage}`;
  return [through_star && "through *, ", "for ", h("code", "", feeds.join(", ") || "its result")];
}

/** @param {Lineage} lineage */
export function lineagePicture(lineage) {
  const { uses, total_uses: total, diagnostics } = lineage;
  const unread =
    diagnostics.length > 0 &&
    folded(
      "unread",
      `${counted(diagnostics.length, "problem")} in models or views may hide other readers`,
      diagnostics.map((it) => problemNote({ ...it, message: `${it.file ?? ""} ${it.message}` })),
    );
  if (total === 0) {
    const scope = "No model of this project and no view in the warehouse uses what changes.";
    return [empty("Nothing known reads it", scope), unread];
  }
  const list = grid(uses, [
    ["Reader", (it) => h("code", "", it.reader)],
    ["Uses", (it) => h("code", "", it.uses)],
    ["How", how],
    ["Where", (it) => it.file && it.file !== it.reader && `${it.file}:${it.line}`, "quiet"],
  ]);
  const title = total > uses.length ? `The nearest ${uses.length} of ` : "";
  return [picture(lineage), folded("uses", title + counted(total, "use"), list), unread];
}

/** @param {Lineage} lineage */
export function useCount({ total_uses: uses, diagnostics }) {
  if (uses > 0) return h("span", "bad toned", counted(uses, "use"));
  return diagnostics.length > 0 ? "Not all known" : "None known";
}
