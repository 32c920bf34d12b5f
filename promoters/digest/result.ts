import { SURE_SENTENCE_END } from "./lines.js";
import { gist, isNarration } from "./reply.js";
import { isAboutDelivery, isRoutine, subjectShare } from "./routine.js";

/** The words before a colon or a dash, which may be no more than a label: "Summary:", "Done —". */
const LEAD = /^([^`:—;]{1,70}?)(?::| —| -|;) +/;
/** What remains of "Here is a summary of the changes made to `cart.ts`:" is the file. */
const LEAD_TO_FILE = /^([^`:]{1,70}) (?:to|in) (?=`[^`]+`:)/;
/** The agent agrees, or says that it has understood. */
const ASSENT = /^(?:agreed|understood|you['’]re right|good (?:catch|point|call|questions?)|as expected)\b[^`]{0,12}$/i;
const WAITING = /^(?:still )?waiting (?:on|for)\b/i;
/** A failure, a review's "No findings" and a link are news, though they come in the same words as that all is well. */
const NEWS = /(?<!\b(?:0|no|zero) )\bfail|^no\b|\bnot\b|n['’]t\b|https?:|#\d/i;
const ALL_WELL = /\b(?:pass(?:es|ed|ing)?|clean(?:ly)?|green)\b/i;
/** A sentence on checks or commits is a mere receipt if no more than this share of its words name anything. */
const RECEIPT_SHARE = 1 / 3;

/**
 * What a reply says came of the work, in at most `maxChars`. Agents open with the state of the checks and close with an
 * offer, and neither tells one session from another. Empty if the reply holds nothing else.
 */
export function resultIn(lines: readonly string[], maxChars: number): string {
  // A table reads badly on one line, so its rows are used only where the reply has no prose.
  const prose = lines.filter((line) => !line.includes(" | "));
  return gist(tellingSentences(prose), maxChars) || gist(tellingSentences(lines), maxChars);
}

function tellingSentences(lines: readonly string[]): string[] {
  return lines
    .flatMap((line) => line.split(SURE_SENTENCE_END))
    .filter((sentence) => !isStatus(sentence))
    .map(withoutLabels)
    .filter((sentence) => !isStatus(sentence) && !isNarration(sentence) && !/[?？]$/.test(sentence));
}

function withoutLabels(sentence: string): string {
  const lead = [LEAD_TO_FILE, LEAD]
    .map((shape) => shape.exec(sentence))
    .find((found) => found && isStatus(found[1] ?? ""));
  // In "Fixed: the total" and "Failed: the build" the label is the verb.
  if (!lead || /^(?:\w+ ){0,1}(?:fixed|added|failed|opened|updated)$/i.test(lead[1] ?? "")) return sentence;
  return withoutLabels(
    sentence.slice(lead[0].length).replace(/^\p{Ll}(?=\p{Ll}*\s)/u, (letter) => letter.toUpperCase()),
  );
}

function isStatus(sentence: string): boolean {
  if (ASSENT.test(sentence) || WAITING.test(sentence)) return true;
  if (NEWS.test(sentence)) return false;
  const isReceipt = ALL_WELL.test(sentence) || isAboutDelivery(sentence);
  return isRoutine(sentence) || (isReceipt && subjectShare(sentence.replace(/ \([^()]*\)/g, "")) <= RECEIPT_SHARE);
}
