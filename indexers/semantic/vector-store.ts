import { sha256 } from "../../notes/text.js";
import { Database } from "../database.js";
import type { Cursor, MetadataIndex } from "../metadata/metadata-index.js";
import type { NoteRecord } from "../metadata/record.js";
import { PASSAGES_PER_SECTION } from "../metadata/sections.js";

/** Raise this with any change to the tables, to quantising, or to the text that is embedded. */
const SEMANTIC_VERSION = "1";

const SCHEMA = `
  -- By the hash of the text, so that each distinct passage is embedded once.
  CREATE TABLE vectors (hash TEXT PRIMARY KEY, vector BLOB NOT NULL);
  -- Each note's vectors in one piece, for loading. A removed note leaves an empty row, which tells readers so.
  CREATE TABLE notes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, note INTEGER NOT NULL UNIQUE, edition TEXT NOT NULL,
    count INTEGER NOT NULL, hashes TEXT NOT NULL, vectors BLOB NOT NULL
  );
  CREATE TABLE pending (note INTEGER PRIMARY KEY, time TEXT NOT NULL);
  CREATE INDEX pending_by_time ON pending (time)`;

const FEED_BATCH = 500;
const JUST_SAVED_MS = 3_600_000;

/** One note's vectors, one for each passage, end to end. */
export interface NoteVectors {
  seq: number;
  note: number;
  edition: string;
  count: number;
  vectors: Buffer;
}

/** A byte for each dimension. Cosine ignores scale, so each vector uses the whole range. */
export function quantise(vector: Float32Array): Int8Array {
  let largest = Number.MIN_VALUE;
  for (const value of vector) largest = Math.max(largest, Math.abs(value));
  return new Int8Array(vector.map((value) => Math.round((value / largest) * 127)));
}

/**
 * The queue is taken from its greatest key down: lessons and whatever was just saved, then the rest from the newest.
 * A session counts from when it took place, since a first run writes years of digests within a minute.
 */
function queueKey({ tier, time, modifiedAt }: NoteRecord): string {
  if (tier === "session") return time;
  const isUrgent = tier !== undefined || Date.now() - Date.parse(modifiedAt) < JUST_SAVED_MS;
  // A tilde sorts after every digit.
  return isUrgent ? `~${modifiedAt}` : modifiedAt;
}

/** The semantic index on disk. Each model has its own file, so vectors of two models are never compared. */
export class VectorStore {
  readonly db: Database;

  constructor(
    folder: string,
    modelId: string,
    readonly metadata: MetadataIndex,
  ) {
    this.db = new Database(folder, "semantic", `${SEMANTIC_VERSION}-${sha256(modelId).slice(0, 12)}`, SCHEMA);
  }

  /** About how many notes it has held at most. */
  get size(): number {
    return this.db.value<number>("SELECT max(note) FROM notes") ?? 0;
  }

  get isEmpty(): boolean {
    return this.db.value("SELECT 1 FROM vectors LIMIT 1") === undefined;
  }

  /** The length of a vector, or 1 while there is none. */
  get dimensions(): number {
    return this.db.value<number>("SELECT length(vector) FROM vectors LIMIT 1") ?? 1;
  }

  get isBehind(): boolean {
    const [cursor, head] = [this.db.state<Cursor>("cursor"), this.metadata.head()];
    return this.pending(1).length > 0 || (head.seq > 0 && (cursor?.epoch !== head.epoch || cursor.seq < head.seq));
  }

  /** The notes that are queued, or that changed since the feed was last followed. */
  waiting(): number[] {
    const cursor = this.db.state<Cursor>("cursor");
    const changes = this.metadata.changesSince(cursor?.epoch === this.metadata.head().epoch ? cursor.seq : 0);
    return [...new Set([...this.db.column<number>("SELECT note FROM pending"), ...changes.map(({ note }) => note)])];
  }

  /** About how many notes are waiting, without listing them. */
  lag(): number {
    return (this.db.value<number>("SELECT count(*) FROM pending") ?? 0) + this.metadata.lag(this.db.state("cursor"));
  }

