import { existsSync } from "node:fs";
import type { Change } from "../../archive/editor.js";
import { isLive } from "../../indexers/liveness.js";
import { isUnedited } from "../../indexers/metadata/edited.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { isPinned, readNote, textOf } from "../../notes/note.js";
import { type Run, runId } from "../../notes/run.js";
import { isWithin, type ScopeKey, scopeKeyOf } from "../../notes/scope.js";
import { transact } from "../../store/transaction.js";
import type { Catalog } from "../catalog/catalog.js";
import { withdrawUnsureMarks } from "../facts/marks.js";
import { type Candidate, gatherCandidates } from "./candidates.js";
import { scoreOf } from "./signals.js";
import { readSpeech } from "./speech.js";

/** Reasons which show that a person or a model, and not the patterns alone, chose a note. */
const CHOSEN = /^(?:accepted in review|the model drew)/;
const JUDGED = /^the model judged/;

/**
 * Format 1 promoted by looser patterns. This removes the notes that they made and today's would not, unless a person has
 * touched them, and lifts the marks of "outdated" that no longer hold. It is a run of its own, which `undo` reverses.
 */
export async function withdrawLooseNotes(catalog: Catalog, job: Run): Promise<Record<string, number>> {
  const { db, indexes } = catalog;
  if (db.state("upgraded") || job.scope) return {};
  const run = { ...job, id: runId("upgrade") };
  const notes = formatOneNotes(catalog).filter((note) => isWithin(note.scope, run.scope));
  const candidates = new Map<ScopeKey, Candidate[]>();
  const changes: Change[] = [];
  for (const note of notes) {
    const scopeKey = scopeKeyOf(note.scope);
    if (!candidates.has(scopeKey)) candidates.set(scopeKey, gatherCandidates(catalog, scopeKey));
    if (await wouldBePromoted(catalog, note, candidates.get(scopeKey) ?? [])) continue;
    run.explain(`withdrawn ${note.file}: it would not be promoted now`);
    const reason = "it would not be promoted now";
    changes.push({ path: note.path, before: note.sha, content: null, note: note.key, scope: note.scope, reason });
  }
  const unmarked = await withdrawUnsureMarks(catalog, run);
  if (!run.dryRun) {
    await transact(indexes, { actor: "promote", run: run.id, now: run.now }, (tx) => tx.tryWrite(changes));
    // A digest that is yet to be written again may show that a rule was never the person's.
    if (!notes.some((note) => awaitsNewDigest(catalog, note))) db.setState("upgraded", true);
  }
  const count = changes.length + unmarked;
  return count > 0 ? { [`notes and marks withdrawn by ${run.id}`]: count } : {};
}

function formatOneNotes({ indexes: { metadata } }: Catalog): NoteRecord[] {
  return metadata.events({ event: "promote" }).flatMap(({ note: key = "", version, reasons }) => {
    const note = version === undefined ? metadata.byKey(key) : undefined;
    if (!note || !isLive(note) || isPinned(note) || note.standing.up > 0 || !isUnedited(metadata, note)) return [];
    const wasChosen = reasons.some((reason) => CHOSEN.test(reason) || (JUDGED.test(reason) && note.kind !== "fix"));
    return wasChosen ? [] : note;
  });
}

async function wouldBePromoted(catalog: Catalog, note: NoteRecord, candidates: readonly Candidate[]): Promise<boolean> {
  const { metadata, settings } = catalog.indexes;
  const isStrong = ({ signals }: Pick<Candidate, "signals">): boolean => scoreOf(signals) >= settings.promote.minScore;
  const sources = metadata.targets(note.row, "promoted_from");
  if (sources.length > 0 && sources.length === note.promotedFrom.length) {
    return candidates.some((candidate) => candidate.formerIds.includes(note.key) && isStrong(candidate));
  }
  // Its sessions are gone, so its own quotations and its count of sessions must do.
  const quotes = [...(await readNote(note.path)).body.matchAll(/^> (.+) \(\[/gm)].map(([, quote = ""]) => quote);
  const recurs = Number(textOf(note.fields.sessions)) > 1 ? (["recurs"] as const) : [];
  const readings = quotes.flatMap((quote) => readSpeech(quote));
  return readings.some(({ signals }) => isStrong({ signals: [...signals, ...recurs] }));
}

function awaitsNewDigest({ indexes: { metadata } }: Catalog, note: NoteRecord): boolean {
  return metadata
    .targets(note.row, "promoted_from")
    .some(({ fields }) => !("format" in fields) && existsSync(textOf(fields.transcript) ?? ""));
}
