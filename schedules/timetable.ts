import { statSync } from "node:fs";
import { Cron } from "croner";
import { z } from "zod";
import { messageOf, StillroomError } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";
import { type RunReport, readHistory, runReportSchema } from "./history.js";
import { JOB_NAMES, type JobName } from "./jobs.js";

export const jobStatusSchema = z.object({
  job: z.enum(JOB_NAMES),
  schedule: z.string().optional().describe("Absent when settings turn the job off."),
  lastSuccess: runReportSchema.optional(),
  lastFailure: runReportSchema.optional(),
  failing: z.boolean().describe("Its latest run failed."),
  retryAt: z.string().optional().describe("When a scheduler tries a failing job again."),
  runningSince: z.string().optional(),
  missed: z.string().optional().describe("The latest slot, if no run has succeeded since."),
  nextRun: z.string().optional(),
});

export type JobStatus = z.output<typeof jobStatusSchema>;

/** The pause before a failed job is tried again. It doubles with each failure in a row. */
const RETRY_MS = { first: 60_000, longest: 15 * 60_000 };
/** A clock may be stepped back by this much without any run counting as one from the future. */
const CLOCK_SLACK_MS = 5 * 60_000;

/** croner, unlike node-cron, knows the previous slot, and keeps one that falls in the hour that spring skips. */
export function slotsOf(settings: Settings, job: JobName): Cron | undefined {
  const expression = settings.schedule[job];
  try {
    return expression === false ? undefined : new Cron(expression);
  } catch (cause) {
    const message = `${settings.paths.config}: schedule.${job}: "${expression}" is not a cron expression (${messageOf(cause)})`;
    throw new StillroomError("invalid_settings", message, { cause });
  }
}

/** Where each job stands against its schedule, in the order that jobs run. */
export function timetable(settings: Settings, now: Date): Promise<JobStatus[]> {
  return Promise.all(
    JOB_NAMES.map(async (job) => {
      const slots = slotsOf(settings, job);
      const { lastSuccess, lastFailure, recent, running } = await readHistory(settings.paths, job);
      // A slot is in the past from its own second on.
      const latest = slots?.previousRuns(1, new Date(now.getTime() + 1000))[0];
      const failing = recent[0]?.error !== undefined;
      return {
        job,
        schedule: slots?.getPattern(),
        lastSuccess,
        lastFailure,
        failing,
        retryAt: slots && failing ? new Date(retryTime(settings, recent, now)).toISOString() : undefined,
        runningSince: running?.started,
        missed: latest && latest.getTime() > timeOfRun(lastSuccess?.started, now) ? latest.toISOString() : undefined,
        nextRun: slots?.nextRun(now)?.toISOString(),
      };
    }),
  );
}

/** However many of its slots were missed, a job runs once: each takes up wherever it left off. */
export async function dueJobs(settings: Settings, now: Date): Promise<JobName[]> {
  const isDue = ({ missed, retryAt, lastFailure }: JobStatus): boolean => {
    if (!retryAt) return missed !== undefined;
    return retryAt <= now.toISOString() || (missed ?? "") > (lastFailure?.started ?? "");
  };
  return (await timetable(settings, now)).filter(isDue).map(({ job }) => job);
}

/** In milliseconds. Zero if there was no run, or if it was dated by a clock that was ahead, which proves nothing. */
export function timeOfRun(instant: string | undefined, now: Date): number {
  const time = instant ? Date.parse(instant) : 0;
  return time > now.getTime() + CLOCK_SLACK_MS ? 0 : time;
}

/** Settings that were saved after the failure may be its cure, so the job is then tried at once. */
function retryTime({ paths }: Settings, recent: readonly RunReport[], now: Date): number {
  const failedAt = timeOfRun(recent[0]?.finished, now);
  if (failedAt === 0) return now.getTime();
  const failures = [...recent, undefined].findIndex((run) => !run?.error);
  const afterPause = failedAt + Math.min(RETRY_MS.first * 2 ** (failures - 1), RETRY_MS.longest);
  const savedAt = statSync(paths.config, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return savedAt > failedAt ? Math.min(savedAt, afterPause) : afterPause;
}
