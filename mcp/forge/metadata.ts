import { z } from "zod";
import { visibleTo } from "../../access/caller.js";
import { withInventory } from "../../archive/inventory.js";
import { categoryInput, listFilter, rowOf, rowSchema, tierInput } from "../../memory/listing.js";
import { defineOperation } from "../../memory/operation.js";

export const getNoteMetadata = defineOperation({
  summary: "One note's metadata, tags and hash, without its text. Pick this when you have its path.",
  access: "read",
  input: z.object({ path: z.string().max(4096).describe("Absolute.") }),
  output: z.union([
    rowSchema.extend({ archived_at: z.string().nullable(), file_sha: z.string(), tags: z.array(z.string()) }),
    z.object({ ok: z.literal(false), error: z.literal("not found") }),
  ]),
  async run(session, { path }) {
    const { metadata, settings } = session.indexes;
    const note = metadata.byPath(path);
    if (!note || !metadata.passes(note.row, visibleTo(session.caller, listFilter())))
      return { ok: false as const, error: "not found" as const };
    const archived = await withInventory(settings.paths, { keep: false }, (inventory) => inventory.latest(note.file));
    return { ...rowOf(note), archived_at: archived?.time ?? null, file_sha: note.sha, tags: note.tags };
  },
});

export const countBy = defineOperation({
  summary: "Count notes by one field. Pick this for an overview of what the memory holds.",
  access: "read",
  input: z.object({
    field: z.enum(["category", "tier", "source", "owner_agent"]).describe("The frontmatter key whose values to count."),
    category: categoryInput,
    tier: tierInput,
  }),
  output: z.record(z.string(), z.int()),
  run(session, input) {
    const { metadata } = session.indexes;
    const filter = visibleTo(session.caller, listFilter(input));
    const counts = [...metadata.countBy(input.field, filter)];
    const without = counts.reduce((left, [, count]) => left - count, metadata.count(filter));
    return Object.fromEntries(without > 0 ? [...counts, ["(null)", without]] : counts);
  },
});
