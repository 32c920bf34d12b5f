import { randomBytes } from "node:crypto";
import type { Scope } from "./scope.js";

/** One run of a job. */
export interface Run {
  /** Names the run in the journal and in `stillroom undo`. */
  id: string;
  /** The only clock that a job reads. */
  now: Date;
  /** Decide and explain everything, and write nothing. */
  dryRun: boolean;
  /** When given, the job leaves alone every note outside it. */
  scope?: Scope;
  signal?: AbortSignal;
  /** Says what was done to one thing, and why. Shown by `--dry-run` and `--verbose`; never logged. */
  explain(line: string): void;
  /** How far it has come, where a job can tell. */
  progress?(done: number, total: number): void;
}

/** How a run ended. */
export interface Tally {
  /** A count for every outcome, in the order to print them: `{ written: 3, unchanged: 12 }`. */
  counts: Record<string, number>;
  /** Each names something that the job could not do, and why. Any makes the run partly done. */
  problems: string[];
}

/** A new id for a run of this job or operation. */
export function runId(name: string): string {
  return `${name}-${randomBytes(4).toString("hex")}`;
}

/** A real run, at the present time, for work that is done outside the runner and explained to nobody. */
export function quietRun(name: string): Run {
  return { id: runId(name), now: new Date(), dryRun: false, explain() {} };
}
