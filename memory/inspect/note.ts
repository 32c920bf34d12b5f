import { z } from "zod";
import { mayChange, narrowed } from "../../access/caller.js";
import { resolvedLinks } from "../../indexers/metadata/queries.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { Relation } from "../../indexers/metadata/references.js";
import { replacementOf, replacementSchema } from "../browse/replacement.js";
import { labelOf, labelSchema } from "../browse/shown.js";
import { orphansOf } from "../forget.js";
import { graphFor, typeSchema } from "../graph/described.js";
import { addressInput, isVisible, memoryOf, memorySchema, noteAt } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";
import { provenanceOf, type Step, stepSchema } from "./why.js";

const MAX_LISTED = 200;

export const note = defineOperation({
  summary: "Everything about one note: its text, frontmatter, provenance, links, backlinks and standing.",
  access: "read",
  input: addressInput,
  output: memorySchema.extend({
    frontmatter: z.record(z.string(), z.unknown()),
    sha: z.string().describe("Of its file: this version's name in `versions`."),
    mayChange: z.boolean().describe("Whether this caller may correct, pin or forget it."),
    editable: z.boolean().describe("It lies in one of Stillroom's own folders, so `update` may change it."),
    provenance: z.array(stepSchema).describe("The note, and each source followed by its own."),
    links: z.array(labelSchema.extend({ reference: z.string().describe("As the text has it.") })),
    backlinks: z.array(labelSchema),
    promotedTo: z.array(labelSchema),
    ...replacementSchema.shape,
    forgottenWith: z.array(labelSchema).describe("The notes that rest on it, which forgetting it also forgets."),
    mutedLines: z.int().describe("How many of its lines were forgotten, and are blank in `text`."),
    entities: z.array(z.object({ name: z.string(), type: typeSchema })),
    problems: z.array(z.string()).describe("What could not be read of it."),
  }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const { indexes, caller } = session;
    const { metadata } = indexes;
    const found = await noteAt(session, input);
    const isShown = (other?: NoteRecord): other is NoteRecord =>
      other !== undefined && !other.standing.forgotten && isVisible(session, other);
    const labels = (notes: (NoteRecord | undefined)[]): z.output<typeof labelSchema>[] =>
      notes
        .filter(isShown)
        .sort((a, b) => b.time.localeCompare(a.time))
        .slice(0, MAX_LISTED)
        .map(labelOf);
    const referrers = (relation: Relation): z.output<typeof labelSchema>[] =>
      labels(metadata.referrers(found.row, relation).filter(({ retired }) => !retired));
    const links = resolvedLinks(metadata, found.row);
    const steps = await provenanceOf(session, found.path, { includeSuperseded: true });
    const graph = graphFor(session);
    const entities = new Set(graph.note(found.row).mentions.flatMap(([key]) => graph.entity(key) ?? []));
    return {
      ...(await memoryOf(session, found)),
      frontmatter: found.fields,
      sha: found.sha,
      mayChange: mayChange(caller, found.scope),
      editable: found.folderTier !== undefined,
      provenance: steps.map((step) => withoutMutedCitations(session, step)),
      links: links.flatMap(({ reference, target }) =>
        labels([metadata.byRow(target)]).map((label) => ({ ...label, reference })),
      ),
      backlinks: referrers("links"),
      promotedTo: referrers("promoted_from"),
      ...replacementOf(session, found.key),
      forgottenWith: labels(orphansOf(metadata, found.row, ({ key }) => key === found.key)),
      mutedLines: found.standing.muted.length,
      entities: [...entities].map(({ name, type }) => ({ name, type })),
      problems: found.problems,
    };
  },
});

function withoutMutedCitations({ indexes }: Session, step: Step): Step {
  const { muted } = indexes.metadata.standing(step.note);
  return { ...step, citations: step.citations.filter(({ fingerprint }) => !muted.includes(fingerprint)) };
}
