import { setImmediate as yieldThread } from "node:timers/promises";
import { Database } from "../database.js";
import type { Cursor, MetadataIndex } from "../metadata/metadata-index.js";
import { noteOfSection, sectionRange } from "../metadata/sections.js";
import type { Selection } from "../metadata/selection.js";
import { documentOf, NAME_WEIGHT, type TermDocument } from "./document.js";
import type { FulltextEngine, Phrase, TermQuery } from "./engine.js";

/** Raise this with any change to the tables or to `terms.ts`. */
export const FULLTEXT_VERSION = "1";

const SCHEMA = String.raw`
  CREATE VIRTUAL TABLE sections USING fts5(name, about, body, tokenize = "ascii tokenchars '!#$%&*+-./:<=>?@\^|~'");
  -- Every word ever indexed, for correcting spelling.
  CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID`;

const BATCH_NOTES = 500;

const quoted = (phrases: readonly Phrase[], joiner: string): string =>
  `(${phrases.map((phrase) => `"${phrase.replaceAll('"', '""')}"`).join(joiner)})`;

/** The built-in engine. It is kept current even beside OpenSearch, to answer while the cluster cannot. */
export class Fts5Index implements FulltextEngine {
  readonly db: Database;
  #selection: Selection | undefined;

  constructor(
    folder: string,
    readonly metadata: MetadataIndex,
  ) {
    this.db = new Database(folder, "fulltext", FULLTEXT_VERSION, SCHEMA);
    this.db.sqlite.function("selected", (id) => Number(this.#selection?.has(noteOfSection(Number(id)))));
  }

  async find({ any, all, none }: TermQuery, selection: Selection, limit: number): Promise<number[]> {
    if (any.length === 0) return [];
    const needed = [quoted(any, " OR "), ...(all.length > 0 ? [quoted(all, " AND ")] : [])].join(" AND ");
    const match = none.length > 0 ? `(${needed}) NOT ${quoted(none, " OR ")}` : needed;
    this.#selection = selection;
    const sql = `SELECT rowid FROM sections WHERE sections MATCH ? AND selected(rowid)
      ORDER BY bm25(sections, ${NAME_WEIGHT}, 1, 1) LIMIT ?`;
    return this.db.column(sql, match, limit);
  }

  /** The selected notes that hold a phrase. */
  holders(phrase: Phrase, selection: Selection): number[] {
    const ids = this.db.column<number>("SELECT rowid FROM sections WHERE sections MATCH ?", quoted([phrase], ""));
    return ids.map(noteOfSection).filter((note, place, notes) => note !== notes[place - 1] && selection.has(note));
  }

  frequency(phrase: Phrase, selection: Selection): number {
    return this.holders(phrase, selection).length;
  }

  document(id: number): TermDocument | undefined {
    return this.db.get("SELECT name, about, body FROM sections WHERE rowid = ?", id);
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
      for (const row of rows) this.#insert(row, words);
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

  #insert(row: number, words: Set<string>): void {
    const record = this.metadata.byRow(row);
    if (!record) return;
    for (const { id, passages } of this.metadata.sections(row)) {
      const { name, about, body } = documentOf(record, passages);
      this.db.run("INSERT INTO sections (rowid, name, about, body) VALUES (?, ?, ?, ?)", BigInt(id), name, about, body);
      for (const word of `${name}${about}${body}`.split(" ")) words.add(word);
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
