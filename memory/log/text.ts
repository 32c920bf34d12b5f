import type { z } from "zod";
import { dayOf } from "../../notes/dates.js";
import { oneLine } from "../../notes/text.js";
import type { Work } from "../resume/sessions.js";
import type { log } from "./log.js";

type Log = z.output<typeof log.output>;

/** A log as people and agents read it: under each day, its sessions by title, with their results and what is open. */
export function logText({ project, period, sessions, hasMore, notices }: Log): string {
  const where = project ? ` in ${project}` : "";
  const when = period && (period.from === period.to ? ` on ${period.to}` : ` from ${period.from} to ${period.to}`);
  if (sessions.length === 0) return [...notices, `No sessions${where}${when ?? ""} match.`].join("\n");
  const days = [...new Set(sessions.map(dayEnded))].map((day) => {
    const weekday = new Date(`${day}T12:00`).toLocaleDateString("en", { weekday: "long" });
    const entries = sessions.filter((work) => dayEnded(work) === day).flatMap((work) => entryOf(work, !project));
    return [`${weekday} ${day}`, ...entries].join("\n");
  });
  const more = hasMore ? ["There are more. Raise the limit, or name a shorter period."] : [];
  return [`Sessions${where}${when ?? ""}, the latest first:`, ...days, ...more].join("\n\n");
}

const dayEnded = ({ ended }: Work): string => dayOf(new Date(ended));

function entryOf({ id, title, project, outcome, open }: Work, namesProject: boolean): string[] {
  return [
    `- ${namesProject && project ? `${project}: ` : ""}${oneLine(title)} (${id})`,
    ...outcome.filter((line) => line !== title).map((line) => `    ${line}`),
    ...open.map((line) => `    Left open: ${line}`),
  ];
}
