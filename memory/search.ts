import { z } from "zod";
import { exactly, narrowed, OWNER_PARTS, seesAll } from "../access/caller.js";
import { type Condition, facet } from "../indexers/filter.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { LIMITS } from "../notes/limits.js";
import type { Scope } from "../notes/scope.js";
import { RELEVANCE_THRESHOLD } from "../recall/confidence.js";
import { contextResultSchema, context as packContext } from "../recall/context.js";
import { search as findHits, hitSchema, type SearchResult, searchResultSchema } from "../recall/search.js";
import { recordUse } from "./feedback.js";
import { recordGap } from "./health/gaps.js";
import {
  filterInput,
  limitInput,
  maxTokensInput,
  nameInput,
  periodInput,
  queryInput,
  searchFilter,
  withinPeriod,
} from "./inputs.js";
import { isVisible, memoriesOf, memorySchema } from "./memory.js";
import { defineOperation, type Session } from "./operation.js";
import { projectNotices } from "./projects/find.js";

const recallFields = {
  mode: z.enum(["keyword", "semantic", "hybrid"]).default("hybrid").describe("Match by words, by meaning, or by both."),
  ...filterInput.shape,
  plain: z.boolean().optional().describe("Read quotes and `-word` as ordinary text, as in a prompt."),
};

const searchInput = z.object({
  query: queryInput.describe('Plain words. A "quoted phrase" must occur, and a -word must not.'),
  ...recallFields,
  ...periodInput.shape,
  limit: limitInput(10, 200),
  explain: z.boolean().optional().describe("Show what each signal added to each score."),
  tentative: z
    .boolean()
    .optional()
    .describe("The query is still being typed, so its last word may be half of one, and finding nothing is no gap."),
});

/** A hit counts as used if it scores this share of the best. */
const USED_SHARE = 0.8;
const HOUR_MS = 3_600_000;

export const search = defineOperation({
  summary: "Find the notes that best answer a query, by keyword and by meaning: one hit for each note.",
  access: "read",
  input: searchInput,
  output: searchResultSchema,
  run: find,
});

export const recall = defineOperation({
  summary: "Search, and return each hit as a whole memory. Unlike `search`, it counts the best hits as used.",
  access: "read",
  input: searchInput,
  output: searchResultSchema.extend({
    hits: z.array(
      memorySchema.extend({
        excerpt: z.string().describe("The passage that answers."),
        ...hitSchema.pick({ line: true, score: true, outdatedBy: true, later: true, explain: true }).shape,
      }),
    ),
  }),
  async run(session, input) {
    const { hits, ...verdict } = await find(session, input);
    const byPath = new Map(hits.map((hit) => [hit.path, hit]));
    const notes = notesOf(session, hits);
    const recalled = (await memoriesOf(session, notes)).flatMap((memory) => {
      const hit = byPath.get(memory.path);
      if (!hit) return [];
      const { text: excerpt, line, score, outdatedBy, later, explain } = hit;
      return { ...memory, excerpt, line, score, outdatedBy, later, explain };
    });
    if (verdict.confidence >= RELEVANCE_THRESHOLD) {
      const least = (hits[0]?.score ?? 0) * USED_SHARE;
      recordUse(session, notes.filter(({ path }) => (byPath.get(path)?.score ?? 0) >= least).slice(0, 5));
    }
    return { hits: recalled, ...verdict };
  },
});

export const context = defineOperation({
  summary: "Pack the standing rules and the best passages for a query into a budget, with citations.",
  access: "read",
  input: z.object({
    query: z.string().max(LIMITS.queryChars).optional().describe("With none, the context holds the rules alone."),
    ...recallFields,
    maxChars: z.int().min(1).max(200_000).optional().describe("Default: 4,000, unless `maxTokens` is given."),
    maxTokens: maxTokensInput,
    rules: z.boolean().default(true).describe("Lead with core context, instructions and preferences."),
    minConfidence: z.number().min(0).max(1).optional().describe("Below this confidence, recall nothing."),
    minShare: z.number().min(0).max(1).optional().describe("Leave out passages under this share of the best score."),
    exceptSession: nameInput.optional().describe("Leave out the digest of the transcript with this session id."),
  }),
  output: contextResultSchema,
  async run(outer, input) {
    const { exceptSession } = input;
    const session = exceptSession ? narrowed(outer, {}, { not: facet("session_id", exceptSession) }) : outer;
    const { query, mode, plain, maxChars, maxTokens, rules, minConfidence, minShare } = input;
    const options = {
      mode,
      plain,
      maxChars,
      maxTokens,
      rules,
      minConfidence,
      minShare,
      rulesWhere: ownRules(narrowed(session, input).caller.scope),
    };
    const packed = await packContext(session.indexes, query, { ...options, filter: searchFilter(session, input) });
    if (packed.confidence >= RELEVANCE_THRESHOLD)
      recordUse(session, notesOf(session, packed.sources).filter(needsRenewal));
    return { ...packed, notices: [...projectNotices(outer, input.project), ...packed.notices] };
  },
});

async function find(session: Session, input: z.output<typeof searchInput>): Promise<SearchResult> {
  const { query, mode, limit, explain, plain, tentative } = input;
  const { indexes, caller } = session;
  const found = await findHits(indexes, query, {
    mode,
    limit,
    explain,
    plain,
    tentative,
    filter: withinPeriod(searchFilter(session, input), input),
  });
  if (found.confidence < RELEVANCE_THRESHOLD && !input.tentative) void recordGap(narrowed(session, input), query);
  for (const hit of seesAll(caller) ? [] : found.hits) {
    const newer = hit.outdatedBy && indexes.metadata.byKey(hit.outdatedBy);
    if (!newer || !isVisible(session, newer)) hit.outdatedBy = undefined;
  }
  return { ...found, notices: [...projectNotices(session, input.project), ...found.notices] };
}

/** One who may read many users' notes is not bound by their instructions: a rule leads only its own owner's contexts. */
export function ownRules(scope: Scope): Condition {
  return exactly(
    scope,
    OWNER_PARTS.filter((part) => scope[part] === undefined),
  );
}

function notesOf({ indexes }: Session, hits: readonly { path: string }[]): NoteRecord[] {
  return hits.flatMap(({ path }) => indexes.metadata.byPath(path) ?? []);
}

/** A hook asks for a context at every prompt, so only a note that would otherwise expire counts that as a use. */
function needsRenewal({ fields, standing }: NoteRecord): boolean {
  return "expires_unused_days" in fields && !(Date.now() - Date.parse(standing.lastUsed ?? "") < HOUR_MS);
}
