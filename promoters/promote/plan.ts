import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { JournalEntry } from "../../notes/journal.js";
import type { Catalog } from "../catalog/catalog.js";
import { hasHistory, isRetired, type Shelf } from "../catalog/shelf.js";
import { gistOf, Repeats } from "../language/gist.js";
import { type Candidate, gatherCandidates, sessionsOf } from "./candidates.js";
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

/** Decides on every candidate of a shelf, and changes nothing. */
export function planShelf(catalog: Catalog, shelf: Shelf): Verdict[] {
  const { metadata, settings } = catalog.indexes;
  const candidates = gatherCandidates(shelf, catalog.entries(shelf, "session"));
  const notes = new Repeats<NoteRecord>();
  for (const { note, data } of candidates.length > 0 ? catalog.entries(shelf, "working") : []) {
    if (data.isBrief) for (const { text } of data.points) notes.add(gistOf(text), note);
  }

  return candidates.map((candidate): Verdict => {
    const { ids, sightings, signals } = candidate;
    const judgement = ids.flatMap((note) => metadata.events({ note, event: "judge" })).at(-1);
    const keys = typeof judgement?.same === "string" ? [...ids, judgement.same] : ids;
    const note = keys.map((key) => metadata.byKey(key)).find(Boolean) ?? notes.find(candidate.gist);
    const isForgotten = sightings.some(
      ({ source: { standing }, mark }) => standing.forgotten || standing.muted.includes(mark),
    );
    const isGone = keys.length > ids.length || ids.some((id) => hasHistory(metadata, id));
    if (note ? isRetired(note) : isForgotten || isGone) return { candidate, fate: "declined" };
    if (note) {
      const counted = new Set(metadata.events({ note: note.key }).flatMap(sessionsCounted));
      const sessions = sessionsOf(sightings).filter((session) => !counted.has(session));
      const isStronger = isPromoted(note) && sessions.length > 0 && !isForgotten && !signals.includes("template");
      return isStronger ? { candidate, fate: "strengthen", note, sessions } : { candidate, fate: "known", note };
    }
    const score = scoreOf(signals);
    const { minScore, reviewScore } = settings.promote;
    // The model can hold a candidate back for a person to see, and cannot throw it away.
    const fate = score >= minScore && judgement?.lasts !== false ? "promote" : score >= reviewScore ? "review" : "weak";
    return { candidate, fate, isJudged: judgement !== undefined };
  });
}

function sessionsCounted({ sessions }: JournalEntry): string[] {
  return Array.isArray(sessions) ? sessions.map(String) : [];
}
