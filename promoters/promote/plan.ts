import { hasHistory, isRetired } from "../../indexers/liveness.js";
import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { isLesson, listOf } from "../../notes/note.js";
import type { ScopeKey } from "../../notes/scope.js";
import type { Catalog } from "../catalog/catalog.js";
import { gistOf, Repeats } from "../language/gist.js";
import { lessonId } from "../lessons/draft.js";
import { type Candidate, draftOf, gatherCandidates, type Seen } from "./candidates.js";
import { uncountedSessions } from "./changes.js";
import { scoreOf } from "./signals.js";

/** What is to become of a candidate. */
export type Verdict = { candidate: Candidate } & (
  | { fate: "promote" | "review" | "weak" }
  /** It repeats a note. Only sessions that the note has not yet counted strengthen it. */
  | { fate: "strengthen" | "known"; note: NoteRecord }
  /** It was rejected, or its note was forgotten, superseded, undone, expired or deleted. */
  | { fate: "declined" }
);

/** Decides on every candidate of a scope, oldest first, and changes nothing. */
export function planScope(catalog: Catalog, scopeKey: ScopeKey): Verdict[] {
  const { metadata, settings } = catalog.indexes;
  const { minScore, reviewScore } = settings.promote;
  const candidates = gatherCandidates(catalog, scopeKey);
  const notes = new Repeats<NoteRecord>();
  for (const { note, data } of candidates.length > 0 ? catalog.entries(scopeKey, "working") : []) {
    if (data.isBrief) for (const { text } of data.points) notes.add(gistOf(text), note);
  }

  return candidates.map((candidate): Verdict => {
    // In format 1 a model judged single candidates, and its verdicts still hold.
    const judgement = candidate.ids.flatMap((note) => metadata.events({ note, event: "judge" })).at(-1);
    const settled = verdictFromHistory(metadata, candidate, notes.find(candidate.gist), listOf(judgement?.same));
    if (settled) return settled;
    const score = scoreOf(candidate.signals);
    if (score >= minScore && judgement?.lasts !== false) return { candidate, fate: "promote" };
    // A near miss in which a model has found no lesson is not worth a person's time.
    const isOpen = score >= reviewScore && !candidate.occurrences.every((seen) => wasRead(metadata, seen));
    return { candidate, fate: isOpen ? "review" : "weak" };
  });
}

function wasRead(metadata: MetadataIndex, { source, turn }: Seen): boolean {
  return metadata.events({ note: source.key, event: "read" }).some(({ through = 0 }) => through >= Number(turn));
}

/** Undefined if the candidate is new. `paraphrased` names the note that a model took it for. */
function verdictFromHistory(
  metadata: MetadataIndex,
  candidate: Candidate,
  repeated: NoteRecord | undefined,
  paraphrased: string[],
): Verdict | undefined {
  const { occurrences, signals } = candidate;
  const ids = [...candidate.ids, ...candidate.formerIds];
  const note = [...ids, ...paraphrased].map((key) => metadata.byKey(key)).find(Boolean) ?? repeated;
  const isForgotten = occurrences.some(
    ({ source: { standing }, mark }) => standing.forgotten || standing.muted.includes(mark),
  );
  if (!note) {
    const isGone = isForgotten || paraphrased.length > 0 || ids.some((id) => hasHistory(metadata, id));
    return isGone ? { candidate, fate: "declined" } : verdictFromLessons(metadata, candidate);
  }
  if (isRetired(note)) return { candidate, fate: "declined" };
  const mayStrengthen = !isForgotten && !signals.includes("template");
  const isStronger = mayStrengthen && uncountedSessions(metadata, note, draftOf(candidate)).length > 0;
  return { candidate, fate: isStronger ? "strengthen" : "known", note };
}

/** A model may have made a lesson of the very line, in its own words, or counted that line towards one. */
function verdictFromLessons(metadata: MetadataIndex, candidate: Candidate): Verdict | undefined {
  for (const { source, mark, session, turn } of candidate.occurrences) {
    const cites = ({ key }: NoteRecord): boolean =>
      metadata.events({ note: key }).some(({ lines }) => lines?.includes(mark));
    const lessons = metadata.referrers(source.row, "promoted_from").filter(isLesson);
    const note = lessons.find(cites);
    if (note) return isRetired(note) ? { candidate, fate: "declined" } : { candidate, fate: "known", note };
    const first = lessonId(session, Number(turn));
    if (hasHistory(metadata, first) && !metadata.byKey(first)) return { candidate, fate: "declined" };
  }
  return undefined;
}
