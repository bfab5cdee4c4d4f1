// The frame around the pages, and which page an address shows.
import { api, caller, findCaller, problemOf, signOut } from "./api.js";
import { fixed, fragment, h } from "./dom.js";
import { number, refreshAges } from "./format.js";
import { listenForKeys, showKeys } from "./keys.js";
import { live, refresh } from "./live.js";
import { feedPage } from "./pages/feed.js";
import { feedsPage } from "./pages/feeds.js";
import { overviewPage } from "./pages/overview.js";
import { planPage } from "./pages/plan.js";
import { queuePage } from "./pages/queue.js";
import { tablePage } from "./pages/table.js";
import { tablesPage } from "./pages/tables.js";
import { empty, heading, problemNote } from "./parts/notes.js";
import { here, option } from "./places.js";

/** @import { Child } from "./dom.js" */

const main = fixed("main");
const sections = { "": "Overview", review: "Review", tables: "Tables", feeds: "Feeds" };

/**
 * @param {string} section
 * @param {string} name As it is in the address.
 * @returns {Child}
 */
function page(section, name) {
  const named = new URLSearchParams(`name=${name}`).get("name");
  if (section === "") return overviewPage();
  if (section === "review") return queuePage();
  if (section === "plans" && named) return planPage(named);
  if (section === "tables") return named ? tablePage(named) : tablesPage();
  if (section === "feeds") return named ? feedPage(named) : feedsPage();
  const home = h("a", { href: "#/" }, "Go to the overview");
  return [heading("Not found", null, null), empty("There is no page at this address", home)];
}

/** @type {string | undefined} */
let shownPath;

function show() {
  const { path, section, name } = here();
  if (path === shownPath) {
    const search = main.querySelector("input");
    if (search) search.value = option("search");
    refresh();
    return;
  }
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  main.replaceChildren(fragment(page(section, name)));
  for (const link of document.querySelectorAll(".bar nav a")) {
    const current = link.getAttribute("href") === `#/${section === "plans" ? "review" : section}`;
    link.ariaCurrent = current ? "page" : null;
  }
  if (shownPath !== undefined) main.focus();
  scrollTo(0, 0);
  shownPath = path;
}

function themeButton() {
  const { dataset } = document.documentElement;
  const themes = ["system", "light", "dark"];
  const click = () => {
    const next = themes[themes.indexOf(dataset.theme ?? "") + 1] ?? "system";
    localStorage.setItem("theme", next);
    dataset.theme = next;
    button.textContent = `Theme: ${next}`;
  };
  const button = h("button", { class: "plain small", click }, `Theme: ${dataset.theme}`);
  return button;
}

function bar() {
  const waiting = live(
    () => api.queue({ limit: 1 }).then((it) => it.sizes.review),
    (count) =>
      count > 0 && h("span", "count urgent", number(count), h("span", "unseen", " waiting")),
  );
  const links = Object.entries(sections).map(([path, title]) =>
    h("a", { href: `#/${path}` }, title, path === "review" && waiting),
  );
  return fragment(
    h("button", { class: "skip", click: () => main.focus() }, "Skip to the page"),
    h("span", "brand", h("img", { src: "/login/icon.svg", alt: "" }), "Drumlin"),
    h("code", { class: "environment", title: "Environment" }, caller.environment),
    h("nav", { "aria-label": "Sections" }, links),
    h(
      "div",
      "account",
      h("button", { class: "plain small optional", click: showKeys }, "Keys"),
      themeButton(),
      h("span", "who optional", caller.name, h("span", "quiet", ` · ${caller.role}`)),
      h("button", { class: "plain small", click: signOut }, "Sign out"),
    ),
  );
}

try {
  await findCaller();
  fixed(".bar").append(bar());
  addEventListener("hashchange", show);
  listenForKeys();
  setInterval(refreshAges, 30000);
  show();
} catch (error) {
  const retry = h("button", { click: () => location.reload() }, "Try again");
  main.replaceChildren(problemNote(problemOf(error), retry));
}
