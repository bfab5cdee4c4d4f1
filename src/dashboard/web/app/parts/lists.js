// Tables of rows, and the controls that choose which rows: tabs, search and pages.
import { h } from "../dom.js";
import { number } from "../format.js";
import { refresh } from "../live.js";
import { option, withOptions } from "../places.js";

/** @import { Child } from "../dom.js" */

export const PAGE = 50;

/**
 * @template Row
 * @param {Row[]} rows
 * @param {[title: string, cell: (row: Row) => Child, classes?: string][]} columns
 */
export function grid(rows, columns) {
  const head = columns.map(([title, , classes]) =>
    h("th", { scope: "col", class: classes }, title),
  );
  const body = rows.map((row) =>
    h(
      "tr",
      "",
      columns.map(([, cell, classes = ""]) => h("td", classes, cell(row))),
    ),
  );
  const table = h("table", "grid", h("thead", "", h("tr", "", head)), h("tbody", "", body));
  return h("div", "scrolls", table);
}

/**
 * The link that a click anywhere in its row follows, and that `j` and `k` stop at.
 * @param {string} href
 * @param {Child[]} content
 */
export const rowLink = (href, ...content) =>
  h("a", { href, class: "row-link", "data-key": href }, ...content);

/**
 * @param {string} label
 * @param {string} name The option that it sets.
 * @param {[value: string, title: Child][]} choices The default has the empty value.
 */
export function tabs(label, name, choices) {
  const links = choices.map(([value, title]) =>
    h(
      "a",
      {
        href: withOptions({ [name]: value, offset: 0, before: 0 }),
        "aria-current": value === option(name) && "true",
        "data-key": `${name}=${value}`,
      },
      title,
    ),
  );
  return h("nav", { class: "tabs", "aria-label": label }, links);
}

/** @param {string} label */
export function searchBox(label) {
  let timer = 0;
  const search = () => {
    if (!box.isConnected) return;
    history.replaceState(null, "", withOptions({ search: box.value, offset: 0 }));
    refresh();
  };
  const box = h("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    value: option("search"),
    spellcheck: "false",
    input: () => {
      clearTimeout(timer);
      timer = setTimeout(search, 120);
    },
  });
  return box;
}

/**
 * @param {string} title
 * @param {string | false} href
 */
function turn(title, href) {
  return href ? h("a", { href, "data-key": title }, title) : h("span", "off", title);
}

export const pageRequest = () => ({
  search: option("search"),
  offset: option("offset"),
  limit: PAGE,
});

/** @param {number} total */
export function pager(total) {
  const offset = Number(option("offset"));
  if (total <= PAGE && !offset) return null;
  const end = Math.min(offset + PAGE, total);
  const last = Math.max(Math.ceil(total / PAGE) - 1, 0) * PAGE;
  const range = offset < total ? `${number(offset + 1)}–${number(end)}` : "None";
  return h(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    h("span", "quiet", `${range} of ${number(total)}`),
    turn(
      "Previous",
      offset > 0 && withOptions({ offset: Math.min(Math.max(offset - PAGE, 0), last) }),
    ),
    turn("Next", end < total && withOptions({ offset: end })),
  );
}

/** @param {number | null} next The `before` of the next page. */
export function olderPager(next) {
  if (!next && !option("before")) return null;
  return h(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    h("span"),
    turn("Newest", Boolean(option("before")) && withOptions({ before: 0 })),
    turn("Older", next !== null && withOptions({ before: next })),
  );
}
