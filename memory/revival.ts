import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import { listOf } from "../notes/note.js";
import type { Happening } from "./writing.js";

/**
 * The journal entries that bring back a forgotten note and what was forgotten along with it. A `revive` entry lifts all
 * that hides a note, so whatever hid it for another reason is then said again.
 */
export function revival(metadata: MetadataIndex, key: string): Happening[] {
  const [tombstone] = metadata.events({ note: key, event: "forget", newestFirst: true, limit: 1 });
  return [...listOf(tombstone?.along), key].flatMap((note) => {
    const events = metadata.events({ note });
    const inForce = events.slice(events.findLastIndex(({ event }) => event === "revive") + 1);
    const others = inForce.filter(
      ({ event, because }) => because !== key && (event === "mute" || (event === "forget" && note !== key)),
    );
    const again = others.map(({ event, scope, lines, because, along }) => ({
      event,
      note,
      scope,
      lines,
      because,
      along,
    }));
    return [{ event: "revive", note, scope: metadata.byKey(note)?.scope }, ...again];
  });
}
