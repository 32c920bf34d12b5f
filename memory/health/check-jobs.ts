import { DAY_MS } from "../../notes/dates.js";
import { isLocked } from "../../notes/lock.js";
import { SCHEDULER_LOCK } from "../../schedules/runner.js";
import { type JobStatus, timeOfRun, timetable } from "../../schedules/timetable.js";
import type { Check, HealthProblem } from "./problem.js";

/** Longer than a weekend with the machine off, and far short of the 30 days for which transcripts are kept. */
const QUIET_DAYS = 4;
/** Longer than any job takes on a first run over years of transcripts. */
const STUCK_HOURS = 3;

export const checkJobs: Check = async ({ indexes: { settings }, now }) => {
  const jobs = await timetable(settings, now);
  // Jobs that fail for one reason are one problem.
  const failing = jobs.filter(
    (job, place) => job.failing && jobs.findIndex((other) => failsLike(other, job)) === place,
  );
  return [
    ...failing.map(failure),
    ...jobs.flatMap((job) => stuck(job, now)),
    ...(isLocked(settings.paths, SCHEDULER_LOCK) ? [] : unscheduled(jobs, now)),
    ...jobs.flatMap(leftUndone),
  ];
};

function failsLike(one: JobStatus, other: JobStatus): boolean {
  return one.failing && one.lastFailure?.error?.message === other.lastFailure?.error?.message;
}

function failure({ job, lastFailure, lastSuccess }: JobStatus): HealthProblem {
  return {
    code: "job_failed",
    severity: "fault",
    message: `The ${job} job ${lastSuccess ? "is failing" : "has never succeeded"}. ${lastFailure?.error?.message}`,
    command: `stillroom run ${job}`,
    since: lastFailure?.started,
    job,
  };
}

function stuck({ job, runningSince: since }: JobStatus, now: Date): HealthProblem[] {
  if (!since || now.getTime() - Date.parse(since) < STUCK_HOURS * 3_600_000) return [];
  const message = `The ${job} job has been running for over ${STUCK_HOURS} hours. A mount that it reads may be hung.`;
  return [{ code: "job_stuck", severity: "fault", message, command: "stillroom doctor", since, job }];
}

function unscheduled(jobs: readonly JobStatus[], now: Date): HealthProblem[] {
  const command = "stillroom up";
  const digest = jobs.find(({ job, schedule }) => job === "digest" && schedule);
  const since = digest?.lastSuccess?.started;
  if (digest && now.getTime() - timeOfRun(since, now) >= QUIET_DAYS * DAY_MS) {
    const state = since ? "have stopped" : "have never run";
    const message = `Stillroom's jobs ${state}, and agents delete their transcripts after 30 days.`;
    return [{ code: "jobs_stopped", severity: "fault", message, command, since }];
  }
  const [earliest] = jobs.flatMap(({ missed }) => missed ?? []).sort();
  const message = "Jobs are due, and no scheduler is running.";
  return earliest ? [{ code: "jobs_due", severity: "warning", message, command, since: earliest }] : [];
}

/** What the digest and archive jobs leave undone may be lost for good. The others' work only waits. */
function leftUndone({ job, failing, lastSuccess }: JobStatus): HealthProblem[] {
  if (failing || !lastSuccess?.problems.length) return [];
  return [
    {
      code: "job_incomplete",
      severity: job === "digest" || job === "archive" ? "fault" : "warning",
      message: `The ${job} job left something undone.`,
      details: lastSuccess.problems,
      command: `stillroom run ${job}`,
      since: lastSuccess.started,
      job,
    },
  ];
}
