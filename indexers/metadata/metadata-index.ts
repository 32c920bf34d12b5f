import type { EventName } from "../../notes/events.js";
import type { Passage } from "../../notes/passages.js";
import { Database } from "../database.js";
import { type Condition, conditionOf, type Facet, type Filter, FORGOTTEN, facet } from "../filter.js";
import { type EventQuery, type IndexedEntry, queryEvents } from "./events.js";
import type { NoteRecord } from "./record.js";
import { chooseTarget, nameOf, type Relation } from "./references.js";
import { duplicates } from "./retirement.js";
import { METADATA_SCHEMA, METADATA_VERSION } from "./schema.js";
import { type Section, sectionRange } from "./sections.js";
import { toSql } from "./sql.js";
import { NO_STANDING, type Standing } from "./standing.js";

/** A place in the change feed. A cursor from another epoch is at the start. */
export interface Cursor {
  epoch: string;
  seq: number;
}

/** The note in this row was added, changed or removed. */
export interface FeedItem {
  seq: number;
  note: number;
}

export interface ListOptions {
  limit?: number;
  offset?: number;
  /** `created` puts undated notes last; `newest` and `oldest` date them by their last save. Default: `newest`. */
  order?: "newest" | "oldest" | "created" | "saved";
}

export interface Problem {
  path: string;
  kind: "malformed" | "unreadable" | "skipped" | "damaged" | "duplicate";
  message: string;
}

interface NoteRow {
  row: number;
  record: string;
  standing: string | null;
  retired: string | null;
  superseded_by: number | null;
}

const SELECT_NOTES = `SELECT row, record, standing, retired, superseded_by
  FROM notes CROSS JOIN records ON records.note = row LEFT JOIN standings USING (key)`;
const ORDERS = {
  newest: "time DESC, path",
  oldest: "time, path",
  created: "created DESC, time DESC, path",
  saved: "saved DESC, path",
};
/** A facet with fewer notes than this is the quickest way into a list; past it, walking in date order is. */
const FEW_NOTES = 2000;

/** Reads what is known about notes. Only a scan changes it. */
export class MetadataIndex {
  readonly db: Database;

  constructor(folder: string) {
    this.db = new Database(folder, "metadata", METADATA_VERSION, METADATA_SCHEMA);
  }

  byRow(row: number): NoteRecord | undefined {
    return this.#select("WHERE row = ?", row)[0];
  }

  /** Those of the rows that exist, in order. */
  byRows(rows: readonly number[]): NoteRecord[] {
    return this.#select("WHERE row IN (SELECT value FROM json_each(?)) ORDER BY row", JSON.stringify(rows));
  }

  /** By absolute path, in either Unicode spelling. */
  byPath(path: string): NoteRecord | undefined {
    const spelt = (note: NoteRecord): boolean => note.path.normalize("NFC") === path.normalize("NFC");
    return this.#select("WHERE path = ?", path)[0] ?? this.namesakes(path).find(spelt);
  }

  /** By identity: its `id`, else `collection/path`. */
  byKey(key: string): NoteRecord | undefined {
    return this.#select("WHERE key = ? ORDER BY length(path), path LIMIT 1", key)[0];
  }

  /** The one note that an id, path, `collection/path` or name means. With `among`, no other note is considered. */
  resolve(reference: string, among?: Filter): NoteRecord | undefined {
    const namesakes = this.namesakes(reference).filter((note) => !among || this.passes(note.row, among));
    return chooseTarget(reference, namesakes);
  }

  /** Notes that a reference might mean. */
  namesakes(reference: string): NoteRecord[] {
    return this.#select("WHERE row IN (SELECT note FROM facets WHERE facet = ?)", facet("name", nameOf(reference)));
  }

  /** Superseded and forgotten notes are left out unless the filter asks for them. */
  list(filter: Filter = {}, { limit = -1, offset = 0, order = "newest" }: ListOptions = {}): NoteRecord[] {
    const values: unknown[] = [];
    const where = this.#where(conditionOf(filter), values);
    const rows = `SELECT row FROM notes WHERE ${where} ORDER BY ${ORDERS[order]} LIMIT ? OFFSET ?`;
    return this.#select(`WHERE row IN (${rows}) ORDER BY ${ORDERS[order]}`, ...values, limit, offset);
  }

  count(filter: Filter = {}): number {
    const values: unknown[] = [];
    return this.db.value(`SELECT count(*) FROM notes WHERE ${toSql(conditionOf(filter), values)}`, ...values) ?? 0;
  }

  /** How many notes have each value of a facet, such as `tier` or `tag`. */
  countBy(name: string, filter: Filter = {}): Map<string, number> {
    const values: unknown[] = [`${name}:`, `${name};`];
    const sql = `SELECT facet, count(*) AS count FROM facets CROSS JOIN notes ON notes.row = facets.note
      WHERE facet >= ? AND facet < ? AND ${toSql(conditionOf(filter), values)} GROUP BY facet`;
    const rows = this.db.all<{ facet: string; count: number }>(sql, ...values);
    return new Map(rows.map((row) => [row.facet.slice(name.length + 1), row.count]));
  }

  passes(row: number, filter: Filter): boolean {
    return this.rows(conditionOf(filter), [row]).length > 0;
  }

  /** The rows that meet a condition: of all notes, or only of `among`. */
  rows(condition: Condition, among?: readonly number[]): number[] {
    const values: unknown[] = among ? [JSON.stringify(among)] : [];
    const from = among ? "json_each(?) CROSS JOIN notes ON row = value" : "notes";
    return this.db.column(`SELECT row FROM ${from} WHERE ${toSql(condition, values, among !== undefined)}`, ...values);
  }

