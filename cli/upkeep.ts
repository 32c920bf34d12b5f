import { Argument, type Command, InvalidArgumentError } from "commander";
import type { Indexes } from "../indexers/indexes.js";
import { parseDate } from "../notes/dates.js";
import { StillroomError } from "../notes/errors.js";
import type { RunReport } from "../schedules/history.js";
import { JOB_NAMES } from "../schedules/jobs.js";
import { printable } from "./format.js";
import { addInstallCommand } from "./install.js";
import { EXIT, type Terminal } from "./terminal.js";

interface RunFlags {
  dryRun?: boolean;
  now?: Date;
  verbose?: boolean;
  embed: boolean;
  json?: boolean;
}

export function addUpkeepCommands(program: Command, terminal: Terminal): void {
  program
    .command("index")
    .summary("bring the indexes up to date, and exit")
    .option("--rebuild", "read every note again, and replace any index that is corrupt")
    .option("--no-embed", "leave the semantic index for later")
    .option("--json", "print JSON")
    .action(async (flags: { rebuild?: boolean; embed: boolean; json?: boolean }) => {
      const [{ withIndexes }, { reindex }, { openMeter }] = await Promise.all([
        import("../indexers/indexes.js"),
        import("../memory/derived.js"),
        import("../services/meter.js"),
      ]);
      await withIndexes(await terminal.settings(), async (indexes) => {
        const meter = openMeter(terminal.say);
        const onBatch = (done: number, total: number): void => meter.show({ label: "Indexing notes", done, total });
        const { tally, setAside, mended } = await reindex(indexes, { rebuild: flags.rebuild, onBatch }).finally(
          meter.clear,
        );
        for (const path of setAside) terminal.say(`${path} was corrupt, and is set aside.`);
        for (const { path, entries } of mended)
          terminal.say(`${path}: ${entries} damaged or missing entries were put back.`);
        const problems = indexes.metadata.problems();
        for (const { path, message } of problems) terminal.say(printable(`${path}: ${message}`));
        const followed = await catchUpFollowers(indexes, terminal, flags.embed);
        const result = {
          notes: indexes.metadata.count({ includeSuperseded: true }),
          ...tally,
          ...followed,
          problems,
          mended,
        };
        terminal.print(
          flags,
          result,
          ({ notes, added, changed, removed, embedded }) =>
            `${notes} notes: ${added} added, ${changed} changed, ${removed} removed${embedded > 0 ? `; ${embedded} passages embedded` : ""}`,
        );
        if (followed.degraded.length > 0 || problems.some(({ kind }) => kind === "unreadable" || kind === "damaged"))
          process.exitCode = EXIT.partlyDone;
      });
    });

  program
    .command("run")
    .summary("run jobs now")
    .addArgument(new Argument("<job...>", "the jobs, which run in this order").choices([...JOB_NAMES, "all"]))
    .option("--dry-run", "say what would be done and why, and change nothing")
    .option("--now <time>", "run as if it were this day or time", instant)
    .option("--verbose", "say what was done to each thing, and why")
    .option("--no-embed", "leave the semantic index for later")
    .option("--json", "print JSON")
    .addHelpText("after", "\nExamples:\n  stillroom run all\n  stillroom run promote --dry-run")
    .action(async (asked: string[], flags: RunFlags) => {
      const [{ withIndexes }, { runJobs }] = await Promise.all([
        import("../indexers/indexes.js"),
        import("../schedules/runner.js"),
      ]);
      const jobs = JOB_NAMES.filter((job) => asked.includes(job) || asked.includes("all"));
      const explanations: string[] = [];
      const explain = (line: string): void => {
        if (flags.json) explanations.push(line);
        else terminal.print({}, line, printable);
      };
      const onReport = (report: RunReport): void => {
        for (const problem of report.problems) terminal.say(printable(`${report.job}: ${problem}`));
        if (report.error) terminal.say(`${report.job} failed: ${report.error.message}`);
        else if (!flags.json) terminal.print({}, report, formatTally);
      };
      await withIndexes(await terminal.settings(), async (indexes) => {
        const { dryRun, now, verbose } = flags;
        const onWait = (): void => terminal.say("Another run is under way. Waiting for it to end.");
        const runs = await runJobs(indexes, jobs, {
          dryRun,
          now,
          onReport,
          onWait,
          explain: dryRun || verbose ? explain : undefined,
        });
        if (asked.includes("all") && !dryRun) await catchUpFollowers(indexes, terminal, flags.embed);
        terminal.print(flags, { runs, explanations }, () => "");
        process.exitCode = exitOf(runs);
      });
    });

  addInstallCommand(program, terminal);
}

function instant(text: string): Date {
  const date = parseDate(text);
  if ("problem" in date) throw new InvalidArgumentError(date.problem);
  return date.time;
}

/** OpenSearch and the vectors. One that cannot be reached is said to be behind, and stops nothing else. */
async function catchUpFollowers(
  indexes: Indexes,
  terminal: Terminal,
  embed: boolean,
): Promise<{ embedded: number; degraded: string[] }> {
  const meter = (await import("../services/meter.js")).openMeter(terminal.say);
  const degraded: string[] = [];
  const tolerate = (error: unknown): number => {
    if (!(error instanceof StillroomError)) throw error;
    degraded.push(error.message);
    return 0;
  };
  await (await indexes.cluster())?.catchUp().catch(tolerate);
  const embedded = embed ? await indexes.semantic.catchUp({ onProgress: meter.show }).catch(tolerate) : 0;
  await (await indexes.semantic.cluster())?.catchUp().catch(tolerate);
  meter.clear();
  for (const line of degraded) terminal.say(line);
  return { embedded, degraded };
}

function formatTally({ job, id, counts, dryRun }: RunReport): string {
  const outcomes = Object.entries(counts).flatMap(([outcome, count]) => (count > 0 ? `${count} ${outcome}` : []));
  return `${job}: ${outcomes.join(", ") || "nothing to do"} (${dryRun ? "dry run" : `run ${id}`})`;
}

function exitOf(runs: readonly RunReport[]): number {
  const failures = runs.flatMap(({ error }) => error?.code ?? []);
  if (failures.length > 0) return failures.every((code) => code === "archive_missing") ? EXIT.noArchive : EXIT.failed;
  return runs.some(({ problems }) => problems.length > 0) ? EXIT.partlyDone : EXIT.done;
}
