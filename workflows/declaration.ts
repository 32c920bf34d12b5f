import { distance } from "fastest-levenshtein";
import { parse } from "yaml";
import { z } from "zod";
import { isMapping, LIMITS, messageOf, StillroomError } from "../memory/public.js";
import { type Values, valuesInput } from "./values.js";

const NODE_TYPES = ["general", "chat_history", "scratchpad", "persona"] as const;
/** Among a node's steps, this stands for all of them. */
export const EVERY_STEP = "*";

const MAX_NODES = 32;
const MESSAGES = 20;

/** YAML text, or the object that it would give. */
export const documentInput = z.union([z.string().max(LIMITS.settingsBytes), valuesInput]);

const nodeSchema = z.object({
  id: z.string(),
  type: z.enum(NODE_TYPES),
  collection: z.string().describe("Where it is stored: the persona's or the cog's name, and the collection's."),
  queryBefore: z.array(z.string()),
  updateAfter: z.array(z.string()),
  queryKeys: z.array(z.string()),
  updateKeys: z.array(z.string()),
});

export const declarationSchema = z.object({
  nodes: z.array(nodeSchema),
  steps: z.array(z.string()).describe("The cog's agents. Empty when it lists none, and then any step is accepted."),
  results: z.record(z.string(), z.string()).describe("For a step that ends the flow with a key: that key."),
  recentMessages: z.int(),
  relevantMessages: z.int(),
  persona: z.record(z.string(), z.unknown()).describe("A persona that is written out in the declaration."),
});

export type Node = z.output<typeof nodeSchema>;
export type Declaration = z.output<typeof declarationSchema>;

const bare = (key: string): string => key.toLowerCase().replace(/[-_ ]/g, "");

/** A mapping whose keys may be in any case. A cog has keys that are no concern of memory, so only a near miss is refused. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const known = Object.keys(shape);
  return z.preprocess((given, context) => {
    if (!isMapping(given)) return given;
    const entries = Object.entries(given).flatMap(([typed, value]) => {
      const key = known.find((name) => bare(name) === bare(typed));
      const near = known.find((name) => name.length > 5 && distance(bare(name), bare(typed)) <= 2);
      if (!key && near) context.addIssue({ code: "custom", path: [typed], message: `did you mean "${near}"?` });
      return key && value !== null ? [[key, value]] : [];
    });
    return Object.fromEntries(entries);
  }, z.object(shape));
}

const name = z.preprocess(
  (given) => (typeof given === "number" ? String(given) : given),
  z.string().trim().min(1).max(100),
);
const names = z.preprocess((given) => [given].flat(), z.array(name).max(100)).default([]);
const count = z.coerce.number().int().min(0).default(MESSAGES);

/** By the last word of a class path, or by our own names. */
const TYPES = new Map<string, Node["type"]>([
  ...NODE_TYPES.map((type) => [bare(type), type] as const),
  ["memory", "general"],
  ["chathistorymemory", "chat_history"],
  ["personamemory", "persona"],
]);

const type = z.string().transform((given, context) => {
  const found = TYPES.get(bare(given.split(".").at(-1) ?? ""));
  if (found) return found;
  context.addIssue({ code: "custom", message: `"${given}" is no type of node. Known: ${NODE_TYPES.join(", ")}` });
  return z.NEVER;
});

const cogSchema = section({
  name: name.optional(),
  persona: z.union([name, valuesInput]).optional(),
  memory: z
    .array(
      section({
        id: name.refine((id) => /^[\p{L}\p{N}_-]+$/u.test(id), "use letters, digits, - and _, so a prompt can name it"),
        type: type.default("general"),
        collection_id: name.optional(),
        query_before: names,
        update_after: names,
        query_keys: names,
        update_keys: names,
      }),
    )
    .max(MAX_NODES)
    .default([]),
  chat_memory_enabled: z.union([z.boolean(), z.stringbool()], "give true or false").default(true),
  chat_history_max_results: count,
  chat_history_max_retrieval: count,
  agents: z.array(z.union([name.transform((id) => ({ id })), section({ id: name })], "give each an id")).default([]),
  flow: section({ start: name.optional(), transitions: valuesInput.optional() }).optional(),
});

