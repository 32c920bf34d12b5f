import { concurrently } from "../../archive/concurrently.js";
import { isCorruption } from "../../indexers/database.js";
import type { Indexes } from "../../indexers/indexes.js";
import { isRetired } from "../../indexers/liveness.js";
import type { Cursor } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { messageOf, unlessMissing } from "../../notes/errors.js";
import { withLock } from "../../notes/lock.js";
import { withoutMuted } from "../../notes/muting.js";
import { parseNote, readNoteBytes } from "../../notes/note.js";
import type { Paths } from "../../notes/paths.js";
import { scopeKeyOf } from "../../notes/scope.js";
import { decodeText } from "../../notes/text.js";
import { ripeOn } from "../distil/topics.js";
import { dropClashes, findClashes } from "../facts/compare.js";
import { versionBeforeHandEdit } from "../facts/hand-edits.js";
import { dropReplies } from "../lessons/replies.js";
import { type Occurrence, occurrencesIn } from "../promote/occurrences.js";
import { dropOrphanedProposals } from "../promote/proposals.js";
import { Catalog } from "./catalog.js";
import { type Content, contentOf } from "./content.js";

type Read = { note: NoteRecord } & ({ tier: "session"; data: Occurrence[] } | { tier: "working"; data: Content });

export interface FollowOptions {
  signal?: AbortSignal;
  /** Someone is waiting for a list, so a long backlog is left to the next promote job. */
  isBrowsing?: boolean;
}

const MOST_WHILE_BROWSING = 1000;
const BATCH = 200;
const LOCK_WAIT_MS = 600_000;

/** Runs `action` on a catalog that is level with the metadata index. `problems` names each note that could not be read. */
export async function withCatalog<T>(
  indexes: Indexes,
  action: (catalog: Catalog, problems: string[]) => T | Promise<T>,
  options: FollowOptions = {},
): Promise<T> {
  const catalog = new Catalog(indexes);
  try {
    return await action(catalog, await follow(catalog, options));
  } catch (error) {
    if (!isCorruption(error) || catalog.db.isSound()) throw error;
    catalog.db.setAside();
    return await withCatalog(indexes, action, options);
  } finally {
    catalog.db.sqlite.close();
  }
}

/** Leaves no trace of removed notes in the catalog's files, or in what a model wrote of them. Call it after a purge. */
export async function scrubCatalog(indexes: Indexes): Promise<void> {
  await dropOrphanedProposals(indexes);
  await dropReplies(indexes.settings.paths);
  await withCatalog(indexes, ({ db }) => db.scrub());
}

/** Reads the notes that changed since the last call, and leaves each job its pending work. */
export function follow(catalog: Catalog, { signal, isBrowsing }: FollowOptions = {}): Promise<string[]> {
  const { db, indexes } = catalog;
  const { metadata, settings } = indexes;
  const catchUp = async (): Promise<string[]> => {
    const { epoch } = metadata.head();
    const rules = JSON.stringify([settings.promote, settings.distil, settings.writer]);
    if (db.state<Cursor>("cursor")?.epoch !== epoch || db.state("rules") !== rules) restart(catalog, epoch, rules);
    if (isBrowsing && metadata.lag(db.state("cursor")) > MOST_WHILE_BROWSING) return [];
    const unread = new Map<number, string>();
    let rows = db.state<number[]>("unread") ?? [];
    let seq = db.state<Cursor>("cursor")?.seq ?? 0;
    do {
      signal?.throwIfAborted();
      const reads = new Map<number, Read | undefined>();
      await concurrently(rows, async (row) => {
        const note = metadata.byRow(row);
        try {
          reads.set(row, note && (await read(settings.paths, note)));
        } catch (error) {
          unread.set(row, `${note?.path} could not be read: ${messageOf(error)}`);
        }
      });
      db.write(() => {
        for (const row of rows) if (reads.has(row)) replace(catalog, row, reads.get(row));
        db.setState("cursor", { epoch, seq });
        db.setState("unread", [...unread.keys()]);
      });
      const changes = metadata.changesSince(seq, BATCH);
      rows = changes.map(({ note }) => note);
      seq = changes.at(-1)?.seq ?? seq;
    } while (rows.length > 0);
    followUse(catalog);
    return [...unread.values()];
  };
  return withLock(settings.paths, "catalog", catchUp, LOCK_WAIT_MS);
}

function restart({ db }: Catalog, epoch: string, rules: string): void {
  db.write(() => {
    for (const table of ["entries", "subjects", "clashes", "pending", "state"]) db.run(`DELETE FROM ${table}`);
    db.setState("cursor", { epoch, seq: 0 });
    db.setState("rules", rules);
  });
  db.removeSiblings();
}

/** Undefined for a note that no job acts on: a skill, a distilled page, the core context, any other collection's. */
async function read(paths: Paths, note: NoteRecord): Promise<Read | undefined> {
  const { folderTier, path } = note;
  if (!folderTier || folderTier === "distilled" || note.tier === "distilled" || path === paths.coreContext)
    return undefined;
  const bytes = await unlessMissing(readNoteBytes(path));
  if (!bytes) return undefined;
  const text = decodeText(bytes);
  if (folderTier === "working" && note.tier !== "session") {
    return { note, tier: "working", data: contentOf(parseNote(withoutMuted(text, note.standing.muted), path)) };
  }
  const data = occurrencesIn(text, note, note.day);
  return data.length > 0 ? { note, tier: "session", data } : undefined;
}

function replace(catalog: Catalog, row: number, entry: Read | undefined): void {
  const { db } = catalog;
  const former = db.get<{ scopeKey: string; tier: string }>(
    "DELETE FROM entries WHERE row = ? RETURNING scopeKey, tier",
    row,
  );
  if (former?.tier === "working") {
    dropClashes(catalog, row);
    catalog.addPending("distil", former.scopeKey);
  }
  if (!entry) return;
  const { note, tier, data } = entry;
  // What is promoted from a session outlives it.
  const scopeKey = scopeKeyOf(tier === "session" ? { ...note.scope, session: undefined } : note.scope);
  db.run("INSERT INTO entries VALUES (?, ?, ?, ?)", row, scopeKey, tier, JSON.stringify(data));
  if (tier === "session") catalog.addPending("promote", scopeKey);
  else if (!isRetired(note)) {
    const ripe = ripeOn(note, data, catalog.indexes.settings.distil.afterDays);
    if (ripe) catalog.addPending("distil", scopeKey, ripe);
    if (ripe) catalog.addPending("reflect", scopeKey);
    if (versionBeforeHandEdit(catalog.indexes.metadata, note)) catalog.addPending("hand-edits", row);
    findClashes(catalog, note, data);
  }
}

/** Use and feedback change a score and leave the note as it was, so the change feed does not show them. */
function followUse(catalog: Catalog): void {
  const { db, indexes } = catalog;
  const after = db.state<number>("events") ?? 0;
  const last = indexes.metadata.events({ newestFirst: true, limit: 1 })[0]?.seq ?? 0;
  const events = (["use", "feedback"] as const).flatMap((event) => indexes.metadata.events({ event, after }));
  db.write(() => {
    for (const key of new Set(events.map(({ note }) => note))) {
      const row = indexes.metadata.byKey(key ?? "")?.row;
      const scopeKey = db.value<string>("SELECT scopeKey FROM entries WHERE row = ? AND tier = 'session'", row);
      if (scopeKey) catalog.addPending("promote", scopeKey);
    }
    db.setState("events", last);
  });
}
