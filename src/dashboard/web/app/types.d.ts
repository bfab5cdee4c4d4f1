// What the API answers, as far as the pages read it.

export type Role = "viewer" | "producer" | "approver" | "admin";
export type ChangeClass = "additive" | "widening" | "breaking" | "complex";
export type Lane = "review" | "under_way" | "refused";
export type Action = "approve" | "reject" | "rehearse" | "apply" | "rollback";

export interface Caller {
  name: string;
  role: Role;
  environment: string;
}

export interface Problem {
  message: string;
  code?: string;
  severity?: "error" | "warning";
  file?: string | null;
  evidence?: string | null;
  next_step?: string | null;
}

export interface Change {
  kind: string;
  class: ChangeClass;
  column: string | null;
  from: string | null;
  to: string | null;
  reason: string;
}

export interface Check {
  name: string;
  passed: boolean;
  detail: string;
}

export interface Step {
  title: string;
  sql: string[];
  undo: string[];
  irreversible: string | null;
  hazards: string[];
  bytes: number;
}

export interface PlanSummary {
  id: string;
  table: string;
  origin: { kind: "feed" | "model"; name: string };
  decision: "auto" | "review" | "refuse";
  rule: string;
  status: string;
  problem: Problem | null;
  changes: Change[];
}

export interface QueuedPlan extends PlanSummary {
  class: ChangeClass;
  proposed_at: string;
  uses: number;
}

export interface Plan extends PlanSummary {
  decided_by: string | null;
  ddl: string[];
  dml: string[];
  steps: Step[];
  notes: string[];
  impact: string[];
  bytes: number;
  cost: number;
}

export interface Queue {
  sizes: Record<Lane, number>;
  with_impact: number;
  total: number;
  plans: QueuedPlan[];
}

export interface Entry {
  number: number;
  at: string;
  actor: string;
  event: string;
  plan: string | null;
  table: string;
  why: string;
  changes: Change[];
  sql: string[];
  checks: Check[];
  set_aside: string[];
  bytes: number;
  cost: number;
  milliseconds: number;
  can_roll_back?: boolean;
}

export interface Review {
  plan: Plan;
  proposed_by: string;
  proposed_at: string;
  rewrites: boolean;
  actions: Action[];
  obstacle: Problem | null;
  trigger: { source: string; sample: string | null; fields: string[] } | null;
  entries: Entry[];
}

export interface Rollback {
  sql: string[];
  set_aside: string[];
}

export interface ShownColumn {
  name: string;
  type: string;
  required: boolean;
}

export interface ColumnPair {
  before: ShownColumn | null;
  after: ShownColumn | null;
  class: ChangeClass | null;
  reasons: string[];
  kept_as: string | null;
}

export interface ColumnDiff {
  columns: ColumnPair[];
  rows: number | null;
  bytes: number | null;
  problem: Problem | null;
}

export interface LineageNode {
  name: string;
  readers: string[];
  columns: string[];
  depth: number;
}

export interface Use {
  reader: string;
  uses: string;
  usage: string;
  through_star: boolean;
  feeds: string[];
  file: string | null;
  line: number;
}

export interface Lineage {
  nodes: LineageNode[];
  edges: [number, number][];
  uses: Use[];
  total_uses: number;
  diagnostics: Problem[];
}

export interface Day {
  day: string;
  applied: Record<ChangeClass, number>;
  open: number;
}

export interface Figures {
  diffs: number;
  diffs_last_day: number;
  fields_added: number;
  renames: number;
  compatibility_failures: number;
  migrations_applied: number;
  migrations_failed: number;
  migrations_rolled_back: number;
  median_seconds_to_deploy: number | null;
  backfill_bytes: number;
  backfill_cost: number;
  decode_errors: number;
  type_errors: number;
  decode_errors_after_migration: number;
  type_errors_after_migration: number;
  drift: {
    feed: string;
    account: string | null;
    diffs: number;
    diffs_last_day: number;
    fields_added: number;
  }[];
}

export interface ListedTable {
  table: string;
  changes: number;
  for_review: number;
  last: Pick<Entry, "at" | "event" | "why" | "changes"> | null;
}

export interface TableDetail {
  table: string;
  changes: number;
  open: QueuedPlan[];
  subjects: string[];
}

export interface Version {
  version: number;
  recorded_at: string;
  source: string;
  status: "no_table" | "waiting" | "deployed";
  changes: { kind: string; field: string; from: string | null; to: string | null }[];
}

export interface Feed {
  name: string;
  source: "files" | "kafka" | "http";
  reads: string[];
  format: string;
  table: string;
  tables: string[];
  paused: boolean;
  paused_by: string | null;
  running: boolean;
  rows: number;
  values_parked: number;
  dead_letters: number;
  lag: number | null;
  last_batch_at: string | null;
  problem: Problem | null;
}

export interface Letter {
  table: string;
  file: string;
  line: number;
  code: string;
  reason: string;
  raw: string;
  kept_at: string;
}
