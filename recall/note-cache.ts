import { LRUCache } from "lru-cache";
import type { Cursor, MetadataIndex } from "../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../indexers/metadata/record.js";

/** Gives what was worked out of the note in a row, or undefined if there is no such note. */
export type NoteCache<Value> = (row: number) => Value | undefined;

/**
 * Keeps what `derive` makes of each note, until the change feed names that note. Call the result once for each request:
 * that is when it drops what has changed.
 */
export function cachePerNote<Value extends object>(
  derive: (metadata: MetadataIndex, note: NoteRecord) => Value,
  limits: { maxSize: number; sizeCalculation: (value: Value) => number },
): (metadata: MetadataIndex) => NoteCache<Value> {
  const caches = new WeakMap<MetadataIndex, { byRow: LRUCache<number, Value>; cursor: Cursor }>();
  return (metadata) => {
    const head = metadata.head();
    const former = caches.get(metadata);
    const byRow = former?.cursor.epoch === head.epoch ? former.byRow : new LRUCache<number, Value>(limits);
    if (byRow === former?.byRow) for (const { note } of metadata.changesSince(former.cursor.seq)) byRow.delete(note);
    caches.set(metadata, { byRow, cursor: head });
    return (row) => {
      if (!byRow.has(row)) {
        const note = metadata.byRow(row);
        const value = note && derive(metadata, note);
        byRow.set(row, value);
        return value;
      }
      return byRow.get(row);
    };
  };
}
