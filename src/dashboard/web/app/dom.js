// The only way in which the pages make elements. Strings always become text, never markup.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | (Leaf | Leaf[])[]} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => unknown)>} Attributes */

// Control characters and direction marks could make a name or a statement read as another.
const UNSEEN = /[^\P{Cc}\n\t]|[\p{Bidi_Control}\u200b\ufeff]/gu;

/** @param {string} text */
function visible(text) {
  return text
    .replaceAll("\r\n", "\n")
    .replace(UNSEEN, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @param {Child[]} children */
export function fragment(...children) {
  const all = new DocumentFragment();
  for (const child of children.flat(2)) {
    if (child instanceof Node) all.append(child);
    else if (child || child === 0) all.append(visible(String(child)));
  }
  return all;
}

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes A function listens for the event of that name.
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(fragment(...children));
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} attributes A string gives the classes.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const all = typeof attributes === "string" ? { class: attributes || undefined } : attributes;
  return fill(document.createElement(tag), all, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Gives CSS a number, as `--name`. The security policy allows no `style` attribute.
 * @template {HTMLElement} Styled
 * @param {Styled} element
 * @param {string} name
 * @param {number} value
 */
export function measured(element, name, value) {
  element.style.setProperty(`--${name}`, String(value));
  return element;
}

/** @param {string} selector Of an element that the HTML file holds. */
export function fixed(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}
