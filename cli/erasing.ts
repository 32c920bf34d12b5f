import type { Command } from "commander";
import type { Cleaning } from "../memory/archive/clean.js";
import type { Leftover } from "../memory/archive/purge/leftovers.js";
import type { Purge } from "../memory/archive/purge.js";
import { StillroomError } from "../notes/errors.js";
import { onThisMachine } from "./call.js";
import { printable } from "./format.js";
import { referenceOf } from "./options.js";
import { EXIT, type Terminal } from "./terminal.js";

type Options = { json?: boolean; yes?: boolean; earlier?: boolean };

const OWNER = { actor: "owner" };
const PATHS_SHOWN = 20;

const ADVICE: Record<Leftover["kind"], string> = {
  note: "These notes have some of the same words. If those matter, purge each, or edit it and then purge it with --earlier:",
  version:
    "These versions of other notes have some of the same words. Purge each note, with --earlier if it is to stay:",
  record: "The journal and the manifests never change, and these have it in a file's name (see docs/archive.md):",
  index: "These indexes have it. Stop the services and delete them; they are made again:",
  other: "These other files have it. Edit or delete each:",
  unreadable: "These could not be searched:",
};

export function addErasingCommands(archive: Command, terminal: Terminal): void {
  archive
    .command("purge")
    .description("erase for good a note, its versions and the notes derived from it, and search for what is left")
    .argument("<note>", "an id, a path or a name")
    .option("--earlier", "keep the note as it is now, and erase only its earlier versions")
    .option("--yes", "confirm; without it, only list what would go")
    .option("--json", "print JSON")
    .action(async (note: string, options: Options) => {
      const { purge } = await import("../memory/archive/purge.js");
      const request = { note: referenceOf(note), confirmed: options.yes === true, onlyEarlier: options.earlier };
      const result = await onThisMachine(terminal, (indexes) => purge(indexes, request, OWNER));
      terminal.print(options, result, () => formatPurge(result, options));
      if (!result.done) throw new StillroomError("invalid_input", "Nothing was erased. To confirm, add --yes.");
      if (result.left?.length) process.exitCode = EXIT.partlyDone;
    });

  archive
    .command("clean")
    .description("mask the secrets that today's rules find in Stillroom's own notes, and in their versions")
    .option("--yes", "confirm; without it, only list them")
    .option("--json", "print JSON")
    .action(async (options: Options) => {
      const { clean } = await import("../memory/archive/clean.js");
      const result = await onThisMachine(terminal, (indexes) =>
        clean(indexes, { confirmed: options.yes === true }, OWNER),
      );
      terminal.print(options, result, formatCleaning);
      if (!result.done && result.notes.length + result.versions > 0)
        throw new StillroomError("invalid_input", "Nothing was changed. To confirm, add --yes.");
      if (result.edited.length > 0) process.exitCode = EXIT.partlyDone;
    });
}

function formatPurge(purge: Purge, options: Options): string {
  const { erased, trimmed, versions, sources, spared, transcripts, names, left, done } = purge;
  if (erased.length + versions + spared.length === 0)
    return options.earlier ? "It has no earlier version." : "It was purged already.";
  const lines = [
    ...erased.map((path) => `${done ? "erased" : "would erase"}: ${path}`),
    ...trimmed.map((path) => `${done ? "removed" : "would remove"} its lines from: ${path}`),
    `${versions} ${versions === 1 ? "version" : "versions"} in all.`,
    ...(done ? [] : sources).map((source) => `It came from ${source}, which stays.`),
    ...spared.map((path) => `Earlier versions at ${path} stay, since they are another note's.`),
    ...transcripts.map((path) => `The agent's own transcript stays, and is yours to delete: ${path}`),
    ...names.map((name) => `The name ${name} stays in the journal and the manifests.`),
    ...(left ? formatLeftovers(left) : []),
  ];
  return printable(lines.join("\n"));
}

function formatLeftovers(left: readonly Leftover[]): string[] {
  if (left.length === 0) return ["A search of all that Stillroom keeps found none of its text."];
  const groups = Object.entries(ADVICE).flatMap(([kind, advice]) => {
    const paths = left
      .filter((one) => one.kind === kind)
      .map(({ path, note, words, reason }) => `${path}${note ? `, of ${note}` : ""}: ${reason ?? `"${words}"`}`);
    return paths.length > 0 ? ["", advice, ...listed(paths)] : [];
  });
  return ["Some of its text is left.", ...groups];
}

function formatCleaning({ notes, versions, edited, done }: Cleaning): string {
  if (notes.length + versions === 0) return "Stillroom's own notes and their versions hold no secret that it can find.";
  const lines = [
    `${done ? "Masked" : "Would mask"} secrets in ${notes.length} notes and ${versions} versions.`,
    ...listed(notes),
    ...edited.map((path) => `${path} was being edited, and was left alone. Run this again.`),
  ];
  return printable(lines.join("\n"));
}

function listed(paths: readonly string[]): string[] {
  const more = paths.length > PATHS_SHOWN ? [`and ${paths.length - PATHS_SHOWN} more, which --json lists`] : [];
  return [...paths.slice(0, PATHS_SHOWN), ...more].map((line) => `  ${line}`);
}
