// The addresses of the pages, which are all in the fragment.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Query */

/** @param {Query} values Those that are unset, empty or false are left out. */
export function query(values) {
  const set = Object.entries(values).filter(([, value]) => value);
  const text = new URLSearchParams(set.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

/** @param {string} id */
export const planPlace = (id) => `#/plans/${encodeURIComponent(id)}`;
/** @param {string} table */
export const tablePlace = (table) => `#/tables/${encodeURIComponent(table)}`;
/** @param {string} feed */
export const feedPlace = (feed) => `#/feeds/${encodeURIComponent(feed)}`;

export function here() {
  const [path = "", search] = location.hash.slice(2).split("?");
  const [section = "", name = ""] = path.split("/");
  return { path, section, name, options: new URLSearchParams(search) };
}

/** @param {Query} changes The address of this page with other options. */
export function withOptions(changes) {
  const { path, options } = here();
  return `#/${path}${query({ ...Object.fromEntries(options), ...changes })}`;
}

/** @param {string} name */
export const option = (name) => here().options.get(name) ?? "";
