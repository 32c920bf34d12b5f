import { existsSync } from "node:fs";
import { Argument, type Command } from "commander";
import { AGENT_NAMES, AGENT_TITLES, type AgentName } from "../notes/agents.js";
import { StillroomError } from "../notes/errors.js";
import { resolvePaths } from "../notes/paths.js";
import { type Confirm, withQuestions } from "./confirm.js";
import type { Plan } from "./connect/connect.js";
import { colour } from "./format.js";
import { EXIT, type Terminal } from "./terminal.js";

interface ConnectFlags {
  yes?: boolean;
  remove?: boolean;
  dryRun?: boolean;
  http: boolean;
  readSessions?: boolean;
}

/** One run of `connect`. */
interface Dialogue {
  terminal: Terminal;
  names: AgentName[];
  /** The agents were found, not named, and their sessions are read afterwards. */
  isForAll: boolean;
  flags: ConnectFlags;
  confirm: Confirm;
}

export function addConnectCommands(program: Command, terminal: Terminal): void {
  program
    .command("connect")
    .summary("give your agents this memory: its MCP server and hooks")
    .addArgument(
      new Argument("[agent]", "which one; with none, all that are found, whose sessions are then read").choices(
        AGENT_NAMES,
      ),
    )
    .option("-y, --yes", "change the settings without asking, and start nothing")
    .option("--read-sessions", "let a model read your sessions and write their lessons; --yes alone does not")
    .option("--remove", "take out what connect put in")
    .option("--dry-run", "show the change, and stop")
    .option("--no-http", "run every hook as a command, even where the running service could take it")
    .addHelpText(
      "after",
      "\nExamples:\n  stillroom connect\n  stillroom connect claude-code\n  stillroom connect codex --remove --yes",
    )
    .action((name: AgentName | undefined, flags: ConnectFlags) =>
      withQuestions(async (confirm) => {
        const names = name ? [name] : await findAgents(terminal, flags);
        if (names.length === 0) return say(terminal, "No agent is connected.");
        const dialogue = { terminal, names, isForAll: !name, flags, confirm };
        if (!(await changeSettings(dialogue)) || flags.remove) return;
        if (!name && !flags.dryRun) return finishForAll(dialogue);
        if (!flags.dryRun) await offerWriter(dialogue);
        await offerToStart(dialogue);
      }),
    );

  program
    .command("up")
    .summary("keep the services running under PM2, also after a reboot")
    .action(() => up(terminal));

  program
    .command("down")
    .summary("stop what `up` started, for good")
    .action(async () => {
      const { takeDown } = await import("./connect/supervise.js");
      const wasUp = await takeDown({ paths: resolvePaths(terminal.env), env: terminal.env });
      say(terminal, wasUp ? "Stillroom is stopped. Your notes are kept." : "`stillroom up` had started nothing.");
      const { stopPosting } = await import("./connect/posting.js");
      if (wasUp && (await stopPosting(terminal.env)))
        say(terminal, "Claude Code's hooks are commands again, which need no service.");
    });
}

function say(terminal: Terminal, ...lines: string[]): void {
  terminal.print({}, lines.join("\n"), String);
}

async function up(terminal: Terminal): Promise<void> {
  say(terminal, ...(await (await import("./connect/supervise.js")).bringUp(await terminal.settings())));
}

/** One agent whose settings cannot be edited is reported, and does not keep the others from being connected. */
async function findAgents(terminal: Terminal, flags: ConnectFlags): Promise<AgentName[]> {
  const names = (await import("./connect/agents.js")).agentsFound(resolvePaths(terminal.env), terminal.env);
  if (names.length === 0 && flags.remove) return [];
  if (names.length === 0)
    throw new StillroomError("not_found", `No agent has been used here yet. Name one: ${AGENT_NAMES.join(", ")}.`);
  say(terminal, `Found ${new Intl.ListFormat("en").format(names.map((name) => AGENT_TITLES[name]))}.`);
  const usable: AgentName[] = [];
  for (const name of names) {
    try {
      await planFor(terminal, name, flags);
      usable.push(name);
    } catch (error) {
      const isLastChance = usable.length === 0 && name === names.at(-1);
      if (!(error instanceof StillroomError) || isLastChance) throw error;
      terminal.say(`${AGENT_TITLES[name]} is left out. ${error.message}`);
      process.exitCode = EXIT.partlyDone;
    }
  }
  return usable;
}

