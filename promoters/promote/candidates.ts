import type { NoteRecord } from "../../indexers/metadata/record.js";
import { dayOf } from "../../notes/dates.js";
import { textOf } from "../../notes/note.js";
import type { Paths } from "../../notes/paths.js";
import { formerNames } from "../../notes/project-names.js";
import { type ScopeKey, scopeKeyOf, scopeOf } from "../../notes/scope.js";
import { fingerprint } from "../../notes/text.js";
import type { Catalog } from "../catalog/catalog.js";
import { type Gist, gistOf, Repeats } from "../language/gist.js";
import type { Draft, Evidence } from "./note.js";
import type { Occurrence } from "./occurrences.js";
import { type Reach, reachOf } from "./reach.js";
import { reasonsOf, type Signal, scoreOf, signalsWhere } from "./signals.js";

export interface Seen extends Occurrence {
  source: NoteRecord;
}

/** One thing that might last, with every occasion on which it came up. */
export interface Candidate {
  /** An id for each wording, the earliest first. A note is known by the first, and a tombstone under any of them holds. */
  ids: [string, ...string[]];
  /** Its ids under its project's former names, and in format 1, which knew no rule for all projects or one folder. */
  formerIds: string[];
  reach: Reach;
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
function timeOf({ day, time }: Occurrence): string {
  return time && dayOf(new Date(time)) === day ? time : day;
}

/** Gathers a scope's occurrences into candidates, and scores each. */
export function gatherCandidates(catalog: Catalog, scopeKey: ScopeKey): Candidate[] {
  const sessions = catalog.entries(scopeKey, "session");
  const formerKeys = formerScopeKeys(catalog.indexes.settings.paths, scopeKey);
  const all = sessions.flatMap(({ note, data }) => data.map((occurrence) => ({ ...occurrence, source: note })));
  const order = (seen: Seen): string => `${seen.day} ${seen.time} ${seen.source.key} ${String(seen.line).padStart(7)}`;
  const repeats = new Repeats<Candidate>();
  const candidates: Candidate[] = [];
  for (const seen of all.sort((a, b) => (order(a) < order(b) ? -1 : 1))) {
    const reach = reachOfSeen(scopeKey, seen);
    const gist = gistOf(reach.statement);
    const id = idOf(scopeKeyOf(reach.scope), gist);
    let candidate = repeats.find(gist);
    if (!candidate) {
      candidate = { ids: [id], formerIds: [], reach, gist, occurrences: [], best: seen, statement: "", signals: [] };
      candidates.push(candidate);
      repeats.add(gist, candidate);
    }
    if (!candidate.ids.includes(id)) candidate.ids.push(id);
    candidate.formerIds.push(idOf(scopeKey, gistOf(seen.statement)));
    for (const key of formerKeys) candidate.formerIds.push(idOf(key, gist), idOf(key, gistOf(seen.statement)));
    candidate.occurrences.push(seen);
    if (scoreOf(seen.signals) > scoreOf(candidate.best.signals)) candidate.best = seen;
  }
  return candidates.map((candidate) => {
    const reach = reachOfSeen(scopeKey, candidate.best);
    return { ...candidate, reach, statement: reach.statement, signals: signalsOf(candidate) };
  });
}

/** The scope under each name that its project had before it was renamed or took in another. */
function formerScopeKeys(paths: Paths, scopeKey: ScopeKey): ScopeKey[] {
  const scope = scopeOf(scopeKey);
  return scope.project ? formerNames(paths, scope.project).map((project) => scopeKeyOf({ ...scope, project })) : [];
}

function reachOfSeen(scopeKey: ScopeKey, { kind, quote, statement, source }: Seen): Reach {
  const stated = { scope: scopeOf(scopeKey), statement };
  const isRule = kind === "instruction" || kind === "preference";
  return isRule ? reachOf(quote, stated, textOf(source.fields.folder)) : stated;
}

function signalsOf({ best, occurrences }: Candidate): Signal[] {
  const sessions = sessionsOf(occurrences).length;
  const prompts = new Set(occurrences.map(({ prompt }) => prompt));
  // A person who repeats a rule says it amid other words each time. A heartbeat or a scheduled job never does.
  const isTemplate = sessions >= 3 && prompts.size === 1 && best.prompt !== undefined;
  const isRepeated = !isTemplate && !best.signals.includes("proposal");
  const standings = occurrences.map(({ source }) => source.standing);
  const more = signalsWhere({
    template: isTemplate,
    recurs: isRepeated && sessions >= 2,
    used: standings.some(({ uses }) => uses > 0),
    helpful: standings.some(({ up, down }) => up > down),
  });
  return [...best.signals, ...more];
}

function sessionsOf(occurrences: readonly Occurrence[]): string[] {
  return [...new Set(occurrences.map(({ session }) => fingerprint(session).slice(0, 8)))];
}

function evidenceOf({ source, quote, day, mark }: Seen): Evidence {
  return { note: source.key, path: source.path, quote, day, mark };
}

export function draftOf({ ids, reach, best, occurrences, statement, signals }: Candidate): Draft {
  const [first, last] = [timeOf(occurrences[0] ?? best), timeOf(occurrences.at(-1) ?? best)];
  const sessions = sessionsOf(occurrences).length;
  return {
    id: ids[0],
    kind: best.kind,
    scope: reach.scope,
    statement,
    evidence: occurrences.map(evidenceOf),
    score: scoreOf(signals),
    reasons: reasonsOf(signals),
    sessions: sessionsOf(occurrences),
    fields: { created: first, folder: reach.folder, ...(sessions > 1 && { sessions, last_seen: last }) },
  };
}
