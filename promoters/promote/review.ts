import { setImmediate as yieldThread } from "node:timers/promises";
import type { Cause } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import { hasHistory, isRetired } from "../../indexers/liveness.js";
import { StillroomError } from "../../notes/errors.js";
import { scopeOf } from "../../notes/scope.js";
import { type Transaction, transact } from "../../store/transaction.js";
import type { Catalog } from "../catalog/catalog.js";
import { withCatalog } from "../catalog/follow.js";
import type { Visible } from "../facts/conflicts.js";
import { draftOf } from "./candidates.js";
import { promotion } from "./changes.js";
import type { Draft, Evidence } from "./note.js";
import { planScope } from "./plan.js";
import { readProposals, removeProposal } from "./proposals.js";

const everything: Visible = () => true;

/** Near misses and a model's proposals, strongest first, then newest. */
export async function listReview(indexes: Indexes, visible: Visible = everything): Promise<Draft[]> {
  const waiting = await withCatalog(indexes, (catalog) => gather(catalog, visible), { isBrowsing: true });
  const latest = ({ evidence, id }: Draft): string => `${evidence.at(-1)?.day} ${id}`;
  return waiting.sort((a, b) => b.score - a.score || latest(b).localeCompare(latest(a)));
}

/** Writes a waiting candidate as a working note, and returns it with the note's path. */
export function acceptCandidate(
  indexes: Indexes,
  id: string,
  cause: Cause,
  visible: Visible = everything,
): Promise<Draft & { path: string }> {
  return decide(indexes, id, cause, visible, async (tx, draft) => {
    const accepted = { ...draft, reasons: [...draft.reasons, "accepted in review"] };
    const change = await promotion(indexes.settings, accepted, cause.now ?? new Date());
    const [left] = await tx.tryWrite([change]);
    if (left) throw new StillroomError("conflict", `There is already a file at ${change.path}.`);
    await removeProposal(indexes.settings.paths, id);
    return { ...accepted, path: change.path };
  });
}

/** It is never offered or promoted again, however often it is repeated. */
export function rejectCandidate(
  indexes: Indexes,
  id: string,
  cause: Cause,
  visible: Visible = everything,
): Promise<Draft> {
  return decide(indexes, id, cause, visible, async (tx, draft) => {
    await tx.record([{ event: "reject", note: draft.id, scope: draft.scope }]);
    return draft;
  });
}

/** The queue is worked out before the write lock is taken, so under it the candidate is checked to be still open. */
async function decide<Result>(
  indexes: Indexes,
  id: string,
  cause: Cause,
  visible: Visible,
  act: (tx: Transaction, draft: Draft) => Promise<Result>,
): Promise<Result> {
  const waiting = await withCatalog(indexes, (catalog) => gather(catalog, visible));
  return transact(indexes, cause, (tx) => {
    const draft = waiting.find((one) => one.id === id);
    if (draft && !hasHistory(indexes.metadata, id)) return act(tx, draft);
    const message = `Nothing waits for review as ${id}. Run \`stillroom review\` to see what does.`;
    throw new StillroomError("not_found", message);
  });
}

async function gather(catalog: Catalog, visible: Visible): Promise<Draft[]> {
  const { metadata, settings } = catalog.indexes;
  const waiting: Draft[] = [];
  for (const scopeKey of catalog.scopeKeys("session").filter((one) => visible(scopeOf(one)))) {
    for (const { fate, candidate } of planScope(catalog, scopeKey))
      if (fate === "review") waiting.push(draftOf(candidate));
    await yieldThread();
  }
  const stands = ({ note: key, mark }: Evidence): boolean => {
    const note = metadata.byKey(key);
    return note !== undefined && !isRetired(note) && !note.standing.muted.includes(mark);
  };
  const proposals = (await readProposals(settings.paths)).filter(({ id }) => !hasHistory(metadata, id));
  return [...waiting, ...proposals.filter(({ scope, evidence }) => visible(scope) && evidence.every(stands))];
}
