import { shorten } from "../../notes/text.js";
import { promptLines } from "../../promoters/digest/prompt.js";
import { ownWords } from "../../promoters/transcripts/injected.js";
import { EVERYDAY_ROOTS, rootsOf } from "../../recall/vocabulary.js";

/** Embedding takes longer with every word, and a request's subject shows early. */
const QUERY_CHARS = 600;
const READ_CHARS = 20_000;
/** One word that is not everyday is mostly an answer to the agent: "postgres", "the blue one". */
const LEAST_SUBJECT_WORDS = 2;

/** Words by which people steer the agent from one step to the next. They name no subject. */
const STEERING_ROOTS = rootsOf(
  `yeah yep yup nope sure fine good great nice cool perfect thanks thank sorry right alright well done continue proceed
  resume ahead next again already still think guess seem sound let lets going gonna apply patch implement finish both
  option first second third last one two three thing stuff way everything anything something else clear exit undo retry
  merge rebase message description changes rest find potential possible doesn't didn't isn't can't it's that's`,
);

/**
 * What to look up for a prompt, or undefined if memory could not help with it: a program made it, or it only steers the
 * work in hand. This says nothing of whether any note is good enough.
 */
export function queryFor(prompt: string): string | undefined {
  const words = ownWords(prompt.slice(0, READ_CHARS)).replace(/^\/[\w:-]+(?=\s|$)/, "");
  const lines = promptLines(words);
  // What the person typed comes first, so that a long paste cannot push it out.
  const inOrder = [...lines.filter(({ isPasted }) => !isPasted), ...lines.filter(({ isPasted }) => isPasted)];
  const query = shorten(inOrder.map(({ text }) => text).join("\n"), QUERY_CHARS);
  const subjects = [...rootsOf(query)].filter(
    (root) => !EVERYDAY_ROOTS.has(root) && !STEERING_ROOTS.has(root) && !/^\d\d?$/.test(root),
  );
  const isQuestion = /^(?:what|when|where|which|who|why|how)\b/i.test(query);
  return subjects.length >= (isQuestion ? 1 : LEAST_SUBJECT_WORDS) ? query : undefined;
}
