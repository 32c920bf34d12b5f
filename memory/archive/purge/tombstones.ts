// What the journal says of earlier purges.
import type { Kept } from "../../../archive/erase.js";
import { livePath } from "../../../archive/names.js";
import type { Past } from "../../../archive/past.js";
import type { Indexes } from "../../../indexers/indexes.js";
import type { FileRecord } from "../../../indexers/metadata/record.js";
import { pathOf } from "../../../notes/collections.js";
import type { JournalEntry } from "../../../notes/events.js";

/** Whether an id, path or name means a note that was purged. */
export function wasPurged({ settings, metadata }: Indexes, reference: string): boolean {
  const stemOf = (name: string): string => `/${name}`.replace(/\.md$/, "");
  return metadata
    .events({ event: "purge" })
    .some(
      ({ note, file = "" }) =>
        [note, pathOf(settings.collections, file)].includes(reference) || stemOf(file).endsWith(stemOf(reference)),
    );
}

/** The SHA-256 of every version that was ever purged. */
export function purgedShas({ metadata }: Indexes): Set<string> {
  return shasListedBy(metadata.events({ event: "purge-start" }));
}

/** The purges that began after the last one to end. */
export function unfinishedPurges(indexes: Indexes): JournalEntry<"purge-start">[] {
  return indexes.metadata.events({ event: "purge-start", after: lastPurgeEnd(indexes) });
}

/** Those that the purges listed, and the copies that were kept since then of bytes that they had yet to erase. */
export function unfinishedVersions(indexes: Indexes, { histories }: Past): Kept[] {
  const { settings, metadata } = indexes;
  const allOf = (file: string): Kept[] => (histories.get(file) ?? []).flatMap((sha) => (sha ? { file, sha } : []));
  // The first release named whole files.
  const listed = unfinishedPurges(indexes).flatMap(({ files, versions }) => versions ?? files.flatMap(allOf));
  if (listed.length === 0) return [];
  const shas = new Set(listed.map(({ sha }) => sha));
  const isLive = ({ file, sha }: Kept): boolean => metadata.byPath(livePath(settings, file) ?? file)?.sha === sha;
  const copies = [...histories.keys()].flatMap(allOf).filter((copy) => shas.has(copy.sha) && !isLive(copy));
  return [...listed, ...copies];
}

/** The notes that those purges were to remove, and that still lie in their folders unchanged. */
export function unfinishedNotes(indexes: Indexes): FileRecord[] {
  const { metadata } = indexes;
  const shas = shasListedBy(unfinishedPurges(indexes));
  const tombstones = metadata.events({ event: "purge", after: lastPurgeEnd(indexes) });
  const keys = new Set(tombstones.flatMap(({ note }) => note ?? []));
  return [...keys].flatMap((key) => metadata.byKey(key) ?? []).filter(({ sha }) => shas.has(sha));
}

function lastPurgeEnd({ metadata }: Indexes): number | undefined {
  return metadata.events({ event: "purge-end", newestFirst: true, limit: 1 })[0]?.seq;
}

function shasListedBy(purges: readonly JournalEntry<"purge-start">[]): Set<string> {
  return new Set(purges.flatMap(({ versions = [] }) => versions.map(({ sha }) => sha)));
}
