import { type Command, Option } from "commander";
import { call } from "./call.js";
import { columns, localTime, printable } from "./format.js";
import { wholeNumber } from "./options.js";
import { namedProject, type ProjectFlags, projectOrHere } from "./project-flags.js";
import type { Terminal } from "./terminal.js";

interface JsonFlag {
  json?: boolean;
}

export function addLogCommand(program: Command, terminal: Terminal): void {
  program
    .command("log")
    .summary("show what was worked on, and what was left open")
    .argument("[when...]", "a day or a period, in everyday words (default: the latest sessions)")
    .option("--open", "only sessions that left something open")
    .option("--project <name>", "a project's name or folder (default: the one that you are in)")
    .addOption(new Option("--everywhere", "every project").conflicts("project"))
    .option("--limit <count>", "how many sessions, at most 200", wholeNumber, 20)
    .option("--json", "print JSON")
    .addHelpText("after", "\nExamples:\n  stillroom log last tuesday --everywhere\n  stillroom log --open")
    .action(async (words: string[], flags: ProjectFlags & JsonFlag & { open?: boolean; limit: number }) => {
      const { logText } = await import("../memory/log/text.js");
      const project = await projectOrHere(terminal, flags);
      const log = await call(terminal, "log", { when: words.join(" "), open: flags.open, limit: flags.limit, project });
      terminal.print(flags, log, () => printable(logText(log)));
    });
}

export function addProjectCommands(program: Command, terminal: Terminal): void {
  const projects = program.command("projects").summary("list, rename and merge projects");
  const named = async (typed: string): Promise<string> => (await namedProject(terminal, typed)) ?? typed;

  projects
    .command("list", { isDefault: true })
    .summary("show each project, the most recently active first")
    .option("--json", "print JSON")
    .action(async (flags: JsonFlag) => {
      const { projects } = await call(terminal, "projects", {});
      const rows = projects.map(({ name, sessions, lessons, lastActivity, folders }) =>
        [name, `${sessions}`, `${lessons}`, localTime(lastActivity), folders.join(", ")].map(printable),
      );
      terminal.print(flags, projects, () =>
        rows.length > 0
          ? columns([["Name", "Sessions", "Lessons", "Last active", "Folders"], ...rows])
          : "No note has a project yet. `stillroom run digest` reads your agents' sessions.",
      );
    });

  projects
    .command("rename")
    .summary("give a project another name; the old one goes on working")
    .argument("<project>", "its name or folder")
    .argument("<name>", "the new name")
    .option("--json", "print JSON")
    .action(async (typed: string, to: string, flags: JsonFlag) => {
      const from = await named(typed);
      const renamed = await call(terminal, "renameProject", { from, to });
      terminal.print(flags, renamed, ({ name }) => printable(`${from} is now called ${name}.`));
    });

  projects
    .command("merge")
    .summary("make one project part of another")
    .argument("<project>", "the one whose name goes: its name or folder")
    .argument("<into>", "the one whose name stays")
    .option("--json", "print JSON")
    .addHelpText("after", "\nNo note is rewritten. A token for either project then sees both.")
    .action(async (typed: string, into: string, flags: JsonFlag) => {
      const from = await named(typed);
      const merged = await call(terminal, "mergeProjects", { from, into: await named(into) });
      terminal.print(flags, merged, ({ name, notes }) => printable(`${from} is part of ${name}. Its notes: ${notes}.`));
    });
}
