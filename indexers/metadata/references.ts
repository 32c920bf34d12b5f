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

/**
 * Which of the notes with the reference's name it means: by id, by exact path, then by the end of a path or an alias.
 * A reference that fits several equally means none.
 */
export function chooseTarget<T extends FileRecord>(
  reference: string,
  namesakes: readonly T[],
  from?: FileRecord,
): T | undefined {
  const target = targetOf(reference);
  const beside = (from ? resolve(dirname(from.path), target) : target).normalize("NFC");
  const spellings = (note: T): string[] => [note.path, ...note.files].map((name) => name.normalize("NFC"));
  const tests: ((note: T) => boolean)[] = [
    (note) => note.id === reference || note.id === target,
    (note) => note.path === reference || note.files.includes(reference),
    (note) => spellings(note).some((name) => name === beside || name === `${beside}.md` || name === target),
    (note) => spellings(note).some((name) => name.endsWith(`/${target}`)),
    (note) => spellings(note).some((name) => loose(`/${name}`).endsWith(loose(`/${target}`))),
    (note) => note.aliases.some((alias) => loose(alias) === loose(target)),
  ];
  const owner = from && ownerKey(from.scope);
  const others = namesakes.filter((note) => !from || (note.path !== from.path && ownerKey(note.scope) === owner));
  const fitting = tests.map((test) => others.filter(test)).find((notes) => notes.length > 0);
  return fitting?.length === 1 ? fitting[0] : undefined;
}
