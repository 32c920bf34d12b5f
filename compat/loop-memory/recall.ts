import { z } from "zod";
import {
  dayOf,
  fold,
  hints,
  perform,
  periodIn,
  queryInput,
  recall as recallMemories,
  sha256,
  sliceWhole,
  wordsOf,
} from "../../memory/public.js";
import { verb } from "../verb.js";
import { weightOf } from "./graph.js";
import { count, flag, identityFields, name, request } from "./request.js";
import { loopMemory, PREVIEW_CHARS } from "./shapes.js";
import { EVERYTHING, MEMORIES, viewOf, WIKI } from "./view.js";
import { pageOf } from "./wiki.js";

const BODY_CHARS = 800;

const recallInput = request({
  q: queryInput.default(""),
  limit: count(8, 200),
  include: z.string().default("memories,wiki,entities"),
  source: name.optional(),
  ...identityFields,
  mode: z.string().default("hybrid"),
  latest_only: flag.default(false),
  as_of: z.string().optional(),
});

export const recall = verb("read", recallInput, async (session, input) => {
  const { q: query, limit, mode, source = null, latest_only } = input;
  const wants = (list: string): boolean => query !== "" && input.include.split(/\s*,\s*/).includes(list);
  const asked = { query, limit, asOf: dayIn(input.as_of), plain: true, mode: mode === "legacy" ? "keyword" : "hybrid" };
  const memories = wants("memories")
    ? await perform(recallMemories, viewOf(session, MEMORIES, input), asked)
    : undefined;
  const wikiView = viewOf(session, WIKI, input);
  // That no page answers is no gap in what is known: a memory may.
  const wiki = wants("wiki") ? await perform(recallMemories, wikiView, { ...asked, tentative: true }) : undefined;
  const named = wants("entities") ? await perform(hints, viewOf(session, EVERYTHING, input), { query }) : undefined;
  return {
    query,
    tokens: wordsOf(fold(query).toLowerCase()),
    memories: (memories?.hits ?? []).map((hit) => ({
      ...loopMemory(session, hit),
      kind: "memory",
      preview: sliceWhole(hit.text, PREVIEW_CHARS),
      score: hit.score,
      recall_count: hit.uses,
    })),
    wiki: (wiki?.hits ?? []).map((hit) => {
      const page = pageOf(wikiView, hit);
      const preview = sliceWhole(page.summary, PREVIEW_CHARS);
      return { ...page, body: sliceWhole(page.body, BODY_CHARS), preview, score: hit.score };
    }),
    entities: (named?.entities ?? []).slice(0, limit).map(({ key, name, type, mentions }) => {
      const [id, weight] = [sha256(key).slice(0, 32), weightOf(mentions)];
      return { id, kind: "entity", name, entity_kind: type, mention_count: mentions, weight, score: weight };
    }),
    ...{ mode, source, latest_only, ...timeAskedIn(query) },
  };
});

/** It may be given in seconds since 1970. */
const dayIn = (time?: string): string | undefined => (Number(time) > 1e8 ? dayOf(new Date(Number(time) * 1000)) : time);

/** The period that ranking finds in the query, as it lies from today. */
function timeAskedIn(query: string): { temporal_intent: string; temporal_confidence: number } {
  const now = new Date();
  const period = periodIn(query, now)?.period;
  if (!period) return { temporal_intent: "any", temporal_confidence: 0 };
  const today = dayOf(now);
  const temporal_intent = period.to < today ? "past" : period.from > today ? "future" : "current";
  return { temporal_intent, temporal_confidence: 1 };
}
