import { join } from "node:path";
import type { Change } from "../../archive/editor.js";
import { facet, scopePart } from "../../indexers/filter.js";
import type { Indexes } from "../../indexers/indexes.js";
import { hasHistory, isRetired } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { dayOf } from "../../notes/dates.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { appendJournal } from "../../notes/journal.js";
import { listOf, readNote, textOf } from "../../notes/note.js";
import type { Run, Tally } from "../../notes/run.js";
import { isWithin, SCOPE_KEYS, type Scope, type ScopeKey, scopeFields, scopeOf } from "../../notes/scope.js";
import { fingerprint, slugify } from "../../notes/text.js";
import { folderOf, makeChanges, withoutSecrets } from "../../store/edit.js";
import { withoutEmphasis } from "../catalog/blocks.js";
import type { Catalog, Entry } from "../catalog/catalog.js";
import { withCatalog } from "../catalog/follow.js";
import { knownClashes } from "../facts/compare.js";
import { markOutdated } from "../facts/marks.js";
import { expiredSource } from "./expired.js";
import { factsOf, hasSource, lineOf, linesByHand, pageTitle, renderBody, summaryOn } from "./page.js";
import { materialOf, Summariser } from "./summariser.js";
import { GENERAL, groupByTopic, ripeOn } from "./topics.js";

const SOURCE = "stillroom-distil";
/** Keeps the frontmatter within what a note may have. */
const MAX_SOURCES = 300;

/** Writes a new page for each project and topic whose working notes have changed. No page is ever edited. */
export async function distil(indexes: Indexes, run: Run): Promise<Tally> {
  const summariser = await Summariser.open(indexes, run);
  const job = async (catalog: Catalog, problems: string[]): Promise<Tally> => {
    await markOutdated(catalog, run, "distil");
    const pending = catalog.pending("distil", dayOf(run.now));
    const counts = { written: 0, unchanged: 0 };
    for (const scopeKey of pending.items.filter((item) => isWithin(scopeOf(item), run.scope))) {
      run.signal?.throwIfAborted();
      const pages = await planPages(catalog, scopeKey, run, summariser);
      const changes = pages.filter((change) => change !== undefined);
      const left = run.dryRun
        ? []
        : await makeChanges(indexes, changes, { actor: "distil", run: run.id, now: run.now });
      counts.written += changes.length - left.length;
      counts.unchanged += pages.length - changes.length;
      problems.push(...left.map((change) => `${change.path} was not written, because a file of that name is there.`));
      if (!run.dryRun && left.length === 0 && !summariser?.problem) pending.finish(scopeKey);
    }
    if (summariser?.problem) problems.push(summariser.problem);
    return { counts, problems };
  };
  return withCatalog(indexes, job, { signal: run.signal }).finally(() => summariser?.close());
}

/** A change for each topic, or undefined where its page already says it all. */
async function planPages(
  catalog: Catalog,
  scopeKey: ScopeKey,
  run: Run,
  summariser?: Summariser,
): Promise<(Change | undefined)[]> {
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
  const changes: (Change | undefined)[] = [];
  for (const [topic, entries] of topics) {
    const keys = new Set(entries.map(({ note }) => note.key));
    // A page whose topic is gone gives way to the pages that its notes have moved to.
    const earlier = current.filter(({ fields, promotedFrom }) =>
      topics.has(textOf(fields.topic) ?? "") ? fields.topic === topic : promotedFrom.some((key) => keys.has(key)),
    );
    for (const page of earlier) orphans.delete(page);
    const isTooSlight =
      entries.length === 1 && earlier.length === 0 && scope.project === undefined && !entries[0]?.note.kind;
    if (!isTooSlight) changes.push(await planPage(catalog, { scope, topic, entries, earlier }, run, summariser));
  }
  for (const page of orphans) await muteOrphan(catalog.indexes, page, run);
  return changes;
}

