import { termsOf } from "../../indexers/fulltext/terms.js";
import type { Ranking } from "../rank.js";
import { SPEAKER_LABEL } from "../remarks.js";
import type { Line } from "./lines.js";

/** What is measured of one line, for one query. Counts are taken as logarithms. */
export interface Features {
  /** Always 1. */
  bias: number;
  /** Of the query with the line's passage. */
  cosine: number;
  /** How much of the query the line holds, rare words counting for more: as a share, and as an amount. */
  coverage: number;
  held: number;
  /** The ranking's own signals of these names, which are relative to the best hit. */
  meaning: number;
  noteMeaning: number;
  note: number;
  /** How well the request that it answers matches. */
  request: number;
  /** Counts of words that give a cause or a limit, and of list items. */
  explains: number;
  items: number;
  length: number;
}

const EXPLAINS =
  /\b(?:because|cause[sd]?|reason|why|so|since|means|problem|issue|bug|fails?|silently|actually|instead|only|never|always|must|needs?|requires?|should|not|no longer|without|unless|but|deliberately|intentional(?:ly)?)\b|n['’]t\b/gi;
const TYPICAL_CHARS = 300;

/** A function that measures any line of this ranking. */
export function featuresFor({ keywords, population }: Ranking): (line: Line) => Features {
  // Smoothed, so that a word still counts as rare in a memory of three notes.
  const rarityOf = (notes: number): number => Math.log(1 + (population + 10) / (Math.max(notes, 1) + 0.5));
  const weighed = keywords.map((keyword) => ({ ...keyword, weight: keyword.emphasis * rarityOf(keyword.notes) }));
  const sumOf = (some: typeof weighed): number => some.reduce((sum, { weight }) => sum + weight, 0);
  const whole = sumOf(weighed.filter(({ isVariant }) => !isVariant)) || 1;

  return ({ ranked: { signals, candidate, cosine }, excerpt, kind, request }) => {
    // A lesson is also found by its title and by when it matters.
    const terms = kind === "lesson" ? candidate.terms.body.replaceAll("\n", " ") : termLine(excerpt.text);
    const about = kind === "note" ? `${candidate.terms.name} ${candidate.terms.about}` : "";
    const held = sumOf(weighed.filter(({ phrase }) => terms.includes(` ${phrase} `) || about.includes(` ${phrase} `)));
    const coverage = Math.min(1, held / whole);
    const said = excerpt.text.replace(SPEAKER_LABEL, "");
    const count = (pattern: RegExp): number => Math.log1p(said.match(pattern)?.length ?? 0);
    return {
      bias: 1,
      // No vector yet: the words stand in for it, and modestly, so that a backlog makes nothing look better.
      cosine: cosine ?? 0.1 + 0.45 * coverage,
      coverage,
      held: Math.log1p(held),
      meaning: cosine === undefined ? coverage * signals.passage : signals.meaning,
      noteMeaning: cosine === undefined ? coverage * signals.note : signals.noteMeaning,
      note: signals.note,
      request,
      explains: count(EXPLAINS),
      items: count(/; /g),
      length: Math.log(excerpt.text.length / TYPICAL_CHARS),
    };
  };
}

function termLine(text: string): string {
  const { words, extras } = termsOf(text);
  return ` ${words.join(" ")} ${extras.join(" ")} `;
}
