import { z } from "zod";
import { exactly, mayChange, visibleTo } from "../access/caller.js";
import { type Filter, facet } from "../indexers/filter.js";
import { isLive, STATUSES, statusOf } from "../indexers/liveness.js";
import { anyNoteHas } from "../indexers/metadata/queries.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { codeOf, StillroomError } from "../notes/errors.js";
import { readFrontmatter } from "../notes/frontmatter.js";
import { isPinned, textOf } from "../notes/note.js";
import { scopeSchema } from "../notes/scope.js";
import { oneLine, shorten } from "../notes/text.js";
import { keyInput, scopeInput } from "./inputs.js";
import type { Session } from "./operation.js";
import { currentText } from "./reading.js";
import { openScreen } from "./screen.js";

export const MAX_TEXT_CHARS = 100_000;
export const MAX_BATCH = 500;

/** Any note, as the API shows it. */
export const memorySchema = z.object({
  id: z.string().describe("The note's identity: its `id`, else `collection/path`."),
  path: z.string().describe("Absolute."),
  file: z.string().describe("`collection/path`."),
  sha: z.string().describe("The SHA-256 of its file."),
  title: z.string(),
  text: z.string().describe(`The note's body, up to ${MAX_TEXT_CHARS} characters.`),
  kind: z.string().optional(),
  tier: z.string().optional(),
  status: z.enum(STATUSES),
  ...scopeSchema.shape,
  externalId: z.string().optional(),
  subject: z.string().optional(),
  tags: z.array(z.string()),
  importance: z.number().optional(),
  confidence: z.number().optional(),
  pinned: z.boolean(),
  metadata: z.record(z.string(), z.unknown()),
  source: z.string().optional(),
  createdAt: z.string(),
  updatedAt: z.string(),
  expires: z.string().optional().describe("An instant, a day or `never`."),
  expiresUnusedDays: z.number().optional(),
  supersedes: z.array(z.string()),
  supersededBy: z.string().optional(),
  feedback: z.object({ up: z.int(), down: z.int() }),
  uses: z.int().describe("How often `recall` has found it relevant."),
  lastUsedAt: z.string().optional(),
});

export type Memory = z.output<typeof memorySchema>;

export const EVERY_NOTE: Filter = { includeSuperseded: true, includeForgotten: true };

export const idInput = z.string().min(1).max(4096);

/** Names one memory. */
export const addressInput = z.object({
  id: idInput.optional().describe("Its id, path or `collection/path`."),
  externalId: keyInput.optional().describe("In place of `id`, with the very scope that it was remembered in."),
  ...scopeInput.shape,
});

/** A note that the caller may see, with its text as it is on disk now. It names no note that they may not see. */
export async function memoryOf(session: Session, note: NoteRecord): Promise<Memory> {
  return memoryWith(session, note, bodyOf(await currentText(session, note)));
}

/** `memoryOf`, for one who has the note's text at hand. */
export function memoryWith(session: Session, note: NoteRecord, text: string): Memory {
  const { metadata } = session.indexes;
  const { fields, standing } = note;
  const keysOf = (notes: (NoteRecord | undefined)[]): string[] =>
    notes.flatMap((other) => (other && isVisible(session, other) ? other.key : []));
  return {
    id: note.key,
    path: note.path,
    file: note.file,
    sha: note.sha,
    title: note.title,
    text: shorten(text, MAX_TEXT_CHARS),
    kind: note.kind,
    tier: note.tier,
    status: statusOf(note),
    ...note.scope,
    externalId: exactText(fields.external_id),
    subject: exactText(fields.subject),
    tags: note.tags,
    importance: numberOf(fields.importance),
    confidence: numberOf(fields.confidence),
    pinned: isPinned(note),
    metadata: metadataOf(note),
    source: note.source,
    createdAt: note.time,
    updatedAt: note.modifiedAt,
    expires: note.expiresAt ?? note.expires,
    expiresUnusedDays: numberOf(fields.expires_unused_days),
    supersedes: note.supersedes.length > 0 ? keysOf(metadata.targets(note.row, "supersedes")) : [],
    supersededBy: note.supersededBy === undefined ? undefined : keysOf([metadata.byRow(note.supersededBy)])[0],
    feedback: { up: standing.up, down: standing.down },
    uses: standing.uses,
    lastUsedAt: standing.lastUsed,
  };
}

/** `memoryOf` for each note whose file is still there. */
export async function memoriesOf(session: Session, notes: readonly NoteRecord[]): Promise<Memory[]> {
  const unlessGone = (error: unknown): Memory[] => {
    if (codeOf(error) === "not_found" || codeOf(error) === "ENOENT") return [];
    throw error;
  };
  return (await Promise.all(notes.map((note) => memoryOf(session, note).catch(unlessGone)))).flat();
}

export function isVisible({ indexes, caller }: Session, note: NoteRecord): boolean {
  return indexes.metadata.passes(note.row, visibleTo(caller, EVERY_NOTE));
}

/** A note's text less its frontmatter. */
export function bodyOf(text: string): string {
  return text.slice(readFrontmatter(text).bodyStart).trim();
}

/** A note's first paragraph that is not a heading. */
export function statementOf(body: string): string {
  return oneLine(body.replace(/^(?:#+ .*\s+)+/, "").split(/\n\s*\n/, 1)[0] ?? "");
}

export function metadataOf({ fields: { metadata } }: NoteRecord): Record<string, unknown> {
  return typeof metadata === "object" && !Array.isArray(metadata) ? { ...metadata } : {};
}

/**
 * The note at an address, read again if it was just edited by hand. One that is hidden from the caller gives the same
 * `not_found` as one that never was. Give it a session that the address has narrowed.
 */
export async function noteAt(
  session: Session,
  { id, externalId }: { id?: string; externalId?: string },
  among: Filter = { includeSuperseded: true },
): Promise<NoteRecord> {
  const { indexes, caller } = session;
  if ((id === undefined) === (externalId === undefined)) {
    throw new StillroomError("invalid_input", "Give either id or externalId.", { field: "id" });
  }
  const key = externalId === undefined ? "" : (await openScreen(indexes.settings)).key(externalId);
  const find = (): NoteRecord | undefined =>
    id === undefined ? byExternalId(session, key, among) : indexes.metadata.resolve(id, visibleTo(caller, among));
  const known = find();
  if (known) await indexes.refreshIfRoom([known.path]);
  const note = known && find();
  if (note) return note;
  throw new StillroomError("not_found", "There is no such memory.", { field: id === undefined ? "externalId" : "id" });
}

/** The note with this external id in exactly the caller's scope: the current one, if there have been several. */
export function byExternalId({ indexes, caller }: Session, key: string, among: Filter): NoteRecord | undefined {
  const keyed = facet("external_id", key);
  // Most keys are new, and this is far quicker to ask.
  if (!anyNoteHas(indexes.metadata, keyed)) return undefined;
  const where = { all: [keyed, exactly(caller.scope)] };
  const notes = indexes.metadata.list(visibleTo(caller, { ...among, where }), { order: "saved", limit: 100 });
  return notes.find((note) => isLive(note)) ?? notes[0];
}

export function refuseIfShared({ caller }: Session, note: Pick<NoteRecord, "scope">, field = "id"): void {
  if (mayChange(caller, note.scope)) return;
  throw new StillroomError("forbidden", "This token may read that memory, but not change it.", { field });
}

function exactText(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

function numberOf(value: unknown): number | undefined {
  const number = Number(textOf(value));
  return Number.isFinite(number) ? number : undefined;
}
