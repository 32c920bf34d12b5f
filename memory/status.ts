import { z } from "zod";
import { seesAll } from "../access/caller.js";
import { archiveHealth } from "../archive/health.js";
import { type Indexes, WATCH_LOCK } from "../indexers/indexes.js";
import { embedderId } from "../models/embedder.js";
import { gpuSuggestion } from "../models/gpu.js";
import { commandName } from "../notes/command.js";
import { StillroomError } from "../notes/errors.js";
import { isLocked } from "../notes/lock.js";
import { listConflicts } from "../promoters/facts/conflicts.js";
import { backlogOf } from "../promoters/lessons/backlog.js";
import { listReview } from "../promoters/promote/review.js";
import { SCHEDULER_LOCK } from "../schedules/runner.js";
import { jobStatusSchema, timetable } from "../schedules/timetable.js";
import { INDEX_NAMES, indexLags } from "./derived.js";
import { describeProblem, problemSchema } from "./health/problem.js";
import { findProblems } from "./health/problems.js";
import { defineOperation } from "./operation.js";

const indexSchema = z.object({
  name: z.enum(INDEX_NAMES),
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
  review: z
    .object({ candidates: z.int(), contradictions: z.int() })
    .optional()
    .describe("What waits for a person to decide. Absent if it cannot be counted just now."),
  reading: z
    .object({ read: z.int(), waiting: z.int(), givenUp: z.int(), tokensToday: z.int(), dailyTokens: z.int() })
    .optional()
    .describe("How far the language model has got with the sessions. Absent unless it may read them."),
  health: z.array(problemSchema).describe("What is wrong, faults first. Each `command` can be typed as it is."),
  attention: z.array(z.string()).describe("The same, each as one line with its fix."),
  suggestion: z.string().optional().describe("What would make it faster, though nothing is wrong."),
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
    const [jobs, archive, lags, review, health] = await Promise.all([
      timetable(settings, new Date()),
      archiveHealth(settings),
      indexLags(indexes),
      countReview(indexes).catch(() => undefined),
      findProblems(indexes),
    ]);
    const typed = commandName(settings.env);
    return {
      notes: metadata.count({ includeSuperseded: true }),
      tiers: Object.fromEntries(metadata.countBy("tier", { includeSuperseded: true })),
      watching: isLocked(settings.paths, WATCH_LOCK),
      scheduling: isLocked(settings.paths, SCHEDULER_LOCK),
      model: embedderId(settings),
      indexes: lags,
      jobs,
      archive,
      problems: metadata.problems(),
      review,
      reading: settings.promote.readSessions ? readingProgress(indexes) : undefined,
      health: health.map((one) => ({ ...one, command: one.command?.replace("stillroom", () => typed) })),
      attention: health.map(describeProblem),
      suggestion: gpuSuggestion(settings),
    };
  },
});

function readingProgress(indexes: Indexes): Status["reading"] {
  const { waiting, ...counts } = backlogOf(indexes, new Date());
  return { ...counts, waiting: waiting.length, dailyTokens: indexes.settings.promote.dailyTokens };
}

async function countReview(indexes: Indexes): Promise<Status["review"]> {
  const candidates = await listReview(indexes);
  const contradictions = (await listConflicts(indexes)).filter(({ type }) => type === "contradiction");
  return { candidates: candidates.length, contradictions: contradictions.length };
}
