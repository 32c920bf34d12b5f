import { z } from "zod";
import { definedParts, narrowed } from "../../access/caller.js";
import { entitiesOf } from "../../indexers/graph/graph.js";
import { isCurrent } from "../../indexers/liveness.js";
import { DEFAULT_CONTEXT_CHARS } from "../../recall/budget.js";
import { LaterWords } from "../../recall/later-words.js";
import { standingRules } from "../../recall/rules.js";
import { hitSchema } from "../../recall/search.js";
import { shown } from "../browse/shown.js";
import { describeEntity, entitySchema, graphFor } from "../graph/described.js";
import { keyInput, limitInput, maxTokensInput, scopeInput, searchFilter } from "../inputs.js";
import { memorySchema } from "../memory.js";
import { defineOperation } from "../operation.js";
import { projectNotices } from "../projects/find.js";
import { ownRules } from "../search.js";
import { brief } from "./briefing.js";
import { latestSessions, workSchema, worksIn } from "./sessions.js";

const ACTIVE = { notes: 30, entities: 10 };
const MEMORY_CHARS = 2000;

export const resume = defineOperation({
  summary: "A warm start: the rules, recent work, open threads and active entities, also as text within a budget.",
  access: "read",
  input: z.object({
    ...scopeInput.shape,
    exceptSession: keyInput.optional().describe("An agent's id for a session whose digest to leave out."),
    limit: limitInput(5, 20).describe("Of recent sessions, and of recent memories."),
    maxChars: z
      .int()
      .min(1)
      .max(200_000)
      .optional()
      .describe("For `text`. Default: 4,000, unless `maxTokens` is given."),
    maxTokens: maxTokensInput,
  }),
  output: z.object({
    text: z
      .string()
      .describe(
        "Core context, the rules, where the last sessions left off, and the main lessons' titles. Empty if there is nothing.",
      ),
    rules: z.array(z.object({ id: z.string(), text: z.string(), later: hitSchema.shape.later })),
    quoted: z.array(z.string()).describe("The ids of the rules that `text` had room for."),
    sessions: z.array(workSchema).describe("The latest first."),
    open: z.array(z.object({ id: z.string(), text: z.string() })).describe("What those sessions left open."),
    memories: z.array(memorySchema).describe("The newest working notes."),
    entities: z.array(entitySchema).describe("Those that the newest notes mention most."),
    lastActivity: z.string().optional(),
    notices: z.array(z.string()).optional().describe("Such as that there is no project of that name."),
    warning: z.string().optional().describe("The first fault that `status` lists, with its fix. Only for the owner."),
  }),
  async run(outer, input) {
    const session = narrowed(outer, input);
    const { metadata } = session.indexes;
    const filter = searchFilter(outer, definedParts(input));
    const { maxTokens, maxChars = maxTokens === undefined ? DEFAULT_CONTEXT_CHARS : undefined } = input;
    const own = { ...filter, where: { all: [filter.where ?? [], ownRules(session.caller.scope)].flat() } };
    const { exceptSession, limit } = input;
    const [briefing, sessions] = await Promise.all([
      brief(session, { filter: own, budget: { maxChars, maxTokens }, exceptSession, sessions: limit }),
      worksIn(session, latestSessions(session, limit, exceptSession)),
    ]);
    const laterWords = new LaterWords(session.indexes, own);
    const newest = metadata.list(filter, { limit: ACTIVE.notes });
    const working = metadata.list({ ...filter, tiers: ["working"] }, { limit: input.limit * 2 }).filter(isCurrent);
    const graph = graphFor(session);
    const active = entitiesOf(graph, graph.keysIn(newest.map(({ row }) => row)), ACTIVE.entities);
    return {
      text: briefing.text,
      rules: standingRules(session.indexes, own).map((rule) => {
        const later = laterWords.on(rule.note, rule);
        return { id: rule.note.key, text: rule.text, later: later.length > 0 ? later : undefined };
      }),
      quoted: briefing.rules,
      sessions,
      open: sessions.flatMap(({ id, open }) => open.map((text) => ({ id, text }))),
      memories: await shown(session, working.slice(0, input.limit), MEMORY_CHARS),
      entities: active.map((entity) => describeEntity(graph, entity)),
      lastActivity: [newest[0]?.time, sessions[0]?.ended].filter(Boolean).sort().at(-1),
      notices: projectNotices(outer, input.project),
      warning: briefing.warning,
    };
  },
});
