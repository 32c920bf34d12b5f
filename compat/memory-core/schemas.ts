import { z } from "zod";
import { keyInput, limitInput, queryInput, scopeInput } from "../../memory/public.js";

export const typeSchema = z.enum([
  ...(["fact", "preference", "goal", "project", "episode", "tool_outcome", "instruction"] as const),
  ...(["profile", "pattern", "summary"] as const),
]);
export const reachSchema = z.enum(["thread", "actor", "workspace", "app", "tenant"]);

export type MemoryType = z.output<typeof typeSchema>;
/** What memory-core calls a record's `scope`: who sees it. */
export type Reach = z.output<typeof reachSchema>;

export const DEFAULT_TTL_DAYS = 180;

const share = z.number().min(0).max(1);
const optionalKey = z.preprocess((given) => given || undefined, keyInput.optional());
export const metadataSchema = z.record(z.string(), z.unknown());

export const sourceSchema = z.object({
  sourceType: keyInput,
  sourceId: z.string().max(2048).nullish(),
  sourceSessionId: z.string().max(2048).nullish(),
  metadata: metadataSchema.optional(),
});

export const decaySchema = z.object({
  kind: z.enum(["none", "time", "inactivity"]),
  ttlDays: z.int().positive().optional(),
});

/** Who is reading. Only later clients send the last two. */
export const readerSchema = z.object({
  tenantId: keyInput,
  appId: keyInput,
  actorId: optionalKey,
  spaceId: scopeInput.shape.project,
  accessThreadId: optionalKey,
});

export type Reader = z.output<typeof readerSchema>;

export const addressSchema = readerSchema.extend({ memoryId: z.string().min(1), actorId: keyInput });

export const textSchema = z.string().trim().min(4).max(100_000);

export const observationSchema = readerSchema
  .omit({ accessThreadId: true })
  .extend({
    actorId: keyInput,
    threadId: optionalKey,
    memoryType: typeSchema,
    scope: reachSchema.default("actor"),
    text: textSchema,
    summary: z.string().max(100_000).nullish(),
    metadata: metadataSchema.default({}),
    source: sourceSchema,
    confidence: share.default(0.7),
    importance: share.default(0.5),
    decayPolicy: decaySchema.default({ kind: "time", ttlDays: DEFAULT_TTL_DAYS }),
    observedAt: z.iso.datetime().optional(),
  })
  .refine(({ scope, spaceId, threadId }) => scope !== "thread" || !spaceId || threadId, {
    path: ["threadId"],
    error: "a record for one thread needs its id",
  });

export type Observation = z.output<typeof observationSchema>;

const filtersSchema = readerSchema.extend({
  threadId: optionalKey,
  memoryTypes: z.array(typeSchema).optional(),
  scope: z.array(reachSchema).optional(),
  metadata: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).optional(),
});

export type Filters = z.output<typeof filtersSchema>;

export const searchSchema = z.object({
  query: queryInput,
  filters: filtersSchema,
  limit: limitInput(8, 100),
  minScore: share.default(0.05),
});

export const contextSchema = searchSchema.pick({ query: true, filters: true }).extend({
  budget: z
    .object({
      maxItems: limitInput(8, 30),
      maxChars: z
        .int()
        .min(1)
        .max(20_000)
        .default(3000)
        .transform((chars) => Math.max(300, chars)),
    })
    .prefault({}),
});
