import { basename } from "node:path";
import { z } from "zod";
import { narrowed, visibleTo } from "../access/caller.js";
import { type Filter, facet } from "../indexers/filter.js";
import { DEFAULT_CATEGORY, type NoteRecord } from "../indexers/metadata/record.js";
import { clamped, dayInput, nameInput, scopeInput } from "./inputs.js";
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

export const listNotes = defineOperation({
  summary:
    "List notes by category, tier, tag, owner or date, newest first, without their text. Pick this to browse or audit; to find what notes say, search instead.",
  access: "read",
  input: z.object({
    category: categoryInput,
    tier: tierInput,
    tag: nameInput.nullish().describe("Only notes with this tag."),
    owner_agent: nameInput.nullish().describe("Only notes with this `owner_agent`."),
    created_after: dayInput.nullish().describe("YYYY-MM-DD, inclusive."),
    expires_before: dayInput.nullish().describe("YYYY-MM-DD, inclusive. Leaves out notes that never expire."),
    limit: clamped(50, 500),
  }),
  output: z.array(rowSchema),
  run(session, input) {
    const filter = listed(session, input, {
      tags: oneOrNone(input.tag),
      ownerAgent: input.owner_agent ?? undefined,
      createdAfter: input.created_after ?? undefined,
      expiresBefore: input.expires_before ?? undefined,
    });
    return session.indexes.metadata.list(filter, { limit: input.limit, order: "created" }).map(rowOf);
  },
});

/** As a query server's tool, `listNotes` has fixed arguments and fields. The API's takes a scope, like every other read. */
export const list = defineOperation({
  ...listNotes,
  input: listNotes.input.extend({
    ...scopeInput.shape,
    onlyProject: z.boolean().optional().describe("With `project`, leave out notes of no project."),
    titles: z.boolean().optional().describe("Give each note's title and project too."),
  }),
  output: z.array(rowSchema.extend({ title: z.string().optional(), project: z.string().optional() })),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const { project } = session.caller.scope;
    const only = input.onlyProject && project ? facet("project", project) : undefined;
    const rows = await listNotes.run(narrowed(session, {}, only), input);
    return rows.map((row) => {
      const note = input.titles ? session.indexes.metadata.byPath(row.path) : undefined;
      return note ? { ...row, title: note.title, project: note.scope.project } : row;
    });
  },
});

export function oneOrNone(value: string | null | undefined): string[] | undefined {
  return value ? [value] : undefined;
}

/** A superseded note has left recall, but is still a note. */
export function listed(
  { caller }: Session,
  input: { category?: string | null; tier?: string | null } = {},
  more: Filter = {},
): Filter {
  return visibleTo(caller, {
    ...more,
    categories: oneOrNone(input.category),
    tiers: oneOrNone(input.tier),
    includeSuperseded: true,
  });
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
