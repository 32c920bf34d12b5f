import { type Day, dayOf } from "../../notes/dates.js";
import { shorten } from "../../notes/text.js";
import { coreOf, doesWork } from "./commands.js";
import { findFailures } from "./failures.js";
import type { Statement } from "./format.js";
import { openItemsOf } from "./next.js";
import { inOrder } from "./repeats.js";
import { gist } from "./reply.js";
import type { Condensed } from "./session.js";
import type { Step } from "./steps.js";
import { codeSpan, describeFailure } from "./wording.js";

/** A prompt and all that followed it. Work before the first prompt is an exchange too. */
type Exchange = Step[];
type Said = Omit<Statement, "turn" | "day" | "subagent">;
type Say = (step: Step, said: Said) => void;

/** Another agent's brief is long, and its start says enough. */
const BRIEF_LINES = 3;
const SUBAGENT_REPORT_CHARS = 700;
const MAX_FAILURES = 40;

const isWork = ({ kind }: Step): boolean => !["prompt", "reply", "stop"].includes(kind);
const lastOf = <Kind extends Step["kind"]>(steps: readonly Step[], kind: Kind): (Step & { kind: Kind }) | undefined =>
  steps.findLast((step): step is Step & { kind: Kind } => step.kind === kind);

/** Whether there is nothing to hand over, as in a warm-up, a run of slash commands or a summariser's session. */
export function isEmpty(session: Condensed): boolean {
  const steps = exchangesOf(session).flat();
  const prompts = steps.filter((step) => step.kind === "prompt");
  if (steps.some(isWork))
    return !steps.some((step) => step.kind === "edit" || step.kind === "reply" || "lines" in step);
  return (
    Boolean(session.facts.delegated) || prompts.every(({ lines, quotesDialogue }) => quotesDialogue || !lines.length)
  );
}

/** What was said and what failed, in order; what was changed; and what is left to do. */
export function statementsOf(session: Condensed, subagents: readonly Condensed[], fallbackDay: Day): Statement[] {
  const statements: Statement[] = [];
  const folder = session.facts.cwd?.replace(/[/\\]?$/, session.facts.cwd.includes("\\") ? "\\" : "/");
  const local = (file: string): string => (folder && file.startsWith(folder) ? file.slice(folder.length) : file);
  const sayIn =
    (subagent?: string): Say =>
    (step, said) => {
      const day = step.time ? dayOf(step.time) : fallbackDay;
      if (said.text)
        statements.push({ ...said, about: said.about && local(said.about), turn: step.turn, subagent, day });
    };

  const exchanges = exchangesOf(session);
  tellWords(exchanges, session.facts.delegated ? "agent" : "user", sayIn());
  tellWork(exchanges.flat(), local, sayIn());
  // What a delegate leaves open is for the agent that sent it, which has a digest of its own.
  for (const { step, text } of session.facts.delegated ? [] : openItemsOf(exchanges))
    sayIn()(step, { section: "next", speaker: "tool", text });
  for (const { steps, path } of subagents.filter((subagent) => subagent.steps.some(isWork))) {
    tellWork(steps, local, sayIn(path));
    const report = lastOf(steps, "reply");
    const text = gist(report?.said ?? [], SUBAGENT_REPORT_CHARS);
    if (report && text)
      sayIn(path)(report, { section: "dialogue", speaker: "agent", text: `A subagent reported: ${text}` });
  }
  return inOrder(statements);
}

/** An exchange that ends in a token such as HEARTBEAT_OK was a timer's, and is left out. */
function exchangesOf({ steps }: Condensed): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const step of steps) {
    if (step.kind === "prompt" || exchanges.length === 0) exchanges.push([]);
    exchanges.at(-1)?.push(step);
  }
  return exchanges.filter((exchange) => !lastOf(exchange, "reply")?.isSilent);
}

