import type { Citation, Provenance } from "../promoters/why.js";
import type { Result } from "./call.js";

type Candidate = Result<"reject">;
type Conflict = Result<"conflicts">["conflicts"][number];

const indent = (text: string): string => text.replace(/^(?=.)/gm, "  ");

export function formatReview(
  { candidates, conflicts }: { candidates: Candidate[]; conflicts: Conflict[] },
  limit?: number,
): string {
  const shown = candidates.slice(0, limit);
  const blocks = [
    ...conflicts.map(formatConflict),
    conflicts.length > 0 && "Settle one with: stillroom review settle ID newer|older|both",
    ...shown.map(formatCandidate),
    shown.length < candidates.length && `${candidates.length - shown.length} more; --all lists them.`,
    shown.length > 0 && "Decide with: stillroom review accept ID, or stillroom review reject ID",
  ];
  return blocks.filter(Boolean).join("\n\n") || "Nothing waits for review.";
}

function formatCandidate({ id, kind, scope, statement, score, reasons, evidence }: Candidate): string {
  const where = evidence.slice(-1).map(({ day, path }) => `${day}, ${path}`);
  const details = [statement, `score ${score}: ${reasons.join(", ")}`, ...where];
  return `${[id, kind, ...Object.values(scope)].join("  ")}\n${indent(details.join("\n"))}`;
}

function formatConflict({ id, type, scope, older, newer }: Conflict): string {
  const side = (name: string, { text, day, path }: Conflict["older"]): string =>
    `${name}: ${text}\n       ${day}, ${path}`;
  return `${[id, type, ...Object.values(scope)].join("  ")}\n${indent(`${side("older", older)}\n${side("newer", newer)}`)}`;
}

export function formatWhy(chain: Provenance): string {
  const { title, tier, path, written, score, reasons, remarks, citations, transcript, sources, missing } = chain;
  const author =
    written &&
    `written by ${written.actor} on ${written.time.slice(0, 10)}${written.run ? ` (run ${written.run})` : ""}`;
  const details = [
    path,
    author ?? "written outside Stillroom",
    score !== undefined && `score ${score}: ${reasons.join(", ")}`,
    ...remarks,
    ...citations.map(formatCitation),
    citations.length === 0 && transcript && `from the transcript ${transcript}`,
    ...sources.map((source) => `from ${formatWhy(source)}`),
    ...missing.map((source) => `from ${source}, which has expired or was removed`),
  ];
  return `${title}${tier ? ` [${tier}]` : ""}\n${indent(details.filter(Boolean).join("\n"))}`;
}

function formatCitation({ line, text, transcript, turn, isTranscriptKept }: Citation): string {
  const origin = transcript && `\n  from turn ${turn} of ${transcript}${isTranscriptKept ? "" : " (no longer there)"}`;
  return `line ${line}: ${text}${origin ?? ""}`;
}

export function formatRuns(runs: Result<"runs">["runs"]): string {
  const lines = runs.map(
    ({ run, actor, time, notes }) => `${run}  ${actor}  ${time}  ${notes} ${notes === 1 ? "note" : "notes"}`,
  );
  return lines.join("\n") || "No run has changed anything yet.";
}

export function formatUndone({ run, restored, removed, unmarked, kept }: Result<"revert"> & { run: string }): string {
  return [
    ...restored.map((path) => `restored ${path}`),
    ...removed.map((path) => `removed ${path}`),
    ...kept.map(({ path, reason }) => `kept ${path}, because ${reason}`),
    `Run ${run}: ${restored.length} restored, ${removed.length} removed, ${unmarked} unmarked, ${kept.length} kept.`,
  ].join("\n");
}
