import { z } from "zod";
import { seesAll } from "../access/caller.js";
import { archiveHealth } from "../archive/health.js";
import { type Indexes, WATCH_LOCK } from "../indexers/indexes.js";
import { embedderId } from "../models/embedder.js";
import { StillroomError } from "../notes/errors.js";
import { isLocked } from "../notes/lock.js";
import { type JobStatus, jobStatusSchema, timetable } from "../schedules/timetable.js";
import { defineOperation } from "./operation.js";

/** Held by the one scheduler service. */
export const SCHEDULER_LOCK = "scheduler";

const indexSchema = z.object({
  name: z.enum(["metadata", "fts5", "opensearch", "semantic"]),
  lag: z.int().describe("How many changed notes it has yet to take in."),
  problem: z.string().optional(),
});

const statusSchema = z.object({
  notes: z.int(),
  tiers: z.record(z.string(), z.int()),
  watching: z.boolean().describe("A service keeps the indexes current."),
  scheduling: z.boolean().describe("A service runs the jobs."),
  model: z.string(),
  indexes: z.array(indexSchema),
  jobs: z.array(jobStatusSchema),
  archive: z.object({
    path: z.string(),
    updated: z.string().optional(),
    files: z.int(),
    versions: z.int(),
    bytes: z.number(),
    spooled: z.int(),
    verified: z.object({ time: z.string(), problems: z.int() }).optional(),
  }),
  problems: z
    .array(z.object({ path: z.string(), kind: z.string(), message: z.string() }))
    .describe("Notes and links that were not read in full."),
  attention: z.array(z.string()).describe("What is wrong, each with its fix."),
});

export type Status = z.output<typeof statusSchema>;

export const status = defineOperation({
  summary: "Each index's lag, each job's last and next run, the archive's state, and what needs attention.",
  access: "read",
  input: z.object({}),
  output: statusSchema,
  async run({ indexes, caller }) {
    if (!seesAll(caller))
      throw new StillroomError("forbidden", "Only a token that sees every note may ask for the status.");
    const { metadata, settings } = indexes;
    const [jobs, archive, lags] = await Promise.all([
      timetable(settings, new Date()),
      archiveHealth(settings),
      indexLags(indexes),
    ]);
    const scheduling = isLocked(settings.paths, SCHEDULER_LOCK);
    const problems = metadata.problems();
    const attention = [
      ...lags.map(({ problem }) => problem),
      ...jobs.flatMap(troubleOf),
      !scheduling &&
        jobs.some(({ missed }) => missed) &&
        "Jobs are due, and no scheduler is running. Start `stillroom serve`, or run `stillroom run all`.",
      archive.verified?.problems &&
        "The archive was damaged when it was last verified. Run `stillroom archive repair`.",
      problems.length > 0 && `${problems.length} of the notes and links could not be read in full.`,
    ];
    return {
      notes: metadata.count({ includeSuperseded: true }),
      tiers: Object.fromEntries(metadata.countBy("tier", { includeSuperseded: true })),
      watching: isLocked(settings.paths, WATCH_LOCK),
      scheduling,
      model: embedderId(settings),
      indexes: lags,
      jobs,
      archive,
      problems,
      attention: attention.filter((line) => typeof line === "string"),
    };
  },
});

async function indexLags(indexes: Indexes): Promise<Status["indexes"]> {
  const cluster = await indexes.cluster();
  return [
    { name: "metadata", lag: indexes.metadata.db.state<number>("unread") ?? 0 },
    { name: "fts5", lag: indexes.fulltext.lag() },
    ...(cluster ? [{ name: "opensearch" as const, lag: cluster.lag(), problem: cluster.problem }] : []),
    { name: "semantic", lag: indexes.semantic.store.lag(), problem: indexes.semantic.problem },
  ];
}

function troubleOf({ job, failing, lastFailure, lastSuccess }: JobStatus): string[] {
  const since = lastSuccess ? `last succeeded at ${lastSuccess.started}` : "has never succeeded";
  if (failing)
    return [
      `The ${job} job ${since}. ${lastFailure?.error?.message} It is retried; \`stillroom run ${job}\` tries now.`,
    ];
  return (lastSuccess?.problems ?? []).slice(0, 3).map((problem) => `The ${job} job left something undone: ${problem}`);
}