  /** Every note's names, in order of path: what a glob is matched against. */
  names(): { row: number; path: string; files: string[] }[] {
    const sql = "SELECT row, path, record -> 'files' AS files FROM notes JOIN records ON note = row ORDER BY path";
    return this.db
      .all<{ row: number; path: string; files: string }>(sql)
      .map((note) => ({ ...note, files: JSON.parse(note.files) }));
  }

  facetsOf(row: number): Facet[] {
    return this.db.column("SELECT facet FROM facets WHERE note = ?", row);
  }

  /** The notes that this one points at. */
  targets(row: number, relation: Relation): NoteRecord[] {
    return this.#select("WHERE row IN (SELECT target FROM edges WHERE source = ? AND relation = ?)", row, relation);
  }

  /** The notes that point at this one: its backlinks, or what was promoted from it. */
  referrers(row: number, relation: Relation): NoteRecord[] {
    return this.#select("WHERE row IN (SELECT source FROM edges WHERE target = ? AND relation = ?)", row, relation);
  }

  /** Whether a note that this one was promoted from has been superseded or forgotten. */
  hasRetiredSource(row: number): boolean {
    const sql = `SELECT 1 FROM edges CROSS JOIN notes ON row = target WHERE source = ? AND relation = 'promoted_from'
      AND (retired IS NOT NULL OR EXISTS (SELECT 1 FROM facets WHERE facet = ? AND note = row)) LIMIT 1`;
    return this.db.value(sql, row, FORGOTTEN) !== undefined;
  }

  section(id: number): Passage[] | undefined {
    const json = this.db.value<string>("SELECT passages FROM sections WHERE id = ?", id);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** A note's indexed text, in order. */
  sections(row: number, limit = -1): Section[] {
    const sql = "SELECT id, passages FROM sections WHERE id BETWEEN ? AND ? LIMIT ?";
    const rows = this.db.all<{ id: number; passages: string }>(sql, ...sectionRange(row), limit);
    return rows.map(({ id, passages }) => ({ id, passages: JSON.parse(passages) }));
  }

  /** The end of the change feed. */
  head(): Cursor {
    return { epoch: this.db.state("epoch") ?? "", seq: this.db.value("SELECT max(seq) FROM feed") ?? 0 };
  }

  changesSince(seq: number, limit = -1): FeedItem[] {
    return this.db.all("SELECT seq, note FROM feed WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit);
  }

  /** How many notes have changed past a cursor. */
  lag(cursor: Cursor | undefined): number {
    const seq = cursor?.epoch === this.db.state("epoch") ? cursor?.seq : 0;
    return this.db.value("SELECT count(*) FROM feed WHERE seq > ?", seq) ?? 0;
  }

  /** Journal entries, oldest first. */
  events<Name extends EventName = EventName>(query: EventQuery<Name> = {}): IndexedEntry<Name>[] {
    return queryEvents(this.db, query);
  }

  /** Kept by identity, so it outlasts the note's file. */
  standing(key: string): Standing {
    const json = this.db.value<string>("SELECT standing FROM standings WHERE key = ?", key);
    return json === undefined ? NO_STANDING : JSON.parse(json);
  }

  /** Files that could not be read in full or that repeat another, and links that were not followed. */
  problems(): Problem[] {
    const repeats = duplicates(this.db).map(({ path, original }): Problem => {
      return { path, kind: "duplicate", message: `it is a second copy of ${original}; merge them, and delete one` };
    });
    return [...this.db.all<Problem>("SELECT path, kind, message FROM problems ORDER BY path"), ...repeats];
  }

  /** Leaves no trace of removed notes in its files. */
  scrub(): void {
    this.db.scrub();
  }

  hasProblem(kind: Problem["kind"]): boolean {
    return this.db.value("SELECT 1 FROM problems WHERE kind = ? LIMIT 1", kind) !== undefined;
  }

  #select(clause: string, ...values: unknown[]): NoteRecord[] {
    return this.db.all<NoteRow>(`${SELECT_NOTES} ${clause}`, ...values).map((row) =>
      Object.assign(JSON.parse(row.record), {
        row: row.row,
        standing: row.standing === null ? NO_STANDING : JSON.parse(row.standing),
        supersededBy: row.superseded_by ?? undefined,
        retired: row.retired ?? undefined,
      }),
    );
  }

  /** Starts from a rare facet that the condition requires, if there is one, and checks the rest note by note. */
  #where(condition: Condition, values: unknown[]): string {
    const sql = `SELECT count(*) FROM (SELECT 1 FROM facets WHERE facet = ? LIMIT ${FEW_NOTES})`;
    const sized = requiredFacets(condition).map((needed) => ({
      needed,
      size: this.db.value<number>(sql, needed) ?? 0,
    }));
    const [rarest] = sized.sort((a, b) => a.size - b.size);
    const start = rarest && rarest.size < FEW_NOTES ? toSql(rarest.needed, values) : "1";
    return `${start} AND ${toSql(condition, values, true)}`;
  }
}

function requiredFacets(condition: Condition): Facet[] {
  if (typeof condition === "string") return [condition];
  if ("all" in condition) return condition.all.flatMap(requiredFacets);
  return "any" in condition && condition.any.length === 1 ? condition.any.flatMap(requiredFacets) : [];
}
