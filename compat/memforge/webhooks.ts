import {
  entriesFor,
  type JournalEntry,
  noteWithId,
  type Session,
  StillroomError,
  type Subscription,
  settingsOf,
  textOf,
} from "../../memory/public.js";
import { idOf, NEUTRAL } from "./rows.js";

/** The receiver that WEBHOOK_URL names, told of each agent's journal entries in MemForge's words. */
export function subscriptions(owner: Session): Subscription[] {
  const { WEBHOOK_URL: url, WEBHOOK_EVENTS: listed } = settingsOf(owner).env;
  if (!url) return [];
  if (!URL.canParse(url)) throw new StillroomError("invalid_settings", "WEBHOOK_URL is not a URL.");
  const wanted = listed?.toLowerCase().match(/\w+/g);
  const payloadOf = (entry: JournalEntry): object | undefined => {
    const agent = entry.scope?.agent;
    const [event, data] = (agent && eventOf(owner, entry)) || [];
    if (!event || (wanted && !wanted.includes(event))) return undefined;
    return { event, agent_id: agent, agentId: agent, data, timestamp: entry.time };
  };
  return [{ name: `memforge ${url}`, url, payloadOf, retryPausesMs: [] }];
}

function eventOf(owner: Session, entry: JournalEntry): [event: string, data: object] | undefined {
  const { event, note = "", run = entry.id, actor, moved, outcome, finding, level = 1 } = entry;
  const memory_id = idOf(note);
  const stated = (key: string): number => Number(textOf(noteWithId(owner, note)?.fields[key]) ?? NEUTRAL);
  if (event === "consolidate") {
    return ["consolidated", { hot_rows_processed: moved, warm_rows_created: moved, mode: "concat" }];
  }
  if (event === "update") {
    const revisions = entriesFor(owner, { note, event }).filter(({ time }) => time <= entry.time);
    return ["revised", { memory_id, decision: "correct", revision_count: revisions.length }];
  }
  if (event === "reflect") {
    const written = entriesFor(owner, { run, event: "promote" }).map((one) => noteWithId(owner, one.note));
    const insights = written.filter((one) => one?.kind === "insight" && one.scope.agent === entry.scope?.agent);
    return ["reflected", { reflection_id: idOf(run), level, insight_count: insights.length }];
  }
  if (event === "tidy" && outcome === "applied") {
    return ["evicted", { memory_id, reason: finding, importance: stated("importance") }];
  }
  if (event === "write" && actor === "expire") return ["evicted", { memory_id, reason: "expired", importance: null }];
  if (event !== "promote") return undefined;
  return ["graduated", { memory_id, old_confidence: null, new_confidence: stated("confidence") }];
}
