// The records that could not be stored, with their bytes, and replaying them.
import { api, mayAct } from "../api.js";
import { h } from "../dom.js";
import { ago, capital, counted } from "../format.js";
import { live } from "../live.js";
import { ask } from "./dialog.js";
import { grid, PAGE } from "./lists.js";
import { empty, folded, panel } from "./notes.js";

/** @import { Letter } from "../types.js" */

const CHARACTERS_SHOWN = 4000;

/** @param {{feed?: string}} choice */
function replayButton(choice) {
  const click = () =>
    ask({
      title: `Replay the dead letters of ${choice.feed ?? "every table"}?`,
      content: h(
        "p",
        "",
        "Each is read again. Those that become rows are removed; the others stay.",
      ),
      verb: "Replay",
      act: async () => `Replay loaded ${counted((await api.replay(choice)).rows, "row")}`,
    });
  return h("button", { class: "small", type: "button", "data-key": "replay", click }, "Replay…");
}

/** @param {Letter} letter */
function reason({ reason, raw, code, file, line, kept_at: at }) {
  const cut = raw.length - CHARACTERS_SHOWN;
  return folded(
    `${at} ${file}:${line}`,
    capital(reason),
    mayAct()
      ? h("div", "code", h("pre", "", raw.slice(0, CHARACTERS_SHOWN)))
      : h("p", "", "Only approvers see records."),
    h(
      "p",
      "quiet",
      h("code", "", code),
      cut > 0 && ` · ${counted(cut, "more character")} not shown`,
    ),
  );
}

/** @param {{feed?: string}} choice */
export function deadLetters(choice) {
  return live(
    () => api.deadLetters({ ...choice, limit: PAGE }),
    ({ dead_letters: letters }) => {
      const title = letters.length < PAGE ? "Dead letters" : `The latest ${PAGE} dead letters`;
      if (letters.length === 0) {
        const meaning = "A record that cannot be read is kept here, whole, until it is replayed.";
        return panel(title, null, empty("None", meaning));
      }
      const rows = grid(letters.toReversed(), [
        ["Reason and record", reason, "grows"],
        ["Table", (it) => h("code", "", it.table), "fit optional"],
        ["From", (it) => h("span", "clamped", `${it.file}:${it.line}`), "third quiet optional"],
        ["Kept", (it) => ago(it.kept_at), "fit end quiet"],
      ]);
      return panel(title, mayAct() && replayButton(choice), rows);
    },
  );
}
