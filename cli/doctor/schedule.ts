import type { Settings } from "../../notes/settings/load.js";
import { JOB_NAMES } from "../../schedules/jobs.js";
import { slotsOf } from "../../schedules/timetable.js";
import { type Finding, ok } from "./finding.js";

/** Throws for a schedule that is no cron expression, which settings alone do not check. */
export function checkSchedule(settings: Settings): Finding[] {
  const scheduled = JOB_NAMES.filter((job) => slotsOf(settings, job));
  return [ok(`${scheduled.length} of ${JOB_NAMES.length} jobs have a schedule.`)];
}
