import { hasHistory } from "../../indexers/liveness.js";
import { dayOf } from "../../notes/dates.js";
import type { Run } from "../../notes/run.js";
import { isWithin, scopeOf } from "../../notes/scope.js";
import { transact } from "../../store/transaction.js";
import type { Catalog } from "../catalog/catalog.js";
import { isKeptFromModel } from "../lessons/consent.js";
import type { Adviser } from "./adviser.js";
import { keepProposals } from "./proposals.js";
import { materialId, materialOf, reflect } from "./reflect.js";

/** Has the model look across each scope whose notes have changed. What is not wholly in their words waits for review. */
export async function reflectOnScopes(adviser: Adviser, catalog: Catalog, run: Run): Promise<Record<string, number>> {
  const { indexes } = catalog;
  const pending = catalog.pending("reflect", dayOf(run.now));
  const counts = { reflected: 0, proposed: 0 };
  for (const scopeKey of pending.items) {
    const scope = scopeOf(scopeKey);
    if (!isWithin(scope, run.scope) || isKeptFromModel(indexes.settings, scope.project)) continue;
    const material = materialOf(catalog, scopeKey);
    const id = materialId(scopeKey, material);
    if (material.length > 0 && !hasHistory(indexes.metadata, id)) {
      const proposals = await reflect(adviser, scopeKey, material);
      if (!proposals) continue;
      await transact(indexes, { actor: "promote", run: run.id, now: run.now }, async (tx) => {
        const { reflected, proposed } = await keepProposals(tx, proposals, run);
        counts.reflected += reflected;
        counts.proposed += proposed;
        await tx.record([{ event: "reflect", note: id, scope }]);
      });
    }
    pending.finish(scopeKey);
  }
  return counts;
}
