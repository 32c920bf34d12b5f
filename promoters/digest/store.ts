import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Change } from "../../archive/editor.js";
import { withIndexes } from "../../indexers/indexes.js";
import { dayOf } from "../../notes/dates.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { readJournal } from "../../notes/journal.js";
import { pathWithin } from "../../notes/paths.js";
import { formerNames } from "../../notes/project-names.js";
import type { Run } from "../../notes/run.js";
import type { Settings } from "../../notes/settings/load.js";
import { decodeText, fingerprint, sha256 } from "../../notes/text.js";
import { transact } from "../../store/transaction.js";
import { type Digest, digestId, lineOf, parseDigest, renderDigest, type Statement } from "./format.js";
import { withHandOver } from "./handover.js";
import type { Filing, Ledger, Turns } from "./ledger.js";
import { keepingMuted } from "./repeats.js";

export interface Stored {
  /** `left alone`: the digest was edited, forgotten or removed, and the session has no turns since. */
  outcome: "written" | "updated" | "unchanged" | "left alone" | "queued";
  /** Where it is, if on this machine. */
  path?: string;
}

/** Takes redacted digests, each of which replaces any earlier one of its session. Throw to have them offered again. */
export type Store = (digests: readonly Digest[]) => Promise<Stored[]>;

interface Plan extends Stored {
  session: string;
  filing: Filing;
  change?: Change;
}

/**
 * Keeps digests in the digests folder. One that was edited, forgotten, purged or removed is never written again: turns
 * that come later go into a further part.
 */
export function storeInFolder(settings: Settings, ledger: Ledger, run: Run): Store {
  const planAll = async (digests: readonly Digest[]): Promise<Plan[]> => {
    followJournal(settings, ledger);
    return Promise.all(digests.map((digest) => planFor(settings, ledger, digest)));
  };
  const write = (digests: readonly Digest[]): Promise<Plan[]> =>
    withIndexes(settings, (indexes) =>
      transact(indexes, { actor: "digest", run: run.id, now: run.now }, async (tx) => {
        const plans = await planAll(digests);
        const [left] = await tx.tryWrite(plans.flatMap(({ change }) => change ?? []));
        if (left) throw new StillroomError("conflict", `${left.path} changed meanwhile. The next run tries again.`);
        return plans;
      }),
    );
  return async (digests) => {
    const plans = await (run.dryRun ? planAll(digests) : write(digests));
    ledger.together(() => {
      for (const { session, filing } of plans) ledger.set("filing", session, filing);
    });
    return plans.map(({ outcome, path }) => ({ outcome, path }));
  };
}

async function planFor({ paths }: Settings, ledger: Ledger, whole: Digest): Promise<Plan> {
  const session = digestId(whole);
  const through = lastTurns(whole.statements);
  let filing: Filing = ledger.get("filing", session) ?? { part: 1, after: {}, through: {} };
  for (;;) {
    const digest = partOf(whole, filing);
    const note = digestId(digest);
    const file = filing.file ?? fileUnderFormerName(paths, digest) ?? fileFor(digest);
    const path = join(paths.digests, file);
    if (!pathWithin(paths.digests, path)) throw new StillroomError("invalid_input", `${file} is not a digest's name.`);
    const bytes = await unlessMissing(readFile(path));
    const old = bytes && decodeText(bytes);
    const isOurs = old === undefined ? filing.file === undefined : isIntact(old);
    if (!isOurs || ledger.get("tombstone", note)) {
      // With no record of what it held, the file is asked; with no file either, all so far is taken as told.
      const held = filing.file ? filing.through : lastTurns(parseDigest(old ?? "")?.statements ?? whole.statements);
      filing = { part: filing.part + 1, after: { ...filing.after, ...held }, through: {} };
      continue;
    }
    if (digest.statements.length === 0) return { session, filing, outcome: "left alone" };
    const content = contentOf(digest, old ?? "", ledger.get("muted", note) ?? []);
    const planned = { session, filing: { ...filing, file, through }, path };
    if (content === old) return { ...planned, outcome: "unchanged" };
    const change = { path, before: bytes ? sha256(bytes) : null, content, note, scope: { project: digest.project } };
    return { ...planned, change, outcome: old ? "updated" : "written" };
  }
}

function contentOf(digest: Digest, former: string, muted: readonly string[]): string {
  if (muted.length === 0) return sealed(renderDigest(withHandOver(digest)));
  const isInRecall = (statement: Statement): boolean => !muted.includes(fingerprint(lineOf(statement)));
  return sealed(renderDigest(withHandOver(keepingMuted(digest, former, muted), isInRecall)));
}

/** A rename moves no file. Without this, a lost ledger would have every digest written again under the new name. */
function fileUnderFormerName(paths: Settings["paths"], digest: Digest): string | undefined {
  const names = digest.project ? formerNames(paths, digest.project) : [];
  return names.map((project) => fileFor({ ...digest, project })).find((file) => existsSync(join(paths.digests, file)));
}

function fileFor({ project, source, created, sessionId, part }: Digest): string {
  return `${project ?? source}/${dayOf(new Date(created))}-${sessionId}${part ? `-part-${part}` : ""}.md`;
}

/** A further part starts at a prompt: the agent's words before that still answer what the earlier part held. */
function partOf(digest: Digest, { part, after }: Filing): Digest {
  if (part === 1) return digest;
  const later = digest.statements.filter(({ turn, subagent = "" }) => turn > (after[subagent] ?? 0));
  const prompts = later.filter(({ speaker, subagent }) => !subagent && (speaker === "user" || speaker === "pasted"));
  const start = prompts.reduce((first, { turn }) => Math.min(first, turn), Number.POSITIVE_INFINITY);
  const statements = prompts.length === 0 ? [] : later.filter(({ turn, subagent }) => subagent || turn >= start);
  return { ...digest, part, statements };
}

function lastTurns(statements: readonly Statement[]): Turns {
  const last: Turns = {};
  for (const { turn, subagent = "" } of statements) last[subagent] = Math.max(last[subagent] ?? 0, turn);
  return last;
}

/** A digest carries its own checksum, so that an edit shows even after a crash, or on a machine with no ledger. */
export function sealed(text: string): string {
  return text.replace("\n---\n", `\nchecksum: sha256-${sha256(text).slice(0, 12)}\n---\n`);
}

/** Whether the digest is as the job wrote it. */
export function isIntact(text: string): boolean {
  return sealed(text.replace(/^checksum: .*\n/m, "")) === text;
}

/** Takes in what was forgotten, purged and revived since the last call. */
function followJournal({ paths }: Settings, ledger: Ledger): void {
  // Format 1 kept a cursor under "journal", and passed over muted lines.
  const cursor = ledger.get("cursor", "journal with mutes") ?? {};
  ledger.together(() => {
    for (const { file, offset, entries } of readJournal(paths, cursor)) {
      for (const { event, note, lines } of entries) {
        if (!note || !["forget", "purge", "revive", "mute"].includes(event)) continue;
        if (ledger.get("tombstone", note) === "purge") continue;
        if (event === "mute") ledger.set("muted", note, [...(ledger.get("muted", note) ?? []), ...lines]);
        else ledger.set("tombstone", note, event === "forget" || event === "purge" ? event : null);
        if (event === "revive") ledger.set("muted", note, []);
      }
      cursor[file] = offset;
    }
    ledger.set("cursor", "journal with mutes", cursor);
  });
}
