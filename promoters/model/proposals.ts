import type { Change } from "../../archive/editor.js";
import { hasHistory } from "../../indexers/liveness.js";
import type { Run } from "../../notes/run.js";
import type { Transaction } from "../../store/transaction.js";
import { promotion } from "../promote/changes.js";
import { saveProposal } from "../promote/proposals.js";
import type { Proposal } from "./reflect.js";

/** Writes the proposals that are wholly in their notes' words, and puts the rest up for review. None is offered twice. */
export async function keepProposals(
  tx: Transaction,
  proposals: readonly Proposal[],
  run: Run,
): Promise<{ reflected: number; proposed: number }> {
  const { metadata, settings } = tx.indexes;
  const changes: Change[] = [];
  let proposed = 0;
  for (const [id, { draft, isVerbatim }] of new Map(proposals.map((one) => [one.draft.id, one]))) {
    if (hasHistory(metadata, id)) continue;
    run.explain(`${isVerbatim ? "promote" : "review"} ${id} ${draft.kind}: ${draft.statement}`);
    if (isVerbatim) changes.push(await promotion(settings, draft, run.now));
    else {
      await saveProposal(settings.paths, draft);
      proposed += 1;
    }
  }
  const left = await tx.tryWrite(changes);
  return { reflected: changes.length - left.length, proposed };
}
