import { oneLine, shorten } from "../../notes/text.js";

/** Lines that say what went wrong, from the most telling shape to the least. */
const ERROR_SHAPES = [
  /command not found|is not recognized as/,
  /^(?:E\s+)?[\w.]{0,80}(?:Error|Exception)\b(?: \[\w+\])?: \S/,
  /^(?:\S{1,200} )?(?:error|fatal|panic|ERROR|ERR!|FATAL)(?:\[[\w-]+\]| [A-Z]+\d+)?:? \S/,
  /^(?:FAIL(?:ED)?\b|[×✗✖❌]|[A-Z]{1,4}\d{3,4} )/u,
  /\b(?:errors?|fail(?:ed|ure)|denied|refused|cannot|can't|could not|unable|invalid|not found|no such|missing|unknown|timed out)\b/i,
];

export const SHELL_PROMPT = /^(?:\S{0,60}[$] |[❯➜] )\S/;

const MAX_TELLING_LINES = 4;

function linesOf(output: string): string[] {
  return output
    .split("\n")
    .map((line) => oneLine(line.slice(0, 1000)))
    .filter((line) => /\p{L}/u.test(line));
}

/** The one line of a failed command's output that a colleague would quote. */
export function errorLine(output: string): string {
  const all = linesOf(output);
  const lines = all.filter((line) => !/^(?:Exit code \d+$|warn)/i.test(line));
  for (const shape of ERROR_SHAPES) {
    const found = lines.find((line) => shape.test(line));
    if (found) return shorten(found.replace(/^E |^\S*sh: (?:line )?\d+: /, ""), 200);
  }
  return shorten(lines.at(-1) ?? all[0] ?? "no output", 200);
}

/** What a pasted log comes to: the command that was run, and each distinct error. With neither, how it starts. */
export function tellingLines(log: string): string[] {
  const lines = linesOf(log);
  const commands = lines.filter((line) => SHELL_PROMPT.test(line)).slice(-2);
  const errors = ERROR_SHAPES.flatMap((shape) => lines.filter((line) => shape.test(withoutStamp(line))));
  // Lines that differ only in their numbers are one error, repeated.
  const distinct = new Map(errors.map((line) => [line.replace(/\d+/g, ""), line]));
  const telling = new Set([...commands, ...[...distinct.values()].slice(0, MAX_TELLING_LINES)]);
  const kept = telling.size > 0 ? [...new Set(lines.filter((line) => telling.has(line)))] : lines.slice(0, 2);
  return kept.map((line) => shorten(withoutStamp(line), 240));
}

function withoutStamp(line: string): string {
  return line.replace(/^(?:time=)?\[?\d{4}-\d\d-\d\d[T ][\d:.,]+(?:Z|[+-][\d:]+)?\]? /, "");
}

/** For a command with no exit status, or one whose status a pipe has hidden. */
export function showsFailure(output: string): boolean {
  return /command not found|^(?:Traceback \(most|(?:error|fatal)(?:\[[\w-]+\])?: |npm (?:ERR!|error) |FAILED )|\b[1-9]\d{0,5} failed\b/m.test(
    output,
  );
}

/** What a successful command left behind that others can look up: a commit, a pull request. */
export function landmarksOf(command: string, output: string): string[] {
  const commits = /\bgit\b.*\b(?:commit|cherry-pick|revert)\b/.test(command)
    ? [...output.matchAll(/^\[[^\]\n]{1,200} ([0-9a-f]{7,40})\] (.+)/gm)]
    : [];
  const opened = /\b(?:gh|glab) (?:pr|mr|issue|release) create\b/.test(command) ? /^https:\/\/\S+/m.exec(output) : null;
  return [
    ...commits.map(([, hash, subject = ""]) => `Committed ${hash}: ${shorten(subject, 200)}`),
    ...(opened ? [`Opened ${shorten(opened[0], 200)}`] : []),
  ];
}
