import type { MetadataIndex } from "../indexers/metadata/metadata-index.js";
import { passageOf, sourcesOf } from "./candidate.js";
import { newerVersions } from "./newer.js";
import { isSaidIn } from "./once.js";
import { bestOfEachNote, type Ranked, type Ranking } from "./rank.js";
import { keywordWeight, SNIPPET_CHARS, snippetOf } from "./snippet.js";

/** A lasting note this near the best hit is shown even where digests would fill the page. */
const NEAR_ENOUGH = 0.4;

/** The notes to show, each by its best passage: one hit for one fact, the current value first, and not all digests. */
export function pageOf(metadata: MetadataIndex, ranking: Ranking, limit: number): Ranked[] {
  const notes = currentFirst(lessonsForTheirSources(withoutRepeats(metadata, ranking), ranking));
  const page = notes.slice(0, limit);
  const isDigest = ({ candidate }: Ranked): boolean => candidate.note.tier === "session";
  const room = Math.floor(limit / 3) - page.filter((hit) => !isDigest(hit)).length;
  const least = (page[0]?.score ?? 0) * NEAR_ENOUGH;
  const lasting = notes
    .slice(limit)
    .filter((hit) => !isDigest(hit) && hit.score >= least)
    .slice(0, Math.max(0, room));
  const displaced = page.filter(isDigest).reverse().slice(0, lasting.length);
  return [...page.filter((hit) => !displaced.includes(hit)), ...lasting];
}

/**
 * A distilled page's line and the notes that it was made from are one fact. Whichever ranks first stands for it, but a
 * page only by the lines that its hit will show, and only for a note that holds no more of the query than its line.
 */
function withoutRepeats(metadata: MetadataIndex, { passages, keywords }: Ranking): Ranked[] {
  const shown = new Set<number>();
  const weightOnPage = new Map<number, number>();
  return bestOfEachNote(passages).filter((hit) => {
    const { note } = hit.candidate;
    const onPage = weightOnPage.get(note.row);
    if (onPage !== undefined && onPage >= keywordWeight(passageOf(hit).text, keywords)) return false;
    const lines = note.tier === "distilled" ? snippetOf(passageOf(hit), keywords, SNIPPET_CHARS).text.split("\n") : [];
    const facts = lines.flatMap((line) =>
      sourcesOf(metadata, note, line).map(({ row }) => ({ row, weight: keywordWeight(line, keywords) })),
    );
    const best = Math.max(...facts.map(({ weight }) => weight));
    if (facts.some(({ row, weight }) => weight === best && shown.has(row))) return false;
    shown.add(note.row);
    for (const { row, weight } of facts) {
      shown.add(row);
      weightOnPage.set(row, Math.max(weight, weightOnPage.get(row) ?? 0));
    }
    return true;
  });
}

/** A lesson takes the place of a digest whose best line is the one that it was made from, and the better score of the two. */
function lessonsForTheirSources(hits: readonly Ranked[], { keywords }: Ranking): Ranked[] {
  const lessonFrom = (digest: Ranked): Ranked | undefined => {
    const { tier, key } = digest.candidate.note;
    const lessons = hits.filter(
      ({ candidate: { note } }) => note.tier === "working" && note.promotedFrom.includes(key),
    );
    if (tier !== "session" || lessons.length === 0) return undefined;
    const lines = passageOf(digest).text.split("\n");
    const weights = lines.map((line) => keywordWeight(line, keywords));
    const best = lines.filter((_, nth) => weights[nth] === Math.max(...weights) && weights[nth]);
    const textOf = ({ candidate }: Ranked): string =>
      candidate.passages().reduce((all, { text }) => `${all}\n${text}`, "");
    return lessons.find((lesson) => best.length > 0 && best.every((line) => isSaidIn(line, textOf(lesson))));
  };
  const kept = new Map<Ranked, Ranked>();
  for (const hit of hits) {
    const shown = lessonFrom(hit) ?? hit;
    if (!kept.has(shown)) kept.set(shown, { ...shown, score: hit.score });
  }
  return [...kept.values()];
}

/** A note that seems to replace another takes that one's place and score, and the older follows it. */
export function currentFirst(hits: readonly Ranked[]): Ranked[] {
  const ordered = new Map<Ranked, Ranked>();
  const unmarked = newerVersions(hits);
  const place = (hit: Ranked, score: number, trail: Ranked[]): void => {
    const { outdatedBy } = hit.candidate.note.standing;
    const newer = outdatedBy ? hits.find(({ candidate }) => candidate.note.key === outdatedBy) : unmarked.get(hit);
    if (newer && !ordered.has(newer) && !trail.includes(newer)) place(newer, score, [...trail, newer]);
    if (!ordered.has(hit)) ordered.set(hit, score === hit.score ? hit : { ...hit, score });
  };
  for (const hit of hits) place(hit, hit.score, [hit]);
  return [...ordered.values()];
}
