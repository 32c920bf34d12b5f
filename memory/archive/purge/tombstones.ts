// What the journal says of earlier purges.
import type { Kept } from "../../../archive/erase.js";
import type { Past } from "../../../archive/past.js";
import type { Indexes } from "../../../indexers/indexes.js";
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
  return new Set(
    metadata.events({ event: "purge-start" }).flatMap(({ versions = [] }) => versions.map(({ sha }) => sha)),
  );
}

/** The purges that began after the last one to end. */
export function unfinishedPurges({ metadata }: Indexes): JournalEntry<"purge-start">[] {
  const after = metadata.events({ event: "purge-end", newestFirst: true, limit: 1 })[0]?.seq;
  return metadata.events({ event: "purge-start", after });
}

/** The first release named whole files. */
export function unfinishedVersions(indexes: Indexes, { histories }: Past): Kept[] {
  const allOf = (file: string): Kept[] => (histories.get(file) ?? []).flatMap((sha) => (sha ? { file, sha } : []));
  return unfinishedPurges(indexes).flatMap(({ files, versions }) => versions ?? files.flatMap(allOf));
}
