import type { z } from "zod";
import {
  keyInput,
  memoriesOf,
  noteNamed,
  oneLine,
  perform,
  profile as profileOf,
  type Session,
  search as searchNotes,
} from "../../memory/public.js";
import { verb } from "../verb.js";
import { viewOf } from "./access.js";
import { briefly, type CoreRecord, recordOf } from "./record.js";
import { contextSchema, type MemoryType, type Reader, readerSchema, searchSchema, typeSchema } from "./schemas.js";

export interface Hit {
  memory: CoreRecord;
  score: number;
  reasons: string[];
}

const REASONS = 3;
const TEXTS = { listed: 200, summarised: 3 };

/** In the order that a summary gives them. */
const HEADINGS: Record<MemoryType, string> = {
  ...{ preference: "Preferences", goal: "Goals", project: "Projects", fact: "Facts", instruction: "Instructions" },
  ...{
    profile: "Profile",
    tool_outcome: "Tool Outcomes",
    episode: "Episodes",
    pattern: "Patterns",
    summary: "Summaries",
  },
};

export const search = verb("read", searchSchema, async (session, input) => {
  const hits = await hitsFor(session, input);
  return { count: hits.length, hits };
});

export const profile = verb(
  "read",
  readerSchema.extend({ actorId: keyInput, threadId: keyInput.optional() }),
  async (session, { threadId, ...reader }) => {
    const { tenantId, appId, actorId } = reader;
    const { records, count } = await recordsOf(session, { ...reader, accessThreadId: threadId }, TEXTS.listed);
    const byType = Object.fromEntries(typeSchema.options.map((type) => [type, textsOf(records, type)]));
    return { tenantId, appId, actorId, summary: summaryOf(records), count, byType };
  },
);

export const context = verb("read", contextSchema, async (session, { query, filters, budget }) => {
  const startMs = performance.now();
  const selected: Hit[] = [];
  let room = budget.maxChars;
  for (const hit of await hitsFor(session, searchSchema.parse({ query, filters, limit: budget.maxItems }))) {
    room -= `${lineOf(hit)}\n`.length;
    if (room >= 0) selected.push(hit);
  }
  const { records } = await recordsOf(session, readerSchema.parse(filters), TEXTS.summarised);
  const profileSummary = summaryOf(records);
  const sections = [
    profileSummary && `KNOWN ACTOR PROFILE:\n${profileSummary}`,
    selected.length > 0 && ["RELEVANT MEMORIES:", ...selected.map(lineOf)].join("\n"),
  ];
  return {
    contextText: sections.filter(Boolean).join("\n\n"),
    profileSummary,
    selectedMemories: selected.map(({ memory: { id, memoryType, text }, ...hit }) => ({
      id,
      memoryType,
      text,
      ...hit,
    })),
    profileMemories: records.map(({ id, memoryType, text }) => ({ id, memoryType, text })),
    totalMemories: selected.length,
    processingTime: Math.round(performance.now() - startMs),
  };
});

/** Through `search`, not `recall`: here only feedback says that a record was used. */
async function hitsFor(
  outer: Session,
  { query, filters, limit, minScore }: z.output<typeof searchSchema>,
): Promise<Hit[]> {
  const session = viewOf(outer, filters);
  const found = await perform(searchNotes, session, { query, limit, plain: true, explain: true });
  const hits: Hit[] = [];
  for (const { path, score, explain = {} } of found.hits.filter((hit) => hit.score >= minScore)) {
    const note = noteNamed(session, path);
    const [memory] = await memoriesOf(session, note ? [note] : []);
    const strongest = Object.entries(explain).sort(([, a], [, b]) => b - a);
    const reasons = strongest.slice(0, REASONS).map(([signal, share]) => `${signal} ${share.toFixed(2)}`);
    if (memory?.status === "active") hits.push({ memory: recordOf(memory), score, reasons });
  }
  return hits;
}

/** An actor's records, at most `limit` of each type. With no actor there are none. */
async function recordsOf(
  session: Session,
  reader: Reader,
  limit: number,
): Promise<{ records: CoreRecord[]; count: number }> {
  if (!reader.actorId) return { records: [], count: 0 };
  const { byKind, count } = await perform(profileOf, viewOf(session, reader), { user: reader.actorId, limit });
  return { records: Object.values(byKind).flat().map(recordOf), count };
}

function textsOf(records: readonly CoreRecord[], type: string): string[] {
  return records.filter(({ memoryType }) => memoryType === type).map(({ text }) => text);
}

function summaryOf(records: readonly CoreRecord[]): string {
  const lines = Object.entries(HEADINGS).flatMap(([type, heading]) => {
    const texts = textsOf(records, type).slice(0, TEXTS.summarised);
    return texts.length > 0 ? [`${heading}:`, ...texts.map((text) => `- ${oneLine(text)}`)] : [];
  });
  return lines.join("\n");
}

const lineOf = ({ memory }: Hit): string => `- [${memory.memoryType}] ${briefly(oneLine(memory.text))}`;
