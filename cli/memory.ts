import { type Command, InvalidArgumentError, Option } from "commander";
import type { Token } from "../access/tokens.js";
import { LIMITS } from "../notes/limits.js";
import type { Scope } from "../notes/scope.js";
import { call } from "./call.js";
import { columns, printable } from "./format.js";
import { repeated, wholeNumber } from "./options.js";
import { namedProject } from "./project-flags.js";
import type { Terminal } from "./terminal.js";

type Flags<More = object> = Scope & { json?: boolean; externalId?: string } & More;

/** Spelt out, since importing the scope's schema would slow every command's start. */
const PARTS: (keyof Scope)[] = ["tenant", "app", "user", "agent", "project", "session"];

function withScopeFlags(command: Command): Command {
  for (const part of PARTS) command.option(`--${part} <name>`, `the scope's ${part}`);
  return command.option("--json", "print JSON");
}

function withAddress(command: Command): Command {
  return withScopeFlags(command).option("--external-id <key>", "in place of the id, with its scope");
}

function fraction(value: string): number {
  if (!(value.trim() && Number(value) >= 0 && Number(value) <= 1))
    throw new InvalidArgumentError("Give a number from 0 to 1.");
  return Number(value);
}

async function readInput(): Promise<string> {
  const { decodeOrRefuse, readAtMost } = await import("../notes/text.js");
  return decodeOrRefuse(await readAtMost(process.stdin, LIMITS.requestBytes, "The input"), "the input");
}

export function addMemoryCommands(program: Command, terminal: Terminal): void {
  withScopeFlags(program.command("remember"))
    .summary("store a memory")
    .argument("<text...>", "what to remember; - reads standard input")
    .option("--kind <kind>", "fact (the default), preference, instruction, decision, episode, or any word")
    .option("--tag <tag>", "may be repeated", repeated)
    .option("--subject <key>", "what it is about; a new value supersedes the old")
    .option("--supersedes <id>", "a memory that it replaces; may be repeated", repeated)
    .option("--external-id <key>", "your own key; a repeat updates in place")
    .option("--importance <number>", "from 0 to 1", fraction)
    .option("--expires <time>", "a day or a time")
    .option("--pinned", "lead every context of its project")
    .addHelpText(
      "after",
      '\nExample:\n  stillroom remember "Deploys go out on Tuesdays" --project shop --subject deploy-day',
    )
    .action(async (words: string[], { tag, ...flags }: Flags<{ tag?: string[] }>) => {
      const text = words.join(" ") === "-" ? await readInput() : words.join(" ");
      const project = await namedProject(terminal, flags.project);
      const memory = await call(terminal, "remember", { ...flags, project, text, tags: tag });
      const verb = { created: "Remembered", updated: "Updated", unchanged: "Already remembered as" }[memory.outcome];
      terminal.print(flags, memory, ({ id, path }) => printable(`${verb} ${id}: ${path}`));
      if (memory.redacted.length > 0) terminal.say(`Secrets were masked: ${memory.redacted.join(", ")}.`);
    });

  withAddress(program.command("forget"))
    .summary("take a memory out of recall, for good")
    .argument("[id]", "its id, path or collection/path")
    .option("--undo", "bring a forgotten memory back")
    .addHelpText("after", "\nIts file and its archived versions stay. `stillroom archive purge` erases them.")
    .action(async (id: string | undefined, flags: Flags<{ undo?: boolean }>) => {
      if (flags.undo) {
        const memory = await call(terminal, "revive", { ...flags, id });
        return terminal.print(flags, memory, () => printable(`${memory.id} is no longer forgotten.`));
      }
      terminal.print(flags, await call(terminal, "forget", { ...flags, id }), ({ id, forgotten }) =>
        printable(forgotten.length > 0 ? `Forgot ${forgotten.join(", ")}.` : `${id} was already forgotten.`),
      );
    });

  withScopeFlags(program.command("feedback"))
    .summary("say whether a memory helped")
    .argument("<id>", "its id, path or collection/path")
    .addArgument(program.createArgument("<value>", "what to record").choices(["up", "down", "used"]))
    .action(async (id: string, value: "up" | "down" | "used", flags: Flags) => {
      terminal.print(flags, await call(terminal, "feedback", { ...flags, id, value }), ({ id, feedback, uses }) =>
        printable(`${id}: ${feedback.up} up, ${feedback.down} down, ${uses} used`),
      );
    });

  addTokenCommands(program.command("token").summary("create, list and revoke tokens"), terminal);
}

function addTokenCommands(token: Command, terminal: Terminal): void {
  const open = async (): Promise<typeof import("../access/tokens.js")> => import("../access/tokens.js");
  type Grant = { access: Token["access"]; unscoped?: boolean; rate?: number };

  withScopeFlags(token.command("create"))
    .summary("make a token, and print it once")
    .argument("[name]", "what the audit trail calls it")
    .addOption(new Option("--access <access>", "write includes read").choices(["read", "write"]).default("read"))
    .option("--unscoped", "also see the owner's notes, which have no scope; alone, see every note")
    .option("--rate <count>", "requests a minute; 0 is no limit (default: auth.ratePerMinute)", wholeNumber)
    .addHelpText("after", "\nExample:\n  stillroom token create support-bot --app support --access write")
    .action(async (name: string | undefined, flags: Flags<Grant>) => {
      const grant = { ...flags, name, seesUnscoped: flags.unscoped, ratePerMinute: flags.rate };
      const made = await (await open()).createToken((await terminal.settings()).paths, grant);
      terminal.print(flags, made, () => made.token);
      if (!flags.json) terminal.say(`${made.name} may ${made.access} ${reachOf(made)}. The token is not shown again.`);
    });

  token
    .command("list")
    .summary("list the tokens")
    .option("--json", "print JSON")
    .action(async (flags: Flags) => {
      const rowOf = (one: Token): string[] => [
        one.id,
        one.name,
        one.revoked ? "revoked" : one.access,
        reachOf(one),
        one.created.slice(0, 10),
      ];
      terminal.print(flags, (await open()).listTokens((await terminal.settings()).paths), (tokens) =>
        tokens.length > 0 ? columns(tokens.map(rowOf)) : "There are no tokens.",
      );
    });

  token
    .command("revoke")
    .summary("stop a token from working, at once")
    .argument("<token>", "its id, its name or the token itself")
    .option("--json", "print JSON")
    .action(async (which: string, flags: Flags) => {
      const revoked = await (await open()).revokeToken((await terminal.settings()).paths, which);
      terminal.print(flags, revoked, ({ name }) => `${name} is revoked.`);
    });
}

function reachOf({ scope, seesUnscoped }: Token): string {
  const parts = Object.entries(scope).map(([part, name]) => `${part}=${name}`);
  return parts.length === 0 ? "every note" : `${parts.join(" ")}${seesUnscoped ? " and unscoped notes" : ""}`;
}
