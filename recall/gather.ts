import { type Condition, facet } from "../indexers/filter.js";
import type { TermQuery } from "../indexers/fulltext/engine.js";
import type { Indexes } from "../indexers/indexes.js";
import { isExpired } from "../indexers/liveness.js";
import { sectionId } from "../indexers/metadata/sections.js";
import { type Selection, select } from "../indexers/metadata/selection.js";
import type { Meaning } from "../indexers/semantic/semantic-index.js";
import { addDays } from "../notes/dates.js";
import { StillroomError } from "../notes/errors.js";
import { type Candidate, loadCandidates } from "./candidate.js";
import type { Keywords } from "./keywords.js";
import type { Period } from "./period.js";

/** Past this many matches, a query's commonest words find no candidates of their own. They still count in the score. */
const MATCH_BUDGET = 3000;
/** The cluster is always a moment behind a write. Only a real backlog is worth telling of. */
const NOTICEABLE_LAG = 100;

export interface Sources {
  keywords?: Keywords;
  /** Arrives while the keywords are being looked up. */
  meaning: Promise<Meaning | undefined>;
  period?: Period;
}

/** The sections worth scoring: the best `depth` by keyword and by meaning, and the best that those would crowd out. */
export async function gather(
  indexes: Indexes,
  selection: Selection,
  { keywords, meaning, period }: Sources,
  depth: number,
  degraded: Set<string>,
): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  const seen = new Set<number>();
  const add = (ids: readonly number[]): void => {
    candidates.push(
      ...loadCandidates(
        indexes,
        [...new Set(ids)].filter((id) => !seen.has(id)),
      ),
    );
    for (const id of ids) seen.add(id);
  };
  const search = async (among: Selection, limit: number): Promise<void> => {
    if (keywords) add(await byKeyword(indexes, keywords, among, limit, degraded));
    const meant = await meaning;
    if (meant) add(await meant.engine.nearest(meant.vector, among, limit, degraded));
  };
  const narrowed = (condition: Condition): Selection => {
    const part = select(indexes.metadata, { all: [selection.condition, condition] });
    return { condition: part.condition, size: part.size, has: (row) => part.has(row) && selection.has(row) };
  };

  await search(selection, depth);
  const lasting = candidates.filter(({ note }) => note.tier !== "session");
  if (candidates.length >= depth && lasting.length < depth / 4)
    await search(narrowed({ not: facet("tier", "session") }), depth / 4);
  if (period) {
    // What happened is often written down some days later.
    const then = narrowed({ field: "day", from: period.from, to: addDays(period.to, 7) });
    if (then.size > 0 && selection.size > depth) await search(then, depth / 2);
    const newest = indexes.metadata.list({ where: then.condition, includeSuperseded: true }, { limit: depth / 4 });
    add(newest.map(({ row }) => sectionId(row)));
  }
  return candidates.filter(({ note }) => selection.has(note.row) && !isExpired(note));
}

async function byKeyword(
  indexes: Indexes,
  { keywords, operators }: Keywords,
  selection: Selection,
  limit: number,
  degraded: Set<string>,
): Promise<number[]> {
  const held = keywords.filter(({ notes }) => notes > 0);
  let matches = 0;
  const rare = held.filter(({ notes }) => {
    matches += notes;
    return matches === notes || matches <= MATCH_BUDGET;
  });
  const phrases = held.map(({ phrase }) => phrase);
  const ask = (count: number): Promise<number[]> =>
    find(
      indexes,
      { ...operators, any: phrases.slice(0, count), also: phrases.slice(count) },
      selection,
      limit,
      degraded,
    );
  const found = await ask(rare.length);
  return found.length < limit && rare.length < held.length ? ask(held.length) : found;
}

/** Asks OpenSearch if there is one. FTS5 answers for whatever the cluster cannot, or has not yet taken in. */
async function find(
  indexes: Indexes,
  query: TermQuery,
  selection: Selection,
  limit: number,
  degraded: Set<string>,
): Promise<number[]> {
  const local = (): Promise<number[]> => indexes.fulltext.find(query, selection, limit);
  const cluster = await indexes.cluster();
  if (!cluster) return local();
  try {
    const lag = cluster.lag();
    if (!cluster.isLive || lag > NOTICEABLE_LAG) {
      degraded.add(
        cluster.problem ??
          `OpenSearch is ${lag} notes behind, so FTS5 answered. \`stillroom index\` or \`serve\` fills it.`,
      );
      return local();
    }
    const found = await cluster.find(query, selection, limit);
    return lag > 0 ? [...found, ...(await local())] : found;
  } catch (error) {
    if (!(error instanceof StillroomError)) throw error;
    degraded.add(error.message);
    return local();
  }
}
