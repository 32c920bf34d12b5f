import { termsOf } from "../../indexers/fulltext/terms.js";
import { collectionOf } from "../../notes/collections.js";
import { StillroomError } from "../../notes/errors.js";
import { LIMITS } from "../../notes/limits.js";
import { withoutMuted } from "../../notes/muting.js";
import type { Passage } from "../../notes/passages.js";
import type { Settings } from "../../notes/settings/load.js";
import { shorten } from "../../notes/text.js";
import { type DepartedNote, withDeparted } from "./departed.js";

export interface ArchivedHit {
  /** Where the note lay, and where `bringBack` puts it. */
  path: string;
  /** `collection/path`. */
  file: string;
  collection: string;
  title: string;
  line: number;
  text: string;
  /** From 0 to 1, where the best hit has 1. */
  score: number;
  state: "expired" | "deleted";
  sha: string;
}

/**
 * Finds, by keyword, notes that expired or were deleted. `allows` filters before the limit, as for a token's scope.
 * `mutedIn` gives the fingerprints of a note's lines that must neither match nor be shown.
 */
export async function searchArchived(
  settings: Settings,
  query: string,
  limit = 10,
  allows: (note: DepartedNote) => boolean = () => true,
  mutedIn: (note: DepartedNote) => readonly string[] = () => [],
): Promise<{ hits: ArchivedHit[]; degraded: string[] }> {
  if (query.length > LIMITS.queryChars) {
    throw new StillroomError("too_large", `The query is longer than ${LIMITS.queryChars} characters.`);
  }
  const terms = [...new Set(termsOf(query).words)];
  return withDeparted(settings, (index) => {
    const hits: ArchivedHit[] = [];
    let best: number | undefined;
    for (const { note, passages, score } of index.find(terms)) {
      if (hits.length >= limit) break;
      if (!allows(note)) continue;
      const muted = mutedIn(note);
      const shown = passages.map((passage) => ({ ...passage, text: withoutMuted(passage.text, muted) }));
      const { weight, ...excerpt } = bestLine(shown, new Set(terms));
      if (muted.length > 0 && weight <= 0) continue;
      best ??= score;
      const { path, file, title, sha } = note;
      const state = note.expiredPath ? "expired" : "deleted";
      hits.push({ path, file, collection: collectionOf(file), title, ...excerpt, score: score / best, state, sha });
    }
    return { hits, degraded: index.degraded };
  });
}

/** The line that holds the most of the terms, a long one counting for more than a short one. */
function bestLine(
  passages: readonly Passage[],
  terms: ReadonlySet<string>,
): { line: number; text: string; weight: number } {
  let best = { line: 1, text: "", weight: -1 };
  for (const passage of passages) {
    for (const [offset, text] of passage.text.split("\n").entries()) {
      const weight = [...new Set(termsOf(text).words)].filter((word) => terms.has(word)).join("").length;
      if (weight > best.weight) best = { line: passage.line + offset, text, weight };
    }
  }
  return { ...best, text: shorten(best.text.trim(), 500) };
}
