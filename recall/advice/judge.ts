import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { Ranking } from "../rank.js";
import { type Features, featuresFor } from "./features.js";
import { candidateLines, type Line } from "./lines.js";
import { WEIGHTS, type Weights } from "./weights.js";

export interface Judged extends Line {
  features: Features;
  /** A line of a session that a model has drawn its lessons from. */
  wasRead: boolean;
  /** How likely the line is to hold what the query is after, where no lesson says it better. */
  chance: number;
}

/** About this share of what a session teaches is in none of the lessons that a model drew from it. */
const LEFT_AFTER_READING = 0.25;

/** Which set of weights judges a line. A paragraph that a person wrote is more like a lesson than like talk. */
export function groupOf({ kind }: Line): keyof Weights {
  return kind === "lesson" || kind === "note" ? "notes" : "dialogue";
}

export function wasReadByModel(metadata: MetadataIndex, note: string): boolean {
  return metadata.events({ note, event: "read", limit: 1 }).length > 0;
}

/** The lines of a ranking's best passages, the likeliest first. */
export function judgeLines(metadata: MetadataIndex, ranking: Ranking): Judged[] {
  const featuresOf = featuresFor(ranking);
  const lines = candidateLines(metadata, ranking.passages);
  const noteOf = ({ ranked }: Line): string => ranked.candidate.note.key;
  const sessions = new Set(lines.filter((line) => groupOf(line) === "dialogue").map(noteOf));
  const read = new Set([...sessions].filter((note) => wasReadByModel(metadata, note)));
  return withChances(lines.map((line) => ({ ...line, features: featuresOf(line), wasRead: read.has(noteOf(line)) })));
}

export function withChances(lines: readonly Omit<Judged, "chance">[], weights: Weights = WEIGHTS): Judged[] {
  const judged = lines.map((line) => ({
    ...line,
    chance: chanceOf(line.features, weights[groupOf(line)]) * (line.wasRead ? LEFT_AFTER_READING : 1),
  }));
  return judged.sort((a, b) => b.chance - a.chance);
}

function chanceOf(features: Features, weights: Partial<Features>): number {
  let sum = 0;
  for (const [name, weight] of Object.entries(weights)) sum += weight * features[name as keyof Features];
  return 1 / (1 + Math.exp(-sum));
}
