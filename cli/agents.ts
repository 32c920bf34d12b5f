import { Argument, type Command, Option } from "commander";
import { HOOK_AGENTS } from "../services/hooks/agents/table.js";
import { HOOK_EVENTS } from "../services/hooks/events.js";
import { addCollectionCommands } from "./collection.js";
import { withQuestions } from "./confirm.js";
import { addConnectCommands } from "./connect.js";
import { colour, printable } from "./format.js";
import { EXIT, type Terminal } from "./terminal.js";

export function addAgentCommands(program: Command, terminal: Terminal): void {
  addConnectCommands(program, terminal);
  addCollectionCommands(program, terminal);

  // Listed for the help. main.ts runs a hook before this program loads.
  program
    .command("hook")
    .summary("what an agent runs at each event; `connect` sets it up")
    .description("Reads the agent's JSON from stdin, and always exits 0. STILLROOM_DISABLE=1 turns it off.")
    .addArgument(new Argument("[event]", "which one").choices(Object.keys(HOOK_EVENTS)))
    .addOption(
      new Option("--agent <name>", "whose input and output it is; by default Claude Code's").choices(
        Object.keys(HOOK_AGENTS),
      ),
    )
    .action((_event, _flags, command: Command) => command.outputHelp());

  program
    .command("doctor")
    .summary("check the installation, and say how to fix each fault")
    .option("--json", "print JSON")
    .action(async (flags: { json?: boolean }) => {
      const report = await (await import("./doctor/doctor.js")).examine(terminal.env);
      const marks = { ok: colour.green("ok     "), warning: colour.yellow("warning"), fault: colour.red("fault  ") };
      terminal.print(flags, report, ({ findings }) =>
        findings
          .flatMap(({ check, status, message, fix }) => [
            `${marks[status]}  ${check.padEnd(8)}  ${printable(message)}`,
            ...(fix ? [`${" ".repeat(19)}Fix: ${printable(fix)}`] : []),
          ])
          .join("\n"),
      );
      if (!report.ok) process.exitCode = EXIT.failed;
      else if (!flags.json && process.stdin.isTTY && process.stdout.isTTY) await askAboutWriter(terminal);
    });
}

/** Only about a writer that the person has set. One who has none is offered their agent by `connect`. */
async function askAboutWriter(terminal: Terminal): Promise<void> {
  const { makeOffer, writerOffer } = await import("./connect/writer-offer.js");
  const settings = await terminal.settings();
  const offer = writerOffer(settings);
  if (!offer || offer.agent) return;
  const print = (...lines: string[]): void => terminal.print({}, lines.join("\n"), String);
  await withQuestions((confirm) => makeOffer(settings, offer, print, confirm));
}
