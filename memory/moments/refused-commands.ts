// With no model there are no lessons about commands. One kind of failure is certain enough to tell of without one: a
// command that was refused as unknown in several recent sessions, and that worked in another form with nothing changed.
import { facet } from "../../indexers/filter.js";
import { isLive } from "../../indexers/liveness.js";
import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { coreOf } from "../../promoters/digest/commands.js";
import { describeFailure, parseFailure } from "../../promoters/digest/wording.js";
import { wasReadByModel } from "../../recall/advice/judge.js";
import { cachePerNote } from "../../recall/note-cache.js";
import { linesOf } from "../../recall/remarks.js";
import type { Excerpt } from "../../recall/snippet.js";
import type { Offer, Setting } from "./advice.js";

export interface Refusal {
  command: string;
  error: string;
  worked: string;
  excerpt: Excerpt;
}

/** Whatever the code does, such an error comes again. A failed test or build may not. */
const IS_REFUSED =
  /command not found|(?:unknown|unrecogni[sz]ed|no such|invalid) (?:sub)?(?:command|option|flag|argument)|unexpected argument|missing script/i;
/** A tool may have learnt the command since, so older sessions do not count. */
const RECENT_SESSIONS = 30;
const LEAST_SESSIONS = 2;

const cachedRefusals = cachePerNote(refusalsIn, { maxSize: 5000, sizeCalculation: ({ length }) => length + 1 });

/** The latest telling of a refusal that `applies`, if several recent sessions of the project met it. */
export function recurringRefusal(
  { indexes: { metadata }, filter, sessionId }: Setting,
  applies: (refusal: Refusal) => boolean,
): (Offer & { trigger: string }) | undefined {
  if (!filter.project) return undefined;
  const refusalsOf = cachedRefusals(metadata);
  const digests = [filter.where ?? [], facet("project", filter.project), facet("field", "session_id")].flat();
  const recent = metadata.list({ ...filter, where: { all: digests } }, { limit: RECENT_SESSIONS });
  // A session that a model has read speaks through its lessons, which the person may have forgotten or corrected.
  const counts = (note: NoteRecord): boolean =>
    isLive(note) && note.fields.session_id !== sessionId && !wasReadByModel(metadata, note.key);
  const met = recent.flatMap((note) => {
    const refusal = refusalsOf(note.row)?.find(applies);
    return refusal && counts(note) ? { note, refusal } : [];
  });
  const [latest] = met;
  const sessions = met.filter(({ refusal }) => refusal.error === latest?.refusal.error).length;
  if (!latest || sessions < LEAST_SESSIONS) return undefined;
  const { note, refusal } = latest;
  const wording = `In ${sessions} recent sessions, ${describeFailure({ ...refusal, edited: [], ran: [] })}`;
  const why = "the command was refused before";
  return { note, excerpt: refusal.excerpt, isWhole: false, wording, why, trigger: refusal.error };
}

function refusalsIn(metadata: MetadataIndex, note: NoteRecord): Refusal[] {
  return linesOf(metadata, note).flatMap((excerpt) => {
    const failure = excerpt.text.startsWith("- `") ? parseFailure(excerpt.text) : undefined;
    if (!failure?.worked || failure.edited.length + failure.ran.length > 0 || !IS_REFUSED.test(failure.error))
      return [];
    const [command, worked] = [coreOf(failure.command), coreOf(failure.worked)];
    return command === worked ? [] : { command, error: failure.error, worked, excerpt };
  });
}
