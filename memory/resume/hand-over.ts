import { dayOf } from "../../notes/dates.js";
import { shorten } from "../../notes/text.js";
import { isRule, type Work } from "./sessions.js";

interface Line {
  work: Work;
  text: string;
  /** Lower goes in first. */
  rank: number;
}

/** Of the sessions before the last, the start of how each ended is enough. */
const EARLIER_RESULT_CHARS = 180;
const MAX_NEXT_STEPS = 3;

/**
 * What the recent sessions were about, what came of them and what is next, in as many lines as `fits` allows. A rule that
 * the person has just typed goes in first, unless `rules` has it already: the promote job may not have seen it yet.
 */
export function handOverOf(
  recent: readonly Work[],
  rules: string,
  fits: (text: string) => boolean,
): { text: string; told: string[] } {
  const lines = recent.flatMap((work, place) => linesOf(work, place, rules));
  const chosen = new Set<Line>();
  const told = (): Work[] => recent.filter((work) => [...chosen].some((line) => line.work === work));
  const render = (): string =>
    told()
      .flatMap((work) => [
        headingOf(work, work === recent[0]),
        ...lines.flatMap((line) => (line.work === work && line.text && chosen.has(line) ? `- ${line.text}` : [])),
      ])
      .join("\n");
  for (const line of lines.toSorted((a, b) => a.rank - b.rank)) {
    if (line.text && [...chosen].some(({ text }) => text === line.text)) continue;
    chosen.add(line);
    if (!fits(render())) chosen.delete(line);
  }
  return { text: render(), told: told().map(({ id }) => id) };
}

function linesOf(work: Work, place: number, rules: string): Line[] {
  const labelled = (label: string, texts: readonly string[], rank: number): Line[] =>
    texts.map((text) => ({ work, text: `${label}: ${text}`, rank }));
  const bare = (text: string): string => text.toLowerCase().replace(/ \(on: .*\)$|[^\p{L}\p{N}]+/gu, "");
  const isPromoted = (said: string): boolean =>
    rules
      .split("\n")
      .some(
        (rule) =>
          bare(rule).length > 12 && bare(said).includes(bare(rule.replace(/^- In `[^`]+`: | \[[^\]]*\]$/g, ""))),
      );
  const stated = work.corrections.filter((text) => isRule(text, true) && !isPromoted(text));
  const isLast = place === 0;
  // A title that was picked from the goal says it already.
  const goal = isLast && work.goal && !bare(work.goal).includes(bare(work.title)) ? [work.goal] : [];
  const rank = 1 + place * 2;
  return [
    // With no text, it brings in the session's title alone.
    { work, text: "", rank },
    ...labelled("Goal", goal, rank + 1),
    ...work.outcome.map((text) => ({
      work,
      text: resultLine(work, isLast ? text : shorten(text, EARLIER_RESULT_CHARS)),
      rank,
    })),
    ...labelled("The user said", stated, place / 10),
    ...labelled("Next", work.open.slice(-(isLast ? MAX_NEXT_STEPS : 1)), isLast ? rank : rank + 1),
  ];
}

/** The request shares the result's line, so that it is never given alone, as if it were still to be done. */
function resultLine({ laterRequest }: Work, result: string): string {
  return `${laterRequest ? `Then asked: "${laterRequest}" ` : ""}Result: ${result}`;
}

function headingOf({ source, project, ended, title }: Work, isLast: boolean): string {
  const details = [source, project, Date.parse(ended) ? dayOf(new Date(ended)) : undefined].filter(Boolean);
  return `${isLast ? "Last session" : "Earlier session"} (${details.join(", ")}): ${title}`;
}
