import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { Ranking } from "../rank.js";
import { type Features, featuresFor } from "./features.js";
import { candidateLines, type Line } from "./lines.js";
import { WEIGHTS, type Weights } from "./weights.js";

export interface Judged extends Line {
  features: Features;
  /** How likely the line is to hold what the query is after. */
  chance: number;
}

/** Which set of weights judges a line. A paragraph that a person wrote is more like a lesson than like talk. */
export function groupOf({ kind }: Line): keyof Weights {
  return kind === "lesson" || kind === "note" ? "notes" : "dialogue";
}

/** The lines of a ranking's best passages, the likeliest first. */
export function judgeLines(metadata: MetadataIndex, ranking: Ranking): Judged[] {
  const featuresOf = featuresFor(metadata, ranking);
  return withChances(
    candidateLines(metadata, ranking.passages).map((line) => ({ ...line, features: featuresOf(line) })),
  );
}

export function withChances(lines: readonly Omit<Judged, "chance">[], weights: Weights = WEIGHTS): Judged[] {
  const judged = lines.map((line) => ({ ...line, chance: chanceOf(line.features, weights[groupOf(line)]) }));
  return judged.sort((a, b) => b.chance - a.chance);
}

function chanceOf(features: Features, weights: Partial<Features>): number {
  let sum = 0;
  for (const [name, weight] of Object.entries(weights)) sum += weight * features[name as keyof Features];
  return 1 / (1 + Math.exp(-sum));
}