/** A page whose notes have all been deleted has no successor and may not be edited, so its lines leave recall instead. */
async function muteOrphan(indexes: Indexes, page: NoteRecord, run: Run): Promise<void> {
  if (page.promotedFrom.some((key) => indexes.metadata.byKey(key))) return;
  const sourced = (await readNote(page.path)).body.split("\n").filter(hasSource);
  const lines = sourced.map(fingerprint).filter((line) => !page.standing.muted.includes(line));
  if (lines.length === 0) return;
  run.explain(`muted ${page.file}: the notes that it came from are gone`);
  if (run.dryRun) return;
  const entry = { event: "mute", actor: "distil", run: run.id, note: page.key, scope: page.scope, lines } as const;
  await appendJournal(indexes.settings.paths, [entry], run.now);
  await indexes.refresh([page.path]);
}

interface PagePlan {
  scope: Scope;
  topic: string;
  entries: Entry<"working">[];
  /** The pages that it would supersede. */
  earlier: NoteRecord[];
}

async function planPage(
  catalog: Catalog,
  { scope, topic, entries, earlier }: PagePlan,
  run: Run,
  summariser?: Summariser,
): Promise<Change | undefined> {
  const { metadata, settings } = catalog.indexes;
  const folder = join(settings.paths.distilled, ...folderOf(scope));
  const anyPage = join(folder, "page.md");
  const muted = [
    ...new Set(earlier.flatMap(({ standing, fields }) => [...standing.muted, ...listOf(fields.left_out)])),
  ];
  const isOutdated = (note: NoteRecord, text: string): boolean =>
    note.standing.outdatedBy !== undefined &&
    knownClashes(catalog, note.row).some(({ older }) => withoutEmphasis(text).includes(older.text));
  const all = factsOf(entries, isOutdated);
  const masked = await Promise.all(
    all
      .slice(0, settings.distil.maxLines)
      .map(async (fact) => ({ ...fact, text: await withoutSecrets(settings, fact.text) })),
  );
  const facts = masked.filter((fact) => !muted.includes(fingerprint(lineOf(fact, anyPage))));
  const title = pageTitle(scope, topic);
  const contents = fingerprint(renderBody(title, facts, anyPage, []));
  const supersedes = earlier.map(({ key }) => key).sort();
  const id = `d-${fingerprint(JSON.stringify([scopeFields(scope), contents, supersedes])).slice(0, 12)}`;
  const isCurrent = earlier.length === 1 && earlier[0]?.fields.contents === contents;
  const material = materialOf(catalog.indexes, facts);
  const summarised = material && earlier.find(({ fields }) => fields.summary_of === material.id);
  const toSummarise = summariser && !summarised ? material : undefined;
  // A page that was written before and is gone was deleted or undone, and only a change in its notes brings another.
  if (facts.length === 0 || (isCurrent && !toSummarise) || hasHistory(metadata, id)) return undefined;
  const notes = facts.flatMap((fact) => fact.sources);
  const summary = summarised
    ? summaryOn((await readNote(summarised.path)).body, summarised.path, notes)
    : toSummarise && (await summariser?.summarise(toSummarise));
  if (isCurrent && !summary) return undefined;

  const bodies = await Promise.all(earlier.map(async ({ path }) => (await readNote(path)).body));
  const byHand = bodies.flatMap(linesByHand).filter((line) => !muted.includes(fingerprint(line)));
  const created = dayOf(run.now);
  const path = join(folder, `${[created, slugify(topic, 40), id.slice(-6)].filter(Boolean).join("-")}.md`);
  const sources = [...new Set(notes.map(({ key }) => key))].slice(0, MAX_SOURCES);
  const fields = {
    ...{ id, tier: "distilled", category: "research-finding-permanent", ...scopeFields(scope), topic },
    ...{ tags: topic === GENERAL ? undefined : [topic], source: SOURCE, created, contents },
    ...{
      supersedes: supersedes.length > 0 ? supersedes : undefined,
      summary_of: summary && material?.id,
      promoted_from: sources,
      left_out: muted.length > 0 ? muted : undefined,
    },
  };
  run.explain(`page "${title}": ${facts.length} of ${all.length} facts, from ${entries.length} notes, at ${path}`);
  const content = renderNote(fields, renderBody(title, facts, path, byHand, summary));
  return { path, before: null, content, note: id, scope, reason: "distilled" };
}
