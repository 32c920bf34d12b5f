import { scopeKeyOf } from "../notes/scope.js";
import { passageOf } from "./candidate.js";
import { lastStated } from "./chronology.js";
import type { Ranked } from "./rank.js";
import { isStatement } from "./remarks.js";
import { rootsOf } from "./vocabulary.js";

/** Further down a ranking, the order of two hits no longer matters. */
const DEPTH = 20;
/** A newer note that scores less than this share of an older one answers the query less well. */
const NEARLY_AS_GOOD = 0.75;

interface Dated {
  hit: Ranked;
  scopeKey: string;
  time: string;
  roots: Set<string>;
}

/** For each short, dated memory among the hits, the newest on its subject that the query fits as well. */
export function newerVersions(hits: readonly Ranked[]): Map<Ranked, Ranked> {
  const memories = hits.slice(0, DEPTH).flatMap((hit): Dated[] => {
    const { note } = hit.candidate;
    if (!isStatement(note) || !note.created) return [];
    const { time } = lastStated(note) ?? note;
    return [{ hit, time, scopeKey: scopeKeyOf(note.scope), roots: rootsOf(passageOf(hit).text) }];
  });
  const newestFirst = memories.toSorted((a, b) => b.time.localeCompare(a.time));
  return new Map(
    memories.flatMap((older) => {
      const newer = newestFirst.find((other) => goesBefore(other, older));
      return newer ? [[older.hit, newer.hit]] : [];
    }),
  );
}

function goesBefore(newer: Dated, older: Dated): boolean {
  const shared = [...older.roots].filter((root) => newer.roots.has(root)).length;
  const isOneSubject = shared >= Math.max(2, Math.min(older.roots.size, newer.roots.size) / 2);
  const fitsAsWell =
    newer.hit.signals.coverage >= older.hit.signals.coverage && newer.hit.score >= older.hit.score * NEARLY_AS_GOOD;
  const isPreferred = liking(older) > liking(newer);
  return !isPreferred && newer.time > older.time && newer.scopeKey === older.scopeKey && isOneSubject && fitsAsWell;
}

function liking({ hit }: Dated): number {
  const { up, down } = hit.candidate.note.standing;
  return up - down;
}
