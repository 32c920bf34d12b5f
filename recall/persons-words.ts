import { termsOf } from "../indexers/fulltext/terms.js";
import { isDigest } from "./advice/lines.js";
import { passageOf } from "./candidate.js";
import { type Paragraph, paragraphsOf } from "./paragraphs.js";
import type { Ranking } from "./rank.js";
import { USER_LABEL } from "./remarks.js";
import { keywordWeight, snippetOf } from "./snippet.js";

const MAX_LINES = 200;
const SAID_CHARS = 320;
/** What a line gains if it has every pair of neighbouring words in the question, small words included. */
const WORDING_GAIN = 1;
/** What is left of a line, for each better line that has its numbers. */
const REPEATED_VALUE = 0.5;

/** What the person said in the ranking's sessions, cut to the sentences that bear on a question of fact. */
export function personsWords({ passages, keywords }: Ranking, question: string): Paragraph[] {
  const lines = passages
    .filter(({ candidate }) => isDigest(candidate.note))
    .flatMap((ranked) =>
      paragraphsOf(passageOf(ranked)).flatMap((line) => (USER_LABEL.test(line.text) ? { ranked, line } : [])),
    );
  const asked = [...pairsIn(question)];
  const weighed = lines.slice(0, MAX_LINES).map(({ ranked, line }) => {
    const whole = { ...line, text: line.text.replace(USER_LABEL, ""), headings: [] };
    const { text } = snippetOf(whole, keywords, SAID_CHARS);
    const pairs = pairsIn(text);
    const wording = asked.filter((pair) => pairs.has(pair)).length / (asked.length || 1);
    const weight = keywordWeight(text, keywords) * (1 + WORDING_GAIN * wording);
    return { ranked, excerpt: { line: line.line, text: `- User: ${text}` }, weight };
  });
  const top = passages[0]?.score ?? 0;
  const bestWeight = Math.max(...weighed.map(({ weight }) => weight)) || 1;
  const bestScore = weighed[0]?.ranked.score || 1;
  const said = weighed.map(({ ranked, excerpt, weight }) => ({
    ranked,
    excerpt,
    worth: (top * (weight / bestWeight + ranked.score / bestScore)) / 2,
  }));
  return withRepeatsLowered(said.sort((a, b) => b.worth - a.worth));
}

function pairsIn(text: string): Set<string> {
  const { words } = termsOf(text);
  return new Set(words.slice(1).map((word, nth) => `${words[nth]} ${word}`));
}

/** A value that was said often would fill the context, and leave out the one line that changes it. */
function withRepeatsLowered(bestFirst: readonly Paragraph[]): Paragraph[] {
  const timesStated = new Map<string, number>();
  return bestFirst.map((said) => {
    const numbers = [...new Set(said.excerpt.text.match(/\b\d+(?:[.,:-]\d+)*\b/g))];
    const repeats = numbers.length > 0 ? Math.min(...numbers.map((number) => timesStated.get(number) ?? 0)) : 0;
    for (const number of numbers) timesStated.set(number, (timesStated.get(number) ?? 0) + 1);
    return { ...said, worth: said.worth * REPEATED_VALUE ** repeats };
  });
}
