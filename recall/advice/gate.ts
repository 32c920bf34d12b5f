import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import { isLesson } from "../../notes/note.js";
import { RELEVANCE_THRESHOLD } from "../confidence.js";
import type { Ranking } from "../rank.js";
import { groupOf, type Judged, judgeLines } from "./judge.js";
import { GATE, type Gate } from "./weights.js";

/**
 * The weights rest on signals that are relative to the best hit, which may be about something else altogether. So a line
 * must also reach one of these. The fewer notes there are, the less being best means, and the more is asked.
 */
const LEAST = { cosine: 0.3, coverage: 0.35, moreAmongFew: 0.15, manyNotes: 100 };

export function gateOf(line: Judged): keyof Gate {
  return groupOf(line) === "dialogue" && !line.wasRead ? "unreadTalk" : "other";
}

export function isNearEnough({ features }: Judged, { population }: Pick<Ranking, "population">): boolean {
  const more = LEAST.moreAmongFew * Math.max(0, 1 - population / LEAST.manyNotes);
  return features.cosine >= LEAST.cosine + more || features.coverage >= LEAST.coverage + more;
}

/** Whether the line is good enough to be given unasked. */
export function passesGate(line: Judged, ranking: Pick<Ranking, "population">): boolean {
  return isNearEnough(line, ranking) && line.chance >= GATE[gateOf(line)];
}

/**
 * Confidence is fitted to questions. A request for work shares fewer words with the lesson that it needs, so a ranking
 * that holds a lesson good enough to be given unasked counts as relevant.
 */
export function withLessonsCounted(metadata: MetadataIndex, ranking: Ranking): Ranking {
  if (ranking.confidence >= RELEVANCE_THRESHOLD) return ranking;
  const passages = ranking.passages.filter(({ candidate }) => isLesson(candidate.note));
  const isRelevant = judgeLines(metadata, { ...ranking, passages }).some((line) => passesGate(line, ranking));
  return isRelevant ? { ...ranking, confidence: RELEVANCE_THRESHOLD } : ranking;
}
