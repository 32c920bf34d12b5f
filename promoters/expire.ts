import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Move } from "../archive/editor.js";
import { type Condition, facet, withinScope } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import { isExpired } from "../indexers/liveness.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { addDays, DAY_MS, type Day, dayOf, parseDate } from "../notes/dates.js";
import { codeOf, messageOf } from "../notes/errors.js";
import type { JournalEntry } from "../notes/events.js";
import { isPinned, textOf } from "../notes/note.js";
import { type Paths, pathWithin } from "../notes/paths.js";
import type { Run, Tally } from "../notes/run.js";
import { transact } from "../store/transaction.js";

/** How long a note that states one of these categories stays in its tier. Any other stays for ever. */
const CATEGORY_DAYS = new Map([
  ["session-summary", 30],
  ["transient-finding", 90],
]);

/** Moves the notes that say that their time is up to `.expired/DAY/<same path>`, out of every index. */
export async function expire(indexes: Indexes, run: Run): Promise<Tally> {
  const { settings, metadata } = indexes;
  const where = { all: [mayBeDue(run.now), withinScope(run.scope ?? {})] };
  const candidates = metadata.list({ where, includeSuperseded: true, includeForgotten: true }, { order: "oldest" });
  const moves = candidates.flatMap((note) => {
    if (!note.folderTier || note.path === settings.paths.coreContext) return [];
    // Out of the index it would supersede nothing, and the older value would be back in recall.
    if (note.standing.forgotten && note.supersedes.length > 0) return [];
    const reason = whyExpired(note, metadata.events({ note: note.key }), run.now);
    if (!reason) return [];
    run.explain(`${note.file}: ${reason}`);
    const to = expiredPath(settings.paths, note, dayOf(run.now));
    return [{ from: note.path, to, before: note.sha, note: note.key, scope: note.scope, reason }];
  });
  const counts = { expired: 0, "edited meanwhile": 0 };
  const problems: string[] = [];
  const cause = { actor: "expire", run: run.id, now: run.now };
  // A folder at a time, so that one which refuses costs the others nothing.
  for (const [folder, some] of byFolder(moves)) {
    run.signal?.throwIfAborted();
    try {
      const left = run.dryRun ? [] : await transact(indexes, cause, (tx) => tx.tryMove(some));
      counts.expired += some.length - left.length;
      counts["edited meanwhile"] += left.length;
    } catch (error) {
      if (!["EACCES", "EPERM", "EROFS"].includes(codeOf(error) ?? "")) throw error;
      problems.push(`Notes in ${folder} are due to expire, and cannot be moved: ${messageOf(error)}`);
    }
  }
  return { counts, problems };
}

function byFolder(moves: readonly Move[]): Map<string, Move[]> {
  const folders = new Map(moves.map(({ from }): [string, Move[]] => [dirname(from), []]));
  for (const move of moves) folders.get(dirname(move.from))?.push(move);
  return folders;
}

/** Lets the index pass over the notes that cannot be due. */
function mayBeDue(now: Date): Condition {
  const today = dayOf(now);
  const byCategory = [...CATEGORY_DAYS].map(
    ([category, days]): Condition => ({
      all: [facet("category", category), { field: "day", to: addDays(today, -days) }],
    }),
  );
  return {
    any: [
      { field: "expires", to: today },
      facet("field", "expires_unused_days"),
      { all: [facet("field", "category"), { not: facet("field", "expires") }, { any: byCategory }] },
    ],
  };
}

/** Why the note's time is up, if it is. `events` are the journal's entries about it. */
function whyExpired(note: NoteRecord, events: readonly JournalEntry[], now: Date): string | undefined {
  if (note.standing.putBack === note.sha) return undefined;
  if (isExpired(note, now)) return `it expired on ${note.expiresAt ?? note.expires}`;
  if (isPinned(note)) return undefined;

  const unusedDays = Number(textOf(note.fields.expires_unused_days));
  const lastTouched = Math.max(...[note.time, note.modifiedAt, note.standing.lastUsed ?? note.time].map(Date.parse));
  if (unusedDays > 0 && now.getTime() >= lastTouched + unusedDays * DAY_MS) return `unused for ${unusedDays} days`;

  const days = CATEGORY_DAYS.get(note.category ?? "");
  const isLasting = note.folderTier === "distilled" || note.tier === "distilled" || note.tier === "durable";
  // An `expires` or `created` that cannot be read may have meant any day.
  const isUndated = textOf(note.fields.created ?? note.fields.date) !== undefined && !note.created;
  if (!days || isLasting || isUndated || "expires" in note.fields) return undefined;
  const start = startOf(note, events);
  return dayOf(now) > addDays(start, days) ? `a ${note.category} is kept for ${days} days, from ${start}` : undefined;
}

/** The latest of its creation, its promotion, its return from the archive, and its last repeat or upward feedback. */
function startOf(note: NoteRecord, events: readonly JournalEntry[]): Day {
  const promoted = parseDate(textOf(note.fields.promoted) ?? "");
  const renewals = events.filter(
    ({ event, value, actor, before }) =>
      (event === "feedback" && value === "up") ||
      event === "bring-back" ||
      event === "strengthen" ||
      (event === "write" && actor === "promote" && before === null),
  );
  const days = [...("day" in promoted ? [promoted.day] : []), ...renewals.map(({ time }) => dayOf(new Date(time)))];
  return [note.day, ...days].sort().at(-1) ?? note.day;
}

/** Each tier's own folder has an `.expired`, so the move is nearly always one rename on one disk. */
function expiredPath(paths: Paths, note: NoteRecord, day: Day): string {
  const root = note.folderTier === "session" ? paths.digests : paths.notes;
  for (let count = 1; ; count++) {
    const path = join(root, ".expired", day, count > 1 ? `_${count}` : "", pathWithin(root, note.path) ?? "");
    if (!existsSync(path)) return path;
  }
}
