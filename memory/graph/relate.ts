import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { mayRead, narrowedToWrite } from "../../access/caller.js";
import { DEFAULT_RELATION, DEFAULT_WEIGHT, EDGE_KIND, SAME_AS, type StatedEdge } from "../../indexers/graph/derive.js";
import { entityKey } from "../../indexers/graph/names.js";
import { StillroomError, unlessMissing } from "../../notes/errors.js";
import { editFrontmatter, renderNote } from "../../notes/frontmatter-edit.js";
import { scopeFields, scopeKeyOf } from "../../notes/scope.js";
import { fingerprint, sha256 } from "../../notes/text.js";
import { asProse, folderOf } from "../../store/edit.js";
import { revival } from "../../store/lift.js";
import { keyInput, scopeInput } from "../inputs.js";
import { defineOperation, type Session } from "../operation.js";
import { openScreen } from "../screen.js";
import { transactAs } from "../writing.js";
import { describeEntity, entityInput, entitySchema, graphFor } from "./described.js";

export const edgeInput = z.object({
  from: entityInput.describe("The entity that the edge starts at."),
  to: entityInput.describe("The entity that it leads to."),
  relation: entityInput.default(DEFAULT_RELATION).describe("Such as `depends_on`."),
  weight: z.number().min(0).max(10).default(DEFAULT_WEIGHT).describe("How strong the tie is, from 0 to 10."),
  evidence: keyInput.optional().describe("The id of a memory that bears it out."),
  ...scopeInput.shape,
});

const statedSchema = z.object({
  id: z.string().describe("The note that holds the edge. `forget` takes it back."),
  from: z.string(),
  to: z.string(),
  relation: z.string(),
  weight: z.number(),
  evidence: z.string().optional(),
  changed: z.boolean(),
});

export const relate = defineOperation({
  summary: "State an edge between two entities, such as that one depends on another. Stating it again sets its weight.",
  access: "write",
  input: edgeInput,
  output: statedSchema,
  run: (session, input) => state(narrowedToWrite(session, input), input),
});

export const mergeEntities = defineOperation({
  summary: "Make names aliases of one entity. Each merge is a note: `forget` it to part them again.",
  access: "write",
  input: z.object({
    aliases: z.array(entityInput).min(1).max(50).describe("The entity's other names."),
    into: entityInput.describe("The name that stands for them all."),
    ...scopeInput.shape,
  }),
  output: z.object({ entity: entitySchema.optional(), merges: z.array(statedSchema) }),
  async run(outer, input) {
    const session = narrowedToWrite(outer, input);
    const before = graphFor(session);
    const into = entityKey(input.into);
    const aliases = input.aliases.filter((alias) => entityKey(alias) !== into);
    const circular = aliases.find((alias) => entityKey(alias) === before.canonical(into));
    if (circular) {
      const message = `${input.into} is already an alias of ${circular}. Forget that merge first.`;
      throw new StillroomError("conflict", message, { field: "into" });
    }
    const merges: z.output<typeof statedSchema>[] = [];
    for (const from of aliases)
      merges.push(await state(session, { from, to: input.into, relation: SAME_AS, weight: 1 }));
    const graph = graphFor(session);
    const entity = graph.entity(into);
    return { entity: entity && describeEntity(graph, entity), merges };
  },
});

/** One note for each edge in a scope, under an id that follows from both. */
async function state(
  session: Session,
  given: StatedEdge & { evidence?: string },
): Promise<z.output<typeof statedSchema>> {
  const { indexes, caller } = session;
  const { settings, metadata } = indexes;
  const { scope } = caller;
  if (!mayRead(caller, scope)) throw new StillroomError("forbidden", "This token must name a scope to write in.");
  const screen = await openScreen(settings);
  screen.check(scope);
  const [from, to, relation] = [screen.text(given.from), screen.text(given.to), screen.text(given.relation)];
  if (entityKey(from) === entityKey(to))
    throw new StillroomError("invalid_input", "to: an edge joins two different entities.", { field: "to" });
  const edge = { from, relation, to, weight: given.weight, evidence: given.evidence && screen.text(given.evidence) };
  const id = `edge-${fingerprint(JSON.stringify([scopeKeyOf(scope), entityKey(from), relation, entityKey(to)]))}`;
  const sentence = `${from} ${relation === SAME_AS ? "is another name for" : relation.replaceAll("_", " ")} ${to}.`;
  const usualPath = join(settings.paths.notes, "graph", ...folderOf(scope), `${id}.md`);

  return transactAs(session, async (tx) => {
    const path = metadata.byKey(id)?.path ?? usualPath;
    const old = await unlessMissing(readFile(path));
    const fields = { id, kind: EDGE_KIND, ...scopeFields(scope), created: new Date().toISOString(), edges: [edge] };
    const content = old ? editFrontmatter(old.toString(), { edges: [edge] }) : renderNote(fields, asProse(sentence));
    await tx.write([{ path, before: old ? sha256(old) : null, content, note: id, scope }]);
    const { forgotten } = metadata.standing(id);
    if (forgotten) await tx.record(revival(metadata, id));
    return { id, ...edge, changed: forgotten || content !== old?.toString() };
  });
}
