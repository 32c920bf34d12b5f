import type { Change } from "../../archive/editor.js";
import { facet, scopePart } from "../../indexers/filter.js";
import type { Indexes } from "../../indexers/indexes.js";
import { isRetired } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { dayOf } from "../../notes/dates.js";
import { StillroomError } from "../../notes/errors.js";
import type { Happening } from "../../notes/events.js";
import { readNote, textOf } from "../../notes/note.js";
import type { Run, Tally } from "../../notes/run.js";
import { isWithin, SCOPE_KEYS, type ScopeKey, scopeOf } from "../../notes/scope.js";
import { fingerprint } from "../../notes/text.js";
import { causeOf, transact } from "../../store/transaction.js";
import type { Catalog } from "../catalog/catalog.js";
import { withCatalog } from "../catalog/follow.js";
import { markOutdated } from "../facts/marks.js";
import { expiredSource } from "./expired.js";
import { hasSource } from "./page.js";
import { planPage, SOURCE, type Topic } from "./plan-page.js";
import { Summariser } from "./summariser.js";
import { groupByTopic, ripeOn } from "./topics.js";

/** Writes a new page for each project and topic whose working notes have changed. No page is ever edited. */
export async function distil(indexes: Indexes, run: Run): Promise<Tally> {
  const summariser = await Summariser.open(indexes, run);
  // The catalog is about to take in at least this much of the change feed.
  const { seq } = indexes.metadata.head();
  const job = async (catalog: Catalog, problems: string[]): Promise<Tally> => {
    await markOutdated(catalog, run, "distil");
    const pending = catalog.pending("distil", dayOf(run.now));
    const counts = { written: 0, unchanged: 0 };
    for (const scopeKey of pending.items.filter((item) => isWithin(scopeOf(item), run.scope))) {
      run.signal?.throwIfAborted();
      let isDone = true;
      const planned = new Map<Change, Topic>();
      for (const topic of await topicsOf(catalog, scopeKey, run)) {
        try {
          const change = await planPage(catalog, topic, run, summariser);
          if (change) planned.set(change, topic);
          else counts.unchanged += 1;
        } catch (error) {
          if (!(error instanceof StillroomError)) throw error;
          problems.push(error.message);
          isDone = false;
        }
      }
      const left = run.dryRun || planned.size === 0 ? [] : await writePages(indexes, planned, seq, run);
      counts.written += planned.size - left.length;
      problems.push(...left.map(({ path }) => `${path} waits for the next run, because a note changed meanwhile.`));
      if (!run.dryRun && isDone && left.length === 0 && !summariser?.problem) pending.finish(scopeKey);
    }
    if (summariser?.problem) problems.push(summariser.problem);
    return { counts, problems };
  };
  return withCatalog(indexes, job, { signal: run.signal }).finally(() => summariser?.close());
}

/**
 * Returns the pages that were not written. They were planned without the write lock, so one is left if any of its notes
 * has entered the change feed past `seq`: it would repeat what has just been corrected or forgotten.
 */
function writePages(indexes: Indexes, planned: Map<Change, Topic>, seq: number, run: Run): Promise<Change[]> {
  return transact(indexes, causeOf("distil", run), async (tx) => {
    const changed = new Set(indexes.metadata.changesSince(seq).map(({ note }) => note));
    const overtaken = [...planned].flatMap(([change, { entries, earlier }]) =>
      [...entries.map(({ note }) => note), ...earlier].some(({ row }) => changed.has(row)) ? change : [],
    );
    return [...overtaken, ...(await tx.tryWrite([...planned.keys()].filter((change) => !overtaken.includes(change))))];
  });
}

/** The topics of a scope that are worth a page. */
async function topicsOf(catalog: Catalog, scopeKey: ScopeKey, run: Run): Promise<Topic[]> {
  const { metadata, settings } = catalog.indexes;
  const scope = scopeOf(scopeKey);
  const where = { all: [facet("source", SOURCE), ...SCOPE_KEYS.map((part) => scopePart(part, scope[part]))] };
  const pages = metadata.list({ where, includeForgotten: true });
  const sourcesOf = (isForgotten: boolean): Set<string> =>
    new Set(pages.filter(({ standing }) => standing.forgotten === isForgotten).flatMap((page) => page.promotedFrom));
  const [distilled, forgotten] = [sourcesOf(false), sourcesOf(true)];
  const ripe = catalog.entries(scopeKey, "working").filter(({ note, data }) => {
    const day = ripeOn(note, data, settings.distil.afterDays);
    return day && (day <= dayOf(run.now) || distilled.has(note.key)) && !isRetired(note) && !forgotten.has(note.key);
  });

  const expired = await Promise.all([...distilled].map((key) => expiredSource(catalog.indexes, key)));
  const topics = groupByTopic([...ripe, ...expired.filter((entry) => entry !== undefined)]);
  const current = pages.filter(({ standing }) => !standing.forgotten);
  const orphans = new Set(current);
  const worthy: Topic[] = [];
  for (const [topic, entries] of topics) {
    const keys = new Set(entries.map(({ note }) => note.key));
    // A page whose topic is gone gives way to the pages that its notes have moved to.
    const earlier = current.filter(({ fields, promotedFrom }) =>
      topics.has(textOf(fields.topic) ?? "") ? fields.topic === topic : promotedFrom.some((key) => keys.has(key)),
    );
    for (const page of earlier) orphans.delete(page);
    const isTooSlight =
      entries.length === 1 && earlier.length === 0 && scope.project === undefined && !entries[0]?.note.kind;
    if (!isTooSlight) worthy.push({ scope, topic, entries, earlier });
  }
  for (const page of orphans) await muteOrphan(catalog.indexes, page, run);
  return worthy;
}

/** A page whose notes have all been deleted has no successor and may not be edited, so its lines leave recall instead. */
async function muteOrphan(indexes: Indexes, page: NoteRecord, run: Run): Promise<void> {
  if (page.promotedFrom.some((key) => indexes.metadata.byKey(key))) return;
  const sourced = (await readNote(page.path)).body.split("\n").filter(hasSource);
  const lines = sourced.map(fingerprint).filter((line) => !page.standing.muted.includes(line));
  if (lines.length === 0) return;
  run.explain(`muted ${page.file}: the notes that it came from are gone`);
  if (run.dryRun) return;
  const entry: Happening = { event: "mute", note: page.key, scope: page.scope, lines, because: run.id };
  await transact(indexes, causeOf("distil", run), (tx) => tx.record([entry]));
}
