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
import { deliver, storeInOutbox } from "./deliver.js";
import { type Ledger, openLedger } from "./ledger.js";
import { makeDigest } from "./make.js";
import type { Session } from "./session.js";
import { type Store, type Stored, storeInFolder } from "./store.js";

export interface DigestTally extends Tally {
  /** The digests that were written or updated, for whoever refreshes the indexes. */
  paths: string[];
}

/** Brings every session's digest up to date, on the server if STILLROOM_URL names one. A transcript that has not changed is not read. */
export function digest(settings: Settings, run: Run, store?: Store): Promise<DigestTally> {
  return digestAll(settings, run, store, (search) => findTranscripts(settings, search));
}

/** Digests one transcript now, with its subagents. Safe beside a run of the job. */
export function digestFile(settings: Settings, path: string, run: Run, store?: Store): Promise<DigestTally> {
  return digestAll(settings, run, store, async (search) => {
    const found = await transcriptsAt(settings, path, search);
    if (found.length === 0) throw new StillroomError("not_found", `There is no transcript at ${path}.`);
    return found;
  });
}

async function digestAll(
  settings: Settings,
  run: Run,
  store: Store | undefined,
  find: (search: Search) => Promise<Transcript[]>,
): Promise<DigestTally> {
  const tally: DigestTally = { counts: { written: 0, updated: 0, unchanged: 0 }, problems: [], paths: [] };
  // Transcripts are the owner's, so a run for anyone else has none.
  if (ownerKey(run.scope ?? {}) !== ownerKey({}) || run.scope?.session) return tally;
  const server = serverOf(settings.env);
  const ledger = await openLedger(settings.paths, run.dryRun);
  const usual = server ? storeInOutbox(settings.paths, run) : storeInFolder(settings, ledger, run);
  const job: Job = { settings, run, ledger, tally, store: store ?? usual };
  const problem = (path: string, error: unknown): void => {
    count(tally, "failed");
    tally.problems.push(`${path}: ${messageOf(error)}`);
  };
  // Other settings may give another digest, and another server has none yet, so both are part of what has to be unchanged.
  const recipe = JSON.stringify([settings.digest, settings.redact, server?.url]);
  try {
    for (const transcript of await find({ problem, remember: (path, workOut) => remember(ledger, path, workOut) })) {
      run.signal?.throwIfAborted();
      const stamp = sha256(`${recipe} ${transcript.path} ${transcript.stamp}`).slice(0, 20);
      const action = (): Promise<void> => digestOne(job, transcript, stamp);
      try {
        if (ledger.get("stamp", keyOf(transcript)) === stamp) count(tally, "unchanged");
        else await (run.dryRun ? action() : withLock(settings.paths, "digest-session", action));
      } catch (error) {
        run.signal?.throwIfAborted();
        problem(transcript.path, error);
      }
    }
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

async function digestOne(
  { settings, run, ledger, store, tally }: Job,
  transcript: Transcript,
  stamp: string,
): Promise<void> {
  const key = keyOf(transcript);
  const { result, sessions } = await makeDigest(
    settings,
    transcript,
    run,
    (id) => (ledger.get("prompt", id) ?? key) !== key,
  );
  if (result === "out of scope") return;
  const { outcome, path }: Stored | { outcome: string; path?: never } =
    typeof result === "string" ? { outcome: result } : await store(result);
  // The digest is stored first: a crash before this reads the transcript again, and finds the digest unchanged.
  ledger.together(() => {
    ledger.set("stamp", key, stamp);
    if (typeof result !== "string") for (const id of sessions[0].promptIds) ledger.set("prompt", id, key);
  });
  count(tally, outcome);
  if (outcome === "unreadable")
    tally.problems.push(`${transcript.path}: it is not JSONL in UTF-8, one object to a line`);
  if (path && outcome !== "unchanged") tally.paths.push(path);
  run.explain(`${outcome}: ${transcript.path}${path ? ` -> ${path}` : ""}`);
  for (const session of sessions) reportLosses(session, run, tally);
}

function reportLosses({ path, secrets, brokenLines, longLines, leftOut }: Session, run: Run, tally: Tally): void {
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
