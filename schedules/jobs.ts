import type { Indexes } from "../indexers/indexes.js";
import type { Run, Tally } from "../notes/run.js";

/** Each job loads its own code, so that a service which only lists them does not. */
export const JOBS = {
  digest: async ({ settings }, run) => (await import("../promoters/digest/job.js")).digest(settings, run),
  promote: async (indexes, run) => (await import("../promoters/promote/job.js")).promote(indexes, run),
  distil: async (indexes, run) => (await import("../promoters/distil/job.js")).distil(indexes, run),
  expire: async (indexes, run) => (await import("../promoters/expire.js")).expire(indexes, run),
  archive: async ({ settings }, run) => (await import("../archive/job.js")).archive(settings, run),
} satisfies Record<string, (indexes: Indexes, run: Run) => Promise<Tally>>;

export type JobName = keyof typeof JOBS;

/** In the order that notes flow, which is the order that they run in. */
export const JOB_NAMES = Object.keys(JOBS) as JobName[];

/** The jobs that change notes, then the one that copies them to a mount. Neither group waits for the other. */
export const JOB_GROUPS: Record<"notes" | "archive", JobName[]> = {
  notes: JOB_NAMES.filter((job) => job !== "archive"),
  archive: ["archive"],
};
