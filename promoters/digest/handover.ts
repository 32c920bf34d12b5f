import { type Day, dayOf } from "../../notes/dates.js";
import { shorten } from "../../notes/text.js";
import { coreOf, doesWork } from "./commands.js";
import { findFailures } from "./failures.js";
import type { Statement } from "./format.js";
import type { Session } from "./session.js";
import type { Step } from "./steps.js";
import { codeSpan, describeFailure } from "./wording.js";

/** A prompt and all that followed it. Work before the first prompt is an exchange too. */
type Exchange = Step[];
type Said = Omit<Statement, "turn" | "day" | "subagent">;
type Say = (step: Step, said: Said) => void;

/** Of exchanges that were only talk, the agent's answer is kept for this many at the end. */
const LAST_ANSWERS = 3;
const MAX_FAILURES = 40;

const isWork = ({ kind }: Step): boolean => !["prompt", "reply", "stop"].includes(kind);
const lastOf = <Kind extends Step["kind"]>(steps: readonly Step[], kind: Kind): (Step & { kind: Kind }) | undefined =>
  steps.findLast((step): step is Step & { kind: Kind } => step.kind === kind);

/** Whether there is nothing to hand over, as in a warm-up, a run of slash commands or a summariser's session. */
export function isEmpty(session: Session): boolean {
  const steps = exchangesOf(session).flat();
  const prompts = steps.filter((step) => step.kind === "prompt");
  if (steps.some(isWork))
    return !steps.some((step) => step.kind === "edit" || step.kind === "reply" || "lines" in step);
  return (
    Boolean(session.facts.delegated) || prompts.every(({ lines, quotesDialogue }) => quotesDialogue || !lines.length)
  );
}

/** What a colleague taking over would want to know, from a session and its subagents. */
export function handOver(session: Session, subagents: readonly Session[], fallbackDay: Day): Statement[] {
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
  tellWork(exchanges, local, sayIn());
  tellOutcomes(exchanges, sayIn());
  tellOpen(exchanges, sayIn());
  for (const subagent of subagents.filter(({ steps }) => steps.some(isWork))) {
    tellWork([subagent.steps, []], local, sayIn(subagent.path));
    const report = lastOf(subagent.steps, "reply");
    if (report?.gist)
      sayIn(subagent.path)(report, {
        section: "outcome",
        speaker: "agent",
        text: `A subagent reported: ${report.gist}`,
      });
  }
  return statements;
}

/** An exchange that ends in a token such as HEARTBEAT_OK was a timer's, and is left out. */
function exchangesOf({ steps }: Session): Exchange[] {
  const exchanges: Exchange[] = [];
  for (const step of steps) {
    if (step.kind === "prompt" || exchanges.length === 0) exchanges.push([]);
    exchanges.at(-1)?.push(step);
  }
  return exchanges.filter((exchange) => !lastOf(exchange, "reply")?.isSilent);
}

function tellWords(exchanges: readonly Exchange[], speaker: Statement["speaker"], say: Say): void {
  let stopped: { about?: string } | undefined;
  let question: string | undefined;
  for (const exchange of exchanges) {
    for (const step of exchange) {
      if (step.kind === "answer")
        say(step, { section: "decided", speaker, mark: "decision", about: step.question, text: step.answer });
      if (step.kind === "plan" && step.gist) {
        say(step, { section: "decided", speaker: "agent", mark: "decision", text: `Approved plan: ${step.gist}` });
      }
      if (step.kind === "stop") stopped = { about: step.about ?? stopped?.about };
      if (step.kind === "reply") [question, stopped] = [step.question, undefined];
      if (!("lines" in step) || step.lines.length === 0) continue;
      const [first = "", ...rest] = step.lines;
      // A short answer to the agent's question, which the agent then acts on, settles it.
      const settles =
        question && rest.length === 0 && first.length <= 160 && !first.includes("?") && exchange.some(isWork);
      // Another agent's brief is long, and its start says enough.
      for (const text of step.lines.slice(0, speaker === "agent" ? 3 : undefined)) {
        const about = text === first && stopped?.about ? shorten(stopped.about, 160) : undefined;
        if (stopped) say(step, { section: "asked", speaker, mark: "correction", about, text });
        else if (settles) say(step, { section: "decided", speaker, mark: "decision", about: question, text });
        else say(step, { section: "asked", speaker, text });
      }
      [question, stopped] = [undefined, undefined];
    }
  }
}

function tellWork(exchanges: readonly Exchange[], local: (file: string) => string, say: Say): void {
  const steps = exchanges.flat();
  const files = steps.flatMap((step) => (step.kind === "edit" ? step.files.map(local) : []));
  const ran = usualCommands(steps);
  const [edit, command] = [lastOf(steps, "edit"), lastOf(steps, "command")];
  if (edit && files.length > 0)
    say(edit, { section: "changed", speaker: "tool", text: `Edited ${listed(files, 30)}.` });
  if (command && ran.length > 0) say(command, { section: "changed", speaker: "tool", text: `Ran ${listed(ran, 6)}.` });
  const landmarks = new Map(steps.flatMap((step) => (step.kind === "landmark" ? [[step.text, step]] : [])));
  for (const [text, step] of landmarks) say(step, { section: "changed", speaker: "tool", text });

  tellReplacements(steps, say);
  const closing = new Set(exchanges.at(-1));
  for (const { failure, step } of findFailures(steps).slice(-MAX_FAILURES)) {
    const section = !failure.worked && closing.has(step) ? "open" : "failed";
    say(step, { section, speaker: "tool", text: describeFailure({ ...failure, edited: failure.edited.map(local) }) });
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
    if (step.kind === "reply") stopped = undefined;
    if (!stopped || step.kind !== "command" || step.error || !doesWork(step.command)) continue;
    const text = `The user stopped ${codeSpan(shorten(stopped, 160))}. Next, this worked: ${codeSpan(step.command)}.`;
    if (step.command !== stopped) say(step, { section: "decided", speaker: "tool", text });
    stopped = undefined;
  }
}

function listed(items: readonly string[], most: number): string {
  const distinct = [...new Set(items)];
  const more = distinct.length > most ? ` and ${distinct.length - most} more` : "";
  return distinct.slice(-most).map(codeSpan).join(", ") + more;
}

function tellOutcomes(exchanges: readonly Exchange[], say: Say): void {
  for (const [place, exchange] of exchanges.entries()) {
    const reply = lastOf(exchange, "reply");
    const isKept = exchange.some(isWork) || place >= exchanges.length - LAST_ANSWERS;
    if (reply && isKept && reply.gist !== reply.question)
      say(reply, { section: "outcome", speaker: "agent", text: reply.gist });
  }
}

function tellOpen(exchanges: readonly Exchange[], say: Say): void {
  const todos = lastOf(exchanges.flat(), "todos");
  for (const todo of todos?.open ?? [])
    if (todos) say(todos, { section: "open", speaker: "agent", text: `To do: ${todo}` });
  const closing = exchanges.at(-1) ?? [];
  const [reply, last] = [lastOf(closing, "reply"), closing.at(-1)];
  if (reply?.question) say(reply, { section: "open", speaker: "agent", text: reply.question });
  if (last && !reply) {
    const text =
      last.kind === "stop" ? "The agent was stopped before it had finished." : "The last request has no answer yet.";
    say(last, { section: "open", speaker: "tool", text });
  }
}
