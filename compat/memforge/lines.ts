import { stat } from "node:fs/promises";
import { z } from "zod";
import { parseJson } from "../../memory/public.js";
import type { ExportFile } from "../dialect.js";
import { ENTITY_KIND } from "./tiers.js";

const MAX_WEIGHT = 10;
/** How far into a file a line of MemForge's is looked for. */
const LINES_TRIED = 20;

const text = z.string().trim().min(1);
const optional = <Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);
const upTo = (most: number): z.ZodType<number | undefined> =>
  optional(z.coerce.number().transform((value) => Math.min(value, most)));
const share = upTo(1);

/** One line of a MemForge export. */
export const lineSchema = z.discriminatedUnion("type", [
  z.object({
    ...{
      type: z.literal("memory"),
      content: text,
      summary: optional(z.string()),
      importance: share,
      confidence: share,
    },
    ...{ consolidated_at: optional(z.string()), created_at: optional(z.string()) },
    metadata: optional(z.record(z.string(), z.unknown())),
  }),
  z.object({ type: z.literal("entity"), name: text, entity_type: optional(text) }),
  z.object({
    type: z.literal("relationship"),
    source: text,
    target: text,
    relation_type: text,
    weight: upTo(MAX_WEIGHT),
  }),
  z.object({
    ...{ type: z.literal("procedure"), condition: text, action: text },
    ...{ confidence: share, active: optional(z.boolean()) },
  }),
  z.object({ type: z.literal("reflection"), content: text, key_insights: optional(z.array(z.string())) }),
]);

export type Line = z.output<typeof lineSchema>;

/** The line as our own `import` takes it, or undefined for a procedure that was turned off. */
export function translated(line: Line, tier: "session" | "working"): Record<string, unknown> | undefined {
  const memory = (fields: object): Record<string, unknown> => ({ type: "memory", ...fields });
  switch (line.type) {
    case "memory": {
      const { content, summary, importance, confidence, created_at, consolidated_at } = line;
      const metadata = { ...line.metadata, ...(summary && { _summary: summary }) };
      return memory({
        text: content,
        tier,
        importance,
        confidence,
        createdAt: created_at ?? consolidated_at,
        metadata,
      });
    }
    case "entity": {
      const { name, entity_type = "other" } = line;
      const metadata = { name, entity_type };
      return memory({ text: `${name} (${entity_type})`, kind: ENTITY_KIND, entities: [name], metadata });
    }
    case "relationship":
      return { type: "edge", from: line.source, to: line.target, relation: line.relation_type, weight: line.weight };
    case "procedure": {
      const { condition, action, confidence, active } = line;
      const statement = `When ${condition.replace(/^(?:when|whenever|if) /i, "")}: ${action}`;
      if (active === false) return undefined;
      return memory({ text: statement, kind: "procedure", confidence, metadata: { condition, action } });
    }
    case "reflection": {
      const points = (line.key_insights ?? []).map((insight) => `- ${insight}`).join("\n");
      return memory({ text: `${line.content}\n\n${points}`, kind: "insight" });
    }
  }
}

export function jsonIn(line: string): unknown {
  return parseJson(line.trim());
}

/** Reads an export for `stillroom import`, a line for a line. One that is faulty is passed on, to be reported. */
export async function readExport(file: ExportFile): Promise<AsyncIterable<string> | undefined> {
  // What was taken from a pipe would be lost to the next format.
  if (!(await stat(file.path)).isFile()) return undefined;
  let tried = 0;
  for await (const text of file.lines()) {
    if (lineIn(text)) return translatedLines(file);
    if (++tried === LINES_TRIED) break;
  }
  return undefined;
}

const lineIn = (text: string): Line | undefined => lineSchema.safeParse(jsonIn(text)).data;

async function* translatedLines(file: ExportFile): AsyncGenerator<string> {
  for await (const text of file.lines()) {
    const line = lineIn(text);
    yield line ? (JSON.stringify(translated(line, "working")) ?? "") : text;
  }
}
