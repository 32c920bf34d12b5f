import { Database } from "../../indexers/database.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { Day } from "../../notes/dates.js";
import type { ScopeKey } from "../../notes/scope.js";
import type { Occurrence } from "../promote/occurrences.js";
import type { Content } from "./content.js";

/** Raise it whenever reading a note would give something else, so that every note is read again. */
const VERSION = "9";

const SCHEMA = `
  CREATE TABLE entries (row INTEGER PRIMARY KEY, scopeKey TEXT NOT NULL, tier TEXT NOT NULL, data TEXT NOT NULL);
  CREATE INDEX entries_by_scope ON entries (scopeKey, tier);
  CREATE TABLE subjects (subject TEXT, time TEXT, row INTEGER, PRIMARY KEY (subject, time, row)) WITHOUT ROWID;
  CREATE INDEX subjects_by_row ON subjects (row);
  CREATE TABLE clashes (older INTEGER, newer INTEGER, data TEXT NOT NULL, PRIMARY KEY (older, newer));
  CREATE INDEX clashes_by_newer ON clashes (newer);
  CREATE TABLE pending (seq INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT, item TEXT, due TEXT, UNIQUE (job, item, due))`;

interface Entries {
  session: Occurrence[];
  working: Content;
}

export interface Entry<Tier extends keyof Entries> {
  note: NoteRecord;
  data: Entries[Tier];
}

/** `facts` and `hand-edits` have pending work for each note's row; the others, for each scope. */
export type Job = "promote" | "reflect" | "distil" | "facts" | "hand-edits";

export interface Pending {
  items: string[];
  /** Crosses one off, unless it was added again meanwhile. */
  finish(item: string): void;
}

/**
 * What each note in the tiers says, and which of them a job has yet to look at. It is an index like the others:
 * deleting it costs one reading of the notes, and every decision that must last is in the journal.
 */
export class Catalog {
  readonly db: Database;

  constructor(readonly indexes: Indexes) {
    this.db = new Database(indexes.settings.paths.index, "catalog", VERSION, SCHEMA);
    this.db.sqlite.pragma("secure_delete = ON");
  }

  entries<Tier extends keyof Entries>(scopeKey: ScopeKey, tier: Tier): Entry<Tier>[] {
    const sql = "SELECT row, data FROM entries WHERE scopeKey = ? AND tier = ?";
    return this.db.all<{ row: number; data: string }>(sql, scopeKey, tier).flatMap(({ row, data }) => {
      const note = this.indexes.metadata.byRow(row);
      return note ? [{ note, data: JSON.parse(data) }] : [];
    });
  }

  content(row: number): Content | undefined {
    const json = this.db.value<string>("SELECT data FROM entries WHERE row = ? AND tier = 'working'", row);
    return json === undefined ? undefined : JSON.parse(json);
  }

  scopeKeys(tier: keyof Entries): ScopeKey[] {
    return this.db.column("SELECT DISTINCT scopeKey FROM entries WHERE tier = ?", tier);
  }

  addPending(job: Job, item: string | number, due: Day = ""): void {
    this.db.run("INSERT OR REPLACE INTO pending (job, item, due) VALUES (?, ?, ?)", job, String(item), due);
  }

  pending(job: Job, today: Day): Pending {
    const last = this.db.value<number>("SELECT max(seq) FROM pending") ?? 0;
    const due = "FROM pending WHERE job = ? AND due <= ? AND seq <= ?";
    return {
      items: this.db.column(`SELECT DISTINCT item ${due} ORDER BY item`, job, today, last),
      finish: (item) => this.db.run(`DELETE ${due} AND item = ?`, job, today, last, item),
    };
  }
}
