import type { NoteRecord } from "../../indexers/metadata/record.js";
import { addDays, type Day, parseDate } from "../../notes/dates.js";
import { textOf } from "../../notes/note.js";
import type { Entry } from "../catalog/catalog.js";
import type { Content } from "../catalog/content.js";

/** The topic of the page that holds whatever has no page of its own. */
export const GENERAL = "general";

/** Fewer notes than this on a tag do not make a page. */
const MIN_TOPIC_NOTES = 2;

/** The day from which a note belongs on a page. Undefined if it never does. */
export function ripeOn(note: NoteRecord, { isBrief, points }: Content, afterDays: number): Day | undefined {
  const isFiled = Boolean(note.scope.project ?? note.kind ?? note.category ?? note.fields.tier ?? note.fields.tags);
  // A folder of how-to notes is reference material: a digest of their first lines would only get in their way.
  const isMemory = isFiled || (isBrief && note.created !== undefined);
  // A category's expiry only limits a note's stay in its tier. A bare date says when the fact itself lapses.
  const isPassing = note.scope.session !== undefined || (!note.category && /^\d/.test(note.expires ?? ""));
  if (!isMemory || isPassing || points.length === 0) return undefined;
  const promoted = parseDate(textOf(note.fields.promoted) ?? "");
  return addDays("day" in promoted ? promoted.day : note.day, afterDays);
}

/** Each note goes under the most used of its tags. A tag that nearly every note has tells none of them apart. */
export function groupByTopic(entries: readonly Entry<"working">[]): Map<string, Entry<"working">[]> {
  const counts = new Map<string, number>();
  for (const tag of entries.flatMap(({ note }) => note.tags)) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  const worth = (tag: string): number => {
    const count = counts.get(tag) ?? 0;
    return count < MIN_TOPIC_NOTES ? 0 : count > entries.length * 0.9 ? 1 : count;
  };
  const topics = new Map<string, Entry<"working">[]>();
  const file = (topic: string, entry: Entry<"working">): void => {
    if (!topics.get(topic)?.push(entry)) topics.set(topic, [entry]);
  };
  for (const entry of entries) {
    const [tag = GENERAL] = entry.note.tags.filter(worth).sort((a, b) => worth(b) - worth(a));
    file(tag, entry);
  }
  for (const [topic, notes] of topics) {
    if (topic === GENERAL || notes.length >= MIN_TOPIC_NOTES) continue;
    topics.delete(topic);
    for (const entry of notes) file(GENERAL, entry);
  }
  return topics;
}
