// The parts of the GraphQL schema that the Teams page and the ladder select.

import type { DataRange, IssueSummary, PullSummary } from "../api/schema.js";

export interface TeamName { id: string; key: string; name: string }

/** With the ids and keys of the teams that were merged into it. */
export interface KnownTeam extends TeamName { formerIds: string[]; formerKeys: string[] }

export interface Attribution {
  team: TeamName | null;
  source: string;
  confidence: string;
  evidence: { donor_key?: string };
  summary: string;
  isPrimary: boolean;
}

/** A membership or an ownership. */
export interface TeamRecord { id: string; imported: boolean; validFrom: string | null }
export interface Member extends TeamRecord { name: string; identity: string; identities: string[]; email: string | null }
export interface Ownership extends TeamRecord { kind: string; title: string; priority: number; mirrored: boolean }
export interface Origin { provider: string; host: string; key: string; name: string; gone: boolean }

export interface Duplicate { id: string; name: string; duplicateOf: { id: string; name: string } | null }

export interface Team extends TeamName {
  label: string;
  fallbacks: { scopeId: string }[];
  description: string;
  policy: string;
  origins: Origin[];
  members: Member[];
  ownership: Ownership[];
}

export interface Share { total: number; attributed: number }
export interface Gap { provider: string; repo: string; scopeType: string; items: number; advice: string }

export interface Coverage extends Share {
  byProvider: (Share & { provider: string })[];
  byKind: (Share & { kind: string })[];
  bySource: { source: string; items: number }[];
  gaps: Gap[];
}

export interface Exchange { from: TeamName; to: TeamName; items: number; partial: boolean }

export interface Flow {
  team: TeamName;
  throughput: number;
  cycleTimeP50Hours: number | null;
  cycleTimeP85Hours: number | null;
  partial: boolean;
}

export interface TeamImport {
  provider: string;
  connection: string;
  enabled: boolean;
  importedAt: string | null;
  error: string | null;
  notes: string[];
}

export interface Fallback { id: string; scopeType: string; scopeId: string; team: TeamName; reason: string; priority: number; matchedItems: number }

export interface Change {
  changeId: string;
  team: TeamName;
  provider: string;
  field: string;
  target: string | null;
  oldValue: unknown;
  newValue: unknown;
  added: string[];
  removed: string[];
  holds: boolean;
  seenAt: string;
}

export type ListedItem = { attributions: Pick<Attribution, "team" | "summary">[] } & (
  | (IssueSummary & { __typename: "Issue" })
  | (PullSummary & { __typename: "PullRequest" })
);

/** What every tab reads. */
export interface Common {
  names: KnownTeam[];
  pending: { changeId: string }[];
  /** The period that was chosen when it was asked for. */
  days: number;
  /** Only where the tab has a period. */
  range?: DataRange;
}
export interface Overview extends Common { range: DataRange; coverage: Coverage; exchange: Exchange[]; flow: Flow[]; duplicates: Duplicate[] }
export interface Catalog extends Common { teams: Team[]; duplicates: Duplicate[]; imports: TeamImport[]; projects: { key: string; name: string }[] }
export interface Changes extends Common { changes: Change[] }

export interface Rules extends Common {
  fallbacks: Fallback[];
  sharedRepos: { repo: string; shared: boolean; byDefault: boolean }[];
  aliases: { alias: string; canonical: string }[];
  bots: string[];
}
