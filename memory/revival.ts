import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import type { Happening } from "../notes/events.js";
import { listOf } from "../notes/note.js";

/**
 * The journal entries that bring back a forgotten note and what was forgotten along with it. A `revive` entry lifts all
 * that hides a note, so whatever hid it for another reason is then said again.
 */
export function revival(metadata: MetadataIndex, key: string): Happening[] {
  const [tombstone] = metadata.events({ note: key, event: "forget", newestFirst: true, limit: 1 });
  return [...listOf(tombstone?.along), key].flatMap((note): Happening[] => {
    const events = metadata.events({ note });
    const inForce = events.slice(events.findLastIndex(({ event }) => event === "revive") + 1);
    const again = inForce.flatMap(({ event, scope, lines, because, along }): Happening[] => {
      if (because === key) return [];
      if (event === "mute") return [{ event, note, scope, lines, because }];
      return event === "forget" && note !== key ? [{ event, note, scope, because, along }] : [];
    });
    return [{ event: "revive", note, scope: metadata.byKey(note)?.scope }, ...again];
  });
}
