import type { Change } from "../../archive/editor.js";
import { hasHistory } from "../../indexers/liveness.js";
import type { Run } from "../../notes/run.js";
import { scopeKeyOf } from "../../notes/scope.js";
import { makeChanges } from "../../store/edit.js";
import type { Catalog } from "../catalog/catalog.js";
import { promotion } from "../promote/changes.js";
import type { Proposal } from "./reflect.js";

/** Writes the proposals that are wholly in their notes' words, and puts the rest up for review. None is offered twice. */
export async function keepProposals(
  { indexes, db }: Catalog,
  proposals: readonly Proposal[],
  run: Run,
): Promise<{ reflected: number; proposed: number }> {
  const changes: Change[] = [];
  let proposed = 0;
  for (const [id, { draft, isVerbatim }] of new Map(proposals.map((one) => [one.draft.id, one]))) {
    if (hasHistory(indexes.metadata, id)) continue;
    run.explain(`${isVerbatim ? "promote" : "review"} ${id} ${draft.kind}: ${draft.statement}`);
    if (isVerbatim) changes.push(await promotion(indexes.settings, draft, run.now));
    else {
      db.run("INSERT OR REPLACE INTO proposals VALUES (?, ?, ?)", id, scopeKeyOf(draft.scope), JSON.stringify(draft));
      proposed += 1;
    }
  }
  const left = await makeChanges(indexes, changes, { actor: "promote", run: run.id, now: run.now });
  return { reflected: changes.length - left.length, proposed };
}
