import type { Indexes } from "../../indexers/indexes.js";
import { repeat, type TaskContext } from "../repeat.js";

const TICK_MS = { cluster: 300, alone: 5000 };
/** How often an idle cluster is compared with the notes. */
const RECONCILE_MS = 30_000;
const MAX_BACKOFF_MS = 4000;

/** Follows the change feed into FTS5, for writers that were killed before they could, and into OpenSearch. */
export function keepFulltext(indexes: Indexes, task: TaskContext): Promise<void> {
  let syncedAt = 0;
  const step = async (): Promise<void> => {
    await indexes.fulltext.catchUp();
    const isDue = Date.now() - syncedAt >= RECONCILE_MS;
    for (const cluster of await indexes.clusterIndexes()) {
      if (isDue || cluster.lag() > 0 || cluster.problem) await cluster.catchUp();
    }
    if (isDue) syncedAt = Date.now();
  };
  return repeat(
    task,
    indexes.settings.opensearch.url ? TICK_MS.cluster : TICK_MS.alone,
    () => indexes.guarded(step),
    MAX_BACKOFF_MS,
  );
}
