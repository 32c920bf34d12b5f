import { Cron } from "croner";
import { z } from "zod";
import { messageOf, StillroomError } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";
import { readHistory, runReportSchema } from "./history.js";
import { JOB_NAMES, type JobName } from "./jobs.js";

export const jobStatusSchema = z.object({
  job: z.enum(JOB_NAMES),
  schedule: z.string().optional().describe("Absent when settings turn the job off."),
  lastSuccess: runReportSchema.optional(),
  lastFailure: runReportSchema.optional(),
  failing: z.boolean().describe("Its latest run failed."),
  missed: z.string().optional().describe("The latest slot, if no run has succeeded since."),
  nextRun: z.string().optional(),
});

export type JobStatus = z.output<typeof jobStatusSchema>;

/** A failed job is tried again this often, until it succeeds. */
const RETRY_MS = 15 * 60_000;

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
      const { lastSuccess, lastFailure, recent } = await readHistory(settings.paths, job);
      // A slot is in the past from its own second on.
      const latest = slots?.previousRuns(1, new Date(now.getTime() + 1000))[0]?.toISOString();
      return {
        job,
        schedule: slots?.getPattern(),
        lastSuccess,
        lastFailure,
        failing: recent[0]?.error !== undefined,
        missed: latest && latest > (lastSuccess?.started ?? "") ? latest : undefined,
        nextRun: slots?.nextRun(now)?.toISOString(),
      };
    }),
  );
}

/** However many of its slots were missed, a job runs once: each takes up wherever it left off. */
export async function dueJobs(settings: Settings, now: Date): Promise<JobName[]> {
  const isDue = ({ missed, failing, lastFailure }: JobStatus): boolean => {
    const failedAt = failing ? (lastFailure?.started ?? "") : "";
    return missed !== undefined && (failedAt < missed || now.getTime() - Date.parse(failedAt) >= RETRY_MS);
  };
  return (await timetable(settings, now)).filter(isDue).map(({ job }) => job);
}
