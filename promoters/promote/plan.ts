import { hasHistory, isRetired } from "../../indexers/liveness.js";
import type { MetadataIndex } from "../../indexers/metadata/metadata-index.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { listOf } from "../../notes/note.js";
import type { ScopeKey } from "../../notes/scope.js";
import type { Catalog } from "../catalog/catalog.js";
import { assertionsOf } from "../facts/assertions.js";
import { Beliefs } from "../facts/beliefs.js";
import { heldOn } from "../facts/compare.js";
import { gistOf, Repeats } from "../language/gist.js";
import { type Candidate, gatherCandidates, sessionsOf, timeOf } from "./candidates.js";
import { isPromoted } from "./note.js";
import { scoreOf } from "./signals.js";

/** What is to become of a candidate. */
export type Verdict = { candidate: Candidate } & (
  | { fate: "promote" | "review" | "weak"; isJudged: boolean }
  /** It repeats a note. Only sessions that the note has not yet counted strengthen it. */
  | { fate: "strengthen"; note: NoteRecord; sessions: string[] }
  | { fate: "known"; note: NoteRecord }
  /** It was rejected, or its note was forgotten, superseded, undone, expired or deleted. */
  | { fate: "declined" }
);

/** Decides on every candidate of a scope, oldest first, and changes nothing. */
export function planScope(catalog: Catalog, scopeKey: ScopeKey): Verdict[] {
  const { metadata, settings } = catalog.indexes;
  const { minScore, reviewScore } = settings.promote;
  const candidates = gatherCandidates(scopeKey, catalog.entries(scopeKey, "session"));
  const notes = new Repeats<NoteRecord>();
  const beliefs = new Beliefs();
  for (const { note, data } of candidates.length > 0 ? catalog.entries(scopeKey, "working") : []) {
    if (data.isBrief) for (const { text } of data.points) notes.add(gistOf(text), note);
    if (!isRetired(note)) beliefs.add({ ...data, when: heldOn(note) });
  }

  return candidates.map((found): Verdict => {
    const judgement = found.ids.flatMap((note) => metadata.events({ note, event: "judge" })).at(-1);
    const settled = verdictFromHistory(metadata, found, notes.find(found.gist), listOf(judgement?.same));
    if (settled) return settled;
    const when = timeOf(found.occurrences.at(-1) ?? found.best);
    const remark = { when, topic: [], assertions: assertionsOf(found.statement, true) };
    const candidate: Candidate = beliefs.areRevisedBy(remark)
      ? { ...found, signals: [...found.signals, "revises"] }
      : found;
    const score = scoreOf(candidate.signals);
    // The model can hold a candidate back for a person to see, and cannot throw it away.
    const fate = score >= minScore && judgement?.lasts !== false ? "promote" : score >= reviewScore ? "review" : "weak";
    if (fate === "promote") beliefs.add(remark);
    return { candidate, fate, isJudged: judgement !== undefined };
  });
}

/** Undefined if the candidate is new. `paraphrased` names the note that a model took it for. */
function verdictFromHistory(
  metadata: MetadataIndex,
  candidate: Candidate,
  repeated: NoteRecord | undefined,
  paraphrased: string[],
): Verdict | undefined {
  const { ids, occurrences, signals } = candidate;
  const note = [...ids, ...paraphrased].map((key) => metadata.byKey(key)).find(Boolean) ?? repeated;
  const isForgotten = occurrences.some(
    ({ source: { standing }, mark }) => standing.forgotten || standing.muted.includes(mark),
  );
  if (!note) {
    const isGone = isForgotten || paraphrased.length > 0 || ids.some((id) => hasHistory(metadata, id));
    return isGone ? { candidate, fate: "declined" } : undefined;
  }
  if (isRetired(note)) return { candidate, fate: "declined" };
  const counted = new Set(metadata.events({ note: note.key }).flatMap((entry) => listOf(entry.sessions)));
  // Without its journal, as on another machine, a note's own list of sources says what it has counted.
  const fresh =
    counted.size > 0 ? occurrences : occurrences.filter(({ source }) => !note.promotedFrom.includes(source.key));
  const sessions = sessionsOf(fresh).filter((session) => !counted.has(session));
  const isStronger = isPromoted(note) && sessions.length > 0 && !isForgotten && !signals.includes("template");
  return isStronger ? { candidate, fate: "strengthen", note, sessions } : { candidate, fate: "known", note };
}
