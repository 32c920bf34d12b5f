import { randomUUID } from "node:crypto";
import { z } from "zod";
import { definedParts, exactly, OWNER_PARTS } from "../access/caller.js";
import { facet } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import { isLive, statusOf } from "../indexers/liveness.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { pathOf } from "../notes/collections.js";
import { StillroomError } from "../notes/errors.js";
import type { JournalEvent } from "../notes/events.js";
import { renderNote } from "../notes/frontmatter-edit.js";
import { scopeFields } from "../notes/scope.js";
import { sha256 } from "../notes/text.js";
import { overtaking } from "../promoters/facts/overtaking.js";
import { editedMeanwhile, type Transaction } from "../store/transaction.js";
import { batched } from "./batching.js";
import { type Draft, draftOf, type RememberInput, rememberInput } from "./draft.js";
import { scopeInput } from "./inputs.js";
import { notesIn } from "./lookup.js";
import { bodyOf, byExternalId, MAX_BATCH, memoriesOf, memoryOf, memorySchema, memoryWith } from "./memory.js";
import { folderFor, freePath, nameFor, refuseLongFrontmatter } from "./memory-file.js";
import { defineOperation } from "./operation.js";
import { applyEdits, type Edit, planRevision } from "./revise.js";
import { transactAs } from "./writing.js";

const rememberedSchema = memorySchema.extend({
  outcome: z.enum(["created", "updated", "unchanged"]),
  redacted: z.array(z.string()).describe("The kinds of secret that were masked."),
});

export type Remembered = z.output<typeof rememberedSchema>;

export const remember = defineOperation({
  summary: "Store a memory. It is on disk, and found by keyword, before the reply.",
  access: "write",
  input: rememberInput,
  output: rememberedSchema,
  async run(session, input) {
    const draft = await draftOf(session, input);
    // A retry writes nothing, so it need not wait for the write lock.
    const known = repeated(draft);
    const [same] = known && isRetry(draft, known) ? await memoriesOf(draft.session, [known]) : [];
    if (same) return { ...same, outcome: "unchanged" as const, redacted: draft.redacted };
    const isPlain = !known && draft.subject === undefined && JSON.stringify(draft.fields).length < PLAIN_FIELDS_CHARS;
    const [memory] = isPlain
      ? [await storeTogether(session, draft)]
      : await transactAs(session, (tx) => store(tx, [draft]));
    if (!memory) throw editedMeanwhile();
    return memory;
  },
});

export const rememberMany = defineOperation({
  summary: `Store up to ${MAX_BATCH} memories, in order. If one is refused, none is stored.`,
  access: "write",
  input: scopeInput.extend({ items: z.array(rememberInput).max(MAX_BATCH) }),
  output: z.object({ memories: z.array(rememberedSchema) }),
  async run(session, { items, ...scope }) {
    const inScope = (item: RememberInput): RememberInput => ({ ...item, ...scope, ...definedParts(item) });
    const drafts: Draft[] = [];
    for (const [nth, item] of items.entries()) drafts.push(await draftOf(session, inScope(item), `items.${nth}.`));
    return { memories: await transactAs(session, (tx) => store(tx, drafts)) };
  },
});

/** A new memory with no subject and small fields cannot be refused any more, so it cannot fail the others in its transaction. */
const PLAIN_FIELDS_CHARS = 4000;

const storeTogether = batched((tx, _, drafts: readonly Draft[]) => store(tx, drafts), MAX_BATCH);

async function store(tx: Transaction, drafts: readonly Draft[]): Promise<Remembered[]> {
  await catchUp(tx.indexes, drafts);
  const rounds = roundsOf(drafts);
  // Later rounds are planned once beforehand only to see that none is refused, while nothing is written yet.
  for (const draft of rounds.slice(1).flat()) await planFor(draft);
  const stored = new Map<Draft, Remembered>();
  for (const round of rounds) {
    const plans: Plan[] = [];
    for (const draft of round) plans.push(await planFor(draft));
    await applyEdits(
      tx,
      plans.flatMap(({ edit }) => edit ?? []),
    );
    await Promise.all(plans.map(async (plan) => stored.set(plan.draft, await replyTo(plan))));
  }
  return drafts.flatMap((draft) => stored.get(draft) ?? []);
}

/** Drafts that share an external id or a subject go in different rounds, so that each sees what the last one did. */
function roundsOf(drafts: readonly Draft[]): Draft[][] {
  const rounds: Draft[][] = [];
  const taken = new Map<string, number>();
  for (const draft of drafts) {
    const { session, externalId, subject } = draft;
    const owner = JSON.stringify(session.caller.scope, [...OWNER_PARTS, "project"]);
    const keys = Object.entries({ externalId, subject }).flatMap(([name, key]) =>
      key === undefined ? [] : `${owner} ${name} ${key}`.normalize("NFC"),
    );
    const round = Math.max(0, ...keys.map((key) => taken.get(key) ?? 0));
    for (const key of keys) taken.set(key, round + 1);
    rounds[round] ??= [];
    rounds[round].push(draft);
  }
  return rounds;
}

/** Reads the notes that may be repeated: one may just have been edited, or written by a process that died before indexing it. */
async function catchUp(indexes: Indexes, drafts: readonly Draft[]): Promise<void> {
  const { metadata, settings } = indexes;
  if (drafts.every(({ externalId, subject }) => externalId === undefined && subject === undefined)) return;
  const written = drafts
    .flatMap((draft) => idsFor(draft).used)
    .flatMap((note) => metadata.events({ note, event: "write", newestFirst: true, limit: 2 }))
    .flatMap(({ file }) => pathOf(settings.collections, file) ?? []);
  const known = drafts.flatMap((draft) => [repeated(draft) ?? [], holdersOf(draft)].flat()).map(({ path }) => path);
  if (written.length + known.length > 0) await indexes.refresh([...written, ...known]);
}