  /** Queues one batch of the feed's changes, and says whether more are waiting. It needs no model. */
  followFeed(): boolean {
    const { db, metadata } = this;
    const head = metadata.head();
    const cursor = db.state<Cursor>("cursor");
    const since = cursor?.epoch === head.epoch ? cursor.seq : undefined;
    if (since === head.seq) return false;
    const changes = metadata.changesSince(since ?? 0, FEED_BATCH);
    db.write(() => {
      const strays =
        since === undefined ? db.column<number>("SELECT note FROM notes UNION SELECT note FROM pending") : [];
      for (const note of strays) if (!metadata.byRow(note)) this.place(note, "", []);
      for (const { note } of changes) {
        const record = metadata.byRow(note);
        if (!record?.passageCount) this.place(note, "", []);
        else if (record.edition === db.value("SELECT edition FROM notes WHERE note = ?", note)) this.#unqueue(note);
        else db.run("INSERT OR REPLACE INTO pending VALUES (?, ?)", note, queueKey(record));
      }
      db.setState("cursor", { epoch: head.epoch, seq: changes.at(-1)?.seq ?? since ?? 0 });
    });
    return changes.length === FEED_BATCH;
  }

  pending(limit: number): number[] {
    return this.db.column("SELECT note FROM pending ORDER BY time DESC LIMIT ?", limit);
  }

  /** How many passages the queued notes have, if no note counts for more than `most`. */
  pendingPassages(most: number): number {
    return this.db
      .column<number>("SELECT note FROM pending")
      .reduce((sum, note) => sum + Math.min(most, this.metadata.byRow(note)?.passageCount ?? 0), 0);
  }

  has(hash: string): boolean {
    return this.db.value("SELECT 1 FROM vectors WHERE hash = ?", hash) !== undefined;
  }

  keep(hash: string, vector: Float32Array): void {
    this.db.run("INSERT OR REPLACE INTO vectors VALUES (?, ?)", hash, Buffer.from(quantise(vector).buffer));
  }

  /** Makes the kept vectors of these passages the note's own, and takes it off the queue. */
  place(note: number, edition: string, hashes: readonly string[]): void {
    const vectors = hashes.flatMap((hash) => this.db.column<Buffer>("SELECT vector FROM vectors WHERE hash = ?", hash));
    const sql = "INSERT OR REPLACE INTO notes (note, edition, count, hashes, vectors) VALUES (?, ?, ?, ?, ?)";
    this.db.run(sql, note, edition, vectors.length, JSON.stringify(hashes), Buffer.concat(vectors));
    this.#unqueue(note);
  }

  placedSince(seq: number, limit: number): NoteVectors[] {
    return this.db.all(
      "SELECT seq, note, edition, count, vectors FROM notes WHERE seq > ? ORDER BY seq LIMIT ?",
      seq,
      limit,
    );
  }

  /** How many notes were placed past `seq`. */
  lagBehind(seq: number): number {
    return this.db.value<number>("SELECT count(*) FROM notes WHERE seq > ?", seq) ?? 0;
  }

  /** The note's vectors, end to end. Undefined unless they are of its present text. */
  vectorsOf({ row, edition }: NoteRecord): Int8Array | undefined {
    const bytes = this.db.value<Buffer>("SELECT vectors FROM notes WHERE note = ? AND edition = ?", row, edition);
    return bytes && new Int8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** How many sections have vectors. */
  countSections(): number {
    const sql = `SELECT total((count + ${PASSAGES_PER_SECTION - 1}) / ${PASSAGES_PER_SECTION}) FROM notes`;
    return this.db.value<number>(sql) ?? 0;
  }

  /** Drops vectors that no note uses. */
  prune(): void {
    this.db.run("DELETE FROM vectors WHERE hash NOT IN (SELECT value FROM notes, json_each(hashes))");
    this.db.setState("pruned", this.#lastSeq());
  }

  /** Pruning reads every row, so it waits until a good share of them have been replaced. */
  get isDueForPruning(): boolean {
    return this.#lastSeq() - (this.db.state<number>("pruned") ?? this.size) > 1000 + this.size / 4;
  }

  /** Leaves no vector of a passage that is no longer indexed. */
  scrub(): void {
    while (this.followFeed());
    this.db.run(
      "UPDATE notes SET edition = '', count = 0, hashes = '[]', vectors = x'' WHERE note IN (SELECT note FROM pending)",
    );
    this.prune();
    this.db.scrub();
  }

  #lastSeq(): number {
    return this.db.value("SELECT max(seq) FROM notes") ?? 0;
  }

  #unqueue(note: number): void {
    this.db.run("DELETE FROM pending WHERE note = ?", note);
  }
}
