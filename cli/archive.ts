import { resolve } from "node:path";
import type { Command } from "commander";
import type { Damage } from "../archive/inspect.js";
import { parseDate } from "../notes/dates.js";
import { StillroomError } from "../notes/errors.js";
import { call, type Result } from "./call.js";
import { addErasingCommands } from "./erasing.js";
import { referenceOf } from "./options.js";
import { EXIT, type Terminal } from "./terminal.js";

type Options = { json?: boolean };

const NOTE = "an id, a path or a name";
const JSON_FLAG = ["--json", "print JSON"] as const;

export function addArchiveCommands(program: Command, terminal: Terminal): void {
  const archive = program.command("archive").description("check, mend, restore from or erase from the archive");
  addCheckCommands(archive, terminal);
  addRestoreCommands(archive, terminal);

  addErasingCommands(archive, terminal);

  program
    .command("history")
    .description("show a note's versions, and the differences between them")
    .argument("<note>", NOTE)
    .option("--no-diff", "only list the versions")
    .option(...JSON_FLAG)
    .action(async (note: string, options: Options & { diff: boolean }) => {
      const history = await call(terminal, "versions", { id: referenceOf(note), diffs: options.diff });
      terminal.print(options, history, formatHistory);
      history.degraded.forEach(terminal.say);
    });
}

function addCheckCommands(archive: Command, terminal: Terminal): void {
  archive
    .command("verify")
    .description("check every archived file and manifest against its SHA-256")
    .option(...JSON_FLAG)
    .action(async (options: Options) => {
      const { verifyArchive } = await import("../archive/verify.js");
      const result = await verifyArchive(await terminal.settings());
      terminal.print(options, result, ({ files, manifests, damage, unlisted, leftOut = [] }) => {
        const sound = leftOut.length > 0 ? `intact, but ${leftOut.length} notes or folders are left out` : "all intact";
        const verdict = damage.length > 0 ? `${damage.length} damaged. Run \`stillroom archive repair\`.` : sound;
        return [
          ...damage.map(formatDamage),
          ...unlisted.map((path) => `in no manifest: ${path}`),
          ...leftOut.map((line) => `not archived: ${line}`),
          `${files} files, ${manifests} manifests: ${verdict}`,
        ].join("\n");
      });
      if (result.damage.length > 0) process.exitCode = EXIT.failed;
      else if (result.leftOut) process.exitCode = EXIT.partlyDone;
    });

  archive
    .command("repair")
    .description("mend damaged files from the live notes and other copies")
    .option(...JSON_FLAG)
    .action(async (options: Options) => {
      const { repairArchive } = await import("../archive/repair.js");
      const result = await repairArchive(await terminal.settings());
      terminal.print(options, result, ({ mended, beyondRepair }) =>
        [
          ...mended.map(({ path }) => `mended: ${path}`),
          ...beyondRepair.map((damage) => `${formatDamage(damage)} (no intact copy is left; take it from a backup)`),
          `${mended.length} mended, ${beyondRepair.length} beyond repair`,
        ].join("\n"),
      );
      if (result.beyondRepair.length > 0) process.exitCode = EXIT.partlyDone;
    });

  archive
    .command("init")
    .description("accept a folder that looks unmounted, or that holds another archive")
    .action(async () => {
      const { initArchive } = await import("../archive/open.js");
      const settings = await terminal.settings();
      const isNew = await initArchive(settings);
      terminal.say(`${isNew ? "Started an archive" : "Using the archive"} at ${settings.paths.archive}.`);
    });
}

function addRestoreCommands(archive: Command, terminal: Terminal): void {
  archive
    .command("restore")
    .description("write out the notes, digests and journal as they were, byte for byte")
    .option("--to <dir>", "the folder to write to")
    .option("--in-place", "write to Stillroom's own folders, as on a new machine")
    .option("--at <time>", "a time, or a day to mean its end (default: the last run)")
    .option("--overwrite", "replace files that hold something else")
    .option(...JSON_FLAG)
    .action(async (options: Options & { to?: string; inPlace?: boolean; at?: string; overwrite?: boolean }) => {
      if (Boolean(options.to) === Boolean(options.inPlace)) {
        throw new StillroomError("invalid_input", "Give either --to DIR or --in-place.");
      }
      const { restoreArchive } = await import("../archive/restore.js");
      const request = { to: options.to && resolve(options.to), at: timeOf(options.at), overwrite: options.overwrite };
      const result = await restoreArchive(await terminal.settings(), request);
      terminal.print(options, result, ({ restored, unchanged, conflicts, damage, settings = [] }) =>
        [
          ...conflicts.map((path) => `left alone: ${path} holds something else (--overwrite replaces it)`),
          ...damage,
          ...settings.map((path) => `from the archived settings: ${path}`),
          `${restored} restored, ${unchanged} there already, ${conflicts.length} left alone, ${damage.length} damaged`,
        ].join("\n"),
      );
      if (result.conflicts.length + result.damage.length > 0) process.exitCode = EXIT.partlyDone;
    });

  archive
    .command("bring-back")
    .description("put back an expired, deleted or forgotten note, or an earlier version")
    .argument("<note>", NOTE)
    .argument("[version]", "the start of a SHA-256 that `history` shows")
    .option(...JSON_FLAG)
    .action(async (note: string, version: string | undefined, options: Options) => {
      const result = await call(terminal, "bringBack", { id: referenceOf(note), version });
      terminal.print(options, result, ({ path, changed, remark }) =>
        changed ? `Brought back ${path}${remark ? `\n${remark}` : ""}` : `${path} is there already.`,
      );
    });
}

function timeOf(text: string | undefined): Date | undefined {
  const date = text === undefined ? undefined : parseDate(text);
  if (date && "problem" in date) throw new StillroomError("invalid_input", `--at ${date.problem}.`);
  return date && (date.hasClock ? date.time : new Date(`${date.day}T23:59:59.999`));
}

function formatDamage({ path, fault }: Damage): string {
  return `${fault}: ${path}`;
}

function formatHistory({ path, versions }: Result<"versions">): string {
  const blocks = versions.toReversed().map(({ time, sha, actor, diff }) => {
    const heading = `${sha?.slice(0, 8) ?? "removed "}  ${time}${actor ? `  by ${actor}` : ""}`;
    // A note's control characters would otherwise drive the terminal.
    return diff ? `${heading}\n${diff.replace(/[^\P{Cc}\n\t]/gu, "")}` : heading;
  });
  return [path, ...blocks].join("\n").trimEnd();
}
