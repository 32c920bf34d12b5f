import { Database } from "../../indexers/database.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { Day } from "../../notes/dates.js";
import type { Sighting } from "../promote/sightings.js";
import type { Content } from "./content.js";
import type { Shelf } from "./shelf.js";

/** Raise it whenever reading a note would give something else, so that every note is read again. */
const VERSION = "5";

const SCHEMA = `
  CREATE TABLE entries (row INTEGER PRIMARY KEY, shelf TEXT NOT NULL, tier TEXT NOT NULL, data TEXT NOT NULL);
  CREATE INDEX entries_by_shelf ON entries (shelf, tier);
  CREATE TABLE subjects (subject TEXT, time TEXT, row INTEGER, PRIMARY KEY (subject, time, row)) WITHOUT ROWID;
  CREATE INDEX subjects_by_row ON subjects (row);
  CREATE TABLE clashes (older INTEGER, newer INTEGER, data TEXT NOT NULL, PRIMARY KEY (older, newer));
  CREATE INDEX clashes_by_newer ON clashes (newer);
  CREATE TABLE proposals (id TEXT PRIMARY KEY, shelf TEXT NOT NULL, data TEXT NOT NULL);
  CREATE TABLE chores (seq INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT, item TEXT, due TEXT, UNIQUE (job, item, due))`;

interface Entries {
  session: Sighting[];
  working: Content;
}

export interface Entry<Tier extends keyof Entries> {
  note: NoteRecord;
  data: Entries[Tier];
}

/** `facts` has a chore for each note's row; the others, for each shelf. */
export type Job = "promote" | "reflect" | "distil" | "facts";

export interface Chores {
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

  entries<Tier extends keyof Entries>(shelf: Shelf, tier: Tier): Entry<Tier>[] {
    const sql = "SELECT row, data FROM entries WHERE shelf = ? AND tier = ?";
    return this.db.all<{ row: number; data: string }>(sql, shelf, tier).flatMap(({ row, data }) => {
      const note = this.indexes.metadata.byRow(row);
      return note ? [{ note, data: JSON.parse(data) }] : [];
    });
  }

  content(row: number): Content | undefined {
    const json = this.db.value<string>("SELECT data FROM entries WHERE row = ? AND tier = 'working'", row);
    return json === undefined ? undefined : JSON.parse(json);
  }

  shelves(tier: keyof Entries): Shelf[] {
    return this.db.column("SELECT DISTINCT shelf FROM entries WHERE tier = ?", tier);
  }

  addChore(job: Job, item: string | number, due: Day = ""): void {
    this.db.run("INSERT OR REPLACE INTO chores (job, item, due) VALUES (?, ?, ?)", job, String(item), due);
  }

  chores(job: Job, today: Day): Chores {
    const last = this.db.value<number>("SELECT max(seq) FROM chores") ?? 0;
    const due = "FROM chores WHERE job = ? AND due <= ? AND seq <= ?";
    return {
      items: this.db.column(`SELECT DISTINCT item ${due} ORDER BY item`, job, today, last),
      finish: (item) => this.db.run(`DELETE ${due} AND item = ?`, job, today, last, item),
    };
  }
}
