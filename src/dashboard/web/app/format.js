// Numbers, sizes and times as people read them.
import { h } from "./dom.js";

const LOCALE = "en";
const whole = new Intl.NumberFormat(LOCALE);
const rough = new Intl.NumberFormat(LOCALE, { maximumFractionDigits: 1 });
const exactTime = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium", timeStyle: "long" });
const date = new Intl.DateTimeFormat(LOCALE, { dateStyle: "medium" });
const utcDay = new Intl.DateTimeFormat(LOCALE, { month: "short", day: "numeric", timeZone: "UTC" });

/** @param {number} value */
export const number = (value) => whole.format(value);

/**
 * "1 plan", "1,200 plans".
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} count In powers of 1,000, as warehouses bill. */
export function bytes(count) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(count, 1)) / 3), units.length - 1);
  return `${rough.format(count / 1000 ** power)} ${units[power]}`;
}

/** @param {number} amount In the currency of the policy's price, which has no sign. */
export function cost(amount) {
  if (amount > 0 && amount < 0.01) return "under 0.01";
  return amount.toLocaleString(LOCALE, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 90) return `${rough.format(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  if (seconds < 172800) return `${rough.format(seconds / 3600)} h`;
  return `${rough.format(seconds / 86400)} days`;
}

/** @param {string} text Such as "2026-01-02". */
export const day = (text) => utcDay.format(new Date(text));

/** @param {string} instant */
function age(instant) {
  const minutes = Math.floor((Date.now() - Date.parse(instant)) / 60000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 1440) return `${Math.floor(minutes / 60)} h ago`;
  if (minutes < 43200) return `${counted(Math.floor(minutes / 1440), "day")} ago`;
  return date.format(new Date(instant));
}

/** @param {string} instant */
export function ago(instant) {
  return h("time", { datetime: instant, title: exactTime.format(new Date(instant)) }, age(instant));
}

export function refreshAges() {
  for (const time of document.querySelectorAll("time")) time.textContent = age(time.dateTime);
}

/** @param {string} word Such as "rolled_back". */
export const spaced = (word) => word.replaceAll("_", " ");

/** @param {string} text Left alone if it starts with a name such as raw.deals. */
export const capital = (text) =>
  text.replace(/^[a-z](?=[a-z']*([ :,]|$))/, (it) => it.toUpperCase());