async function planFor({ env }: Terminal, name: AgentName, flags: ConnectFlags): Promise<Plan> {
  const { planConnect, planRemove } = await import("./connect/connect.js");
  return flags.remove ? planRemove(env, name) : planConnect(env, name, flags);
}

/** Shows the plan, asks, and carries it out. False if it stopped short of that. */
async function changeSettings({ terminal, names, isForAll, flags, confirm }: Dialogue): Promise<boolean> {
  const planned = (name: AgentName): Promise<Plan> => planFor(terminal, name, flags);
  const plans = await Promise.all(names.map(planned));
  const isChange = plans.some((plan) => plan.isChange);
  // With several agents, every command in full would fill many screens.
  const described = (steps: string[]): string[] =>
    names.length > 1 && !flags.dryRun
      ? [[...new Set(steps.map((step) => step.replace(/^([+~].*?): .*/, "$1")))].join(", ")]
      : steps;
  for (const { path, steps } of plans.flatMap(({ files }) => files))
    say(terminal, colour.bold(path), ...described(steps).map((step) => `  ${step}`));
  if (isChange && flags.dryRun) return false;
  if (isChange && !flags.yes) {
    const answer = await confirm(`Make these changes${isForAll && !flags.remove ? ", and read their sessions" : ""}?`);
    if (answer === undefined)
      throw new StillroomError("invalid_input", "Nothing was changed. Give --yes to go ahead without a question.");
    if (!answer) {
      process.exitCode = EXIT.failed;
      say(terminal, "Nothing was changed.");
      return false;
    }
  }
  for (const name of names) {
    // A running agent may have rewritten its settings while the question waited.
    const { agent, isChange, apply } = await planned(name);
    if (isChange || (flags.remove && !flags.dryRun)) await apply();
    if (flags.remove)
      say(terminal, `${agent.title} is ${isChange ? "disconnected. Your notes are kept" : "not connected"}.`);
    else
      say(terminal, isChange ? `${agent.title} is connected. ${agent.next}` : `${agent.title} is already connected.`);
  }
  return true;
}

/** One question has been asked, so what would take another is only named. */
async function finishForAll(dialogue: Dialogue): Promise<void> {
  const { terminal, flags } = dialogue;
  const found = await (await import("./connect/first-look.js")).firstLook(terminal);
  const unasked = { ...dialogue, flags: { ...flags, yes: true } };
  await offerWriter(unasked);
  await offerToStart(unasked);
  say(terminal, "", ...found);
}

/** `--yes` agrees to the change of the agent's settings. Sending sessions to a model takes a yes of its own. */
async function offerWriter({ terminal, names: [name], flags, confirm }: Dialogue): Promise<void> {
  const { describeWriter, makeOffer, writerOffer } = await import("./connect/writer-offer.js");
  const settings = await terminal.settings();
  const offer = writerOffer(settings, name);
  if (!offer) {
    if (!flags.readSessions) return;
    if (settings.env.STILLROOM_URL)
      throw new StillroomError("invalid_input", "The server reads the sessions. Turn that on there.");
    if (describeWriter(settings)) return say(terminal, `Sessions are already read by ${describeWriter(settings)}.`);
    throw new StillroomError(
      "model_unavailable",
      "No agent that can read sessions is on PATH. Install one, such as Claude Code or Codex, or set `writer` in config.yaml.",
    );
  }
  if (flags.yes && !flags.readSessions)
    return say(terminal, `No model reads your sessions. With --read-sessions, ${offer.who} writes down their lessons.`);
  await makeOffer(
    settings,
    offer,
    (...lines) => say(terminal, ...lines),
    flags.readSessions ? async () => true : confirm,
  );
}

async function offerToStart(dialogue: Dialogue): Promise<void> {
  const { terminal, names, flags, confirm } = dialogue;
  if (await isScheduling(terminal)) return;
  const { commandName } = await import("../services/install.js");
  say(
    terminal,
    `\`${commandName(terminal.env)} up\` keeps Stillroom running, also after a reboot. Until then no job runs on schedule.`,
  );
  if (flags.yes || flags.dryRun || !process.stdin.isTTY || !(await confirm("Run it now?"))) return;
  await up(terminal);
  if (!names.includes("claude-code")) return;
  const { planConnect } = await import("./connect/connect.js");
  const plan = await planConnect(terminal.env, "claude-code", flags);
  if (plan.isChange && (await confirm(`Let ${plan.agent.title} post its hooks to the service, which is faster?`)))
    await changeSettings({ ...dialogue, flags: { ...flags, yes: true } });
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
