import { oneLine } from "../../notes/text.js";
import { areOpposed, gistOf } from "../language/gist.js";
import { takeValues } from "../language/values.js";
import { asSentence, lacking, stemsOf } from "../language/words.js";
import type { Candidate } from "../promote/candidates.js";
import { doubtsOf } from "../promote/speech.js";
import type { Adviser } from "./adviser.js";
import { isFaithful } from "./grounding.js";
import { questionAbout } from "./question.js";

/** A statement that is already kept, under its note's identity. */
export interface Kept {
  key: string;
  text: string;
}

export interface Judgement {
  /** The candidate, reworded and scored again. It is unchanged when the reply was not true to the evidence. */
  candidate: Candidate;
  lasts?: boolean;
  /** The identity of the note that it paraphrases. */
  same?: string;
}

const MAX_SIMILAR = 3;

/** Asks the model about one candidate. Undefined if it did not answer. */
export async function judge(
  adviser: Adviser,
  candidate: Candidate,
  kept: readonly Kept[],
): Promise<Judgement | undefined> {
  const { statement, best } = candidate;
  const similar = mostSimilar(statement, kept);
  const notes = similar.map(({ text }, place) => `${place + 1}. ${text}`);
  const reply = await adviser.ask(
    questionAbout({ statement, saidJustBefore: best.before, evidence: best.quote, kept: notes }),
  );
  if (!reply) return undefined;
  const reworded = asSentence(oneLine(reply.statement));
  if (!isFaithful(reworded, statement, `${best.before ?? ""} ${best.quote}`)) return { candidate };

  const same = similar[reply.sameAs - 1];
  if (same && mayParaphrase(reworded, same.text)) return { candidate, lasts: true, same: same.key };
  if (!reply.lasts) return { candidate, lasts: false };
  // The person's own words are better than any rewording, unless they do not stand alone.
  const needsRewording =
    candidate.signals.includes("dangling") || best.kind === "correction" || stemsOf(statement).length < 4;
  const worded = needsRewording ? reworded : statement;
  const signals = candidate.signals.filter((signal) => signal !== "dangling" || doubtsOf(worded).includes(signal));
  return { candidate: { ...candidate, statement: worded, signals: [...signals, "modelKeeps"] }, lasts: true };
}

function mostSimilar(statement: string, kept: readonly Kept[]): Kept[] {
  const terms = stemsOf(statement);
  const scored = kept.map((note) => ({ note, shared: terms.length - lacking(terms, stemsOf(note.text)).length }));
  const sharing = scored.filter(({ shared }) => shared > 0).sort((a, b) => b.shared - a.shared);
  return sharing.slice(0, MAX_SIMILAR).map(({ note }) => note);
}

/** Whatever the model says, opposites and different values are not paraphrases. */
function mayParaphrase(one: string, other: string): boolean {
  const [mine, theirs] = [one, other].map((text) => Object.values(takeValues(text).values).flat().sort().join());
  return mine === theirs && !areOpposed(gistOf(one), gistOf(other));
}
