import { writeSync } from "node:fs";
import type { JobName } from "../../schedules/jobs.js";

export type Task =
  | { kind: "remember"; text: string; expires?: string }
  /** With `tier`, the file also moves. */
  | { kind: "correct"; id: string; text: string; tier?: "session" | "working" }
  /** Reverses the memory's last write. */
  | { kind: "undo"; id: string }
  | { kind: "import"; id: string; text: string }
  | { kind: "purge"; id: string }
  /** A new transcript is written first. */
  | { kind: "digest"; session: string }
  | { kind: Exclude<JobName, "digest"> }
  /** Reverses the last run of a job that promoted or distilled. */
  | { kind: "undo a run" };

/** What one process does until it is killed. */
export interface Life {
  tasks: Task[];
  /** It is killed at this write to a file or a database, counted from 1. */
  killAt: number;
}

/** The acknowledgement of a task: the memory that it was about, and what that now says. */
export interface Reply {
  id?: string;
  text?: string;
}

export type Report = Reply | { failed: string } | "killed" | "ended";

/** It is in the pipe when this returns, so no kill can lose it. */
export function report(line: Report): void {
  writeSync(1, `${JSON.stringify(line)}\n`);
}
