import { readVersion } from "../../archive/versions.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { dayOf } from "../../notes/dates.js";
import { StillroomError } from "../../notes/errors.js";
import type { Happening } from "../../notes/events.js";
import { isPromoted, parseNote } from "../../notes/note.js";
import type { Run } from "../../notes/run.js";
import { isWithin } from "../../notes/scope.js";
import { decodeText } from "../../notes/text.js";
import { causeOf, transact } from "../../store/transaction.js";
import type { Catalog } from "../catalog/catalog.js";
import { overtaking, readText } from "./overtaking.js";

/** For a promoted note that was edited by hand, the SHA-256 of the last version that Stillroom wrote. */
export function versionBeforeHandEdit(metadata: MetadataIndex, note: NoteRecord): string | undefined {
  if (!isPromoted(note)) return undefined;
  const [last] = metadata.events({ note: note.key, event: "write", newestFirst: true, limit: 1 });
  return last?.after && last.after !== note.sha ? last.after : undefined;
}

/**
 * Does for a promoted note that was corrected in an editor what `update` does at once: its old words leave the digests
 * and pages that repeat them. Run it before promoting, or a repeat of those words would count as support for the note.
 */
export async function followHandEdits(catalog: Catalog, run: Run): Promise<void> {
  const { indexes } = catalog;
  const pending = catalog.pending("hand-edits", dayOf(run.now));
  for (const item of pending.items) {
    const note = indexes.metadata.byRow(Number(item));
    if (note && !isWithin(note.scope, run.scope)) continue;
    const entries = note ? await mutesFor(indexes, note) : [];
    if (!entries) continue;
    if (entries.length > 0) run.explain(`corrected by hand ${note?.file}: its former words leave recall`);
    if (run.dryRun) continue;
    if (entries.length > 0) await transact(indexes, causeOf("promote", run), (tx) => tx.record(entries));
    pending.finish(item);
  }
}

/** Undefined while the archive, which holds the former version, is not answering. */
async function mutesFor(indexes: Indexes, note: NoteRecord): Promise<Happening[] | undefined> {
  const { metadata, settings } = indexes;
  const sha = versionBeforeHandEdit(metadata, note);
  if (!sha) return [];
  let former: Buffer | undefined;
  try {
    former = await readVersion(settings, sha);
  } catch (error) {
    if (error instanceof StillroomError) return undefined;
    throw error;
  }
  const { body } = parseNote(await readText(note), note.path);
  if (!former || body.trim() === "") return [];
  const entries = await overtaking(indexes, note, note.sha, body, decodeText(former));
  // Each version is followed once, so that an undo holds.
  return entries.filter(
    (entry) => !metadata.events({ note: entry.note, event: "mute" }).some(({ because }) => because === note.sha),
  );
}
