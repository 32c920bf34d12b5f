import type { Indexes } from "../indexers/indexes.js";
import type { Ranked } from "./rank.js";

export async function rerank(
  _indexes: Indexes,
  _query: string,
  passages: Ranked[],
  _degraded: Set<string>,
): Promise<Ranked[]> {
  return passages;
}
