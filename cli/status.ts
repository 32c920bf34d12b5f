import type { Command } from "commander";
import type { Status } from "../memory/status.js";
import { call } from "./call.js";
import { colour, columns, localTime, printable } from "./format.js";
import type { Terminal } from "./terminal.js";

export function addStatusCommand(program: Command, terminal: Terminal): void {
  program
    .command("status")
    .summary("show the indexes, the jobs, and what needs attention")
    .option("--json", "print JSON")
    .action(async (flags: { json?: boolean }) =>
      terminal.print(flags, await call(terminal, "status", {}), formatStatus),
    );
}

function formatStatus({
  notes,
  tiers,
  watching,
  scheduling,
  model,
  indexes,
  jobs,
  archive,
  problems,
  review,
  reading,
  attention,
  suggestion,
}: Status): string {
  const byTier = Object.entries(tiers).map(([tier, count]) => `${count} ${tier}`);
  const about: Record<string, string> = { metadata: watching ? "watching" : "no service is watching", semantic: model };
  const table = (rows: string[][]): string => columns(rows).replace(/^.*/, (head) => colour.bold(head));
  // Each line of `attention` names its first file.
  const unnamed = problems
    .map(({ path, message }) => `${path}: ${message}`)
    .filter((problem) => !attention.some((line) => line.includes(problem)));
  const blocks = [
    `${notes} notes${byTier.length > 0 ? `: ${byTier.join(", ")}` : ""}`,
    table([
      ["Index", "Lag", ""],
      ...indexes.map(({ name, lag }) => [name, lag > 0 ? `${lag} notes` : "none", about[name] ?? ""]),
    ]),
    table([
      ["Job", "Last success", "Last failure", scheduling ? "Next run" : "Next run (if served)"],
      ...jobs.map(({ job, lastSuccess, lastFailure, nextRun, missed, runningSince }) => [
        job,
        localTime(lastSuccess?.finished),
        localTime(lastFailure?.finished),
        localTime(nextRun, "off") + (runningSince ? ", and running now" : missed ? ", and due now" : ""),
      ]),
    ]),
    `Archive: ${archive.versions} versions of ${archive.files} files in ${archive.path}; ${archive.spooled} waiting`,
    reading && formatReading(reading),
    review && formatReview(review),
    attention.map((line) => colour.yellow(`! ${printable(line)}`)).join("\n"),
    printable(unnamed.join("\n")),
    suggestion,
  ];
  return blocks.filter(Boolean).join("\n\n");
}

function formatReading({ read, waiting, givenUp, tokensToday, dailyTokens }: NonNullable<Status["reading"]>): string {
  const failed = givenUp > 0 ? `; ${givenUp} got no usable reply, and wait for other writer settings` : "";
  return `Lessons: ${read} of ${read + waiting + givenUp} sessions read${failed}; ${tokensToday} of ${dailyTokens} tokens spent today`;
}

function formatReview({ candidates, contradictions }: NonNullable<Status["review"]>): string {
  if (candidates + contradictions === 0) return "Review: nothing waits";
  return `Review: ${candidates} candidates and ${contradictions} contradictions wait; \`stillroom review\` lists them`;
}
