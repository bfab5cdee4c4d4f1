// SQL and records, coloured but otherwise exactly as they are.
import { h } from "../dom.js";
import { toast } from "./dialog.js";

const SQL_TOKEN = /('(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|--.*|\w+)/;
const KEYWORDS = new Set(
  `ADD ALTER AND AS BETWEEN BY CASE CAST COLUMN CREATE DEFAULT DELETE DISTINCT DROP ELSE END EXISTS
  FROM FUNCTION GRANT GROUP IF IN INDEX INSERT INTO IS JOIN MERGE MODIFY NOT NULL ON OR ORDER RENAME
  REPLACE SCHEMA SELECT SET SETTINGS TABLE THEN TO TRIGGER TRUNCATE TYPE UPDATE USING VALUES VIEW
  WHEN WHERE WITH`.split(/\s+/),
);

/** @param {string} token */
function coloured(token) {
  if (KEYWORDS.has(token)) return h("span", "info toned", token);
  if (token.startsWith("--")) return h("span", "quiet", token);
  return token.startsWith("'") ? h("span", "good toned", token) : token;
}

/** @param {string[]} statements */
export function sqlBlock(statements) {
  const gap = statements.some((it) => it.includes("\n")) ? "\n\n" : "\n";
  const text = statements.map((it) => `${it.replace(/;\s*$/, "")};`).join(gap);
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast("Copied the SQL"),
      () => toast("The browser did not allow copying"),
    );
  return h(
    "div",
    "code",
    h("pre", "", text.split(SQL_TOKEN).map(coloured)),
    isSecureContext &&
      h(
        "button",
        { class: "small", type: "button", "aria-label": "Copy SQL", click: copy },
        "Copy",
      ),
  );
}

/**
 * The members of a JSON object, as their text. Parsing the values would round large numbers.
 * @param {string} json
 */
function members(json) {
  /** @type {[name: string, value: string][]} */
  const found = [];
  let depth = 0;
  let name = "";
  let start = 0;
  for (const { 0: token, index } of json.matchAll(/"(?:[^"\\]|\\.)*"|[{}[\],:]/g)) {
    if (token === "{" || token === "[") depth += 1;
    if (depth === 1 && token === ":") start = index + 1;
    else if (depth === 1 && !start && token.startsWith('"')) name = JSON.parse(token);
    else if (depth === 1 && start && (token === "," || token === "}")) {
      found.push([name, json.slice(start, index).trim()]);
      start = 0;
    }
    if (token === "}" || token === "]") depth -= 1;
  }
  return found;
}

/**
 * @param {string} json
 * @param {string[]} marked The fields that matter, which come first.
 */
export function recordBlock(json, marked) {
  const all = json.startsWith("{") ? members(json) : [];
  if (all.length === 0) return h("div", "code", h("pre", "", json));
  const isMarked = (/** @type {[string, string]} */ [name]) => Number(marked.includes(name));
  const rows = all
    .sort((a, b) => isMarked(b) - isMarked(a))
    .map((it) =>
      h(
        "div",
        isMarked(it) ? "marked" : "",
        h("dt", "", h("code", "", it[0])),
        h("dd", "", h("code", "", it[1])),
      ),
    );
  return h("dl", { class: "record", tabindex: 0 }, rows);
}
