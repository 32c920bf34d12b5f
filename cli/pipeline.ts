import { Argument, type Command } from "commander";
import type { Scope } from "../notes/scope.js";
import type { Keep } from "../promoters/facts/conflicts.js";
import type { Provenance } from "../promoters/why.js";
import { call, type Result } from "./call.js";
import { referenceOf } from "./options.js";
import { formatReview, formatRuns, formatUndone, formatWhy } from "./pipeline-format.js";
import { EXIT, type Terminal } from "./terminal.js";

interface Options {
  json?: boolean;
  all?: boolean;
  project?: string;
}

const PAGE = 500;
const SHOWN = 20;

export function addPipelineCommands(program: Command, terminal: Terminal): void {
  addReview(program, terminal);

  program
    .command("why")
    .description("Show where a note came from, down to the transcript turn")
    .argument("<note>", "its id, path, collection/path or name")
    .option("--json", "print JSON")
    .action(async (note: string, options: Options) => {
      const { steps } = await call(terminal, "why", { id: referenceOf(note) });
      terminal.print(options, nested(steps), formatWhy);
    });

  program
    .command("undo")
    .description("Reverse what one run of a job, an import or a settlement changed")
    .argument("[run]", "the run's id; leave it out to list recent runs")
    .option("--json", "print JSON")
    .action(async (run: string | undefined, options: Options) => {
      if (run === undefined) return terminal.print(options, (await call(terminal, "runs", {})).runs, formatRuns);
      const undone = { run, ...(await call(terminal, "revert", { run })) };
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
      const { project, all } = options;
      const candidates = await allPages(
        async (page) => (await call(terminal, "review", { project, ...page })).candidates,
      );
      const conflicts = await allPages(
        async (page) => (await call(terminal, "conflicts", { project, ...page })).conflicts,
      );
      // A project's scope also takes in the notes of no project.
      const isOwn = ({ scope }: { scope: Scope }): boolean => !project || scope.project === project;
      const queue = {
        candidates: candidates.filter(isOwn),
        conflicts: conflicts.filter((conflict) => isOwn(conflict) && (all || conflict.type === "contradiction")),
      };
      terminal.print(options, queue, () => formatReview(queue, options.all ? undefined : SHOWN));
    });

  review
    .command("accept")
    .description("Write candidates as working notes")
    .argument("<id...>")
    .option("--json", "print JSON")
    .action(async (ids: string[], options: Options) => {
      const accepted = await forEach(ids, (id) => call(terminal, "accept", { id }));
      terminal.print(options, accepted, () => accepted.map(({ path }) => `Wrote ${path}`).join("\n"));
    });

  review
    .command("reject")
    .description("Turn candidates down for good")
    .argument("<id...>")
    .option("--json", "print JSON")
    .action(async (ids: string[], options: Options) => {
      const rejected = await forEach(ids, (id) => call(terminal, "reject", { id }));
      terminal.print(options, rejected, () => rejected.map(({ statement }) => `Rejected: ${statement}`).join("\n"));
    });

  review
    .command("settle")
    .description("Settle a conflict. The side that you do not keep leaves recall")
    .argument("<id>")
    .addArgument(new Argument("<keep>", "which to keep").choices(["newer", "older", "both"]))
    .option("--json", "print JSON")
    .action(async (id: string, keep: Keep, options: Options) => {
      const conflict = await call(terminal, "settle", { id, keep });
      terminal.print(options, { ...conflict, keep }, () => `Kept ${keep === "both" ? "both" : conflict[keep].path}`);
      if (!options.json) terminal.say(`To reverse it: stillroom undo ${conflict.run}`);
    });
}

async function forEach<T>(ids: string[], action: (id: string) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  for (const id of new Set(ids)) results.push(await action(id));
  return results;
}

async function allPages<T>(read: (page: { limit: number; offset: number }) => Promise<T[]>): Promise<T[]> {
  const items: T[] = [];
  for (let offset = 0; offset === items.length; offset += PAGE) items.push(...(await read({ limit: PAGE, offset })));
  return items;
}

/** Steps as a tree. Each is a source of the nearest one before it that is less deep. */
function nested(steps: Result<"why">["steps"]): Provenance {
  const open: Provenance[] = [];
  for (const { depth, ...step } of steps) {
    const link = { ...step, sources: [] };
    open[depth - 1]?.sources.push(link);
    open[depth] = link;
  }
  return open[0] as Provenance;
}
