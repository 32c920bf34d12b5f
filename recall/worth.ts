import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import { isLesson, isPromoted } from "../notes/note.js";
import { judgeLines } from "./advice/judge.js";
import { isDigest } from "./advice/lines.js";
import { passageOf } from "./candidate.js";
import { paragraphsOf } from "./paragraphs.js";
import type { Ranked, Ranking } from "./rank.js";
import { ruleOf } from "./rules.js";
import { type Excerpt, keywordWeight } from "./snippet.js";

export interface Paragraph {
  ranked: Ranked;
  excerpt: Excerpt;
  /** Its passage's score, less what it does not share of that. */
  worth: number;
}

/**
 * What a paragraph with none of the query's words loses beside its passage's best. Prose runs on from one paragraph
 * to the next, so it loses little. A list's items each stand alone.
 */
const OFF_TOPIC_LOSS = { prose: 0.25, item: 0.6 };
const MAX_PASSAGES = 200;
/** Past this length a paragraph is worth a little less, for the room that it takes. */
const SHORT_CHARS = 200;
/** A line of a digest or a lesson that is half as likely as the best of them is worth about nine tenths as much. */
const CHANCE_POWER = 0.15;

/** A passage's paragraphs compete apart, so that the line that answers does not bring its small talk along. */
export function paragraphsByWorth(metadata: MetadataIndex, ranking: Ranking): Paragraph[] {
  const isJudged = ({ candidate: { note } }: Ranked): boolean => isDigest(note) || isLesson(note);
  const judged = { ...ranking, passages: ranking.passages.filter(isJudged) };
  const others = ranking.passages.filter((one) => !isJudged(one)).slice(0, MAX_PASSAGES);
  return [...ofSessions(metadata, judged), ...ofDocuments(metadata, others, ranking)].sort((a, b) => b.worth - a.worth);
}

/** In a dialogue the best match is often the old question, so its lines are judged one by one. The best takes the best score. */
function ofSessions(metadata: MetadataIndex, ranking: Ranking): Paragraph[] {
  const lines = judgeLines(metadata, ranking);
  const [top, best] = [ranking.passages[0]?.score ?? 0, lines[0]?.chance ?? 1];
  return lines.map(({ ranked, excerpt, chance }) => ({
    ranked,
    excerpt,
    worth: top * (chance / best) ** CHANCE_POWER,
  }));
}

function ofDocuments(metadata: MetadataIndex, passages: readonly Ranked[], { keywords }: Ranking): Paragraph[] {
  return passages.flatMap((ranked) => {
    const { note } = ranked.candidate;
    const excerpts = isPromoted(note) ? [ruleOf(metadata, note) ?? []].flat() : paragraphsOf(passageOf(ranked));
    const weights = excerpts.map(({ text }) => keywordWeight(text, keywords));
    const best = Math.max(...weights);
    return excerpts.map((excerpt, nth) => {
      const { text } = excerpt;
      const loss = /^(?:#.*\s+)*[-*+] /.test(text) ? OFF_TOPIC_LOSS.item : OFF_TOPIC_LOSS.prose;
      const onTopic = best > 0 ? 1 - loss * (1 - (weights[nth] ?? 0) / best) : 1;
      const brevity = Math.min(1, SHORT_CHARS / text.length) ** 0.1;
      return { ranked, excerpt, worth: ranked.score * onTopic * brevity };
    });
  });
}
