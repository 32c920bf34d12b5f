import {
  listOf,
  type Memory,
  NEUTRAL_IMPORTANCE,
  noteWithId,
  type Session,
  textOf,
  worthOf,
} from "../../memory/public.js";
import { loopId, loopIdOf } from "./view.js";

export const PREVIEW_CHARS = 240;

export const secondsOf = (time: string): number => Date.parse(time) / 1000;

export interface LoopMemory {
  id: string;
  kind: string;
  text: string;
  importance: number;
  score: number;
  source: string | null;
  session_id: string | null;
  created_at: number;
  updated_at: number;
  tags: string[];
  agent_id: string | null;
  user_id: string | null;
  external_id: string | null;
  subject_key: string | null;
  superseded_by: string | null;
}

export function loopMemory(session: Session, memory: Memory): LoopMemory {
  // As they were written: the index folds their case, and adds the #tags in the text.
  const { kind, tags } = noteWithId(session, memory.id)?.fields ?? memory;
  const newer = memory.supersededBy && noteWithId(session, memory.supersededBy);
  const { session_id = memory.session } = memory.metadata;
  return {
    id: loopId(memory),
    kind: textOf(kind) ?? "fact",
    text: memory.text,
    importance: memory.importance ?? NEUTRAL_IMPORTANCE,
    score: worthOf(memory),
    source: memory.source ?? null,
    session_id: typeof session_id === "string" ? session_id : null,
    created_at: secondsOf(memory.createdAt),
    // A file's time comes from a coarser clock, and may fall just short of the moment that it states.
    updated_at: Math.max(secondsOf(memory.createdAt), secondsOf(memory.updatedAt)),
    tags: listOf(tags, /,/),
    agent_id: memory.agent ?? null,
    user_id: memory.user ?? null,
    external_id: memory.externalId ?? null,
    subject_key: memory.subject ?? null,
    superseded_by: newer ? loopIdOf(newer) : null,
  };
}
