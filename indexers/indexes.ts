import { checkStateFormat } from "../archive/format.js";
import { cameOfFullDisk, namingFullDisk } from "../notes/disk.js";
import { isLocked } from "../notes/lock.js";
import type { Settings } from "../notes/settings/load.js";
import type { ClusterIndex } from "./cluster/cluster-index.js";
import { type Database, isCorruption } from "./database.js";
import { type Follower, followOnThread } from "./fulltext/follower.js";
import { Fts5Index } from "./fulltext/fts5.js";
import type { OpenSearchIndex } from "./fulltext/opensearch.js";
import { MetadataIndex } from "./metadata/metadata-index.js";
import { type ScanOptions, type ScanTally, scan } from "./metadata/scan.js";
import { SemanticIndex } from "./semantic/semantic-index.js";

interface Parts {
  settings: Settings;
  metadata: MetadataIndex;
  fulltext: Fts5Index;
  semantic: SemanticIndex;
  cluster?: Promise<OpenSearchIndex>;
}

/** Time for a request that is using the old files to finish with them. */
const CLOSE_DELAY_MS = 30_000;
const FRESH_MS = 60_000;
const WATCHER_GRACE_MS = 20_000;
/** In a scan of more notes than this, FTS5 follows on another core. */
const WORTH_A_THREAD = 2000;

/** Held by the one process that watches the notes. */
export const WATCH_LOCK = "watch";

/** The three indexes, and the settings that they were opened with: what every operation is given. */
export class Indexes {
  #parts: Parts;
  #currentUntil = 0;

  constructor(settings: Settings) {
    this.#parts = openParts(settings);
  }

  get settings(): Settings {
    return this.#parts.settings;
  }

  get metadata(): MetadataIndex {
    return this.#parts.metadata;
  }

  get fulltext(): Fts5Index {
    return this.#parts.fulltext;
  }

  get semantic(): SemanticIndex {
    return this.#parts.semantic;
  }

  /** Whether the indexes know of changes to the files: some process watches them, or this one has just looked. */
  get isCurrent(): boolean {
    return Date.now() < this.#currentUntil || isLocked(this.settings.paths, WATCH_LOCK);
  }

  /** A watcher is about to start in this process. It begins with a scan, so the moment without one is no gap to tell of. */
  expectWatcher(): void {
    this.#currentUntil = Math.max(this.#currentUntil, Date.now() + WATCHER_GRACE_MS);
  }

  /** OpenSearch, if settings name it. Its client is slow to load, so only those who use it pay for that. */
  async cluster(): Promise<OpenSearchIndex | undefined> {
    const parts = this.#parts;
    if (!parts.settings.opensearch.url?.length) return undefined;
    parts.cluster ??= import("./fulltext/opensearch.js").then(
      ({ OpenSearchIndex }) => new OpenSearchIndex(parts.settings, parts.fulltext),
    );
    return parts.cluster;
  }

  /** Every index that is kept in OpenSearch: none, full text, or that and the vectors. */
  async clusterIndexes(): Promise<ClusterIndex[]> {
    const indexes = await Promise.all([this.cluster(), this.semantic.cluster()]);
    return indexes.filter((index) => index !== undefined);
  }

  /**
   * Brings metadata and FTS5 up to date with the journal, and with these files or folders or else all notes.
   * With `[]` it takes in the journal alone. A transaction calls it for whatever it writes.
   */
  async refresh(paths?: readonly string[], options: Omit<ScanOptions, "paths"> = {}): Promise<ScanTally> {
    const { metadata, fulltext, settings } = this.#parts;
    let helper: Follower | undefined;
    const onBatch = (done: number, total: number): void => {
      // The first batch is indexed here in any case, so that the newest notes answer while the thread starts.
      if (!helper) fulltext.step();
      if (total - done > WORTH_A_THREAD) helper ??= followOnThread(settings.paths.index);
      options.onBatch?.(done, total);
    };
    const tally = await scan(metadata, settings, { ...options, paths, onBatch }).finally(() => helper?.finish());
    await fulltext.catchUp();
    if (!paths) this.#currentUntil = Date.now() + FRESH_MS;
    return tally;
  }

  /** `refresh` before a read. On a full disk the indexes answer from what they have, and `health` says why. */
  async refreshIfRoom(paths?: readonly string[], options: Omit<ScanOptions, "paths"> = {}): Promise<void> {
    await this.refresh(paths, options).catch((error: unknown) => {
      if (!cameOfFullDisk(error, this.settings.paths)) throw error;
    });
  }

  /**
   * Runs an action on sound indexes. Files that were deleted meanwhile are opened anew. If the action meets a corrupt
   * one, that is set aside and rebuilt, and the action runs again. An error that came of a full disk names the disk.
   */
  async guarded<T>(action: () => Promise<T> | T): Promise<T> {
    if (this.#databases().some((database) => database.isDetached)) this.reopen();
    try {
      return await action();
    } catch (error) {
      if (!isCorruption(error)) throw namingFullDisk(error, this.settings.paths);
      this.setAsideCorrupt();
      await this.refresh();
      return action();
    }
  }

  /** Checks every file in full, and returns the paths of those that were set aside. */
  setAsideCorrupt(): string[] {
    const corrupt = this.#databases().filter((database) => !database.isDetached && !database.isSound());
    for (const database of corrupt) database.setAside();
    if (this.#databases().some((database) => database.isDetached)) this.reopen();
    return corrupt.map(({ path }) => path);
  }

  /** Opens the files again, with new settings if given. */
  reopen(settings: Settings = this.settings): void {
    const former = this.#parts;
    this.#parts = openParts(settings);
    setTimeout(() => void closeParts(former), CLOSE_DELAY_MS).unref();
  }

  close(): Promise<void> {
    return closeParts(this.#parts);
  }

  #databases(): Database[] {
    return [this.metadata.db, this.fulltext.db, this.semantic.store.db];
  }
}

export function openIndexes(settings: Settings): Indexes {
  return new Indexes(settings);
}

/** Opens the indexes for one action, and closes them after it. */
export async function withIndexes<T>(settings: Settings, action: (indexes: Indexes) => Promise<T> | T): Promise<T> {
  const indexes = openIndexes(settings);
  try {
    return await indexes.guarded(() => action(indexes));
  } finally {
    await indexes.close();
  }
}

function openParts(settings: Settings): Parts {
  checkStateFormat(settings.paths);
  try {
    const metadata = new MetadataIndex(settings.paths.index);
    const fulltext = new Fts5Index(settings.paths.index, metadata);
    return { settings, metadata, fulltext, semantic: new SemanticIndex(settings, metadata) };
  } catch (error) {
    throw namingFullDisk(error, settings.paths);
  }
}

async function closeParts({ metadata, fulltext, semantic, cluster }: Parts): Promise<void> {
  for (const { db } of [metadata, fulltext]) db.sqlite.close();
  await Promise.all([semantic.close(), cluster?.then((index) => index.close())]);
}
