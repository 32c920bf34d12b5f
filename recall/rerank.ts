import type { Indexes } from "../indexers/indexes.js";
import { embeddedText } from "../indexers/semantic/backlog.js";
import { openReranker, type Reranker } from "../models/reranker.js";
import { StillroomError } from "../notes/errors.js";
import type { Settings } from "../notes/settings/load.js";
import { passageOf } from "./candidate.js";
import type { Ranked } from "./signals.js";

const PASSAGES_RERANKED = 12;
/** The reranker's share of a score. Added to the other signals it helps; alone it does worse than they do. */
const SHARE = 0.15;

const rerankers = new Map<string, Promise<Reranker | undefined>>();

/** Lets the configured cross-encoder, if any, add to the scores of the first passages. */
export async function rerank(
  { settings }: Indexes,
  query: string,
  passages: Ranked[],
  degraded: Set<string>,
): Promise<Ranked[]> {
  if (!settings.reranker.model) return passages;
  try {
    const texts = passages
      .slice(0, PASSAGES_RERANKED)
      .map((ranked) => embeddedText(ranked.candidate.note, passageOf(ranked)));
    const verdicts = (await (await rerankerFor(settings))?.score(query, texts)) ?? [];
    return passages.map((ranked, nth) => {
      const reranked = SHARE * (verdicts[nth] ?? 0);
      return { ...ranked, reranked, score: ranked.score * (1 - SHARE) + reranked };
    });
  } catch (error) {
    if (!(error instanceof StillroomError)) throw error;
    degraded.add(`Hits were not reranked. ${error.message}`);
    return passages;
  }
}

function rerankerFor(settings: Settings): Promise<Reranker | undefined> {
  const key = JSON.stringify([settings.reranker, settings.paths.models]);
  const reranker = rerankers.get(key) ?? openReranker(settings);
  rerankers.set(key, reranker);
  reranker.catch(() => setTimeout(() => rerankers.delete(key), 60_000).unref());
  return reranker;
}
