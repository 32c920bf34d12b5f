import { DAY_MS, dayOf } from "../../notes/dates.js";
import type { Settings } from "../../notes/settings/load.js";
import { readHistory } from "../../schedules/history.js";

/** Longer than a weekend with the machine off, and far short of the 30 days for which transcripts are kept. */
const QUIET_DAYS = 4;

/** A line for the user if transcripts are no longer being digested, with the fix. */
export async function whyJobsStopped(settings: Settings, isScheduling: boolean): Promise<string | undefined> {
  if (settings.schedule.digest === false) return undefined;
  const { lastSuccess, recent } = await readHistory(settings.paths, "digest");
  const risk = "Agents delete their transcripts after 30 days.";
  if (recent[0]?.error) return `Stillroom's digest job is failing. ${risk} Run \`stillroom status\` for the cause.`;
  const ran = lastSuccess && new Date(lastSuccess.started);
  if (isScheduling || (ran && Date.now() - ran.getTime() < QUIET_DAYS * DAY_MS)) return undefined;
  const since = ran ? `have not run since ${dayOf(ran)}` : "have never run";
  return `Stillroom's jobs ${since}. ${risk} Run \`stillroom up\`, or \`stillroom run all\`.`;
}
