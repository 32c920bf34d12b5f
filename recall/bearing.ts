import type { Remark, RemarksByRoot } from "./remarks.js";
import { EVERYDAY_ROOTS, FRAMING_ROOTS, hasChangeWord } from "./vocabulary.js";

export interface Bearing {
  remark: Remark;
  strength: number;
  /** It has a word of change, or a rival number. */
  soundsLikeChange: boolean;
}

/** One uncommon word is enough to join a short rule and a short remark. A long one of either needs more. */
const LEAST_STRENGTH = 0.26;
const EVERYDAY_WEIGHT = 0.4;
/** What a remark gains by a word of change or a rival number, and what is left of a question, a long message or a mere mention. */
const FACTORS = { change: 1.7, rival: 1.7, question: 0.5, long: 0.75, mention: 0.4 };
/** People change their minds in a few words. With no sign of a change, a longer message only mentions the subject. */
const TERSE_CHARS = 100;
/** Past this many words, a sentence is ever more likely to share some with a claim by chance. */
const SHORT_REMARK = 6;
/** With this many remarks that share any word with a claim, the best is more likely to be chance too. */
const CROWD = 60;
/** A question, a request that is put as one, or the words that bring in a paste. */
const ASKS = /[?？:]\s*$|^\W*(?:can|could|would) you\b/i;

/**
 * The remarks that are on a claim's subject and say something more. Words are only counted, never parsed, so the
 * result says that a remark is worth reading, and nothing of what it means.
 */
export function bearingOn(claim: ReadonlySet<string>, notes: readonly RemarksByRoot[]): Bearing[] {
  const shared = new Map<Remark, number>();
  let claimWeight = 0;
  for (const root of claim) {
    const remarks: Remark[] = [];
    for (const byRoot of notes) for (const remark of byRoot.get(root) ?? []) remarks.push(remark);
    const most = EVERYDAY_ROOTS.has(root) || isNumber(root) ? EVERYDAY_WEIGHT : 1;
    // The more often this person uses a word, the less it says that two remarks have one subject.
    const weight = Math.min(most, remarks.length ** -0.25);
    for (const remark of remarks) shared.set(remark, (shared.get(remark) ?? 0) + weight);
    claimWeight += most;
  }
  const chance = Math.sqrt(Math.max(2, claimWeight) * (1 + shared.size / CROWD));
  return [...shared].flatMap(([remark, weight]) => {
    const { size } = remark.roots;
    const overlap = weight / chance / size ** 0.25 / Math.sqrt(Math.max(1, size / SHORT_REMARK));
    // Most remarks fall short whatever their wording, and are not read again.
    if (overlap * FACTORS.change * FACTORS.rival < LEAST_STRENGTH) return [];
    if (![...remark.roots].some((root) => claim.has(root) && !FRAMING_ROOTS.has(root))) return [];
    const { factor, soundsLikeChange } = weighWording(remark, claim);
    const strength = overlap * factor;
    return strength >= LEAST_STRENGTH ? { remark, strength, soundsLikeChange } : [];
  });
}

/** What the remark's wording makes of its overlap. The factor is 0 if it only repeats the claim. */
function weighWording(
  { roots, sentence, messageChars }: Remark,
  claim: ReadonlySet<string>,
): { factor: number; soundsLikeChange: boolean } {
  const added = [...roots].filter((root) => !claim.has(root));
  const isChange = hasChangeWord(sentence);
  if (added.length === 0 && !isChange) return { factor: 0, soundsLikeChange: false };
  const isRival = added.some(isNumber) && [...claim].some((root) => isNumber(root) && !roots.has(root));
  const soundsLikeChange = isChange || isRival;
  let factor = 1;
  if (isChange) factor *= FACTORS.change;
  if (isRival) factor *= FACTORS.rival;
  if (messageChars > TERSE_CHARS) factor *= soundsLikeChange ? FACTORS.long : FACTORS.mention;
  if (ASKS.test(sentence)) factor *= FACTORS.question;
  return { factor, soundsLikeChange };
}

function isNumber(root: string): boolean {
  return /^\d/.test(root);
}
