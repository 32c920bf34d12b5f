import { dirname, resolve } from "node:path";
import { ownerKey } from "../../notes/scope.js";
import type { FileRecord } from "./record.js";

/** How one note points at another. */
export type Relation = "supersedes" | "promoted_from" | "links";

export function referencesOf(record: FileRecord): { relation: Relation; reference: string }[] {
  const stated = { supersedes: record.supersedes, promoted_from: record.promotedFrom, links: record.links };
  return Object.entries(stated).flatMap(([relation, references]) =>
    references.map((reference) => ({ relation: relation as Relation, reference })),
  );
}

/** A reference less its brackets, label and anchor: `[[ops/dns#ttl|DNS]]` is `ops/dns`. */
function targetOf(reference: string): string {
  const inner = /^\[\[([^|#]+).*\]\]$/s.exec(reference)?.[1] ?? reference.replace(/(?<=\.md)#[^/]*$/i, "");
  return inner.trim().normalize("NFC");
}

const loose = (path: string): string => path.normalize("NFC").replace(/\.md$/i, "").toLowerCase();

/** The last word of a reference. Every note that it could mean has this among its names. */
export function nameOf(reference: string): string {
  return loose(targetOf(reference).replace(/^.*[/\\]/s, ""));
}

export function namesOf(record: FileRecord): string[] {
  return [...new Set([record.path, record.id ?? record.path, ...record.aliases].map(nameOf))];
}

/** A way in which a reference can fit a note: some key of the one equals some key of the other. */
interface Fit {
  ofNote(note: FileRecord): string[];
  /** `beside` is the target as a path from the referring note's folder. */
  ofReference(parts: { reference: string; target: string; beside: string }): string[];
}

const spellings = (note: FileRecord): string[] => [note.path, ...note.files].map((name) => name.normalize("NFC"));

/** What follows each slash: `a/b/c` has `b/c` and `c`. */
const tails = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(index + 1));

const BY_ID: Fit = {
  ofNote: ({ id }) => (id === undefined ? [] : [id]),
  ofReference: ({ reference, target }) => [reference, target],
};

/** Of several files with one id, a copy has the longer name. */
const originalFirst = (a: FileRecord, b: FileRecord): number =>
  a.path.length - b.path.length || (a.path < b.path ? -1 : 1);

/** Closest first. */
const FITS: Fit[] = [
  BY_ID,
  { ofNote: ({ path, files }) => [path, ...files], ofReference: ({ reference }) => [reference] },
  { ofNote: spellings, ofReference: ({ target, beside }) => [beside, `${beside}.md`, target] },
  { ofNote: (note) => spellings(note).flatMap(tails), ofReference: ({ target }) => [target] },
  {
    ofNote: (note) => spellings(note).flatMap((name) => tails(loose(`/${name}`))),
    ofReference: ({ target }) => [loose(target)],
  },
  { ofNote: ({ aliases }) => aliases.map(loose), ofReference: ({ target }) => [loose(target)] },
];

/**
 * Which of the notes with the reference's name it means: by id, by exact path, then by the end of a path or an alias.
 * A reference that fits several equally means none, unless by their id. One from a note means only another note of the same owner.
 */
export function chooseTarget<T extends FileRecord>(
  reference: string,
  namesakes: readonly T[],
  from?: FileRecord,
): T | undefined {
  return new Namesakes(namesakes).choose(reference, from);
}

/** `chooseTarget` for many references. The notes are filed by their keys once, so each choice is a few lookups. */
export class Namesakes<T extends FileRecord> {
  readonly #filed = new Map<string, Map<string, Set<T>>>();

  constructor(readonly notes: readonly T[]) {}

  choose(reference: string, from?: FileRecord): T | undefined {
    const target = targetOf(reference);
    const beside = (from ? resolve(dirname(from.path), target) : target).normalize("NFC");
    const owner = from ? ownerKey(from.scope) : "";
    for (const fit of FITS) {
      const byKey = this.#fileBy(fit, from !== undefined);
      const fitting = new Set<T>();
      for (const key of fit.ofReference({ reference, target, beside })) {
        for (const note of byKey.get(`${owner} ${key}`) ?? []) {
          if (note.path !== from?.path) fitting.add(note);
          if (fitting.size > 1 && fit !== BY_ID) return undefined;
        }
      }
      if (fitting.size > 0) return [...fitting].sort(originalFirst)[0];
    }
    return undefined;
  }

  #fileBy(fit: Fit, withOwner: boolean): Map<string, Set<T>> {
    const name = `${FITS.indexOf(fit)} ${withOwner}`;
    const known = this.#filed.get(name);
    if (known) return known;
    const byKey = new Map<string, Set<T>>();
    for (const note of this.notes) {
      const owner = withOwner ? ownerKey(note.scope) : "";
      for (const key of fit.ofNote(note).map((key) => `${owner} ${key}`))
        byKey.set(key, (byKey.get(key) ?? new Set<T>()).add(note));
    }
    this.#filed.set(name, byKey);
    return byKey;
  }
}
