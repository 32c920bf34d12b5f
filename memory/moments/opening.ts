import type { NoteRecord } from "../../indexers/metadata/record.js";
import { isLesson } from "../../notes/note.js";
import { ruleOf } from "../../recall/rules.js";
import type { Session } from "../operation.js";
import { brief } from "../resume/briefing.js";
import { type Advice, isInInstructions, type Setting } from "./advice.js";
import { LEAD_CHARS } from "./reference.js";
import { WorkingTree } from "./working-tree.js";

const MAX_CHARS = 4000 - LEAD_CHARS;

/** What a session starts with. A subagent has a task of its own, so it gets the rules alone. */
export async function openingAdvice(
  session: Session,
  setting: Setting,
  { isSubagent, isCompacted }: { isSubagent: boolean; isCompacted: boolean },
): Promise<Advice & { warning?: string }> {
  const { indexes, filter, sessionId, cwd, instructions } = setting;
  const tree = new WorkingTree(cwd);
  const isStated = (note: NoteRecord): boolean => {
    const rule = instructions.isEmpty ? undefined : ruleOf(indexes.metadata, note);
    return rule !== undefined && isInInstructions(setting, note, rule);
  };
  const { text, warning, rules, titled, sessions } = await brief(session, {
    filter,
    budget: { maxChars: MAX_CHARS },
    // After compaction a session needs its own hand-over most of all. One that is resumed still has its transcript.
    exceptSession: isCompacted ? undefined : sessionId,
    rulesOnly: isSubagent,
    applies: (note) => tree.isFor(note) && !isStated(note),
    isKnown: (said) => instructions.states(said),
    remarksOn: (note) => tree.remarksOn(note),
  });
  const isHeadline = (key: string): boolean => {
    const note = indexes.metadata.byKey(key);
    return note !== undefined && isLesson(note) && text.includes(`- ${note.title} [`);
  };
  const items = [
    ...rules.map((note) => ({ note, why: "a rule, or pinned", isTitle: isHeadline(note) || undefined })),
    ...sessions.map((note) => ({ note, why: "a recent session", isTitle: true })),
    ...titled.map((note) => ({ note, why: "a main lesson, by its title", isTitle: true })),
  ];
  return { text, warning, items };
}
