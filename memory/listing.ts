import { basename } from "node:path";
import { z } from "zod";
import { narrowed } from "../access/caller.js";
import { type Filter, facet } from "../indexers/filter.js";
import { DEFAULT_CATEGORY, type NoteRecord } from "../indexers/metadata/record.js";
import { clamped, dayInput, nameInput, scopeInput } from "./inputs.js";
import { notesIn } from "./lookup.js";
import { defineOperation, type Session } from "./operation.js";

// These operations never return a note's text. Their names and fields are the ones that Forge's users depend on.

export const rowSchema = z.object({
  path: z.string(),
  filename: z.string(),
  tier: z.string().nullable(),
  category: z.string(),
  source: z.string().nullable(),
  created: z.string().nullable(),
  expires: z.string().nullable(),
  owner_agent: z.string().nullable(),
  body_size: z.int(),
  last_indexed_at: z.string(),
});

export const categoryInput = nameInput
  .nullish()
  .describe("Such as decision-record. A note that states none is a transient-finding.");
export const tierInput = nameInput.nullish().describe("session, working or distilled.");

const listInput = z.object({
  category: categoryInput,
  tier: tierInput,
  tag: nameInput.nullish().describe("Only notes with this tag."),
  owner_agent: nameInput.nullish().describe("Only notes with this `owner_agent`."),
  created_after: dayInput.nullish().describe("YYYY-MM-DD, inclusive."),
  expires_before: dayInput.nullish().describe("YYYY-MM-DD, inclusive. Leaves out notes that never expire."),
  limit: clamped(50, 500),
});

export const listNotes = defineOperation({
  summary:
    "List notes by category, tier, tag, owner or date, newest first, without their text. Pick this to browse or audit; to find what notes say, search instead.",
  access: "read",
  input: listInput,
  output: z.array(rowSchema),
  run: (session, input) => notesListed(session, input).map(rowOf),
});

/** As a query server's tool, `listNotes` has fixed arguments and fields. The API's takes a scope, like every other read. */
export const list = defineOperation({
  ...listNotes,
  input: listInput.extend({
    ...scopeInput.shape,
    onlyProject: z.boolean().optional().describe("With `project`, leave out notes of no project."),
    titles: z.boolean().optional().describe("Give each note's title and project too."),
  }),
  output: z.array(rowSchema.extend({ title: z.string().optional(), project: z.string().optional() })),
  run(outer, input) {
    const session = narrowed(outer, input);
    const { project } = session.caller.scope;
    const only = input.onlyProject && project ? facet("project", project) : undefined;
    return notesListed(narrowed(session, {}, only), input).map((note) =>
      input.titles ? { ...rowOf(note), title: note.title, project: note.scope.project } : rowOf(note),
    );
  },
});

function notesListed(session: Session, input: z.output<typeof listInput>): NoteRecord[] {
  const filter = {
    ...listFilter(input),
    tags: oneOrNone(input.tag),
    ownerAgent: input.owner_agent ?? undefined,
    createdAfter: input.created_after ?? undefined,
    expiresBefore: input.expires_before ?? undefined,
  };
  return notesIn(session, filter, { limit: input.limit, order: "created" });
}

export function oneOrNone(value: string | null | undefined): string[] | undefined {
  return value ? [value] : undefined;
}

/** A superseded note has left recall, but is still a note. */
export function listFilter({ category, tier }: { category?: string | null; tier?: string | null } = {}): Filter {
  return { categories: oneOrNone(category), tiers: oneOrNone(tier), includeSuperseded: true };
}

export function rowOf(note: NoteRecord): z.output<typeof rowSchema> {
  return {
    path: note.path,
    filename: basename(note.path),
    tier: note.tier ?? null,
    category: note.category ?? DEFAULT_CATEGORY,
    source: note.source ?? null,
    created: note.created ?? null,
    expires: note.expires ?? null,
    owner_agent: note.ownerAgent ?? null,
    body_size: note.bodySize,
    last_indexed_at: note.indexedAt,
  };
}
