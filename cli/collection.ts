import { resolve } from "node:path";
import type { Command } from "commander";
import { expandPath } from "../notes/paths.js";
import { onThisMachine } from "./call.js";
import { columns, printable } from "./format.js";
import { repeated } from "./options.js";
import type { Terminal } from "./terminal.js";

export function addCollectionCommands(program: Command, terminal: Terminal): void {
  const collection = program.command("collection").description("Choose which folders of notes are indexed.");

  collection
    .command("add")
    .summary("index a folder, which is never written to")
    .argument("<folder>", "a folder of markdown notes")
    .option("--name <name>", "what to call it (default: the folder's name)")
    .option("--pattern <glob>", "which files are notes (default: **/*.md)")
    .option("--ignore <glob>", "files to leave out; may be repeated", repeated)
    .option("--inject", "let hooks quote it to agents unasked (default: it is searched only on request)")
    .addHelpText("after", "\nExample:\n  stillroom collection add ~/vault --ignore 'templates/**'")
    .action(async (folder: string, flags: { name?: string; pattern?: string; ignore?: string[]; inject?: boolean }) => {
      const [{ addCollection }, settings] = await Promise.all([import("./edit/collections.js"), terminal.settings()]);
      const path = /^~(?:$|\/)/.test(folder) ? expandPath(settings.paths.home, folder) : resolve(folder);
      terminal.print({}, await addCollection(settings, { path, ...flags }), ({ name, isNew }) =>
        isNew
          ? `Added "${name}". A running service indexes it now; without one, run \`stillroom index\`.`
          : `"${name}" is already a collection.`,
      );
    });

  collection
    .command("list", { isDefault: true })
    .summary("show each collection and how many notes it holds")
    .option("--json", "print JSON")
    .action(async (flags: { json?: boolean }) => {
      const rows = await onThisMachine(terminal, ({ metadata, settings }) => {
        const counts = metadata.countBy("collection", { includeSuperseded: true });
        return settings.collections.map(({ name, path, pattern }) => ({
          name,
          notes: counts.get(name) ?? 0,
          path,
          pattern,
        }));
      });
      const cells = rows.map((row) => Object.values(row).map((cell) => printable(String(cell))));
      terminal.print(flags, rows, () => columns([["Name", "Notes", "Folder", "Pattern"], ...cells]));
    });

  collection
    .command("inject")
    .summary("say whether hooks may quote a collection to agents unasked")
    .argument("<name>", "the collection's name")
    .addArgument(program.createArgument("<state>", "with off, it is searched only on request").choices(["on", "off"]))
    .action(async (name: string, state: string) => {
      await (await import("./edit/collections.js")).setInjected(await terminal.settings(), name, state === "on");
      terminal.print({}, name, () =>
        state === "on" ? `Hooks may quote "${name}" unasked.` : `"${name}" is searched only on request.`,
      );
    });

  collection
    .command("remove")
    .summary("stop indexing a folder, and keep its files")
    .argument("<name>", "the collection's name")
    .action(async (name: string) => {
      await (await import("./edit/collections.js")).removeCollection(await terminal.settings(), name);
      terminal.print({}, name, () => `Removed "${name}". Its files are untouched.`);
    });
}
