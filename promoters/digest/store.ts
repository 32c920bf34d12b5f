import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { applyChanges } from "../../archive/editor.js";
import { dayOf } from "../../notes/dates.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { readJournal } from "../../notes/journal.js";
import { pathWithin } from "../../notes/paths.js";
import type { Run } from "../../notes/run.js";
import type { Settings } from "../../notes/settings/load.js";
import { decodeText, sha256 } from "../../notes/text.js";
import { type Digest, digestId, parseDigest, renderDigest, type Statement } from "./format.js";
import type { Filing, Ledger, Turns } from "./ledger.js";

export interface Stored {
  /** `left alone`: the digest was edited, forgotten or removed, and the session has no turns since. */
  outcome: "written" | "updated" | "unchanged" | "left alone" | "queued";
  /** Where it is, if on this machine. */
  path?: string;
}

/** Takes a redacted digest, which replaces any earlier one of its session. Throw to have it offered again next run. */
export type Store = (digest: Digest) => Promise<Stored>;

/**
 * Keeps digests in the digests folder. One that was edited, forgotten, purged or removed is never written again: turns
 * that come later go into a further part.
 */
export function storeInFolder(settings: Settings, ledger: Ledger, run: Run): Store {
  return async (whole) => {
    const session = digestId(whole);
    const through = lastTurns(whole.statements);
    let filing: Filing = ledger.get("filing", session) ?? { part: 1, after: {}, through: {} };
    readTombstones(settings, ledger);
    for (;;) {
      const digest = partOf(whole, filing);
      const file = filing.file ?? fileFor(digest);
      const path = join(settings.paths.digests, file);
      if (!pathWithin(settings.paths.digests, path))
        throw new StillroomError("invalid_input", `${file} is not a digest's name.`);
      const bytes = await unlessMissing(readFile(path));
      const old = bytes && decodeText(bytes);
      const isOurs = old === undefined ? filing.file === undefined : isIntact(old);
      if (!isOurs || ledger.get("tombstone", digestId(digest))) {
        // With no record of what it held, the file is asked; with no file either, all so far is taken as told.
        const held = filing.file
          ? filing.through
          : old
            ? lastTurns(parseDigest(old)?.statements ?? whole.statements)
            : through;
        filing = { part: filing.part + 1, after: { ...filing.after, ...held }, through: {} };
        continue;
      }
      if (digest.statements.length === 0) {
        ledger.set("filing", session, filing);
        return { outcome: "left alone" };
      }
      const content = sealed(renderDigest(digest));
      if (content !== old && !run.dryRun) {
        const change = {
          path,
          before: bytes ? sha256(bytes) : null,
          content,
          note: digestId(digest),
          scope: { project: digest.project },
        };
        const [outcome] = await applyChanges(settings, [change], { actor: "digest", run: run.id, now: run.now });
        if (outcome !== "done")
          throw new StillroomError("conflict", `${path} changed meanwhile. The next run tries again.`);
      }
      ledger.set("filing", session, { ...filing, file, through });
      return { outcome: content === old ? "unchanged" : old ? "updated" : "written", path };
    }
  };
}

function fileFor({ project, source, created, sessionId, part }: Digest): string {
  return `${project ?? source}/${dayOf(new Date(created))}-${sessionId}${part ? `-part-${part}` : ""}.md`;
}

function partOf(digest: Digest, { part, after }: Filing): Digest {
  if (part === 1) return digest;
  const isNew = ({ turn, subagent = "" }: Statement): boolean => turn > (after[subagent] ?? 0);
  return { ...digest, part, statements: digest.statements.filter(isNew) };
}

function lastTurns(statements: readonly Statement[]): Turns {
  const last: Turns = {};
  for (const { turn, subagent = "" } of statements) last[subagent] = Math.max(last[subagent] ?? 0, turn);
  return last;
}

/** A digest carries its own checksum, so that an edit shows even after a crash, or on a machine with no ledger. */
function sealed(text: string): string {
  return text.replace("\n---\n", `\nchecksum: sha256-${sha256(text).slice(0, 12)}\n---\n`);
}

function isIntact(text: string): boolean {
  return sealed(text.replace(/^checksum: .*\n/m, "")) === text;
}

function readTombstones({ paths }: Settings, ledger: Ledger): void {
  const cursor = ledger.get("cursor", "journal") ?? {};
  ledger.together(() => {
    for (const { file, offset, entries } of readJournal(paths, cursor)) {
      for (const { event, note } of entries) {
        if (!note || !["forget", "purge", "revive"].includes(event) || ledger.get("tombstone", note) === "purge")
          continue;
        ledger.set("tombstone", note, event === "forget" || event === "purge" ? event : null);
      }
      cursor[file] = offset;
    }
    ledger.set("cursor", "journal", cursor);
  });
}