function tellWords(exchanges: readonly Exchange[], prompter: "user" | "agent", say: Say): void {
  const section = "dialogue";
  let stopped: { about?: string } | undefined;
  let hasEdited = false;
  for (const step of exchanges.flat()) {
    if (step.kind === "prompt" || step.kind === "edit") hasEdited = step.kind === "edit";
    if (step.kind === "answer") {
      say(step, { section, speaker: prompter, mark: "decision", about: step.question, text: step.answer });
    } else if (step.kind === "plan") {
      for (const [place, text] of step.said.entries()) {
        if (place > 0) say(step, { section, speaker: "agent", text });
        else say(step, { section, speaker: "agent", mark: "decision", text: `Approved plan: ${text}` });
      }
    } else if (step.kind === "reply") {
      const reply = step.isClosing ? (hasEdited ? "report" : "answer") : "remark";
      for (const [place, text] of step.said.entries()) {
        const about = step.unverified[place];
        say(step, { section, speaker: "agent", text, reply, ...(about && { mark: "unverified", about }) });
      }
      if (step.isClosing) stopped = undefined;
    } else if (step.kind === "stop") stopped = { about: step.about ?? stopped?.about };

    if (!("lines" in step) || step.lines.length === 0) continue;
    for (const [place, { text, isPasted }] of step.lines.entries()) {
      if (prompter === "agent" && place >= BRIEF_LINES) break;
      const about = place === 0 && stopped?.about ? shorten(stopped.about, 160) : undefined;
      if (isPasted) say(step, { section, speaker: "pasted", text });
      else if (stopped) say(step, { section, speaker: prompter, mark: "correction", about, text });
      else say(step, { section, speaker: prompter, text });
    }
    stopped = undefined;
  }
}

function tellWork(steps: readonly Step[], local: (file: string) => string, say: Say): void {
  const files = steps.flatMap((step) => (step.kind === "edit" ? step.files.map(local) : []));
  const ran = usualCommands(steps);
  const [edit, command] = [lastOf(steps, "edit"), lastOf(steps, "command")];
  if (edit && files.length > 0)
    say(edit, { section: "changed", speaker: "tool", text: `Edited ${listed(files, 30)}.` });
  if (command && ran.length > 0) say(command, { section: "changed", speaker: "tool", text: `Ran ${listed(ran, 6)}.` });
  const landmarks = new Map(steps.flatMap((step) => (step.kind === "landmark" ? [[step.text, step]] : [])));
  for (const [text, step] of landmarks) say(step, { section: "changed", speaker: "tool", text });

  tellReplacements(steps, say);
  for (const { failure, step } of findFailures(steps).slice(-MAX_FAILURES)) {
    const text = describeFailure({ ...failure, edited: failure.edited.map(local) });
    say(step, { section: "dialogue", speaker: "tool", text });
  }
}

/** The commands that worked most often, which are those that the next person will want. */
function usualCommands(steps: readonly Step[]): string[] {
  const uses = new Map<string, number>();
  for (const step of steps) {
    const core = step.kind === "command" && !step.error && doesWork(step.command) ? coreOf(step.command) : "";
    if (core && core.length <= 80 && !/^(?:mkdir|rm|touch)\b/.test(core)) uses.set(core, (uses.get(core) ?? 0) + 1);
  }
  return [...uses]
    .sort(([, one], [, other]) => other - one)
    .slice(0, 5)
    .map(([core]) => core);
}

/** Where the person stopped a command and said why, the next one that worked is what they wanted. */
function tellReplacements(steps: readonly Step[], say: Say): void {
  let stopped: string | undefined;
  for (const step of steps) {
    if (step.kind === "stop" && step.wasCommand) stopped = step.about;
    if (step.kind === "reply" && step.isClosing) stopped = undefined;
    if (!stopped || step.kind !== "command" || step.error || !doesWork(step.command)) continue;
    const text = `The user stopped ${codeSpan(shorten(stopped, 160))}. Next, this worked: ${codeSpan(step.command)}.`;
    if (step.command !== stopped) say(step, { section: "dialogue", speaker: "tool", text });
    stopped = undefined;
  }
}

function listed(items: readonly string[], most: number): string {
  const distinct = [...new Set(items)];
  const more = distinct.length > most ? ` and ${distinct.length - most} more` : "";
  return distinct.slice(-most).map(codeSpan).join(", ") + more;
}
