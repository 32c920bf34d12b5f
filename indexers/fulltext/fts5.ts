import { setImmediate as yieldThread } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { Database } from "../database.js";
import type { Cursor, MetadataIndex } from "../metadata/metadata-index.js";
import type { NoteRecord } from "../metadata/record.js";
import { noteOfSection, sectionRange } from "../metadata/sections.js";
import type { Selection } from "../metadata/selection.js";
import { documentOf, NAME_WEIGHT, type TermDocument } from "./document.js";
import type { FulltextEngine, Phrase, TermQuery } from "./engine.js";

/** Raise this with any change to the tables or to `terms.ts`. */
export const FULLTEXT_VERSION = "3";

const SCHEMA = String.raw`
  CREATE VIRTUAL TABLE sections USING fts5(name, about, body, tokenize = "ascii tokenchars '!#$%&*+-./:<=>?@\^|~'");
  INSERT INTO sections (sections, rank) VALUES ('automerge', 8);
  -- Every word ever indexed, for correcting spelling.
  CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID`;

const BATCH_NOTES = 500;
const RANK = `bm25(sections, ${NAME_WEIGHT}, 1, 1)`;

const quoted = (phrases: readonly Phrase[], joiner: string): string =>
  `(${phrases.map((phrase) => `"${phrase.replaceAll('"', '""')}"`).join(joiner)})`;

/** The built-in engine. It is kept current even beside OpenSearch, to answer while the cluster cannot. */
export class Fts5Index implements FulltextEngine {
  readonly db: Database;
  #selection: Selection | undefined;
  readonly #counts = new LRUCache<string, { count: number; seq: number }>({ max: 5000 });

