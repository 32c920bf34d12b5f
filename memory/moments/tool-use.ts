import { conditionOf, facet } from "../../indexers/filter.js";
import { isLive } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { select } from "../../indexers/metadata/selection.js";
import { fingerprint } from "../../notes/text.js";
import { cachePerNote } from "../../recall/note-cache.js";
import { byStanding, ruleOf } from "../../recall/rules.js";
import { type Advice, AdviceList, type Setting } from "./advice.js";
import { type Refusal, recurringRefusal } from "./refused-commands.js";
import { namesFile, runsCommand, showsError, type Triggers, triggersOf } from "./triggers.js";

/** What an agent is about to do, or what just went wrong. */
export interface ToolUse {
  command?: string;
  files?: string[];
  /** Set once the command has failed. */
  error?: string;
}

const MAX_LESSONS = 2;
const MAX_CHARS = 900;
/** An error shows at the start of some output or at its end. */
const END_CHARS = 20_000;

const cachedTriggers = cachePerNote(triggersOf, { maxSize: 200_000, sizeCalculation: () => 1 });

/** The lessons that name the file, the command or the error. Each of those sets off advice once in a session. */
export function adviceOnToolUse(setting: Setting, use: ToolUse): Advice {
  const { metadata } = setting.indexes;
  const list = new AdviceList(setting, MAX_CHARS);
  const isNew = ({ trigger }: { trigger: string }): boolean => !setting.shown.triggers.has(fingerprint(trigger));
  const matches = triggered(setting, use);
  for (const { note, trigger, why } of matches.filter(isNew)) {
    const excerpt = ruleOf(metadata, note);
    if (excerpt) list.add({ note, excerpt, isWhole: true, why, trigger });
    if (list.advice.items.length >= MAX_LESSONS) break;
  }
  const refusal = matches.length === 0 && (use.command || use.error) && recurringRefusal(setting, isMetIn(use));
  if (refusal && isNew(refusal)) list.add(refusal);
  return list.advice;
}

/** The form that worked may be the refused one with a flag added, and then needs no warning. */
function isMetIn(use: ToolUse): (refusal: Refusal) => boolean {
  const test = testFor(use);
  const runs = (command: string): boolean => test({ commands: [command], files: [], errors: [] }) !== undefined;
  return ({ command, error, worked }) =>
    test({ commands: [command], files: [], errors: [error] }) !== undefined &&
    !(runs(worked) && worked.length > command.length);
}

export interface Match {
  note: NoteRecord;
  trigger: string;
  why: string;
}

/** The live notes that this use of a tool sets off, those that came up in most sessions first. */
export function triggered({ indexes: { metadata }, filter }: Setting, use: ToolUse): Match[] {
  const triggersIn = cachedTriggers(metadata);
  const test = testFor(use);
  const working = select(metadata, { all: [conditionOf(filter), facet("tier", "working")] });
  const matches = working.rows().flatMap((row) => {
    const triggers = triggersIn(row);
    const found = triggers && test(triggers);
    const note = found && metadata.byRow(row);
    return found && note && isLive(note) ? { note, ...found } : [];
  });
  return matches.sort((a, b) => byStanding(a.note, b.note));
}

function testFor({
  command = "",
  files = [],
  error,
}: ToolUse): (triggers: Triggers) => Omit<Match, "note"> | undefined {
  const found = (why: string, trigger?: string): Omit<Match, "note"> | undefined =>
    trigger ? { why, trigger } : undefined;
  if (error !== undefined) {
    const isShown = showsError(
      error.length > 2 * END_CHARS ? error.slice(0, END_CHARS) + error.slice(-END_CHARS) : error,
    );
    return ({ errors }) => found("names the error", errors.find(isShown));
  }
  const isRun = runsCommand(command.slice(0, END_CHARS));
  return (triggers) =>
    found("names the command", triggers.commands.find(isRun)) ??
    found(
      "names the file",
      files.find((file) => triggers.files.some((trigger) => namesFile(trigger, file))),
    );
}
