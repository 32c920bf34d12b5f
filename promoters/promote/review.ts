import { setImmediate as yieldThread } from "node:timers/promises";
import type { Cause } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import { hasHistory, isRetired } from "../../indexers/liveness.js";
import { StillroomError } from "../../notes/errors.js";
import { appendJournal } from "../../notes/journal.js";
import { scopeOf } from "../../notes/scope.js";
import { makeChanges } from "../../store/edit.js";
import type { Catalog } from "../catalog/catalog.js";
import { withCatalog } from "../catalog/follow.js";
import type { Visible } from "../facts/conflicts.js";
import { draftOf, sessionsOf } from "./candidates.js";
import { promotion } from "./changes.js";
import type { Draft } from "./note.js";
import { planScope } from "./plan.js";

interface Waiting {
  draft: Draft;
  sessions: string[];
}

const everything: Visible = () => true;

/** Near misses and a model's proposals, strongest first, then newest. The queue is worked out from the notes each time. */
export async function listReview(indexes: Indexes, visible: Visible = everything): Promise<Draft[]> {
  const waiting = await withCatalog(indexes, (catalog) => gather(catalog, visible), { isBrowsing: true });
  const latest = ({ evidence, id }: Draft): string => `${evidence.at(-1)?.day} ${id}`;
  return waiting.map(({ draft }) => draft).sort((a, b) => b.score - a.score || latest(b).localeCompare(latest(a)));
}

/** Writes a waiting candidate as a working note, and returns it with the note's path. */
export async function acceptCandidate(
  indexes: Indexes,
  id: string,
  cause: Cause,
  visible: Visible = everything,
): Promise<Draft & { path: string }> {
  const { draft, sessions } = await find(indexes, id, visible);
  const accepted = { ...draft, reasons: [...draft.reasons, "accepted in review"] };
  const change = await promotion(indexes.settings, accepted, cause.now ?? new Date(), sessions);
  const [left] = await makeChanges(indexes, [change], cause);
  if (left) throw new StillroomError("conflict", `There is already a file at ${change.path}.`);
  return { ...accepted, path: change.path };
}

/** It is never offered or promoted again, however often it is repeated. */
export async function rejectCandidate(
  indexes: Indexes,
  id: string,
  { actor, run, now }: Cause,
  visible: Visible = everything,
): Promise<Draft> {
  const { draft } = await find(indexes, id, visible);
  await appendJournal(
    indexes.settings.paths,
    [{ event: "reject", actor, run, note: draft.id, scope: draft.scope }],
    now,
  );
  await indexes.refresh([]);
  return draft;
}

async function find(indexes: Indexes, id: string, visible: Visible): Promise<Waiting> {
  const waiting = await withCatalog(indexes, (catalog) => gather(catalog, visible));
  const found = waiting.find(({ draft }) => draft.id === id);
  if (found) return found;
  throw new StillroomError(
    "not_found",
    `Nothing waits for review as ${id}. Run \`stillroom review\` to see what does.`,
  );
}

async function gather(catalog: Catalog, visible: Visible): Promise<Waiting[]> {
  const { metadata } = catalog.indexes;
  const waiting: Waiting[] = [];
  for (const scopeKey of catalog.scopeKeys("session").filter((one) => visible(scopeOf(one)))) {
    for (const { fate, candidate } of planScope(catalog, scopeKey)) {
      if (fate === "review") waiting.push({ draft: draftOf(candidate), sessions: sessionsOf(candidate.occurrences) });
    }
    await yieldThread();
  }
  const stands = (key: string): boolean => {
    const note = metadata.byKey(key);
    return note !== undefined && !isRetired(note) && note.standing.muted.length === 0;
  };
  for (const json of catalog.db.column<string>("SELECT data FROM proposals")) {
    const draft: Draft = JSON.parse(json);
    const isOpen = !hasHistory(metadata, draft.id);
    if (isOpen && visible(draft.scope) && draft.evidence.every(({ note }) => stands(note)))
      waiting.push({ draft, sessions: [] });
  }
  return waiting;
}
