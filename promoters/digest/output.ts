import { oneLine, shorten } from "../../notes/text.js";

/** Lines that say what went wrong, from the most telling shape to the least. */
const ERROR_SHAPES = [
  /command not found|is not recognized as/,
  /^(?:E\s+)?[\w.]{0,80}(?:Error|Exception)\b(?: \[\w+\])?: \S/,
  /^(?:\S{1,200} )?(?:error|fatal|panic|ERROR|ERR!|FATAL)(?:\[[\w-]+\]| [A-Z]+\d+)?:? \S/,
  /^(?:FAIL(?:ED)?\b|[×✗✖❌]|[A-Z]{1,4}\d{3,4} )/u,
  /\b(?:errors?|fail(?:ed|ure)|denied|refused|cannot|can't|could not|unable|invalid|not found|no such|missing|unknown|timed out)\b/i,
];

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
