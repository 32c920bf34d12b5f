// Every store that is made from the notes and the journal, or that quotes them. One that is not listed here would
// survive a rebuild, keep what a purge erases, and fall behind unseen.
import type { Indexes } from "../indexers/indexes.js";
import { scanState } from "../indexers/metadata/queries.js";
import type { ScanOptions, ScanTally } from "../indexers/metadata/scan.js";
import { pruneRuns } from "../schedules/queue.js";
import type { Mended } from "../store/mend-journal.js";
import { emptyDeparted, withDeparted } from "./archive/departed.js";
import { eraseQuotingState } from "./dialect-state.js";
import { eraseGaps } from "./health/gaps.js";
import { dropServedItems } from "./moments/served.js";

export const INDEX_NAMES = ["metadata", "fts5", "opensearch", "semantic"] as const;

export interface IndexLag {
  name: (typeof INDEX_NAMES)[number];
  lag: number;
  problem?: string;
}

interface DerivedStore {
  /** Leaves no trace of removed notes: not in free pages, the WAL or older files. */
  scrub(indexes: Indexes): unknown;
  /** Only for a store that does not follow the change feed, whose new epoch starts the others afresh. */
  empty?(indexes: Indexes): unknown;
  /** Only for an index that a query waits on. */
  lag?(indexes: Indexes): IndexLag | Promise<IndexLag | undefined>;
}

const STORES: Record<string, DerivedStore> = {
  metadata: {
    scrub: ({ metadata }) => metadata.scrub(),
    lag: ({ metadata }) => ({ name: "metadata", lag: scanState(metadata).unread }),
  },
  fts5: {
    scrub: ({ fulltext }) => fulltext.catchUp().then(() => fulltext.scrub()),
    lag: ({ fulltext }) => ({ name: "fts5", lag: fulltext.lag() }),
  },
  // Its code is loaded here, so that an index run with nothing to do does not pay for it.
  catalog: { scrub: async (indexes) => (await import("../promoters/catalog/follow.js")).scrubCatalog(indexes) },
  departed: {
    scrub: ({ settings }) => withDeparted(settings, (index) => index.scrub()),
    empty: ({ settings }) => emptyDeparted(settings),
  },
  // Reports of background runs quote notes, and an unanswered question may echo one.
  runs: { scrub: ({ settings }) => pruneRuns(settings.paths, 0) },
  unanswered: { scrub: ({ settings }) => eraseGaps(settings.paths) },
  dialects: { scrub: ({ settings }) => eraseQuotingState(settings.paths) },
  // A note with no id is named there by its file, whose name may be its text.
  served: { scrub: ({ settings, metadata }) => dropServedItems(settings.paths, (key) => !metadata.byKey(key)) },
  semantic: {
    scrub: ({ semantic }) => semantic.store.scrub(),
    lag: ({ semantic }) => ({ name: "semantic", lag: semantic.store.lag(), problem: semantic.problem }),
  },
  // Last, since it may be out of reach.
  opensearch: {
    async scrub(indexes) {
      const clusters = await indexes.clusterIndexes();
      for (const cluster of clusters) cluster.startOver();
      for (const cluster of clusters) await cluster.catchUp();
    },
    async lag(indexes) {
      const clusters = await indexes.clusterIndexes();
      if (clusters.length === 0) return undefined;
      const lag = Math.max(...clusters.map((cluster) => cluster.lag()));
      return { name: "opensearch", lag, problem: clusters.find(({ problem }) => problem)?.problem };
    },
  },
};

/** Leaves no trace of removed text in anything that was derived from the notes. */
export async function scrubDerived(indexes: Indexes): Promise<void> {
  for (const store of Object.values(STORES)) await store.scrub(indexes);
}

export async function indexLags(indexes: Indexes): Promise<IndexLag[]> {
  const lags = await Promise.all(INDEX_NAMES.map((name) => STORES[name]?.lag?.(indexes)));
  return lags.filter((lag) => lag !== undefined);
}

/**
 * Brings metadata and FTS5 up to date with every note, or with `rebuild` makes every store anew. Whenever the journal
 * is read from its start, or is known to be damaged, it is mended first.
 */
export async function reindex(
  indexes: Indexes,
  options: Omit<ScanOptions, "paths">,
): Promise<{ tally: ScanTally; setAside: string[]; mended: Mended[] }> {
  const setAside = options.rebuild ? indexes.setAsideCorrupt() : [];
  const { metadata } = indexes;
  const isDue = options.rebuild || !scanState(metadata).hasFinishedOnce || metadata.hasProblem("damaged");
  const mended = isDue ? await (await import("../store/mend-journal.js")).mendJournal(indexes) : [];
  if (options.rebuild) for (const store of Object.values(STORES)) await store.empty?.(indexes);
  const tally = await indexes.refresh(undefined, { ...options, rebuild: options.rebuild || mended.length > 0 });
  return { tally, setAside, mended };
}
