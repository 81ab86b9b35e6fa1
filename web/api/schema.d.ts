// The parts of the GraphQL schema that the pages select.

export interface ItemFilter {
  providers?: string[];
  repos?: string[];
  teams?: string[];
  labels?: string[];
  assignees?: string[];
  agents?: string[];
  without?: string[];
  search?: string;
}

export interface Person { name: string; identity: string }
export interface Group { value: string | null; title: string; provider: string | null; count: number }
export type Counts = Record<string, number>;

interface WorkItem {
  id: string;
  key: string;
  title: string;
  sortKey: string;
  labels: string[];
  assignees: Person[];
  agent: { agent: string; owner: string } | null;
  team: { name: string } | null;
  updatedAt: string;
  archiveReason: string | null;
  archivedAt: string | null;
}

export interface PullSummary {
  id: string;
  key: string;
  title: string;
  state: string;
  draft: boolean;
  checks: string;
  review: string;
  unresolvedThreads: number;
  mergeBlocker: string | null;
}

export interface IssueSummary { id: string; key: string; title: string; state: string }

export interface Issue extends WorkItem {
  __typename: "Issue";
  state: string;
  priority: string;
  movedLocally: boolean;
  job: { id: string; agent: string; status: string; result: string | null; attempts: number } | null;
  pullRequests: PullSummary[];
}

export interface PullRequest extends WorkItem, PullSummary {
  __typename: "PullRequest";
  lane: string | null;
  additions: number | null;
  deletions: number | null;
  issues: IssueSummary[];
}

export type Item = Issue | PullRequest;

export interface Link {
  relation: string;
  origin: string;
  targetRef: string;
  replaced: boolean;
  target: { __typename: Item["__typename"]; id: string; key: string; title: string } | null;
}

interface Details {
  provider: string;
  repo: string;
  url: string;
  bodyHtml: string;
  forgeAccount: string;
  createdAt: string;
  closedAt: string | null;
  links: Link[];
  backlinks: Link[];
  moves: { at: string; from: string | null; to: string; cause: string }[];
  attributions: import("../teams/schema.js").Attribution[];
}

export type IssueDetails = Issue & Details & { tracker: { status: string } | null };
export type PullDetails = PullRequest &
  Details & { headRef: string; baseRef: string; changedFiles: number | null };
export type ItemDetails = IssueDetails | PullDetails;

export interface Finding { topic: string; text: string }

export interface ProviderSetup {
  provider: string;
  title: string;
  connected: boolean;
  missing: string | null;
  scopeFlag: string;
  scopeNoun: string;
  scopeExample: string;
  connections: { name: string; host: string; webhookPath: string; sweepOnly: boolean }[];
  webhookEvents: string[];
}

export interface Setup {
  demo: boolean;
  version: string;
  program: string;
  publicUrl: string | null;
  role: "READ" | "AGENT" | "ADMIN";
  signedIn: boolean;
  providers: ProviderSetup[];
}

export interface Problem { severity: "ERROR" | "WARNING" | "INFO"; text: string; fix: string | null }

/** With no `scopes`, it is the whole connection's. */
export interface SharedProblem extends Problem { retryable: boolean; scopeCount: number; scopes: string[] }

export interface Budget { limit: number; remaining: number; resetsAt: string | null }

export interface Connection {
  provider: string;
  name: string;
  host: string;
  scopes: number;
  enabledScopes: number;
  startingScopes: number;
  failing: boolean;
  sweeping: boolean;
  sweepOnly: boolean;
  pending: number;
  lastSweepAt: string | null;
  lastDeliveryAt: string | null;
  intervalSeconds: number | null;
  budgetShare: number | null;
  budget: Budget | null;
  problems: SharedProblem[];
}

export interface DataRange {
  complete: boolean;
  finishedSince: string | null;
  fetching: boolean;
  backlogComplete: boolean;
  backlogSince: string | null;
  fetchingBacklog: boolean;
}

export interface ScopeRemoval { scopesUnder: number; items: number; localMoves: number; links: number; jobs: number; openJobs: number }

export interface Scope {
  id: string;
  provider: string;
  connection: string;
  host: string;
  repo: string;
  enabled: boolean;
  alsoMirroredBy: string[];
  archived: boolean;
  missing: boolean;
  found: boolean;
  items: number;
  archivedItems: number;
  pending: number;
  sweeping: boolean;
  watermark: string | null;
  lastError: string | null;
  lastSweepAt: string | null;
  lastAuditAt: string | null;
  nextSweepAt: string | null;
  rateLimitedUntil: string | null;
  budget: Budget | null;
  problems: Problem[];
}

export interface StatusRule {
  provider: string | null;
  repo: string | null;
  statusName: string | null;
  label: string | null;
  state: string;
}

export interface PipelineNode {
  name: string;
  description: string;
  needs: string[];
  shared: boolean;
  writes: boolean;
  stats: {
    runs: number;
    itemsIn: number;
    itemsOut: number;
    meanMilliseconds: number;
    errors: number;
    lastError: string | null;
  };
}

export interface Pipeline {
  name: string;
  provider: string;
  title: string;
  connected: boolean;
  nodes: PipelineNode[];
  unknownStates: { repo: string; name: string; type: string; items: number }[];
}

/** A run's step has counts; a dry run's has the values themselves. */
export interface Step {
  node: string;
  milliseconds: number;
  error: string | null;
  itemsIn?: number;
  itemsOut?: number;
  input?: unknown;
  output?: unknown;
}

export interface Run {
  id: string;
  provider: string;
  feed: string;
  repo: string | null;
  startedAt: string;
  items: number;
  keys: string[];
  milliseconds: number;
  error: string | null;
  steps: Step[];
}

export interface DryRun { provider: string; error: string | null; absence: string | null; steps: Step[] }

export interface Delivery {
  id: string;
  at: string;
  event: string;
  result: string;
  detail: string;
  keys: string[];
}

export interface SetAside {
  token: string;
  key: string | null;
  provider: string;
  error: string;
  attempts: number;
  retryAt: string;
}
