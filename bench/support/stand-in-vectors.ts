import { withIndexes } from "../../indexers/indexes.js";
import { embedBacklog } from "../../indexers/semantic/backlog.js";
import { type Embedder, openEmbedder } from "../../models/embedder.js";
import type { Environment } from "../../notes/paths.js";
import { loadSettings } from "../../notes/settings/load.js";

const REAL_VECTORS = 200;
const NOISE = 0.08;

/**
 * Gives every waiting passage a vector: the first few their own, and the rest one of those with noise added.
 * They cost as much to search as real ones, and are no use for measuring recall.
 */
export async function addStandInVectors(env: Environment): Promise<void> {
  const settings = loadSettings(env);
  const model = await openEmbedder(settings);
  const real: Float32Array[] = [];
  const perturbed = (): Float32Array =>
    (real[Math.floor(Math.random() * real.length)] ?? new Float32Array()).map(
      (value) => value + (Math.random() - 0.5) * NOISE,
    );
  const standIn: Embedder = {
    ...model,
    async embedPassages(texts) {
      if (real.length >= REAL_VECTORS) return texts.map(perturbed);
      const vectors = await model.embedPassages(texts);
      real.push(...vectors);
      return vectors;
    },
  };
  await withIndexes(settings, (indexes) => embedBacklog(indexes.semantic.store, async () => standIn));
  await model.close();
}
