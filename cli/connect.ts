import { existsSync } from "node:fs";
import { Argument, type Command } from "commander";
import { StillroomError } from "../notes/errors.js";
import { resolvePaths } from "../notes/paths.js";
import type { Plan } from "./connect/connect.js";
import { AGENT_NAMES, type AgentName } from "./connect/names.js";
import { colour } from "./format.js";
import { EXIT, type Terminal } from "./terminal.js";

interface ConnectFlags {
  yes?: boolean;
  remove?: boolean;
  dryRun?: boolean;
  http: boolean;
}

export function addConnectCommands(program: Command, terminal: Terminal): void {
  const print = (...lines: string[]): void => terminal.print({}, lines.join("\n"), String);
  const up = async (): Promise<void> =>
    print(...(await (await import("./connect/supervise.js")).bringUp(await terminal.settings())));

  program
    .command("connect")
    .summary("give an agent this memory: its MCP server and hooks")
    .addArgument(new Argument("<agent>", "which one").choices(AGENT_NAMES))
    .option("-y, --yes", "change the settings without asking, and start nothing")
    .option("--remove", "take out what connect put in")
    .option("--dry-run", "show the change, and stop")
    .option("--no-http", "run every hook as a command, even where the running service could take it")
    .addHelpText("after", "\nExamples:\n  stillroom connect claude-code\n  stillroom connect codex --remove --yes")
    .action(async (name: AgentName, flags: ConnectFlags) => {
      const { planConnect, planRemove } = await import("./connect/connect.js");
      const planned = (): Promise<Plan> =>
        flags.remove ? planRemove(terminal.env, name) : planConnect(terminal.env, name, flags);
      const plan = await planned();
      const { agent, files, isChange } = plan;
      print(...files.flatMap(({ path, steps }) => [colour.bold(path), ...steps.map((step) => `  ${step}`)]));
      if (isChange && flags.dryRun) return;
      if (isChange && !flags.yes) {
        const answer = await confirm("Make these changes?");
        if (answer === undefined)
          throw new StillroomError("invalid_input", "Nothing was changed. Give --yes to go ahead without a question.");
        if (!answer) {
          process.exitCode = EXIT.failed;
          return print("Nothing was changed.");
        }
      }
      // A running agent may have rewritten its settings while the question waited.
      if (isChange || (flags.remove && !flags.dryRun)) await (flags.yes ? plan : await planned()).apply();
      if (flags.remove)
        return print(`${agent.title} is ${isChange ? "disconnected. Your notes are kept" : "not connected"}.`);
      print(isChange ? `${agent.title} is connected. ${agent.next}` : `${agent.title} is already connected.`);

      if (await isScheduling(terminal)) return;
      const { commandName } = await import("../services/install.js");
      const offer = `\`${commandName(terminal.env)} up\` keeps Stillroom running, also after a reboot. Until then no job runs on schedule.`;
      print(offer);
      if (!flags.yes && !flags.dryRun && process.stdin.isTTY && (await confirm("Run it now?"))) await up();
    });

  program.command("up").summary("keep the services running under PM2, also after a reboot").action(up);

  program
    .command("down")
    .summary("stop what `up` started, for good")
    .action(async () => {
      const { takeDown } = await import("./connect/supervise.js");
      const wasUp = await takeDown({ paths: resolvePaths(terminal.env), env: terminal.env });
      print(wasUp ? "Stillroom is stopped. Your notes are kept." : "`stillroom up` had started nothing.");
      const { stopPosting } = await import("./connect/posting.js");
      if (wasUp && (await stopPosting(terminal.env)))
        print("Claude Code's hooks are commands again, which need no service.");
    });
}

/** Undefined if the input ends with no answer. */
async function confirm(question: string): Promise<boolean | undefined> {
  const { createInterface } = await import("node:readline");
  process.stderr.write(`${question} [y/N] `);
  const lines = createInterface({ input: process.stdin });
  const { value } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  if (!process.stdin.isTTY) process.stderr.write("\n");
  return value === undefined ? undefined : /^y(?:es)?$/i.test(value.trim());
}

/** It looks only where there are locks, so that connecting makes no folder that `--remove` would leave. */
async function isScheduling({ env }: Terminal): Promise<boolean> {
  const paths = resolvePaths(env);
  if (!existsSync(paths.locks)) return false;
  const [{ isLocked }, { SCHEDULER_LOCK }] = await Promise.all([
    import("../notes/lock.js"),
    import("../schedules/runner.js"),
  ]);
  return isLocked(paths, SCHEDULER_LOCK);
}
