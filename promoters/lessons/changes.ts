import type { Change } from "../../archive/editor.js";
import type { Indexes } from "../../indexers/indexes.js";
import { isUnedited } from "../../indexers/metadata/edited.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { dayOf } from "../../notes/dates.js";
import { editFrontmatter } from "../../notes/frontmatter-edit.js";
import { readNoteBytes } from "../../notes/note.js";
import { decodeText } from "../../notes/text.js";
import { promotion, strengthening } from "../promote/changes.js";
import { type Draft, MAX_SOURCES, reworded, withoutQuotations } from "../promote/note.js";
import type { Filing, NewLesson } from "./file.js";

/** The writes that carry out a filing. A note that a person edited while the model was being asked keeps its words. */
export async function changesFor(indexes: Indexes, draft: Draft, filing: Filing, now: Date): Promise<Change[]> {
  if (filing.fate === "new") return addition(indexes, draft, filing, now);
  if (filing.fate !== "repeat") return [];
  const { metadata } = indexes;
  const note = metadata.byKey(filing.key);
  if (!note) return [];
  const counted = await strengthening(metadata, note, draft);
  // Forgetting and purging find a session's words by the note's list of sources, so that must have room for it.
  const mayJoin = isUnedited(metadata, note) && note.promotedFrom.length < MAX_SOURCES;
  if (!filing.union || !mayJoin) return counted ? [counted] : [];
  const change = counted ?? (await unchanged(note, "said again"));
  const joined = editFrontmatter(String(change.content), { joined: dayOf(now) });
  return [{ ...change, content: reworded(joined, filing.union) }];
}

/** What is left of a lesson loses its quotation, which may be of the part that no longer holds. */
async function addition(
  { metadata, settings }: Indexes,
  draft: Draft,
  filing: NewLesson,
  now: Date,
): Promise<Change[]> {
  const supersedes = filing.supersedes.length > 0 ? filing.supersedes : undefined;
  const evidence = draft.evidence.map((one) => (filing.remainder ? { ...one, quote: "" } : one));
  const kept = { ...draft, ...filing.remainder, evidence, fields: { ...draft.fields, supersedes } };
  const changes = [await promotion(settings, kept, now)];
  for (const [key, remainder] of filing.remainders) {
    const earlier = metadata.byKey(key);
    if (!earlier || !isUnedited(metadata, earlier)) continue;
    const change = await unchanged(earlier, `replaced in part by ${draft.id}`);
    changes.push({ ...change, content: withoutQuotations(reworded(String(change.content), remainder)) });
  }
  return changes;
}

async function unchanged({ path, sha, key, scope }: NoteRecord, reason: string): Promise<Change> {
  return { path, before: sha, content: decodeText(await readNoteBytes(path)), note: key, scope, reason };
}
