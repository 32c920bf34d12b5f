import { resolve } from "node:path";
import { Argument, type Command } from "commander";
import type { Indexes } from "../indexers/indexes.js";
import type { Keep } from "../promoters/facts/conflicts.js";
import { formatReview, formatRuns, formatUndone, formatWhy } from "./pipeline-format.js";
import { EXIT, type Terminal } from "./terminal.js";

interface Options {
  json?: boolean;
  all?: boolean;
  project?: string;
}

const OWNER = { actor: "owner" };
const SHOWN = 20;

export function addPipelineCommands(program: Command, terminal: Terminal): void {
  addReview(program, terminal);

  program
    .command("why")
    .description("Show where a note came from, down to the transcript turn")
    .argument("<note>", "its id, path, collection/path or name")
    .option("--json", "print JSON")
    .action(async (note: string, options: Options) => {
      const { why } = await import("../promoters/why.js");
      const chain = await withCurrent(terminal, (indexes) =>
        why(indexes, indexes.metadata.byPath(resolve(note))?.path ?? note),
      );
      terminal.print(options, chain, formatWhy);
    });

  program
    .command("undo")
    .description("Reverse what one run of a job changed")
    .argument("[run]", "the run's id; leave it out to list recent runs")
    .option("--json", "print JSON")
    .action(async (run: string | undefined, options: Options) => {
      const { recentRuns, undoRun } = await import("../store/undo.js");
      if (run === undefined) return terminal.print(options, await withCurrent(terminal, recentRuns), formatRuns);
      const undone = await withCurrent(terminal, (indexes) => undoRun(indexes, run, OWNER));
      terminal.print(options, undone, formatUndone);
      if (undone.kept.length > 0) process.exitCode = EXIT.partlyDone;
    });
}

function addReview(program: Command, terminal: Terminal): void {
  const review = program
    .command("review")
    .description("See what nearly became a note, and notes that contradict each other");

  review
    .command("list", { isDefault: true })
    .description("List candidates and contradictions")
    .option("--project <name>", "only this project's")
    .option("--all", `list more than ${SHOWN} candidates, and notes that are only outdated`)
    .option("--json", "print JSON")
    .allowExcessArguments(false)
    .action(async (options: Options) => {
      const { listReview } = await import("../promoters/promote/review.js");
      const { listConflicts } = await import("../promoters/facts/conflicts.js");
      const visible = ({ project }: { project?: string }): boolean => !options.project || project === options.project;
      const queue = await withCurrent(terminal, async (indexes) => ({
        candidates: await listReview(indexes, visible),
        conflicts: (await listConflicts(indexes, visible)).filter(
          ({ type }) => options.all || type === "contradiction",
        ),
      }));
      terminal.print(options, queue, () => formatReview(queue, options.all ? undefined : SHOWN));
    });

  review
    .command("accept")
    .description("Write candidates as working notes")
    .argument("<id...>")
    .option("--json", "print JSON")
    .action(async (ids: string[], options: Options) => {
      const { acceptCandidate } = await import("../promoters/promote/review.js");
      const accepted = await forEach(terminal, ids, (indexes, id) => acceptCandidate(indexes, id, OWNER));
      terminal.print(options, accepted, () => accepted.map(({ path }) => `Wrote ${path}`).join("\n"));
    });

  review
    .command("reject")
    .description("Turn candidates down for good")
    .argument("<id...>")
    .option("--json", "print JSON")
    .action(async (ids: string[], options: Options) => {
      const { rejectCandidate } = await import("../promoters/promote/review.js");
      const rejected = await forEach(terminal, ids, (indexes, id) => rejectCandidate(indexes, id, OWNER));
      terminal.print(options, rejected, () => rejected.map(({ statement }) => `Rejected: ${statement}`).join("\n"));
    });

  review
    .command("settle")
    .description("Settle a conflict. The side that you do not keep leaves recall")
    .argument("<id>")
    .addArgument(new Argument("<keep>", "which to keep").choices(["newer", "older", "both"]))
    .option("--json", "print JSON")
    .action(async (id: string, keep: Keep, options: Options) => {
      const { settleConflict } = await import("../promoters/facts/conflicts.js");
      const conflict = await withCurrent(terminal, (indexes) => settleConflict(indexes, id, keep, OWNER));
      terminal.print(options, { ...conflict, keep }, () => `Kept ${keep === "both" ? "both" : conflict[keep].path}`);
    });
}

/** These commands work with no service running, so they bring the indexes up to date themselves. */
async function withCurrent<T>(terminal: Terminal, action: (indexes: Indexes) => T | Promise<T>): Promise<T> {
  const { withIndexes } = await import("../indexers/indexes.js");
  return withIndexes(await terminal.settings(), async (indexes) => {
    await indexes.refresh();
    return action(indexes);
  });
}

function forEach<T>(
  terminal: Terminal,
  ids: string[],
  action: (indexes: Indexes, id: string) => Promise<T>,
): Promise<T[]> {
  return withCurrent(terminal, async (indexes) => {
    const results: T[] = [];
    for (const id of new Set(ids)) results.push(await action(indexes, id));
    return results;
  });
}
