// The parts of the GraphQL schema that the Agents view selects.

import { Issue } from "../api/schema.js";

export interface Runner { name: string; pausedUntil: string | null; pauseReason: string | null }

export interface Agent {
  name: string;
  identity: string;
  paused: boolean;
  pending: number;
  running: number;
  lastSeenAt: string | null;
  runners: Runner[];
}

export interface Job {
  id: string;
  status: string;
  phase: string;
  result: string | null;
  agent: string;
  identifier: string;
  title: string;
  priority: string;
  attempts: number;
  maxAttempts: number;
  detail: string | null;
  notBefore: string | null;
  detectedAt: string;
  finishedAt: string | null;
}

export interface Attempt {
  id: string;
  number: number;
  runner: string;
  directory: string | null;
  claimedAt: string;
  startedAt: string | null;
  endedAt: string | null;
  outcome: string | null;
  summary: string | null;
  error: string | null;
  exitCode: number | null;
  output: string;
  outputHidden: boolean;
}

export interface Write { kind: string; text: string | null }

export interface WriteBack {
  kind: string;
  status: string;
  text: string;
  error: string | null;
  createdAt: string;
  written: Write[];
}

export interface JobDetails extends Job {
  url: string;
  projectName: string | null;
  requeueRefusal: string | null;
  history: Attempt[];
  writeBacks: WriteBack[];
}

export interface IdleTicket {
  agent: string;
  executable: boolean;
  why: string;
  issue: Pick<Issue, "id" | "key" | "title" | "priority">;
}

export interface Activity {
  agents: Agent[];
  running: Job[];
  queued: Job[];
  finished: Job[];
  waiting: { totalCount: number; nodes: Issue[] };
  idle: IdleTicket[];
  chosen?: JobDetails | null;
  foremost?: JobDetails[];
}