/** Whether the last memory under the draft's external id was purged. */
export function wasKeyPurged(draft: Draft): boolean {
  const note = idsFor(draft).used.at(-1);
  return note !== undefined && draft.session.indexes.metadata.events({ note, event: "purge", limit: 1 }).length > 0;
}

/** An id follows from the scope and the external id, so the journal can say where an earlier try went. None is used twice. */
function idsFor({ session: { indexes, caller }, externalId = randomUUID() }: Draft): { used: string[]; free: string } {
  const used: string[] = [];
  for (;;) {
    const id = `m-${sha256(JSON.stringify([scopeFields(caller.scope), externalId, used.length])).slice(0, 12)}`;
    if (!indexes.metadata.byKey(id) && indexes.metadata.events({ note: id, limit: 1 }).length === 0) {
      return { used, free: id };
    }
    used.push(id);
  }
}

function repeated({ session, externalId }: Draft): NoteRecord | undefined {
  return externalId === undefined ? undefined : byExternalId(session, externalId, { includeSuperseded: true });
}

/** The current notes under the draft's subject. A statement's subject spans sessions; an event's does not. */
function holdersOf({ session, subject, tier }: Draft): NoteRecord[] {
  if (subject === undefined) return [];
  const { scope } = session.caller;
  const isEvent = facet("tier", "session");
  const kin =
    tier === "session" ? [isEvent, exactly(scope)] : [{ not: isEvent }, exactly(scope, [...OWNER_PARTS, "project"])];
  return notesIn(session, { where: { all: [facet("subject", subject), ...kin] } }, { limit: 100 });
}

interface Plan {
  draft: Draft;
  id: string;
  /** The hash of the note as it was, if there was one. */
  before?: string;
  edit?: Edit;
}

async function planFor(draft: Draft): Promise<Plan> {
  const { session, text, externalId, subject, request } = draft;
  const holders = holdersOf(draft);
  const [holder] = holders;
  const isRestated = externalId === undefined && holder && (await memoryOf(session, holder)).text === text;
  const note = isRestated ? holder : repeated(draft);
  const supersedes = [...new Set([...draft.supersedes, ...holders.map(({ key }) => key)])];
  const entry = { event: "remember", request } as const;
  if (note && isRetry(draft, note)) return { draft, id: note.key, before: note.sha };
  if (!note || !isLive(note)) return creation(draft, supersedes, entry);

  const added = supersedes.filter((key) => key !== note.key && !note.supersedes.includes(key));
  const fields = {
    ...draft.fields,
    ...(subject !== undefined && { subject }),
    ...(added.length > 0 && { supersedes: [...note.supersedes, ...added] }),
  };
  const edit = await planRevision(session, { note, text, fields, entry });
  return { draft, id: note.key, before: note.sha, edit: await superseding(session.indexes, edit, added) };
}

/** The same request again changes nothing, so it cannot undo a hand edit or bring back an old value. */
function isRetry({ session: { indexes }, request }: Draft, note: NoteRecord): boolean {
  const [remembered, updated] = (["remember", "update"] as const).map(
    (event) => indexes.metadata.events({ note: note.key, event, newestFirst: true, limit: 1 })[0],
  );
  return remembered?.request === request && remembered.seq > (updated?.seq ?? 0) && statusOf(note) !== "expired";
}

async function creation(draft: Draft, supersedes: string[], entry: JournalEvent): Promise<Plan> {
  const { session, text, tier, created, externalId, subject } = draft;
  const { settings } = session.indexes;
  const { scope } = session.caller;
  const id = idsFor(draft).free;
  const fields = {
    id,
    tier,
    ...scopeFields(scope),
    kind: tier === "session" ? "episode" : "fact",
    created,
    external_id: externalId,
    subject,
    supersedes: supersedes.length > 0 ? supersedes : undefined,
    ...draft.fields,
  };
  // A memory that may be rewritten in place is named for what will not change.
  const path = freePath(
    settings,
    folderFor(settings, scope, tier, created),
    nameFor(subject ?? externalId ?? text, text),
    id,
  );
  const content = renderNote(fields, text);
  refuseLongFrontmatter(content);
  const edit = { change: { path, before: null, content, note: id, scope, entry }, happenings: [] };
  return { draft, id, edit: await superseding(session.indexes, edit, supersedes) };
}

/** The edit, and what takes the older notes' words out of the digests and pages that repeat them. */
async function superseding(indexes: Indexes, edit: Edit, keys: readonly string[]): Promise<Edit> {
  const happenings = [...edit.happenings];
  for (const older of keys.flatMap((key) => indexes.metadata.byKey(key) ?? [])) {
    const content = String(edit.change.content);
    happenings.push(...(await overtaking(indexes, older, sha256(content), bodyOf(content))));
  }
  return { ...edit, happenings };
}

async function replyTo({ draft: { session, text, redacted }, id, before }: Plan): Promise<Remembered> {
  const note = session.indexes.metadata.byKey(id);
  if (!note) throw new StillroomError("unavailable", "The memory was written, but could not be read back.");
  const outcome = before === undefined ? "created" : before === note.sha ? "unchanged" : "updated";
  const memory = outcome === "created" ? memoryWith(session, note, text) : await memoryOf(session, note);
  return { ...memory, outcome, redacted };
}
