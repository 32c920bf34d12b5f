import type { AgentName } from "../../notes/agents.js";
import { messageOf, StillroomError } from "../../notes/errors.js";
import { LIMITS } from "../../notes/limits.js";
import { withLock } from "../../notes/lock.js";
import { serverOf } from "../../notes/remote.js";
import type { Run, Tally } from "../../notes/run.js";
import { ownerKey } from "../../notes/scope.js";
import type { Settings } from "../../notes/settings/load.js";
import { sha256 } from "../../notes/text.js";
import type { Search, Transcript } from "../transcripts/events.js";
import { findTranscripts, transcriptsAt } from "../transcripts/find.js";
import { agentsToRead } from "./agents.js";
import { deliver, storeInOutbox } from "./deliver.js";
import type { Digest } from "./format.js";
import { type Ledger, openLedger } from "./ledger.js";
import { type Made, makeDigest } from "./make.js";
import { type ReadAhead, readAhead } from "./read-ahead.js";
import type { Condensed } from "./session.js";
import { type Store, type Stored, storeInFolder } from "./store.js";

export interface DigestTally extends Tally {
  /** The digests that were written or updated. */
  paths: string[];
}

/** Raise it when a transcript would give another digest, so that every one is read again. */
const DIGEST_VERSION = 3;
/** Digests are stored this many at a time, since each write waits for the disk several times. */
const BATCH = { sessions: 50, statements: 10_000 };

/** Brings every session's digest up to date, on the server if STILLROOM_URL names one. A transcript that has not changed is not read. */
export function digest(settings: Settings, run: Run, store?: Store): Promise<DigestTally> {
  return digestAll(settings, run, store, (search, agents) => findTranscripts(settings, search, agents));
}

/** Digests one transcript now, with its subagents. Safe beside a run of the job. */
export function digestFile(settings: Settings, path: string, run: Run, store?: Store): Promise<DigestTally> {
  return digestAll(settings, run, store, async (search, agents) => {
    const found = await transcriptsAt(settings, path, search, agents);
    if (found.length === 0) throw new StillroomError("not_found", `There is no transcript at ${path}.`);
    return found;
  });
}

async function digestAll(
  settings: Settings,
  run: Run,
  store: Store | undefined,
  find: (search: Search, agents: AgentName[]) => Promise<Transcript[]>,
): Promise<DigestTally> {
  const tally: DigestTally = { counts: { written: 0, updated: 0, unchanged: 0 }, problems: [], paths: [] };
  // Transcripts are the owner's, so a run for anyone else has none.
  if (ownerKey(run.scope ?? {}) !== ownerKey({}) || run.scope?.session) return tally;
  const server = serverOf(settings.env);
  const ledger = await openLedger(settings.paths, run.dryRun);
  const usual = server ? storeInOutbox(settings.paths, run) : storeInFolder(settings, ledger, run);
  const job: Job = { settings, run, ledger, tally, store: store ?? usual };
  // Other settings may give another digest, and another server has none yet, so both are part of what has to be unchanged.
  const recipe = JSON.stringify([
    DIGEST_VERSION,
    { ...settings.digest, agents: undefined },
    settings.redact,
    server?.url,
  ]);
  const search: Search = {
    problem: (path, error) => fail(tally, path, error),
    remember: (path, workOut) => remember(ledger, path, workOut),
  };
  const stampOf = ({ path, stamp }: Transcript): string => sha256(`${recipe} ${path} ${stamp}`).slice(0, 20);
  try {
    const agents = agentsToRead(settings, ledger.get("agents", "known"));
    const found = await find(search, agents);
    const changed = found.filter((transcript) => ledger.get("stamp", keyOf(transcript)) !== stampOf(transcript));
    count(tally, "unchanged", found.length - changed.length);
    let batch: Read[] = [];
    let done = found.length - changed.length;
    for await (const next of readAhead({ settings, agents }, changed, run.signal)) {
      run.progress?.(done++, found.length);
      run.signal?.throwIfAborted();
      batch.push(...(await read(job, next, stampOf(next.transcript), batch)));
      if (isFull(batch)) {
        await finish(job, batch);
        batch = [];
      }
    }
    await finish(job, batch);
  } finally {
    ledger.close();
  }
  if (!server || run.dryRun) return tally;
  const { counts, problems } = await deliver(settings.paths, server, run.signal);
  return { ...tally, counts: { ...tally.counts, ...counts }, problems: [...tally.problems, ...problems] };
}

interface Job {
  settings: Settings;
  run: Run;
  ledger: Ledger;
  store: Store;
  tally: DigestTally;
}

/** A transcript that has been read, and whose digest is not yet stored. */
interface Read extends Made {
  transcript: Transcript;
  stamp: string;
  promptIds: Set<string>;
}

