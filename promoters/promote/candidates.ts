import type { NoteRecord } from "../../indexers/metadata/record.js";
import { dayOf } from "../../notes/dates.js";
import { type ScopeKey, scopeOf } from "../../notes/scope.js";
import { fingerprint } from "../../notes/text.js";
import type { Entry } from "../catalog/catalog.js";
import { type Gist, gistOf, Repeats } from "../language/gist.js";
import type { Draft, Evidence } from "./note.js";
import type { Occurrence } from "./occurrences.js";
import { reasonsOf, type Signal, scoreOf, signalsWhere } from "./signals.js";

export interface Seen extends Occurrence {
  source: NoteRecord;
}

/** One thing that might last, with every occasion on which it came up. */
export interface Candidate {
  /** An id for each wording, the earliest first. A note is known by the first, and a tombstone under any of them holds. */
  ids: [string, ...string[]];
  scopeKey: ScopeKey;
  gist: Gist;
  /** Oldest first. */
  occurrences: Seen[];
  /** The strongest of them, whose words the note takes. */
  best: Seen;
  statement: string;
  signals: Signal[];
}

export function idOf(scopeKey: ScopeKey, gist: Gist): string {
  return `m-${fingerprint(JSON.stringify([scopeKey, gist])).slice(0, 12)}`;
}

/** The turn's own instant is not kept, so that of its session stands in when both fall on one day. */
export function timeOf({ day, time }: Occurrence): string {
  return time && dayOf(new Date(time)) === day ? time : day;
}

/** Gathers a scope's occurrences into candidates, and scores each. */
export function gatherCandidates(scopeKey: ScopeKey, sessions: readonly Entry<"session">[]): Candidate[] {
  const all = sessions.flatMap(({ note, data }) => data.map((occurrence) => ({ ...occurrence, source: note })));
  const order = (seen: Seen): string => `${seen.day} ${seen.time} ${seen.source.key} ${String(seen.line).padStart(7)}`;
  const repeats = new Repeats<Candidate>();
  const candidates: Candidate[] = [];
  for (const seen of all.sort((a, b) => (order(a) < order(b) ? -1 : 1))) {
    const gist = gistOf(seen.statement);
    const id = idOf(scopeKey, gist);
    let candidate = repeats.find(gist);
    if (!candidate) {
      candidate = { ids: [id], scopeKey, gist, occurrences: [], best: seen, statement: seen.statement, signals: [] };
      candidates.push(candidate);
      repeats.add(gist, candidate);
    }
    if (!candidate.ids.includes(id)) candidate.ids.push(id);
    candidate.occurrences.push(seen);
    if (scoreOf(seen.signals) > scoreOf(candidate.best.signals)) candidate.best = seen;
  }
  return candidates.map((candidate) => ({
    ...candidate,
    statement: candidate.best.statement,
    signals: signalsOf(candidate),
  }));
}

function signalsOf({ best, occurrences }: Candidate): Signal[] {
  const sessions = sessionsOf(occurrences).length;
  const prompts = new Set(occurrences.map(({ prompt }) => prompt));
  // A person who repeats a rule says it amid other words each time. A heartbeat or a scheduled job never does.
  const isTemplate = sessions >= 3 && prompts.size === 1 && best.prompt !== undefined;
  const isRepeated = !isTemplate && best.kind !== "correction";
  const standings = occurrences.map(({ source }) => source.standing);
  const more = signalsWhere({
    template: isTemplate,
    recurs: isRepeated && sessions >= 2,
    recursOften: isRepeated && sessions >= 3,
    used: standings.some(({ uses }) => uses > 0),
    helpful: standings.some(({ up, down }) => up > down),
  });
  return [...best.signals, ...more];
}

export function sessionsOf(occurrences: readonly Occurrence[]): string[] {
  return [...new Set(occurrences.map(({ session }) => fingerprint(session).slice(0, 8)))];
}

function evidenceOf({ source, quote, day, mark }: Seen): Evidence {
  return { note: source.key, path: source.path, quote, day, mark };
}

export function draftOf({ ids, scopeKey, best, occurrences, statement, signals }: Candidate): Draft {
  const [first, last] = [timeOf(occurrences[0] ?? best), timeOf(occurrences.at(-1) ?? best)];
  const sessions = sessionsOf(occurrences).length;
  return {
    id: ids[0],
    kind: best.kind,
    scope: scopeOf(scopeKey),
    statement,
    evidence: occurrences.map(evidenceOf),
    score: scoreOf(signals),
    reasons: reasonsOf(signals),
    fields: { created: first, ...(sessions > 1 && { sessions, last_seen: last }) },
  };
}
