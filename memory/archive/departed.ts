import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { concurrently } from "../../archive/concurrently.js";
import { type Departed, listDeparted } from "../../archive/history.js";
import { livePath } from "../../archive/names.js";
import { readVersions } from "../../archive/versions.js";
import { Database } from "../../indexers/database.js";
import { documentOf } from "../../indexers/fulltext/document.js";
import { FULLTEXT_VERSION } from "../../indexers/fulltext/fts5.js";
import { readingOf } from "../../indexers/metadata/reading.js";
import type { FileRecord } from "../../indexers/metadata/record.js";
import { NO_STANDING } from "../../indexers/metadata/standing.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { LIMITS } from "../../notes/limits.js";
import type { Passage } from "../../notes/passages.js";
import type { Settings } from "../../notes/settings/load.js";

const SCHEMA = `
  CREATE TABLE notes (row INTEGER PRIMARY KEY, edition TEXT NOT NULL UNIQUE, record TEXT NOT NULL, passages TEXT NOT NULL);
  CREATE VIRTUAL TABLE terms USING fts5(name, body, tokenize = "ascii tokenchars '#+'")`;

const BATCH = 500;

/** A note that has left its tier, read as if it still lay at `path`. */
export interface DepartedNote extends FileRecord {
  /** Its name in the archive. */
  name: string;
  expiredPath?: string;
}

/** An index of the notes that expired or were deleted. Like the others it is disposable, and holds nothing else. */
class DepartedIndex {
  readonly db: Database;
  /** What could not be read, in words for the user. */
  readonly degraded: string[] = [];
  #departed = new Map<string, Departed>();

  constructor(readonly settings: Settings) {
    this.db = new Database(settings.paths.index, "departed", `1.${FULLTEXT_VERSION}`, SCHEMA);
  }

  /** Reads each note only once, so that later searches need no mount. */
  async catchUp(): Promise<void> {
    const { db } = this;
    this.#departed = new Map((await listDeparted(this.settings)).map((note) => [editionOf(note), note]));
    const indexed = new Set(db.column<string>("SELECT edition FROM notes"));
    db.write(() => {
      for (const edition of [...indexed].filter((edition) => !this.#departed.has(edition))) {
        db.run("DELETE FROM terms WHERE rowid = (SELECT row FROM notes WHERE edition = ?)", edition);
        db.run("DELETE FROM notes WHERE edition = ?", edition);
      }
    });
    const fresh = [...this.#departed.values()].filter((note) => !indexed.has(editionOf(note)));
    let unread = fresh.length;
    try {
      for (let start = 0; start < fresh.length; start += BATCH)
        unread -= await this.#add(fresh.slice(start, start + BATCH));
    } catch (error) {
      if (!(error instanceof StillroomError)) throw error;
      this.degraded.push(error.message);
    }
    if (unread > 0) this.degraded.push(`${unread} archived notes could not be read. Run \`stillroom archive verify\`.`);
  }

  all(): DepartedNote[] {
    return this.db.all<Row>("SELECT edition, record FROM notes ORDER BY row").flatMap((row) => this.#noteOf(row));
  }

  /** The notes that hold any of the terms, best first, each with its BM25 score. */
  *find(terms: readonly string[]): Generator<{ note: DepartedNote; passages: Passage[]; score: number }> {
    if (terms.length === 0) return;
    const match = terms.map((term) => `"${term.replaceAll('"', '""')}"`).join(" OR ");
    const sql = "SELECT rowid, -bm25(terms, 3, 1) AS score FROM terms WHERE terms MATCH ? ORDER BY score DESC";
    for (const { rowid, score } of this.db.all<{ rowid: number; score: number }>(sql, match)) {
      const row = this.db.get<Row & { passages: string }>("SELECT * FROM notes WHERE row = ?", rowid);
      if (row) yield* this.#noteOf(row).map((note) => ({ note, passages: JSON.parse(row.passages), score }));
    }
  }

  /** Leaves no trace of the notes that have been dropped. */
  scrub(): void {
    this.db.run("INSERT INTO terms (terms) VALUES ('rebuild')");
    this.db.scrub();
  }

  async #add(notes: readonly Departed[]): Promise<number> {
    const { db, settings } = this;
    const shelved = notes.filter((note) => !note.expiredPath).map(({ sha }) => sha);
    const versions = await readVersions(settings, shelved);
    const contents = await concurrently(notes, async ({ expiredPath, sha }) =>
      expiredPath ? unlessMissing(readFile(expiredPath)) : versions.get(sha),
    );
    db.write(() => {
      for (const [index, note] of notes.entries()) {
        const bytes = contents[index];
        if (!bytes || db.get("SELECT 1 FROM notes WHERE edition = ?", editionOf(note))) continue;
        // The archive also keeps notes past the size limit. It keeps no file times, so the index's own stand in.
        const path = livePath(settings, note.file) ?? note.file;
        const source = { path, bytes: bytes.subarray(0, LIMITS.noteBytes), stats: statSync(db.path) };
        const { record, passages } = readingOf(settings, source, () => NO_STANDING);
        const { name, about, body } = documentOf(record, passages);
        db.run(
          "INSERT INTO notes VALUES (NULL, ?, ?, ?)",
          editionOf(note),
          JSON.stringify(record),
          JSON.stringify(passages),
        );
        db.run("INSERT INTO terms (rowid, name, body) VALUES (last_insert_rowid(), ?, ?)", name, about + body);
      }
    });
    return contents.filter(Boolean).length;
  }

  #noteOf({ edition, record }: Row): DepartedNote[] {
    const departed = this.#departed.get(edition);
    return departed
      ? [{ ...JSON.parse(record), sha: departed.sha, name: departed.file, expiredPath: departed.expiredPath }]
      : [];
  }
}

interface Row {
  edition: string;
  record: string;
}

const editionOf = ({ sha, file }: Departed): string => `${sha} ${file}`;

export async function withDeparted<T>(settings: Settings, action: (index: DepartedIndex) => T): Promise<T> {
  const index = new DepartedIndex(settings);
  try {
    await index.catchUp();
    return action(index);
  } finally {
    index.db.sqlite.close();
  }
}

/** The next search reads the archive again. */
export function emptyDeparted(settings: Settings): void {
  const { db } = new DepartedIndex(settings);
  if (db.isSound()) db.sqlite.exec("DELETE FROM notes; DELETE FROM terms");
  else db.setAside();
  db.sqlite.close();
}
