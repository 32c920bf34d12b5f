import { z } from "zod";
import {
  type Condition,
  cutToTokens,
  decayed,
  timeline as inOrder,
  LIMITS,
  MAX_BATCH,
  MAX_TEXT_CHARS,
  type Memory,
  notesNumbered,
  perform,
  queryInput,
  RELEVANCE_THRESHOLD,
  feedback as rate,
  recall,
  search,
  sliceWhole,
  stemsOf,
  withinTokens,
} from "../../memory/public.js";
import { configOf } from "./admin.js";
import { certaintyOf, FEEDBACK, outcomeInput } from "./certainty.js";
import { favoured, pendingHints } from "./hints.js";
import { briefly, proceduresIn } from "./lessons.js";
import { countInput, instantInput, rowInput, verb } from "./request.js";
import { contentOf, idOf, signalsOf, warmRow } from "./rows.js";
import { inNamespace, ofAgent, WARM } from "./tiers.js";

const MAX_HITS = 200;
const LEADING_SHARE = 0.5;
const ADMITTED = {
  only_established: ["established"],
  include_provisional: ["established", "provisional"],
  include_contested: undefined,
  all: undefined,
};

const tokensInput = z.coerce.number().int().min(1).max(1_000_000).optional();

export const query = verb(
  "read",
  "Search the warm tier, by keyword and by meaning.",
  {
    q: queryInput,
    limit: countInput(10, MAX_HITS),
    mode: z.enum(["keyword", "semantic", "hybrid", "code"]).default("hybrid"),
    after: instantInput.optional(),
    before: instantInput.optional(),
    decay: z.coerce.number().min(0).optional().describe("Of the rank, for each hour of age."),
    max_tokens: tokensInput,
    snippet_tokens: tokensInput,
    explain: z.union([z.boolean(), z.stringbool()]).default(false),
    epistemic: z.enum(["only_established", "include_provisional", "include_contested", "all"]).default("all"),
  },
  async (outer, input) => {
    const { after, before, limit, explain, max_tokens, snippet_tokens } = input;
    const { decay = Number(configOf(outer).get("TEMPORAL_DECAY_RATE")) } = input;
    const hints = await pendingHints(outer, input);
    const isExtracting = configOf(outer).has("ENABLE_LLM_INGEST");
    const period: Condition[] = after || before ? [{ field: "time", from: after, to: before }] : [];
    const session = inNamespace(outer, input, WARM, ...period);
    const admitted = ADMITTED[input.epistemic];
    const found = await perform(recall, session, {
      ...{ query: input.q, mode: input.mode === "code" ? "keyword" : input.mode, plain: true, explain },
      limit: admitted || decay || hints.length > 0 || isExtracting ? MAX_HITS : limit,
    });
    const ranked = favoured(found.hits, hints);
    const ordered = isExtracting ? withPreferencesFirst(ranked, input.q) : ranked;
    const fitting = ordered.filter((hit) => !admitted || admitted.includes(standingOf(hit)));
    const hits = (decay ? decayed(fitting, decay) : fitting).slice(0, limit);
    for (const hit of hits) {
      if (snippet_tokens && (await cutToTokens(hit.text, snippet_tokens)) !== hit.text) {
        hit.text = await cutToTokens(hit.excerpt, snippet_tokens);
      }
    }
    return (max_tokens ? await withinTokens(hits, max_tokens) : hits).map((hit) => ({
      ...warmRow(session, hit),
      rank: hit.score,
      occurred_at: hit.metadata._occurred_at ?? null,
      context_signals: signalsOf(hit),
      epistemic_status: standingOf(hit),
      evidence_count: 1 + hit.feedback.up,
      explanation: hit.explain && Object.entries(hit.explain).map(factorOf),
    }));
  },
);

const standingOf = ({ feedback, outdatedBy }: Memory & { outdatedBy?: string }): string =>
  certaintyOf({ ...feedback, outdatedBy });

/** A preference that has a word of the query, or scores well without one, takes the best score and goes first. */
function withPreferencesFirst<Hit extends Memory & { score: number }>(hits: Hit[], query: string): Hit[] {
  const asked = stemsOf(query);
  const best = hits[0]?.score ?? 0;
  const leads = (hit: Hit): boolean =>
    hit.kind === "preference" &&
    (hit.score >= best * LEADING_SHARE || stemsOf(contentOf(hit)).some((stem) => asked.includes(stem)));
  return [...hits.filter(leads).map((hit) => ({ ...hit, score: best })), ...hits.filter((hit) => !leads(hit))];
}

function factorOf([name, weight]: [string, number]): object {
  return { name, weight, detail: `The ${name} signal added ${weight} to the rank.` };
}

export const timeline = verb(
  "read",
  "List warm memories, oldest first.",
  { from: instantInput.optional(), to: instantInput.optional(), limit: countInput(50, 500) },
  async (outer, { from, to, limit, ...place }) => {
    const session = inNamespace(outer, place, WARM);
    const asked = { from, to, limit, order: "oldest", includeSuperseded: false, textChars: MAX_TEXT_CHARS };
    const { memories } = await perform(inOrder, session, asked);
    return memories.map((memory) => ({ ...warmRow(session, memory), access_count: memory.uses }));
  },
);

export const activeRecall = verb(
  "read",
  "Before acting, get the memories and procedures that bear on what you are about to do.",
  { context: z.string().trim().min(1), limit: countInput(5, 20) },
  async (outer, { context, limit, ...place }) => {
    const asked = { query: sliceWhole(context, LIMITS.queryChars), plain: true, tentative: true, limit };
    const session = inNamespace(outer, place);
    const hints = await pendingHints(outer, place);
    const wider = { ...asked, limit: hints.length > 0 ? MAX_HITS : limit };
    const { hits: found, confidence } = await perform(recall, inNamespace(outer, place, WARM), wider);
    const hits = favoured(found, hints).slice(0, limit);
    const named = await perform(search, session, { ...asked, mode: "keyword", kinds: ["procedure", "fix"] });
    const known = named.hits.length > 0 ? await proceduresIn(session, { limit: MAX_HITS }) : [];
    const relevanceOf = (score: number): string => {
      const likelihood = (confidence * score) / (hits[0]?.score || 1);
      if (likelihood >= RELEVANCE_THRESHOLD) return "high";
      return likelihood >= RELEVANCE_THRESHOLD / 2 ? "medium" : "low";
    };
    return {
      agent_id: place.agent_id,
      memories: hits.map((hit) => ({ id: idOf(hit.id), content: contentOf(hit), relevance: relevanceOf(hit.score) })),
      procedures: named.hits.flatMap((hit) => known.find(({ id }) => id === hit.id) ?? []).map(briefly),
    };
  },
);

export const feedback = verb(
  "write",
  "Say whether recalled memories helped. That moves their rank.",
  {
    retrieval_ids: z.array(rowInput).min(1).max(MAX_BATCH).describe("Ids that a query returned."),
    outcome: outcomeInput,
  },
  async (outer, { agent_id, retrieval_ids, outcome }) => {
    const session = ofAgent(outer, { agent_id });
    const notes = notesNumbered(session, retrieval_ids, { includeSuperseded: true });
    for (const { key } of notes) await perform(rate, session, { id: key, value: FEEDBACK[outcome] });
    return { agent_id, updated: notes.length, outcome };
  },
);