type Cog = z.output<typeof cogSchema>;

/** Reads an AgentForge cog, what is under its `cog` key, or a bare list of nodes. A fault names its key or its line. */
export function readDeclaration(given: z.output<typeof documentInput>): Declaration {
  const document = readDocument(given, "declaration");
  const parsed = cogSchema.safeParse(Object.entries(document).find(([key]) => bare(key) === "cog")?.[1] ?? document);
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw fault("declaration", `${issue?.path.join(".") || "cog"}: ${issue?.message}`);
  }
  const cog = parsed.data;
  const steps = cog.agents.map(({ id }) => id);
  const ends = Object.entries(cog.flow?.transitions ?? {}).map(([step, next]) => [step, Object(next).end]);
  return {
    nodes: nodesOf(cog, steps),
    steps,
    results: Object.fromEntries(ends.filter(([, end]) => typeof end === "string")),
    recentMessages: cog.chat_history_max_results,
    relevantMessages: cog.chat_history_max_retrieval,
    persona: isMapping(cog.persona) ? cog.persona : {},
  };
}

export function readDocument(given: z.output<typeof documentInput>, field: string): Values {
  if (typeof given !== "string") return given;
  let data: unknown;
  try {
    // As Python reads YAML, a key may be repeated and `<<` merges.
    data = parse(given, { maxAliasCount: LIMITS.yamlAliases, logLevel: "error", uniqueKeys: false, merge: true });
  } catch (error) {
    throw fault(field, messageOf(error).replace(/:?\n.*/s, ""));
  }
  const values = valuesInput.safeParse(Array.isArray(data) ? { memory: data } : data);
  if (values.success) return values.data;
  throw fault(
    field,
    typeof data === "object" && data ? "it nests too deep" : "give the YAML itself, not a file's name",
  );
}

function nodesOf(cog: Cog, steps: readonly string[]): Node[] {
  const owner = typeof cog.persona === "string" ? cog.persona : (cog.name ?? "default");
  const declared = [...cog.memory];
  if (cog.chat_memory_enabled && !declared.some(({ id, type }) => type === "chat_history" || id === "chat_history")) {
    const unset = { query_before: [], update_after: [], query_keys: [], update_keys: [] };
    declared.push({ id: "chat_history", type: "chat_history", ...unset });
  }
  return declared.map((node, nth) => {
    const { id, type, collection_id = id, query_before, update_after } = node;
    if (declared.findIndex((other) => other.id === id) < nth) {
      throw fault("declaration", `memory.${nth}.id: two nodes are called "${id}"`);
    }
    const unknown = [...query_before, ...update_after].find((step) => step !== EVERY_STEP && !steps.includes(step));
    if (unknown && steps.length > 0) {
      throw fault("declaration", `memory.${nth}: there is no agent "${unknown}". Known: ${steps.join(", ")}`);
    }
    const isChat = type === "chat_history";
    return {
      id,
      type,
      collection: `${owner}/${collection_id}`,
      queryBefore: isChat && query_before.length === 0 ? [cog.flow?.start ?? steps[0] ?? EVERY_STEP] : query_before,
      updateAfter: isChat && update_after.length === 0 ? lastSteps(cog, steps) : update_after,
      queryKeys: node.query_keys,
      updateKeys: node.update_keys,
    };
  });
}

/** The steps that a run can end on. Where that is not known, each step's output replaces the last one's as the reply. */
function lastSteps({ flow }: Cog, steps: readonly string[]): string[] {
  const { transitions } = flow ?? {};
  const ends = (step: string): boolean => !transitions?.[step] || Boolean(Object(transitions[step]).end);
  const last = transitions ? [...new Set([...steps, ...Object.keys(transitions)])].filter(ends) : steps.slice(-1);
  return last.length > 0 ? last : [EVERY_STEP];
}

function fault(field: string, reason: string): StillroomError {
  return new StillroomError("invalid_input", `${field}: ${reason}`, { field });
}
