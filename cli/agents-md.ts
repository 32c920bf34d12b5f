import { basename, dirname, join, resolve } from "node:path";
import { differences } from "../memory/archive/history.js";
import type { Memory } from "../memory/memory.js";
import { codeOf, StillroomError } from "../notes/errors.js";
import { enclosingCheckout } from "../notes/git.js";
import { isPromoted } from "../notes/note.js";
import { loadRedactor } from "../notes/redact/redact.js";
import { SCOPE_KEYS } from "../notes/scope.js";
import { oneLine } from "../notes/text.js";
import { codeSpan } from "../promoters/digest/wording.js";
import { withoutEvidence } from "../recall/rules.js";
import { call } from "./call.js";
import { withQuestions } from "./confirm.js";
import { blockIn, type Item, withBlock } from "./edit/agents-md.js";
import { readExactly, replaceText, targetOf } from "./edit/text-file.js";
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
/** As any other file of a repository: the umask decides. */
const SHARED_MODE = 0o666;
const FENCED = /^[ \t]*```.*\n([\s\S]*?)^[ \t]*```/gm;

/** Writes a project's rules and chosen lessons into AGENTS.md, after showing the change. */
export async function exportAgentsMd(terminal: Terminal, flags: AgentsMdFlags): Promise<void> {
  const say = (...lines: string[]): void => terminal.print({}, lines.join("\n").replace(/[^\P{Cc}\n\t]/gu, ""), String);
  const project = await projectOrHere(terminal, flags);
  if (!project) throw new StillroomError("invalid_input", "Run it in a project's folder, or give --project.");
  const folder = enclosingCheckout(process.cwd())?.top ?? process.cwd();
  const path = flags.output ? resolve(flags.output) : join(folder, "AGENTS.md");
  const before = await readExactly(path);

  const known = await memoriesOf(terminal, ["any", "forgotten"], project);
  const chosen = await Promise.all((flags.lesson ?? []).map((id) => lessonNamed(terminal, id)));
  const own = known.filter((memory) => memory.status === "active" && isOnlyOf(project, memory));
  const present = blockIn(path, before ?? "");
  const unknown = present.flatMap(({ id }) => (id && !known.some((memory) => memory.id === id) ? id : []));
  // A note that was written by hand has never been redacted, and this file is to be pushed.
  const redact = await loadRedactor((await terminal.settings()).redact);
  const masked = (memory: Memory): Item => ({ id: memory.id, text: redact(sharedTextOf(memory)).text });
  const wanted = [...own.filter(isRule), ...chosen];
  const items = updated(present, [...known, ...(await fromElsewhere(terminal, unknown))], wanted, masked);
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
  if (answer) await replaceText(path, before, after, SHARED_MODE);
  else process.exitCode = EXIT.failed;
  say(answer ? `Wrote ${path}. Commit it to share it.` : "Nothing was changed.");
  if (answer && (await isHiddenFromClaudeCode(path)))
    say("Claude Code reads the CLAUDE.md beside it instead. Add the line @AGENTS.md there.");
}

async function isHiddenFromClaudeCode(path: string): Promise<boolean> {
  if (basename(path) !== "AGENTS.md") return false;
  const other = join(dirname(path), "CLAUDE.md");
  const text = await readExactly(other).catch(() => undefined);
  return text !== undefined && targetOf(other) !== targetOf(path) && !/@(?:\.\/)?AGENTS\.md/.test(text);
}

/** Lines keep their order, so that git shows only what changed. One that this memory does not know is a teammate's. */
function updated(
  present: readonly Item[],
  known: readonly Memory[],
  wanted: readonly Memory[],
  itemOf: (memory: Memory) => Item,
): Item[] {
  const items = present.flatMap((item) => {
    const memory = known.find(({ id }) => id === item.id);
    if (!memory) return [item];
    if (memory.status !== "active") return [];
    const current = itemOf(memory);
    return [current.text === item.text ? item : current];
  });
  for (const item of wanted.map(itemOf)) {
    if (item.text && !items.some(({ id, text }) => id === item.id || text === item.text)) items.push(item);
  }
  return items;
}

/** On one line. What a lesson quotes of a session is its evidence, and stays private. */
function sharedTextOf(memory: Memory): string {
  const stated = isPromoted(memory) ? withoutEvidence(memory.text) : memory.text;
  // Each line of code gets its own span, or two commands would read as one.
  const inline = (_: string, code: string): string => (code.match(/\S.*/g) ?? []).map(codeSpan).join(", ");
  return oneLine(
    stated
      .trim()
      .replace(/^#+ .*\n+(?=\S)/, "")
      .replace(FENCED, inline),
  );
}

function isRule({ kind, tier }: Memory): boolean {
  return (kind === "instruction" || kind === "preference") && tier !== "session";
}

/** A rule of no project is personal, and one with a user, an app or the like is theirs. */
function isOnlyOf(project: string, memory: Memory): boolean {
  return SCOPE_KEYS.every((part) => memory[part] === (part === "project" ? project : undefined));
}

/** Oldest first. */
async function memoriesOf(terminal: Terminal, statuses: ("any" | "forgotten")[], project?: string): Promise<Memory[]> {
  const all: Memory[] = [];
  for (const status of statuses) {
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

/** Lessons of other projects that were once named. An id that is a path is passed over: a teammate's note may have it too. */
async function fromElsewhere(terminal: Terminal, ids: readonly string[]): Promise<Memory[]> {
  const named = ids.filter((id) => /^[\w-]{1,200}$/.test(id));
  // These can only be listed, and not asked for by id.
  const forgotten = named.length > 0 ? await memoriesOf(terminal, ["forgotten"]) : [];
  const found: Memory[] = [];
  for (const id of named) {
    const memory = forgotten.find((one) => one.id === id) ?? (await memoryNamed(terminal, id, true));
    if (memory?.id === id) found.push(memory);
  }
  return found;
}

async function memoryNamed(terminal: Terminal, id: string, isContinuation = false): Promise<Memory | undefined> {
  try {
    return await call(terminal, "getMemory", { id }, { isContinuation });
  } catch (error) {
    if (codeOf(error) === "not_found") return undefined;
    throw error;
  }
}

async function lessonNamed(terminal: Terminal, id: string): Promise<Memory> {
  const memory = await memoryNamed(terminal, referenceOf(id));
  if (!memory) throw new StillroomError("not_found", `There is no lesson ${id}.`);
  if (memory.tier === "session") throw new StillroomError("invalid_input", `${id} is a session, not a lesson.`);
  if (memory.status !== "active") throw new StillroomError("invalid_input", `${id} is ${memory.status}.`);
  return memory;
}
