import { applyChanges, type Cause, type Change } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { appendJournal, type NewEntry } from "../../notes/journal.js";
import { textOf } from "../../notes/note.js";
import type { Settings } from "../../notes/settings/load.js";
import { changeFrontmatter } from "../edit.js";
import { heldOn } from "../facts/compare.js";
import { type Candidate, timeOf } from "./candidates.js";
import { changeFor, type Draft, MAX_SOURCES } from "./note.js";

/** A change to a note, and what the journal says of it once it is made. */
export interface Step {
  change: Change;
  entry: { event: string } & Record<string, unknown>;
}

export async function promotion(settings: Settings, draft: Draft, now: Date, sessions: string[] = []): Promise<Step> {
  const { score, reasons, evidence } = draft;
  const lines = [...new Set(evidence.map(({ mark }) => mark))];
  return {
    change: await changeFor(draft, settings, now),
    entry: { event: "promote", score, reasons, sessions, lines },
  };
}

/** Counts further sessions in the note's frontmatter. Its text may have been edited by hand, and stays as it is. */
export async function strengthening(
  note: NoteRecord,
  { sightings, best }: Candidate,
  sessions: string[],
): Promise<Step> {
  const sources = [...new Set([...note.promotedFrom, ...sightings.map(({ source }) => source.key)])];
  const fields = {
    promoted_from: sources.slice(0, Math.max(MAX_SOURCES, note.promotedFrom.length)),
    sessions: (Number(textOf(note.fields.sessions)) || 1) + sessions.length,
    last_seen: [heldOn(note), timeOf(sightings.at(-1) ?? best)].sort().at(-1),
  };
  const lines = [...new Set(sightings.map(({ mark }) => mark))];
  return {
    change: await changeFrontmatter(note, fields, "said again"),
    entry: { event: "strengthen", sessions, lines },
  };
}

/** Makes the changes, journals those that held, and indexes them. Returns the steps that were left undone. */
export async function takeSteps(indexes: Indexes, steps: readonly Step[], cause: Cause): Promise<Step[]> {
  if (steps.length === 0) return [];
  const { settings } = indexes;
  const outcomes = await applyChanges(
    settings,
    steps.map(({ change }) => change),
    cause,
  );
  const done = steps.filter((_, place) => outcomes[place] === "done");
  const entries = done.map(
    ({ change: { note, scope }, entry }): NewEntry => ({ ...entry, actor: cause.actor, run: cause.run, note, scope }),
  );
  await appendJournal(settings.paths, entries, cause.now);
  await indexes.refresh(done.map(({ change }) => change.path));
  return steps.filter((_, place) => outcomes[place] !== "done");
}
