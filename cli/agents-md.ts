import { join, resolve } from "node:path";
import { differences } from "../memory/archive/history.js";
import type { Memory } from "../memory/memory.js";
import { StillroomError } from "../notes/errors.js";
import { enclosingCheckout } from "../notes/git.js";
import { isPromoted } from "../notes/note.js";
import { SCOPE_KEYS } from "../notes/scope.js";
import { oneLine } from "../notes/text.js";
import { withoutEvidence } from "../recall/rules.js";
import { call } from "./call.js";
import { withQuestions } from "./confirm.js";
import { blockIn, type Item, withBlock } from "./edit/agents-md.js";
import { readExactly, replaceText } from "./edit/text-file.js";
import { referenceOf } from "./options.js";
import { projectOrHere } from "./project-flags.js";
import { EXIT, type Terminal } from "./terminal.js";

export interface AgentsMdFlags {
  project?: string;
  output?: string;
  lesson?: string[];
  yes?: boolean;
  dryRun?: boolean;
}

const LESSONS_NAMED = 10;

/** Writes a project's rules and chosen lessons into AGENTS.md, after showing the change. */
export async function exportAgentsMd(terminal: Terminal, flags: AgentsMdFlags): Promise<void> {
  const say = (...lines: string[]): void => terminal.print({}, lines.join("\n").replace(/[^\P{Cc}\n\t]/gu, ""), String);
  const project = await projectOrHere(terminal, flags);
  if (!project) throw new StillroomError("invalid_input", "Run it in a project's folder, or give --project.");
  const folder = enclosingCheckout(process.cwd())?.top ?? process.cwd();
  const path = flags.output ? resolve(flags.output) : join(folder, "AGENTS.md");
  const before = await readExactly(path);

  const known = await memoriesOf(terminal, project);
  const chosen = await Promise.all((flags.lesson ?? []).map((id) => lessonNamed(terminal, id)));
  const own = known.filter((memory) => memory.status === "active" && isOnlyOf(project, memory));
  const items = updated(blockIn(path, before ?? ""), known, [...own.filter(isRule), ...chosen]);
  const after = withBlock(path, before ?? "", items);
  const isChange = after !== (before ?? "");

  if (isChange) say(path, differences(before ?? "", after).trimEnd());
  else say(items.length > 0 ? `${path} is up to date.` : `${project} has no rules yet.`);
  const others = own.filter(({ id, tier }) => tier === "working" && !items.some((item) => item.id === id));
  const latest = others.slice(-LESSONS_NAMED).map(({ id, title }) => `  ${id}  ${title}`);
  if (latest.length > 0) say("", "--lesson ID adds a lesson. The latest that are not in it:", ...latest);
  if (!isChange || flags.dryRun) return;

  const answer = flags.yes || (await withQuestions((confirm) => confirm("Make this change?")));
  if (answer === undefined)
    throw new StillroomError("invalid_input", "Nothing was changed. Give --yes to go ahead without a question.");
  if (answer) await replaceText(path, before, after);
  else process.exitCode = EXIT.failed;
  say(answer ? `Wrote ${path}. Commit it to share it.` : "Nothing was changed.");
}

/** Lines keep their order, so that git shows only what changed. One that this memory does not know is a teammate's. */
function updated(present: readonly Item[], known: readonly Memory[], wanted: readonly Memory[]): Item[] {
  const items = present.flatMap((item) => {
    const memory = known.find(({ id }) => id === item.id);
    return !memory ? [item] : memory.status === "active" ? [itemOf(memory)] : [];
  });
  for (const item of wanted.map(itemOf)) {
    if (item.text && !items.some(({ id, text }) => id === item.id || text === item.text)) items.push(item);
  }
  return items;
}

/** What a lesson quotes of a session is its evidence, and stays private. */
function itemOf(memory: Memory): Item {
  const stated = isPromoted(memory) ? withoutEvidence(memory.text) : memory.text;
  return { id: memory.id, text: oneLine(stated.trim().replace(/^#+ .*\n+(?=\S)/, "")) };
}

function isRule({ kind, tier }: Memory): boolean {
  return (kind === "instruction" || kind === "preference") && tier !== "session";
}

/** A rule of no project is personal, and one with a user, an app or the like is theirs. */
function isOnlyOf(project: string, memory: Memory): boolean {
  return SCOPE_KEYS.every((part) => memory[part] === (part === "project" ? project : undefined));
}

/** Oldest first, with those that have left recall. */
async function memoriesOf(terminal: Terminal, project: string): Promise<Memory[]> {
  const all: Memory[] = [];
  for (const status of ["any", "forgotten"] as const) {
    for (let offset: number | undefined = 0; offset !== undefined; ) {
      const input = { project, status, tiers: ["working", "distilled"], order: "oldest" as const, limit: 200 };
      const page: { memories: Memory[]; nextOffset?: number } = await call(terminal, "listMemories", {
        ...input,
        offset,
      });
      all.push(...page.memories);
      offset = page.nextOffset;
    }
  }
  return all;
}

async function lessonNamed(terminal: Terminal, id: string): Promise<Memory> {
  const memory = await call(terminal, "getMemory", { id: referenceOf(id) });
  if (memory.tier === "session") throw new StillroomError("invalid_input", `${id} is a session, not a lesson.`);
  if (memory.status !== "active") throw new StillroomError("invalid_input", `${id} is ${memory.status}.`);
  return memory;
}
