import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import type { Happening, JournalEntry } from "../notes/events.js";

/** An entry that takes a note, or some of its words, out of recall. */
export type Hiding = JournalEntry<"forget" | "mute">;

/**
 * The entries that lift some of what hides a note. A `revive` lifts everything before it, so whatever is to stay in
 * force is journalled again after it.
 */
export function lifting(metadata: MetadataIndex, note: string, isLifted: (hiding: Hiding) => boolean): Happening[] {
  const inForce = hidingsOf(metadata, note);
  const staying = inForce.filter((hiding) => !isLifted(hiding));
  if (staying.length === inForce.length) return [];
  const again = staying.map(
    ({ event, scope, lines, because, along }): Happening =>
      event === "mute" ? { event, note, scope, lines, because } : { event, note, scope, because, along },
  );
  return [{ event: "revive", note, scope: inForce.at(-1)?.scope }, ...again];
}

/** The entries that bring back a forgotten note, and all that left recall along with it. */
export function revival(metadata: MetadataIndex, key: string): Happening[] {
  const [tombstone] = metadata.events({ note: key, event: "forget", newestFirst: true, limit: 1 });
  const along = (tombstone?.along ?? []).filter((note) => note !== key);
  const own = lifting(metadata, key, ({ event, because }) => event === "forget" || because === key);
  return [
    ...along.flatMap((note) => lifting(metadata, note, ({ because }) => because === key)),
    // A note that was renamed by hand has its standing from its former name, and no tombstone under this one.
    ...(own.length > 0 ? own : [{ event: "revive" as const, note: key, scope: metadata.byKey(key)?.scope }]),
  ];
}

/** The `forget` and `mute` entries that are in force. */
function hidingsOf(metadata: MetadataIndex, note: string): Hiding[] {
  const after = metadata.events({ note, event: "revive", newestFirst: true, limit: 1 })[0]?.seq;
  return metadata.events({ note, after }).filter((entry) => entry.event === "forget" || entry.event === "mute");
}
