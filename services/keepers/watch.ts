import { existsSync, realpathSync, type Stats } from "node:fs";
import { join } from "node:path";
import { type FSWatcher, watch } from "chokidar";
import { type Indexes, WATCH_LOCK } from "../../indexers/indexes.js";
import type { ScanTally } from "../../indexers/metadata/scan.js";
import { type Collection, holds, isHidden } from "../../notes/collections.js";
import { messageOf } from "../../notes/errors.js";
import { pathWithin } from "../../notes/paths.js";
import { mayHoldNotes } from "../../notes/walk.js";
import { mendBeforeFirstScan } from "../../store/mend-journal.js";
import { asOwner, pause, repeat, type TaskContext } from "../repeat.js";

/** A rename is a removal and an addition, which should reach the index together. */
const SETTLE_MS = 40;
const TICK_MS = 600;
const WATCHER_START_MS = 30_000;
/** Each scan is followed by a pause this many times its length, which keeps an idle service under 1% of a core. */
const PAUSE_PER_SCAN = 800;

/** Keeps metadata and FTS5 current. The watcher makes that prompt; the scans make it right, since watchers miss events. */
export function keepMetadata(indexes: Indexes, task: TaskContext): Promise<void> {
  const { paths, collections, scan } = indexes.settings;
  return asOwner(task, paths, WATCH_LOCK, async () => {
    const refresh = (some?: string[]): Promise<ScanTally> => indexes.guarded(() => indexes.refresh(some));
    const touched = new Set<string>();
    const flush = (): void => {
      if (!task.signal.aborted) refresh([...touched]).catch(task.log.error);
      touched.clear();
    };
    const onChange = (path: string): void => {
      if (touched.size === 0) setTimeout(flush, SETTLE_MS);
      touched.add(path);
    };

    const watchers = new Map<Collection, FSWatcher>();
    const nextScans = new Map<Collection, number>();
    let epoch: string | undefined;
    await repeat(task, TICK_MS, async () => {
      for (const collection of collections) {
        const isWatchable = scan.watch && existsSync(collection.path);
        if (isWatchable === watchers.has(collection)) continue;
        await watchers.get(collection)?.close();
        watchers.delete(collection);
        if (!isWatchable) continue;
        // What changes while the watcher starts is found by a scan once it has.
        const watcher = watchCollection(collection, onChange, task).on("ready", () => nextScans.delete(collection));
        watchers.set(collection, watcher);
        nextScans.set(collection, Date.now() + WATCHER_START_MS);
        // A large collection keeps this thread busy for seconds, so the folder that agents write to goes first.
        if (collection.path !== paths.notes) continue;
        await Promise.race([new Promise<void>((ready) => watcher.once("ready", ready)), pause(TICK_MS, task.signal)]);
        // The very first scan would read these notes again.
        if (await indexes.guarded(() => indexes.metadata.db.state("scanned"))) await refresh([collection.path]);
      }
      // At the start, and if the index is ever deleted, everything is read.
      if (epoch !== (await indexes.guarded(() => indexes.metadata.head().epoch))) {
        await indexes.guarded(() => mendBeforeFirstScan(indexes));
        await refresh();
        epoch = indexes.metadata.head().epoch;
        for (const { path, message } of indexes.metadata.problems()) task.log.warn(`${path}: ${message}`, { path });
      }
      for (const collection of collections) {
        if (Date.now() < (nextScans.get(collection) ?? 0)) continue;
        const started = Date.now();
        const { added, changed, removed } = await refresh([collection.path]);
        // A scan that found work says nothing of what an idle one costs.
        const costMs = added + changed + removed > 0 ? 0 : Date.now() - started;
        nextScans.set(collection, Date.now() + Math.max(scan.everySeconds * 1000, costMs * PAUSE_PER_SCAN));
      }
    });
    await Promise.all([...watchers.values()].map((watcher) => watcher.close()));
  });
}

function watchCollection(collection: Collection, onChange: (path: string) => void, { log }: TaskContext): FSWatcher {
  const ignored = (path: string, stats?: Stats): boolean => {
    const inner = pathWithin(collection.path, path);
    if (!inner) return false;
    if (isHidden(inner)) return true;
    return stats?.isFile()
      ? !holds(collection, inner)
      : stats?.isDirectory() === true && !mayHoldNotes(collection, inner);
  };
  // The root itself may be a link, which chokidar would not look into.
  const root = realpathSync(collection.path);
  const named = (path: string): string => join(collection.path, pathWithin(root, path) ?? "");
  return watch(root, {
    ignoreInitial: true,
    followSymlinks: false,
    atomic: false,
    ignored: (path, stats) => ignored(named(path), stats),
  })
    .on("all", (_, path) => onChange(named(path)))
    .once("error", (error) =>
      log.warn(`Cannot watch ${collection.path} (${messageOf(error)}). Scans will find its changes.`),
    )
    .on("error", () => {});
}
