import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { codeOf } from "../notes/errors.js";
import type { JournalCursor } from "../notes/journal.js";
import type { Paths } from "../notes/paths.js";
import type { Copy, Manifest, Version } from "./manifest.js";

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS manifests (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS versions (seq INTEGER PRIMARY KEY, file TEXT NOT NULL, time TEXT NOT NULL, sha TEXT, actor TEXT);
  CREATE INDEX IF NOT EXISTS versions_by_file ON versions (file);
  CREATE TABLE IF NOT EXISTS latest (file TEXT PRIMARY KEY, time TEXT NOT NULL, sha TEXT) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS copies (at TEXT PRIMARY KEY, file TEXT NOT NULL, sha TEXT NOT NULL, size INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS copies_by_file ON copies (file);
  CREATE INDEX IF NOT EXISTS copies_by_sha ON copies (sha);
  CREATE TABLE IF NOT EXISTS modified (file TEXT, sha TEXT, time TEXT NOT NULL, PRIMARY KEY (file, sha)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS seen (file TEXT PRIMARY KEY, stamp TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, value TEXT NOT NULL);`;

interface Facts {
  /** The archive that the manifests came from. */
  root: string;
  /** When the newest manifest was written. */
  updated: string;
  journalled: string;
  cursor: JournalCursor;
  /** Device and inode of each mirrored folder, when it last held files. */
  folders: Record<string, string>;
  /** The SHA-256 up to which runs have checked that the copies are there. */
  spotChecked: string;
  verified: { time: string; problems: number };
}

/**
 * The manifests, folded into tables on the local disk, and what this machine's files looked like when they were last
 * archived. It spares a run the manifests, and lets services answer without touching the share.
 */
export class Inventory {
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  /** Unless given a file, it is in a temporary one, which SQLite uses once the tables outgrow its cache. */
  constructor(path = "") {
    this.#db = new Database(path);
    this.#db.pragma("journal_mode = WAL");
    this.#db.exec(SCHEMA);
  }

  /** Folds in the next manifest of the chain. */
  add(name: string, bytes: Buffer, manifest: Manifest): void {
    this.#db.transaction(() => {
      this.#sql("INSERT INTO manifests VALUES (?, ?)").run(name, bytes);
      for (const purge of manifest.purged) this.#purge(purge);
      for (const { at, file, sha, size, displacedTo } of manifest.stored) {
        if (displacedTo) this.#sql("UPDATE OR REPLACE copies SET at = ? WHERE at = ?").run(displacedTo, at);
        this.#sql("REPLACE INTO copies VALUES (?, ?, ?, ?)").run(at, file, sha, size);
      }
      for (const { file, time, sha, actor, modified } of manifest.versions) {
        if (sha && modified) this.#sql("REPLACE INTO modified VALUES (?, ?, ?)").run(file, sha, modified);
        this.#sql("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?)").run(file, time, sha, actor);
        this.#sql("REPLACE INTO latest VALUES (?, ?, ?)").run(file, time, sha);
        this.#sql("UPDATE seen SET stamp = '' WHERE file = ?").run(file);
      }
      if (manifest.journalled) this.set("journalled", manifest.journalled);
      this.set("updated", manifest.time);
    })();
  }

  /** Forgets the archive, to follow another. */
  reset(root: string): void {
    this.#db.transaction(() => {
      this.#db.exec(`DELETE FROM manifests; DELETE FROM versions; DELETE FROM latest; DELETE FROM copies;
        DELETE FROM modified;
        UPDATE seen SET stamp = ''; DELETE FROM facts WHERE key IN ('updated', 'journalled', 'verified')`);
      this.set("root", root);
    })();
  }

  manifestNames(): string[] {
    return this.#sql<string>("SELECT name FROM manifests ORDER BY name").pluck().all();
  }

  manifestBytes(name: string): Buffer | undefined {
    return this.#sql<Buffer>("SELECT bytes FROM manifests WHERE name = ?").pluck().get(name);
  }

  latest(file: string): Version | undefined {
    return this.#sql<Version>("SELECT * FROM latest WHERE file = ?").get(file);
  }

  /** The file's modification time when it held these bytes. Archives of the first release have none. */
  modified(file: string, sha: string): string | undefined {
    return this.#sql<string>("SELECT time FROM modified WHERE file = ? AND sha = ?").pluck().get(file, sha);
  }

  /** Oldest first. */
  versionsOf(file: string): Version[] {
    const rows = this.#sql<Version>("SELECT file, time, sha, actor FROM versions WHERE file = ? ORDER BY seq").all(
      file,
    );
    return rows.map((row) => ({ ...row, actor: row.actor ?? undefined }));
  }

  /** Each file's version at that time. */
  stateAt(time: Date = new Date("9999")): Version[] {
    const last = "SELECT file, time, sha, max(seq) FROM versions WHERE time <= ? GROUP BY file";
    return this.#sql<Version>(`SELECT file, time, sha FROM (${last})`).all(time.toISOString());
  }

  /** Every version of every file, oldest first. */
  versions(): Iterable<Version> {
    return this.#sql<Version>("SELECT file, time, sha FROM versions ORDER BY seq").iterate();
  }

  /** Every version that has bytes, oldest first. */
  contents(): { file: string; sha: string }[] {
    return this.#sql<{ file: string; sha: string }>(
      "SELECT file, sha FROM versions WHERE sha NOTNULL ORDER BY seq",
    ).all();
  }

  /** Every copy, in order of place, a page at a time. */
  *copies(): Generator<Copy[]> {
    const page = this.#sql<Copy>("SELECT * FROM copies WHERE at > ? ORDER BY at LIMIT 1000");
    for (let copies = page.all(""); copies.length > 0; copies = page.all(copies.at(-1)?.at)) yield copies;
  }

  copiesWith(key: "at" | "file" | "sha", value: string): Copy[] {
    return this.#sql<Copy>(`SELECT * FROM copies WHERE ${key} = ?`).all(value);
  }

  /** The next few copies in order of their SHA-256, and so from all over the archive. */
  copiesAfter(sha: string, limit: number): Copy[] {
    return this.#sql<Copy>("SELECT * FROM copies WHERE sha > ? ORDER BY sha LIMIT ?").all(sha, limit);
  }

  hasCurrent(): boolean {
    return this.#sql("SELECT 1 FROM copies WHERE at GLOB 'current/*' LIMIT 1").get() !== undefined;
  }

  totals(): { files: number; versions: number; bytes: number } {
    const ofNotes = "FILTER (WHERE file NOT LIKE 'journal/%')";
    const query = `SELECT count(DISTINCT file) ${ofNotes} AS files, count(*) ${ofNotes} AS versions, total(size) AS bytes
      FROM copies`;
    const row = this.#sql<{ files: number; versions: number; bytes: number }>(query).get();
    return row ?? { files: 0, versions: 0, bytes: 0 };
  }

  /** The files that were on this machine at the last run, each with its size, times and inode then. */
  *seen(): Generator<[file: string, stamp: string]> {
    // One value for a page crosses from SQLite far more cheaply than a row for each file.
    const query = this.#sql<{ rows: string; last: string | null }>(
      `SELECT json_group_array(json_array(file, stamp)) AS rows, max(file) AS last
        FROM (SELECT file, stamp FROM seen WHERE file > ? ORDER BY file LIMIT 2000)`,
    );
    for (let page = query.get(""); page?.last; page = query.get(page.last)) yield* JSON.parse(page.rows);
  }

  /** An undefined stamp says that the file is gone. */
  see(stamps: Iterable<readonly [string, string | undefined]>): void {
    this.#db.transaction(() => {
      for (const [file, stamp] of stamps) {
        if (stamp === undefined) this.#sql("DELETE FROM seen WHERE file = ?").run(file);
        else this.#sql("REPLACE INTO seen VALUES (?, ?)").run(file, stamp);
      }
    })();
  }

  get<K extends keyof Facts>(key: K): Facts[K] | undefined {
    const value = this.#sql<string>("SELECT value FROM facts WHERE key = ?").pluck().get(key);
    return value && JSON.parse(value);
  }

  set<K extends keyof Facts>(key: K, value: Facts[K]): void {
    this.#sql("REPLACE INTO facts VALUES (?, ?)").run(key, JSON.stringify(value));
  }

  /** From here on, nothing is kept. */
  rehearse(): void {
    this.#db.exec("BEGIN");
  }

  close(): void {
    this.#db.close();
  }

  #purge({ file, versions }: Manifest["purged"][number]): void {
    for (const table of versions ? [] : ["versions", "latest", "copies", "modified", "seen"]) {
      this.#sql(`DELETE FROM ${table} WHERE file = ?`).run(file);
    }
    for (const { sha, by } of versions ?? []) {
      for (const table of by ? ["versions", "latest", "modified"] : ["versions", "latest"]) {
        this.#sql(`UPDATE OR REPLACE ${table} SET sha = ? WHERE file = ? AND sha = ?`).run(by, file, sha);
      }
      for (const table of ["copies", "modified"])
        this.#sql(`DELETE FROM ${table} WHERE file = ? AND sha = ?`).run(file, sha);
      this.#sql("UPDATE seen SET stamp = '' WHERE file = ?").run(file);
    }
  }

  #sql<Row>(source: string): Database.Statement<unknown[], Row> {
    if (!this.#statements.has(source)) this.#statements.set(source, this.#db.prepare(source));
    return this.#statements.get(source) as Database.Statement<unknown[], Row>;
  }
}

const inventoryPath = (paths: Paths): string => join(paths.state, "inventory.sqlite");

/** Runs `action` on this machine's inventory. Unless `keep` is set, it changes nothing on disk. */
export async function withInventory<T>(
  paths: Paths,
  { keep }: { keep: boolean },
  action: (inventory: Inventory) => T | Promise<T>,
): Promise<T> {
  const path = inventoryPath(paths);
  if (keep && !existsSync(path)) {
    mkdirSync(paths.state, { recursive: true, mode: 0o700 });
    writeFileSync(path, "", { flag: "a", mode: 0o600 });
  }
  let inventory: Inventory | undefined;
  try {
    inventory = new Inventory(existsSync(path) ? path : undefined);
    if (!keep) inventory.rehearse();
    return await action(inventory);
  } catch (error) {
    if (!/^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? "")) throw error;
  } finally {
    inventory?.close();
  }
  // It was damaged. The manifests rebuild it.
  if (keep) for (const suffix of ["", "-wal", "-shm"]) rmSync(path + suffix, { force: true });
  const fresh = new Inventory(keep ? path : undefined);
  try {
    return await action(fresh);
  } finally {
    fresh.close();
  }
}