  constructor(
    folder: string,
    readonly metadata: MetadataIndex,
  ) {
    this.db = new Database(folder, "fulltext", FULLTEXT_VERSION, SCHEMA);
    this.db.sqlite.function("selected", (id) => Number(this.#selection?.has(noteOfSection(Number(id)))));
  }

  async find({ any, also, all, none }: TermQuery, selection: Selection, limit: number): Promise<number[]> {
    if (any.length === 0) return [];
    const scored = also.length > 0 ? [quoted([...any, ...also], " OR ")] : [];
    const needed = [quoted(any, " OR "), ...scored, ...(all.length > 0 ? [quoted(all, " AND ")] : [])].join(" AND ");
    const match = none.length > 0 ? `(${needed}) NOT ${quoted(none, " OR ")}` : needed;
    const best = (only: string, count: number): number[] =>
      this.db.column(
        `SELECT rowid FROM sections WHERE sections MATCH ? ${only} ORDER BY ${RANK} LIMIT ?`,
        match,
        count,
      );
    // Where few notes are ruled out, dropping them afterwards is cheaper than asking about each match.
    if (selection.size > (this.metadata.db.value<number>("SELECT max(row) FROM notes") ?? 0) * 0.8) {
      const ids = best("", limit * 2);
      const kept = ids.filter((id) => selection.has(noteOfSection(id)));
      if (kept.length >= limit || ids.length < limit * 2) return kept.slice(0, limit);
    }
    this.#selection = selection;
    return best("AND selected(rowid)", limit);
  }

  /** The selected notes that hold a phrase. */
  holders(phrase: Phrase, selection: Selection): number[] {
    // One value crosses from SQLite far more cheaply than thousands of rows.
    const sql = "SELECT json_group_array(rowid) FROM sections WHERE sections MATCH ?";
    const ids: number[] = JSON.parse(this.db.value<string>(sql, quoted([phrase], "")) ?? "[]");
    return ids.map(noteOfSection).filter((note, place, notes) => note !== notes[place - 1] && selection.has(note));
  }

  /**
   * Counts the selected notes that hold a phrase. Common words recur and cost most, so a count is kept until enough
   * notes have changed to move it by a hundredth. A small count is never stale.
   */
  counter(selection: Selection): (phrase: Phrase) => number {
    const { epoch, seq = 0 } = this.db.state<Cursor>("cursor") ?? {};
    const prefix = `${epoch} ${JSON.stringify(selection.condition)} `;
    return (phrase) => {
      const kept = this.#counts.get(prefix + phrase);
      if (kept && seq - kept.seq <= kept.count / 100) return kept.count;
      const count = this.holders(phrase, selection).length;
      this.#counts.set(prefix + phrase, { count, seq });
      return count;
    };
  }

  /** By section id. It reads FTS5's own content table, which is several times quicker than asking FTS5. */
  documents(ids: readonly number[]): Map<number, TermDocument> {
    const sql =
      "SELECT id, c0 AS name, c1 AS about, c2 AS body FROM sections_content WHERE id IN (SELECT value FROM json_each(?))";
    return new Map(this.db.all<TermDocument & { id: number }>(sql, JSON.stringify(ids)).map((row) => [row.id, row]));
  }

  /** Those of the terms that have been indexed. */
  knownWords(terms: readonly string[]): string[] {
    return this.db.column("SELECT word FROM json_each(?) CROSS JOIN words ON word = value", JSON.stringify(terms));
  }

  wordsStarting(prefix: string): string[] {
    return this.db.column("SELECT word FROM words WHERE word >= ? AND word < ?", prefix, `${prefix}\u{10ffff}`);
  }

  lag(): number {
    return this.metadata.lag(this.db.state("cursor"));
  }

  async catchUp(): Promise<void> {
    while (this.step()) await yieldThread();
  }

  /** Takes in one batch of the feed, and says whether more is waiting. */
  step(): boolean {
    const { db, metadata } = this;
    const head = metadata.head();
    const isAt = (cursor?: Cursor): boolean => cursor?.epoch === head.epoch && cursor.seq >= head.seq;
    if (isAt(db.state("cursor"))) return false;
    return db.write(() => {
      const cursor = db.state<Cursor>("cursor");
      const since = cursor?.epoch === head.epoch ? cursor.seq : 0;
      if (cursor?.epoch !== head.epoch) this.#dropStrays();
      const changes = metadata.changesSince(since, BATCH_NOTES);
      const words = new Set<string>();
      // In row order, FTS5 writes the batch as one segment.
      const rows = changes.map(({ note }) => note).sort((a, b) => a - b);
      const ids = rows.flatMap((row) => this.#idsOf(row));
      for (const id of ids) db.run("DELETE FROM sections WHERE rowid = ?", id);
      metadata.db.read(() => {
        for (const record of metadata.byRows(rows)) this.#insert(record, words);
      });
      db.run(
        "INSERT OR IGNORE INTO words SELECT value FROM json_each(?)",
        JSON.stringify([...words].filter(isSpellable)),
      );
      db.setState("cursor", { epoch: head.epoch, seq: changes.at(-1)?.seq ?? since });
      return changes.length === BATCH_NOTES;
    });
  }

  /** Leaves no trace of deleted notes' words. */
  scrub(): void {
    this.db.sqlite.exec(`
      INSERT INTO sections (sections) VALUES ('rebuild');
      CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, sections, row);
      DELETE FROM words WHERE word NOT IN (SELECT term FROM temp.vocabulary)`);
    this.db.scrub();
  }

  #idsOf(row: number): number[] {
    return this.db.column("SELECT id FROM sections_docsize WHERE id BETWEEN ? AND ?", ...sectionRange(row));
  }

  #insert(record: NoteRecord, words: Set<string>): void {
    for (const { id, passages } of this.metadata.sections(record.row)) {
      const { name, about, body } = documentOf(record, passages, words);
      this.db.run("INSERT INTO sections (rowid, name, about, body) VALUES (?, ?, ?, ?)", BigInt(id), name, about, body);
    }
  }

  /** In a new epoch the feed replays every note that exists, and says nothing of those that no longer do. */
  #dropStrays(): void {
    const current = new Set(this.metadata.db.column<number>("SELECT id FROM sections"));
    for (const id of this.db.column<number>("SELECT id FROM sections_docsize")) {
      if (!current.has(id)) this.db.run("DELETE FROM sections WHERE rowid = ?", id);
    }
    this.db.removeSiblings();
  }
}

export function isSpellable(term: string): boolean {
  return /^\p{L}{3,24}$/u.test(term);
}