async function read(
  job: Job,
  { transcript, sessions }: ReadAhead,
  stamp: string,
  waiting: readonly Read[],
): Promise<Read[]> {
  const { settings, run, ledger, tally } = job;
  const key = keyOf(transcript);
  const isCopy = (id: string): boolean =>
    (ledger.get("prompt", id) ?? key) !== key || waiting.some(({ promptIds }) => promptIds.has(id));
  try {
    const made = await makeDigest(settings, transcript, run, isCopy, sessions);
    const promptIds = new Set(typeof made.result === "string" ? [] : made.sessions[0].promptIds);
    return made.result === "out of scope" ? [] : [{ ...made, transcript, stamp, promptIds }];
  } catch (error) {
    run.signal?.throwIfAborted();
    fail(tally, transcript.path, error);
    return [];
  }
}

const digestsIn = (batch: readonly Read[]): Digest[] =>
  batch.flatMap(({ result }) => (typeof result === "string" ? [] : result));

function isFull(batch: readonly Read[]): boolean {
  const statements = digestsIn(batch).reduce((sum, one) => sum + one.statements.length, 0);
  return batch.length >= BATCH.sessions || statements >= BATCH.statements;
}

/** Stores the batch's digests, and records each transcript as done. */
async function finish(job: Job, batch: readonly Read[]): Promise<void> {
  const { settings, run, ledger, store, tally } = job;
  const digests = digestsIn(batch);
  const storeAll = async (): Promise<Stored[]> => (digests.length > 0 ? store(digests) : []);
  let stored: Stored[];
  try {
    stored = await (run.dryRun ? storeAll() : withLock(settings.paths, "digest-session", storeAll));
  } catch (error) {
    run.signal?.throwIfAborted();
    // One digest that cannot be written must not hold back the others.
    for (const one of batch) {
      if (batch.length > 1) await finish(job, [one]);
      else fail(tally, one.transcript.path, error);
    }
    return;
  }
  // The digests are stored first: a crash before this reads the transcripts again, and finds the digests unchanged.
  ledger.together(() => {
    for (const { result, transcript, stamp, promptIds, sessions } of batch) {
      // With no stamp it is read, and reported, by every run until it is put right or its pause ends.
      if (result !== "unreadable" && result !== "paused") ledger.set("stamp", keyOf(transcript), stamp);
      for (const id of promptIds) ledger.set("prompt", id, keyOf(transcript));
      recordUnknown(ledger, transcript, sessions);
    }
  });
  for (const { result, transcript, sessions } of batch) {
    const { outcome, path } =
      typeof result === "string" ? { outcome: result } : (stored[digests.indexOf(result)] ?? {});
    count(tally, outcome ?? "failed");
    if (outcome === "unreadable")
      tally.problems.push(`${transcript.path}: it is not JSONL in UTF-8, one object to a line`);
    if (path && outcome !== "unchanged") tally.paths.push(path);
    run.explain(`${outcome}: ${transcript.path}${path ? ` -> ${path}` : ""}`);
    for (const session of sessions) reportLosses(session, run, tally);
  }
}

/** Kept for `status`, since a transcript that has not changed is not read again. */
function recordUnknown(ledger: Ledger, transcript: Transcript, sessions: readonly Condensed[]): void {
  const [key, counts] = [keyOf(transcript), sessions.flatMap(({ unknown }) => [...unknown])];
  if (counts.length > 0) ledger.set("unknown", key, { modifiedMs: transcript.modifiedMs, counts });
  else if (ledger.get("unknown", key)) ledger.set("unknown", key, null);
}

function fail(tally: Tally, path: string, error: unknown): void {
  count(tally, "failed");
  tally.problems.push(`${path}: ${messageOf(error)}`);
}

function reportLosses({ path, secrets, brokenLines, longLines, leftOut }: Condensed, run: Run, tally: Tally): void {
  count(tally, "secrets masked", secrets);
  count(tally, "broken lines", brokenLines);
  if (brokenLines > 0) run.explain(`${path}: passed over ${brokenLines} lines that are not JSON objects`);
  if (longLines.length > 0) {
    tally.problems.push(
      `${path}: skipped line ${longLines.join(", ")}, longer than the limit of ${LIMITS.transcriptLineBytes} bytes`,
    );
  }
  if (leftOut > 0) tally.problems.push(`${path}: too long for one digest, so ${leftOut} early prompts were left out`);
}

/** A file that cannot be read now is reported when its own turn comes. */
async function remember(
  ledger: Ledger,
  path: string,
  workOut: () => Promise<string | undefined>,
): Promise<string | undefined> {
  const known = ledger.get("fact", path);
  const fact = known ?? (await workOut().catch(() => undefined));
  if (fact && !known) ledger.set("fact", path, fact);
  return fact;
}

function keyOf({ source, sessionId }: Transcript): string {
  return `${source} ${sessionId}`;
}

function count({ counts }: Tally, outcome: string, more = 1): void {
  if (more > 0) counts[outcome] = (counts[outcome] ?? 0) + more;
}
