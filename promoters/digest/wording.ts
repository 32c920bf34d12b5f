import { oneLine } from "../../notes/text.js";

/** A command that failed. It was fixed if `worked` is set. */
export interface Failure {
  command: string;
  /** The line of its output that says what went wrong. */
  error: string;
  /** Files changed between the failure and the success. */
  edited: string[];
  /** Commands that prepared the success, such as an install. */
  ran: string[];
  /** The command that then succeeded: the same one, or a variant. */
  worked?: string;
}

/** Matches one code span. `spanText` gives its contents. */
export const CODE_SPAN = "(?<!`)(?<fence>`+)(?!`)(?<code>.+?)(?<!`)\\k<fence>(?!`)";

/** Markdown code that holds any text, backticks too. */
export function codeSpan(text: string): string {
  const code = oneLine(text) || "…";
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  const fence = "`".repeat(longest + 1);
  return longest > 0 ? `${fence} ${code} ${fence}` : `${fence}${code}${fence}`;
}

export function spanText(match: RegExpMatchArray): string | undefined {
  return match.groups?.code?.trim();
}

export function describeFailure({ command, error, edited, ran, worked }: Failure): string {
  const failed = `${codeSpan(command)} failed with ${codeSpan(error)}.`;
  if (!worked) return failed;
  const steps = [
    ...(edited.length > 0 ? [`editing ${edited.map(codeSpan).join(", ")}`] : []),
    ...(ran.length > 0 ? [`running ${ran.map(codeSpan).join(", ")}`] : []),
  ];
  const success = worked === command ? "it worked" : `this worked: ${codeSpan(worked)}`;
  return `${failed} ${steps.length > 0 ? `After ${steps.join(" and ")},` : "Then"} ${success}.`;
}

/** Reads what `describeFailure` wrote. Each code span is known by the words just before it. */
export function parseFailure(text: string): Failure | undefined {
  const parts: Record<string, string[]> = {};
  let role = "command";
  let end = 0;
  for (const span of text.slice(0, 5000).matchAll(new RegExp(CODE_SPAN, "g"))) {
    role = /(with|editing|running|worked):? $/.exec(text.slice(end, span.index))?.[1] ?? role;
    parts[role] = [...(parts[role] ?? []), spanText(span) ?? ""];
    end = span.index + span[0].length;
  }
  const [command, error] = [parts.command?.[0], parts.with?.[0]];
  if (!command || !error) return undefined;
  const worked = parts.worked?.[0] ?? (text.slice(end).includes("it worked") ? command : undefined);
  return { command, error, edited: parts.editing ?? [], ran: parts.running ?? [], worked };
}
