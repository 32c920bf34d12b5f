import { z } from "zod";
import { EDGE_KIND, eachMemory, importLines, MAX_LINES, notesIn, perform, statedEdgesOf } from "../../memory/public.js";
import { stamped } from "./add.js";
import { entitiesIn } from "./graph.js";
import { briefly, proceduresIn, reflectionsOf } from "./lessons.js";
import { jsonIn, lineSchema, translated } from "./lines.js";
import { verb } from "./request.js";
import { consolidatedAt, contentOf, metadataOf, NEUTRAL } from "./rows.js";
import { HOT, inNamespace, WARM } from "./tiers.js";

export const exportAll = verb("read", "Write a namespace as JSON lines.", {}, async (outer, place) => {
  const session = inNamespace(outer, place, { not: HOT });
  const lines: object[] = [];
  for await (const memory of eachMemory(session, notesIn(session, { where: WARM }, { order: "oldest" }))) {
    const { importance = NEUTRAL, confidence = NEUTRAL, createdAt } = memory;
    const { _summary: summary = null, ...metadata } = metadataOf(memory);
    const times = { consolidated_at: consolidatedAt(session, memory), created_at: createdAt };
    lines.push({ type: "memory", content: contentOf(memory), summary, metadata, importance, confidence, ...times });
  }
  for (const { name, entity_type, mention_count } of await entitiesIn(session)) {
    lines.push({ type: "entity", name, entity_type, mention_count });
  }
  for (const { from, to, relation, weight } of notesIn(session, { kinds: [EDGE_KIND] }).flatMap(statedEdgesOf)) {
    lines.push({ type: "relationship", source: from, target: to, relation_type: relation, weight });
  }
  for (const procedure of await proceduresIn(session, { limit: 200 })) {
    lines.push({ type: "procedure", ...briefly(procedure), active: true });
  }
  for (const { content, key_insights, reflection_level } of await reflectionsOf(outer, place, 100)) {
    if (content) lines.push({ type: "reflection", content, key_insights, reflection_level });
  }
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
});

const LOADED = ["memory", "entity", "procedure"];

export const importAll = verb(
  "write",
  "Load the memories, entities and procedures of an export.",
  { lines: z.array(z.string()), raw: z.boolean().default(false) },
  async (outer, { lines, raw, ...place }) => {
    const session = inNamespace(outer, place);
    const tally = { imported: 0, errors: 0 };
    const ours: string[] = [];
    for (const json of lines.filter((text) => text.trim()).map(jsonIn)) {
      // The guide's raw lines may have no type, and go straight to the warm tier.
      const fields: { type?: unknown } = { type: raw ? "memory" : undefined, ...Object(json) };
      if (json !== undefined && !LOADED.includes(String(fields.type))) continue;
      const line = lineSchema.safeParse(fields).data;
      const item = line && translated(line, raw ? "working" : "session");
      if (item) ours.push(JSON.stringify({ ...item, metadata: stamped(outer, Object(item.metadata)) }));
      if (!line) tally.errors += 1;
    }
    for (let start = 0; start < ours.length; start += MAX_LINES) {
      const batch = { lines: ours.slice(start, start + MAX_LINES) };
      const { imported, unchanged, errors } = await perform(importLines, session, batch);
      tally.imported += imported + unchanged;
      tally.errors += errors.length;
    }
    return tally;
  },
);

/** The body of an import: `{lines}`, or the lines themselves. */
export function importRequest(body: string): object {
  const json = jsonIn(body.trim() || "{}");
  const isRaw =
    json === undefined ? body.split("\n").some(jsonIn) : "type" in Object(json) || "content" in Object(json);
  return isRaw ? { lines: body.split("\n"), raw: true } : { ...Object(json), raw: false };
}
