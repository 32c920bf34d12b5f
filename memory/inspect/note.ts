import { z } from "zod";
import { mayChange, narrowed, seesAll, tokenOf, visibleTo } from "../../access/caller.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import type { Relation } from "../../indexers/metadata/references.js";
import { type Provenance, why } from "../../promoters/why.js";
import { labelOf, labelSchema } from "../browse/shown.js";
import { graphFor, typeSchema } from "../graph/described.js";
import { addressInput, EVERY_NOTE, isVisible, memoryOf, memorySchema, noteAt } from "../memory.js";
import { defineOperation, type Session } from "../operation.js";

const MAX_LISTED = 200;

const stepSchema = z.object({
  depth: z.int().describe("0 for the note itself, 1 for what it came from, and so on."),
  note: z.string(),
  path: z.string(),
  title: z.string(),
  tier: z.string().optional(),
  written: z.object({ actor: z.string(), time: z.string(), run: z.string().optional() }).optional(),
  score: z.number().optional(),
  reasons: z.array(z.string()).describe("Why it was promoted."),
  remarks: z.array(z.string()),
  citations: z
    .array(
      z.object({
        line: z.int(),
        text: z.string(),
        transcript: z.string().optional(),
        turn: z.union([z.number(), z.string()]).optional(),
        isTranscriptKept: z.boolean().optional(),
      }),
    )
    .describe("Its lines that the note above it rests on."),
  transcript: z.string().optional(),
  missing: z.array(z.string()).describe("Sources that it names and that are not to be found."),
});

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
    successor: labelSchema.optional().describe("The note that supersedes it."),
    outdatedBy: labelSchema.optional().describe("A newer note that gives another value."),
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
    const sql = "SELECT reference, target FROM edges WHERE source = ? AND relation = 'links' AND target IS NOT NULL";
    const links = metadata.db.all<{ reference: string; target: number }>(sql, found.row);
    const chain = await why(indexes, found.path, visibleTo(caller, { ...EVERY_NOTE, includeForgotten: false }));
    const graph = graphFor(session);
    const entities = new Set(graph.note(found.row).mentions.flatMap(([key]) => graph.entity(key) ?? []));
    return {
      ...(await memoryOf(session, found)),
      frontmatter: found.fields,
      sha: found.sha,
      mayChange: mayChange(caller, found.scope),
      editable: found.folderTier !== undefined,
      provenance: stepsOf(session, chain),
      links: links.flatMap(({ reference, target }) =>
        labels([metadata.byRow(target)]).map((label) => ({ ...label, reference })),
      ),
      backlinks: referrers("links"),
      promotedTo: referrers("promoted_from"),
      successor: labels([metadata.byRow(found.supersededBy ?? 0)])[0],
      outdatedBy: labels([metadata.byKey(found.standing.outdatedBy ?? "")])[0],
      mutedLines: found.standing.muted.length,
      entities: [...entities].map(({ name, type }) => ({ name, type })),
      problems: found.problems,
    };
  },
});

/** Only the owner learns whether a transcript's file exists, since a note may name any path as its transcript. */
function stepsOf(
  session: Session,
  { sources, citations, ...step }: Provenance,
  depth = 0,
): z.output<typeof stepSchema>[] {
  const { muted } = session.indexes.metadata.standing(step.note);
  const isOwner = seesAll(tokenOf(session.caller));
  const cited = citations
    .filter(({ fingerprint }) => !muted.includes(fingerprint))
    .map(({ line, text, transcript, turn, isTranscriptKept }) => ({
      line,
      text,
      transcript,
      turn,
      isTranscriptKept: isOwner ? isTranscriptKept : undefined,
    }));
  return [{ ...step, depth, citations: cited }, ...sources.flatMap((source) => stepsOf(session, source, depth + 1))];
}
