import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import { isLesson, isPromoted } from "../notes/note.js";
import { type Judged, judgeLines } from "./advice/judge.js";
import { isDigest } from "./advice/lines.js";
import { passageOf } from "./candidate.js";
import { type Paragraph, paragraphsOf } from "./paragraphs.js";
import { personsWords } from "./persons-words.js";
import type { Ranked, Ranking } from "./rank.js";
import { SPEAKER_LABEL, USER_LABEL } from "./remarks.js";
import { ruleOf } from "./rules.js";
import { keywordWeight } from "./snippet.js";
import { isMostlyIn, rootsOf } from "./vocabulary.js";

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
const LISTING_SHARE = 0.3;
/** Few contexts have room for more lines. */
const RETELLINGS_DEPTH = 60;
/** A question after a value, a date or a name, which the person's own words may answer. */
const ASKS_FOR_FACT = /^\W*(?:what|when|where|which|who|how (?:many|much|long|often|old|far))\b/i;
/** An agent that only talks has its facts from the person, and one that works on files finds them out. */
const SECOND_HAND = 0.45;

/** A passage's paragraphs compete apart, so that the line that answers does not bring its small talk along. */
export function paragraphsByWorth(metadata: MetadataIndex, ranking: Ranking, query: string): Paragraph[] {
  const isJudged = ({ candidate: { note } }: Ranked): boolean => isDigest(note) || isLesson(note);
  const judged = { ...ranking, passages: ranking.passages.filter(isJudged) };
  const others = ranking.passages.filter((one) => !isJudged(one)).slice(0, MAX_PASSAGES);
  return [...ofSessions(metadata, judged, query), ...ofDocuments(metadata, others, ranking)].sort(
    (a, b) => b.worth - a.worth,
  );
}

/** In a dialogue the best match is often the old question, so its lines are judged one by one. The best takes the best score. */
function ofSessions(metadata: MetadataIndex, ranking: Ranking, query: string): Paragraph[] {
  const lines = withoutRetellings(judgeLines(metadata, ranking)).map((line) => ({
    ...line,
    value: chanceForRoom(line),
  }));
  const [top, best] = [ranking.passages[0]?.score ?? 0, Math.max(...lines.map(({ value }) => value))];
  const judged = lines.map(({ ranked, excerpt, value }) => ({
    ranked,
    excerpt,
    worth: top * (value / best) ** CHANCE_POWER,
  }));
  if (!ASKS_FOR_FACT.test(query)) return judged;
  const share = lines.some(({ ranked }) => changedFiles(ranked)) ? 1 : SECOND_HAND;
  const lowered = judged
    .filter(({ excerpt }) => !USER_LABEL.test(excerpt.text))
    .map((one) => (isDigest(one.ranked.candidate.note) ? { ...one, worth: one.worth * share } : one));
  return [...personsWords(ranking, query), ...lowered];
}

/**
 * An agent tells a finding as it works and again in its summary, and the hand-over has it once more. The likeliest
 * telling stays. One with a number of its own may be an update, and the person's words are never a retelling.
 */
function withoutRetellings(lines: readonly Judged[]): Judged[] {
  const told: Set<string>[] = [];
  return lines.filter(({ kind, excerpt }, place) => {
    if (place >= RETELLINGS_DEPTH) return true;
    const roots = rootsOf(excerpt.text.replace(SPEAKER_LABEL, ""));
    const numbers = [...roots].filter((root) => /\d/.test(root));
    const isRetold = (other: Set<string>): boolean =>
      isMostlyIn(roots, other) && numbers.every((number) => other.has(number));
    if ((kind === "agent" || kind === "record") && told.some(isRetold)) return false;
    told.push(roots);
    return true;
  });
}

function changedFiles({ candidate }: Ranked): boolean {
  return isDigest(candidate.note) && candidate.passages().some(({ headings }) => headings.includes("Changed"));
}

/** Its chance, for the room that it takes. A pasted log and a list of files hold many of a query's words, and no answer. */
function chanceForRoom({ chance, kind, excerpt }: Judged): number {
  const isListing = kind === "output" || kind === "record";
  return (chance * (isListing ? LISTING_SHARE : 1)) / Math.sqrt(Math.max(SHORT_CHARS, excerpt.text.length));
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
