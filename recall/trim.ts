import { sliceWhole } from "../notes/text.js";
import { gaugeOf } from "./budget.js";

const HOUR_MS = 3_600_000;
const MAX_CHARS_PER_TOKEN = 4;

/** The hits in a new order, each score having decayed exponentially with its note's age. */
export function decayed<Hit extends { score: number; createdAt: string }>(
  hits: readonly Hit[],
  perHour: number,
): Hit[] {
  const hoursSince = (time: string): number => Math.max(0, Date.now() - Date.parse(time)) / HOUR_MS;
  return hits
    .map((hit) => ({ ...hit, score: hit.score * Math.exp(-perHour * hoursSince(hit.createdAt)) }))
    .sort((a, b) => b.score - a.score);
}

/** As much of the start of a text as fits. */
export async function cutToTokens(text: string, maxTokens: number): Promise<string> {
  const gauge = await gaugeOf({ maxTokens });
  let cut = sliceWhole(text, maxTokens * MAX_CHARS_PER_TOKEN);
  for (let share = gauge(cut); share > 1; share = gauge(cut)) cut = sliceWhole(cut, Math.ceil(cut.length / share) - 1);
  return cut;
}

/** The leading hits whose texts fit together. If even the first is too long, it is cut. */
export async function withinTokens<Hit extends { text: string }>(hits: Hit[], maxTokens: number): Promise<Hit[]> {
  const gauge = await gaugeOf({ maxTokens });
  let taken = 0;
  const over = hits.findIndex(({ text }) => {
    taken += gauge(text);
    return taken > 1;
  });
  const [first] = hits;
  if (over === 0 && first) return [{ ...first, text: await cutToTokens(first.text, maxTokens) }];
  return over < 0 ? hits : hits.slice(0, over);
}
