// Asking before an action, and saying how it went.
import { problemOf } from "../api.js";
import { fixed, h } from "../dom.js";
import { refresh } from "../live.js";
import { problemNote } from "./notes.js";

/** @import { Child } from "../dom.js" */

/** @param {string} text */
export function toast(text) {
  const note = h("p", "", text);
  fixed("#toasts").append(note);
  setTimeout(() => note.remove(), 6000);
}

/**
 * @param {string} title
 * @param {Child} content
 * @param {Child} [action] A button to put beside the one that closes it.
 */
export function openDialog(title, content, action) {
  const close = h("button", { type: "button", click: () => dialog.close() });
  close.append(action ? "Cancel" : "Close");
  /** @type {HTMLDialogElement} */
  const dialog = h(
    "dialog",
    { "aria-labelledby": "dialog-title", close: () => dialog.remove() },
    h("h2", { id: "dialog-title" }, title),
    h("div", "content", content),
    h("footer", "", close, action),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * A button whose work runs once at a time, after which the page is loaded again.
 * @param {string} title
 * @param {import("../dom.js").Attributes} attributes
 * @param {() => Promise<unknown>} work
 * @param {(error: unknown) => void} [failed]
 */
export function actionButton(title, attributes, work, failed) {
  const click = async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      if (failed) failed(error);
      else
        openDialog(
          `Could not ${title.toLowerCase().replace("…", "")}`,
          problemNote(problemOf(error)),
        );
    }
    button.ariaBusy = null;
    await refresh();
  };
  const button = h("button", { type: "button", "data-key": title, ...attributes, click }, title);
  return button;
}

/**
 * Opens a dialog that stays, with the reason, if the action fails.
 * @param {object} question
 * @param {string} question.title
 * @param {Child} question.content
 * @param {string} question.verb
 * @param {boolean} [question.danger]
 * @param {boolean} [question.comment] Ask for a comment to put in the ledger.
 * @param {(comment: string) => Promise<string>} question.act Gives what to say afterwards.
 */
export function ask({ title, content, verb, danger, comment, act }) {
  const failure = h("div", { role: "alert" });
  const text = h("textarea", { rows: 2, maxlength: 2000, autofocus: true });
  const confirm = actionButton(
    verb,
    { class: danger ? "danger" : "primary", "aria-keyshortcuts": "Control+Enter" },
    async () => {
      toast(await act(text.value));
      dialog.close();
    },
    (error) => {
      if (dialog.open) failure.replaceChildren(problemNote(problemOf(error)));
      else openDialog(`Could not ${verb.toLowerCase()}`, problemNote(problemOf(error)));
    },
  );
  const field = comment && h("label", "field", "Comment for the ledger (optional)", text);
  const dialog = openDialog(title, [h("div", "stack", content), field, failure], confirm);
  dialog.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) confirm.click();
  });
}
