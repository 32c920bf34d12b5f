import type { z } from "zod";
import { dayOf } from "../../notes/dates.js";
import { oneLine } from "../../notes/text.js";
import type { Work } from "../resume/sessions.js";
import type { log } from "./log.js";

type Log = z.output<typeof log.output>;

const LEAST_FOLDED = 3;

/** A log as people and agents read it: under each day, its sessions by title, with their results and what is open. */
export function logText({ project, period, sessions, hasMore, notices }: Log): string {
  const where = project ? ` in ${project}` : "";
  const when = period && (period.from === period.to ? ` on ${period.to}` : ` from ${period.from} to ${period.to}`);
  if (sessions.length === 0) return [...notices, `No sessions${where}${when ?? ""} match.`].join("\n");
  // A session that ran on past the period is listed under the period's last day.
  const dayEnded = ({ ended }: Work): string => {
    const day = dayOf(new Date(ended));
    return period && day > period.to ? period.to : day;
  };
  const days = [...new Set(sessions.map(dayEnded))].map((day) => {
    const weekday = new Date(`${day}T12:00`).toLocaleDateString("en", { weekday: "long" });
    const entries = entriesOf(
      sessions.filter((work) => dayEnded(work) === day),
      !project,
    );
    return [`${weekday} ${day}`, ...entries].join("\n");
  });
  const more = hasMore ? ["There are more. Raise the limit, or name a shorter period."] : [];
  return [`Sessions${where}${when ?? ""}, the latest first:`, ...days, ...more].join("\n\n");
}

/** A script gives many sessions one title. The latest stands for the rest, so that a person's own are not lost among them. */
function entriesOf(works: readonly Work[], namesProject: boolean): string[] {
  return works.flatMap((work) => {
    const alike = works.filter(
      ({ project, title, open }) => project === work.project && title === work.title && open.length === 0,
    );
    if (alike.length < LEAST_FOLDED || !alike.includes(work)) return entryOf(work, namesProject);
    return work === alike[0]
      ? [...entryOf(work, namesProject), `    And ${alike.length - 1} more with this title.`]
      : [];
  });
}

function entryOf({ id, title, project, laterRequest, outcome, open }: Work, namesProject: boolean): string[] {
  return [
    `- ${namesProject && project ? `${project}: ` : ""}${oneLine(title)} (${id})`,
    ...(laterRequest ? [`    Then asked: ${laterRequest}`] : []),
    ...outcome.filter((line) => line !== title).map((line) => `    ${line}`),
    ...open.map((line) => `    Left open: ${line}`),
  ];
}
