import { closeSync, mkdirSync, openSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { isDiskFull } from "../notes/disk.js";
import { codeOf } from "../notes/errors.js";

const BUSY_TIMEOUT_MS = 120_000;
/** An index is derived, so a commit need not wait for the disk. Statement journals would otherwise be temporary files. */
const PRAGMAS = `PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -12288;
  PRAGMA wal_autocheckpoint = 8000; PRAGMA journal_size_limit = 33554432`;

export function isCorruption(error: unknown): boolean {
  return /^SQLITE_(?:CORRUPT|NOTADB)/.test(codeOf(error) ?? "");
}

/** One index file. Its version is in its name, so that a release with another schema starts from an empty file. */
export class Database {
  readonly path: string;
  readonly sqlite: Sqlite.Database;
  readonly #inode: number;
  readonly #statements = new Map<string, Sqlite.Statement>();

  /** A file that cannot be opened as a database is set aside, and an empty one takes its place. */
  constructor(
    readonly folder: string,
    readonly kind: string,
    version: string,
    schema: string,
  ) {
    this.path = join(folder, `${kind}-${version}.sqlite`);
    try {
      this.sqlite = connect(folder, this.path, schema);
    } catch (error) {
      if (isCorruption(error)) {
        this.setAside();
        this.sqlite = connect(folder, this.path, schema);
      } else if (codeOf(error)?.startsWith("SQLITE_IOERR") && isDiskFull(folder))
        this.sqlite = snapshotOf(this.path, error);
      else throw error;
    }
    this.#inode = statSync(this.path).ino;
  }

  all<Row>(sql: string, ...values: unknown[]): Row[] {
    return this.#prepare(sql).pluck(false).all(values) as Row[];
  }

  get<Row>(sql: string, ...values: unknown[]): Row | undefined {
    return this.#prepare(sql).pluck(false).get(values) as Row | undefined;
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...values: unknown[]): Value[] {
    return this.#prepare(sql).pluck().all(values) as Value[];
  }

  value<Value>(sql: string, ...values: unknown[]): Value | undefined {
    return this.#prepare(sql).pluck().get(values) as Value | undefined;
  }

  /** Returns the rowid of the last row inserted. */
  run(sql: string, ...values: unknown[]): number {
    return Number(this.#prepare(sql).run(values).lastInsertRowid);
  }

  /** One transaction, which takes the write lock at its start and so can wait for it. */
  write<T>(action: () => T): T {
    return this.sqlite.transaction(action).immediate();
  }

  /** Several queries on one snapshot, which also spares each the cost of taking its own. */
  read<T>(action: () => T): T {
    return this.sqlite.transaction(action).deferred();
  }

  /** A small value kept beside the index, such as its cursor. */
  state<Value>(key: string): Value | undefined {
    const json = this.value<string>("SELECT value FROM state WHERE key = ?", key);
    return json === undefined ? undefined : JSON.parse(json);
  }

  setState(key: string, value: unknown): void {
    if (JSON.stringify(this.state(key)) === JSON.stringify(value)) return;
    if (value === undefined) this.run("DELETE FROM state WHERE key = ?", key);
    else this.run("INSERT OR REPLACE INTO state VALUES (?, ?)", key, JSON.stringify(value));
  }

  /** True once the file was deleted or set aside under this connection, or has room again after a full disk. */
  get isDetached(): boolean {
    if (this.sqlite.memory && !isDiskFull(this.folder)) return true;
    return statSync(this.path, { throwIfNoEntry: false })?.ino !== this.#inode;
  }

  isSound(): boolean {
    try {
      return this.sqlite.pragma("quick_check(1)", { simple: true }) === "ok";
    } catch (error) {
      if (isCorruption(error)) return false;
      throw error;
    }
  }

  setAside(): void {
    for (const suffix of ["-wal", "-shm"]) rmSync(this.path + suffix, { force: true });
    renameSync(this.path, `${this.path}.corrupt`);
  }

  /** Deletes this index's files of other versions and models, and with `corruptToo` those set aside. */
  removeSiblings(corruptToo = false): void {
    for (const name of readdirSync(this.folder)) {
      const path = join(this.folder, name);
      const isOwn = path.startsWith(this.path) && !(corruptToo && name.endsWith(".corrupt"));
      if (name.startsWith(`${this.kind}-`) && !isOwn) rmSync(path, { force: true });
    }
  }

  /** Leaves no trace of deleted rows in free pages, the WAL or older files. */
  scrub(): void {
    // VACUUM makes a temporary copy of the whole database, which is too large for memory.
    this.sqlite.pragma("temp_store = FILE");
    try {
      this.sqlite.exec("VACUUM");
    } finally {
      this.sqlite.pragma("temp_store = MEMORY");
    }
    this.sqlite.pragma("wal_checkpoint(TRUNCATE)");
    this.removeSiblings(true);
  }

  #prepare(sql: string): Sqlite.Statement {
    const known = this.#statements.get(sql);
    if (known) return known;
    const statement = this.sqlite.prepare(sql);
    // Filters compose their own SQL, so the variety has no bound.
    if (this.#statements.size > 500) this.#statements.clear();
    this.#statements.set(sql, statement);
    return statement;
  }
}

function connect(folder: string, path: string, schema: string): Sqlite.Database {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  // Closing any descriptor of a file drops this process's SQLite locks on it, so only a new file is opened here.
  if (!statSync(path, { throwIfNoEntry: false })) closeSync(openSync(path, "a", 0o600));
  const sqlite = new Sqlite(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    enterWalMode(sqlite);
    sqlite.exec(PRAGMAS);
    const isEmpty = (): boolean => sqlite.pragma("user_version", { simple: true }) === 0;
    const create = sqlite.transaction(() => {
      if (isEmpty())
        sqlite.exec(`CREATE TABLE state (key TEXT PRIMARY KEY, value); ${schema}; PRAGMA user_version = 1`);
    });
    if (isEmpty()) create.immediate();
    return sqlite;
  } catch (error) {
    sqlite.close();
    throw error;
  }
}

/** On a full disk SQLite cannot make the file that readers of a WAL share, so searches read a copy in memory. */
function snapshotOf(path: string, failure: unknown): Sqlite.Database {
  const bytes = readFileSync(path);
  if (bytes.length === 0) throw failure;
  // These two bytes of the header say whether it has a WAL, which a database in memory cannot.
  return new Sqlite(bytes.fill(1, 18, 20), { readonly: true });
}

/** The switch ignores the busy timeout, and fails at once when several processes open a new file together. */
function enterWalMode(sqlite: Sqlite.Database): void {
  for (const deadline = Date.now() + BUSY_TIMEOUT_MS; ; ) {
    try {
      sqlite.pragma("journal_mode = WAL");
      return;
    } catch (error) {
      if (!codeOf(error)?.startsWith("SQLITE_BUSY") || Date.now() > deadline) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    }
  }
}
