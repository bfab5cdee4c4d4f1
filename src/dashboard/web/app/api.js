// Every call that the pages make, and who is making it.
import { query } from "./places.js";

/** @import { Query } from "./places.js" */
/** @import * as Api from "./types.js" */

class Refusal extends Error {
  /** @param {Api.Problem} problem */
  constructor(problem) {
    super(problem.message);
    this.problem = problem;
  }
}

/**
 * @param {unknown} error
 * @returns {Api.Problem}
 */
export function problemOf(error) {
  if (error instanceof Refusal) return error.problem;
  reportError(error);
  return { message: `The page has a fault: ${error}`, next_step: "reload it" };
}

/**
 * @param {string} path
 * @param {RequestInit} [options]
 */
async function call(path, options) {
  const answer = await fetch(path, options).catch(() => {
    const next = "check that `drumlin serve` is running";
    throw new Refusal({ message: "Drumlin does not answer", next_step: next });
  });
  if (answer.status === 401) location.replace(`/login${location.hash}`);
  const document = await answer.json().catch(() => null);
  if (answer.ok && document) return document;
  throw new Refusal(document?.error ?? { message: `the answer was HTTP ${answer.status}` });
}

/** @type {Map<string, ReturnType<typeof call>>} */
const shared = new Map();

/**
 * The parts of a page that ask for the same thing at the same moment share one request.
 * @param {string} path
 * @param {Query} [values]
 */
function get(path, values = {}) {
  const url = `/api/v1/${path}${query(values)}`;
  const answer = shared.get(url) ?? call(url);
  shared.set(url, answer);
  queueMicrotask(() => shared.delete(url));
  return answer;
}

/**
 * @param {string} path
 * @param {object} [body]
 */
function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", headers, body: JSON.stringify(body) });
}

const part = encodeURIComponent;

export const api = {
  /** @type {(values: Query) => Promise<Api.Queue>} */
  queue: (values) => get("queue", values),
  /** @type {(days: string | number) => Promise<{days: Api.Day[]}>} */
  drift: (days) => get("drift", { days }),
  /** @type {() => Promise<Api.Figures>} */
  figures: () => get("figures"),
  /** @type {(values: Query) => Promise<{total: number, tables: Api.ListedTable[]}>} */
  tables: (values) => get("tables", values),
  /** @type {(name: string) => Promise<Api.TableDetail>} */
  table: (name) => get(`tables/${part(name)}`),
  /** @type {(values: Query) => Promise<{entries: Api.Entry[], next: number | null}>} */
  timeline: (values) => get("timeline", values),
  /** @type {(subject: string, values: Query) => Promise<{versions: Api.Version[], next: number | null}>} */
  versions: (subject, values) => get(`subjects/${part(subject)}/versions`, values),
  /** @type {(id: string) => Promise<Api.Review>} */
  review: (id) => get(`plans/${part(id)}/review`),
  /** @type {(id: string) => Promise<Api.ColumnDiff>} */
  columns: (id) => get(`plans/${part(id)}/columns`),
  /** @type {(id: string) => Promise<Api.Lineage>} */
  lineage: (id) => get(`plans/${part(id)}/lineage`),
  /** @type {() => Promise<{feeds: Api.Feed[]}>} */
  feeds: () => get("feeds"),
  /** @type {(values: Query) => Promise<{dead_letters: Api.Letter[]}>} */
  deadLetters: (values) => get("dead-letters", values),

  /** @type {(id: string, action: "approve" | "reject", comment: string) => Promise<unknown>} */
  decide: (id, action, comment) => post(`/api/v1/plans/${part(id)}/${action}`, { comment }),
  /** @type {(id: string) => Promise<Record<"applied" | "waiting" | "refused" | "failed", Api.Plan[]>>} */
  apply: (id) => post(`/api/v1/plans/${part(id)}/apply`),
  /** @type {(id: string) => Promise<{checks: Api.Check[]}>} */
  rehearse: (id) => post(`/api/v1/plans/${part(id)}/rehearse`),
  /** @type {(id: string, body: {dry_run?: boolean, comment?: string}) => Promise<Api.Rollback>} */
  rollBack: (id, body) => post(`/api/v1/plans/${part(id)}/rollback`, body),
  /** @type {(name: string, paused: boolean) => Promise<unknown>} */
  setPaused: (name, paused) => post(`/api/v1/feeds/${part(name)}/${paused ? "pause" : "resume"}`),
  /** @type {(choice: {feed?: string}) => Promise<{rows: number}>} */
  replay: (choice) => post("/api/v1/dead-letters/replay", choice),
};

/** @type {Api.Caller} */
export const caller = { name: "", role: "viewer", environment: "" };

export async function findCaller() {
  Object.assign(caller, await get("me"));
}

export async function signOut() {
  await post("/logout");
  location.assign("/login");
}

/** Whether the caller's role may take the actions that the pages offer. The routes enforce it. */
export const mayAct = () => caller.role === "approver" || caller.role === "admin";
