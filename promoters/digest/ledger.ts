import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { AGENT_NAMES } from "../../notes/agents.js";
import { codeOf, StillroomError } from "../../notes/errors.js";
import type { Paths } from "../../notes/paths.js";
import { makeFolder } from "../../notes/write.js";
import { rowsOf } from "../transcripts/database.js";

const VERSION = 1;

/** The last turn of the session's own transcript (under "") and of each subagent's. */
export type Turns = Record<string, number>;

/** A session's current digest. */
export interface Filing {
  /** Below the digests folder. Unset until this part has been written. */
  file?: string;
  part: number;
  /** Turns up to these belong to earlier parts. */
  after: Turns;
  through: Turns;
}

interface Records {
  /** By session: the transcript as it was when last read. */
  stamp: string;
  /** By prompt id: the session whose digest has it. */
  prompt: string;
  /** By path: what a search asked to have remembered. */
  fact: string;
  filing: Filing;
  /** By note: why it must not be written again. */
  tombstone: "forget" | "purge" | null;
  /** By note: the fingerprints of its lines that have left recall. */
  muted: string[];
  cursor: Record<string, number>;
  /** Under "known": the agents that Stillroom could read when the ledger was made. */
  agents: string[];
  /** By session: the kinds of record in it that its reader does not know, each with a count. */
  unknown: { modifiedMs: number; counts: [string, number][] } | null;
}

/** What the digest job remembers between runs. It holds no text from any transcript. */
export interface Ledger {
  get<Kind extends keyof Records>(kind: Kind, key: string): Records[Kind] | undefined;
  set<Kind extends keyof Records>(kind: Kind, key: string, value: Records[Kind]): void;
  /** Makes several changes as one. */
  together(changes: () => void): void;
  close(): void;
}

export const ledgerPath = (paths: Paths): string => join(paths.state, "digest.sqlite");

/** All of one kind by key, without changing the ledger, which must exist. */
export function peekAtLedger<Kind extends keyof Records>(
  paths: Paths,
  kind: Kind,
): Map<string, NonNullable<Records[Kind]>> {
  const rows = rowsOf(ledgerPath(paths), "SELECT key, value FROM ledger WHERE shelf = ? AND value != 'null'", kind);
  return new Map([...rows].map(({ key, value }) => [String(key), JSON.parse(String(value))]));
}

/** A dry run works on a copy in memory. */
export async function openLedger(paths: Paths, dryRun: boolean): Promise<Ledger> {
  const path = ledgerPath(paths);
  if (!dryRun) {
    await makeFolder(paths.state);
    if (!existsSync(path)) closeSync(openSync(path, "a", 0o600));
  }
  const copy = dryRun && existsSync(path) ? readFileSync(path) : undefined;
  const database = new Database(dryRun ? (copy?.length ? copy : ":memory:") : path);
  try {
    prepare(database, path);
  } catch (error) {
    database.close();
    if (!/^SQLITE_(?:NOTADB|CORRUPT)/.test(codeOf(error) ?? "")) throw error;
    throw new StillroomError("unavailable", `${path} is damaged. Delete it, and transcripts are read again.`, {
      cause: error,
    });
  }
  const select = database
    .prepare<[string, string], string>("SELECT value FROM ledger WHERE shelf = ? AND key = ?")
    .pluck();
  const insert = database.prepare("INSERT OR REPLACE INTO ledger VALUES (?, ?, ?)");
  return {
    get: (kind, key) => JSON.parse(select.get(kind, key) ?? "null") ?? undefined,
    set: (kind, key, value) => void insert.run(kind, key, JSON.stringify(value)),
    together: (changes) => database.transaction(changes).immediate(),
    close: () => void database.close(),
  };
}

function prepare(database: Database.Database, path: string): void {
  const version = Number(database.pragma("user_version", { simple: true }));
  if (version > VERSION)
    throw new StillroomError("newer_state", `${path} is from a newer Stillroom. Upgrade this one.`);
  if (version === VERSION) return;
  database.exec(`CREATE TABLE IF NOT EXISTS ledger (shelf TEXT, key TEXT, value TEXT, PRIMARY KEY (shelf, key)) WITHOUT ROWID;
    INSERT OR IGNORE INTO ledger VALUES ('agents', 'known', '${JSON.stringify(AGENT_NAMES)}');
    PRAGMA user_version = ${VERSION}`);
}
