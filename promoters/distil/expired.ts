import { stat } from "node:fs/promises";
import type { Indexes } from "../../indexers/indexes.js";
import { readingOf } from "../../indexers/metadata/reading.js";
import { pathOf } from "../../notes/collections.js";
import { unlessMissing } from "../../notes/errors.js";
import { withoutMuted } from "../../notes/muting.js";
import { parseNote, readNoteBytes } from "../../notes/note.js";
import { pathWithin } from "../../notes/paths.js";
import { decodeText } from "../../notes/text.js";
import type { Entry } from "../catalog/catalog.js";
import { contentOf } from "../catalog/content.js";

/** A page's source that has since left the working tier by expiry. What was distilled from it stays on the page. */
export async function expiredSource(
  { metadata, settings }: Indexes,
  key: string,
): Promise<Entry<"working"> | undefined> {
  const standing = metadata.standing(key);
  if (metadata.byKey(key) || standing.forgotten || standing.outdatedBy) return undefined;
  const lastWrite = metadata.events({ note: key, event: "write" }).findLast(({ after }) => after !== null);
  const path = pathOf(settings.collections, String(lastWrite?.file));
  const bytes = path && pathWithin(settings.paths.expired, path) && (await unlessMissing(readNoteBytes(path)));
  if (!path || !bytes) return undefined;
  const { record } = readingOf(settings, { path, bytes, stats: await stat(path) }, () => standing);
  return {
    note: { ...record, key, row: 0, standing },
    data: contentOf(parseNote(withoutMuted(decodeText(bytes), standing.muted), path)),
  };
}
