import { passageOf } from "./candidate.js";
import type { Ranked, Ranking } from "./rank.js";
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
/** Past this length a paragraph is worth a little less, for the room that it takes. */
const SHORT_CHARS = 200;
/** In a digest, what the agent said is second-hand beside what the person said. */
const AGENT_WORTH = 0.7;

/** A passage's paragraphs compete apart, so that the line that answers does not bring its small talk along. */
export function paragraphsByWorth(passages: readonly Ranked[], { keywords }: Ranking): Paragraph[] {
  const paragraphs = passages.flatMap((ranked) => {
    const excerpts = paragraphsOf(passageOf(ranked));
    const weights = excerpts.map(({ text }) => keywordWeight(text, keywords));
    const best = Math.max(...weights);
    return excerpts.map((excerpt, nth) => {
      const { text } = excerpt;
      const loss = /^(?:#.*\s+)*[-*+] /.test(text) ? OFF_TOPIC_LOSS.item : OFF_TOPIC_LOSS.prose;
      const onTopic = best > 0 ? 1 - loss * (1 - (weights[nth] ?? 0) / best) : 1;
      const brevity = Math.min(1, SHORT_CHARS / text.length) ** 0.1;
      return { ranked, excerpt, worth: ranked.score * onTopic * brevity * (/^- Agent:/m.test(text) ? AGENT_WORTH : 1) };
    });
  });
  return paragraphs.sort((a, b) => b.worth - a.worth);
}

/** Paragraphs and list items. A heading stays with what follows it, and code with what introduces it. */
function paragraphsOf({ line, text }: Excerpt): Excerpt[] {
  const excerpts: Excerpt[] = [];
  let [isOpen, inCode] = [false, false];
  for (const [nth, row] of text.split("\n").entries()) {
    const last = excerpts.at(-1);
    const isFence = /^\s*(?:```|~~~)/.test(row);
    const isHeld = inCode || isFence || /^\s|^$/.test(row) || /(?:^|\n)#[^\n]*\s*$|:\**\s*$/.test(last?.text ?? "");
    if (last && (isHeld || (isOpen && !/^(?:[-*+]|\d+\.) /.test(row)))) last.text += `\n${row}`;
    else excerpts.push({ line: line + nth, text: row });
    if (isFence) inCode = !inCode;
    isOpen = row.trim() !== "";
  }
  return excerpts;
}
