import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { livePath, unexpiredName } from "../../archive/names.js";
import { facet } from "../../indexers/filter.js";
import type { Indexes } from "../../indexers/indexes.js";
import type { FileRecord } from "../../indexers/metadata/record.js";
import { chooseTarget, nameOf, namesOf as spellingsOf } from "../../indexers/metadata/references.js";
import { editFrontmatter } from "../../notes/frontmatter-edit.js";
import { linksOf } from "../../notes/note.js";
import { namesOf } from "./locate.js";

/** One note whose every version is to be erased. */
export interface Erasure {
  key: string;
  path: string;
  /** Its names in the archive, past and present. */
  files: string[];
  /** What stays of a distilled page that has other sources too. */
  remainder?: string;
}

/** The note and all that was derived from it, among the live notes and the `departed`. Sources come first. */
export async function planErasures(
  indexes: Indexes,
  note: FileRecord,
  departed: readonly FileRecord[],
  shasByFile: ReadonlyMap<string, readonly string[]>,
): Promise<Erasure[]> {
  const filter = { where: facet("field", "promoted_from"), includeForgotten: true, includeSuperseded: true };
  const live = indexes.metadata.list(filter).filter(({ folderTier }) => folderTier);
  const doomed = new Map([[note.path, note]]);
  // A map's iterator also visits what is added meanwhile, so this follows provenance to its end.
  for (const source of doomed.values()) {
    const spellings = new Set(spellingsOf(source));
    for (const other of [...departed, ...live]) {
      const references = other.promotedFrom.filter((reference) => spellings.has(nameOf(reference)));
      const isDerived = references.some((reference) => means(indexes, reference, other, [source]));
      if (isDerived && other.path !== note.path) doomed.set(other.path, other);
    }
  }
  const sources = [...doomed.values()];
  const erasures: Erasure[] = [];
  for (const one of sources) {
    const isPage = one !== note && one.folderTier === "distilled" && live.some((other) => other === one);
    const remainder = isPage ? await remainderOf(indexes, one, sources) : undefined;
    const files = withFormerNames(indexes, namesOf(indexes, one), one.sha, shasByFile);
    erasures.push({ key: one.key, path: one.path, files, remainder });
  }
  return erasures;
}

/** Whether the reference means one of `notes`, and no live namesake fits it better. */
function means({ metadata }: Indexes, reference: string, from: FileRecord, notes: readonly FileRecord[]): boolean {
  const namesakes = new Map([...metadata.namesakes(reference), ...notes].map((note) => [note.path, note]));
  const target = chooseTarget(reference, [...namesakes.values()], from);
  return notes.some(({ path }) => path === target?.path);
}

/** The page less the lines that cite `sources`. Undefined if those lines cannot be told apart, or are all that it has. */
async function remainderOf(
  indexes: Indexes,
  page: FileRecord,
  sources: readonly FileRecord[],
): Promise<string | undefined> {
  const isDoomed = (reference: string): boolean => means(indexes, reference, page, sources);
  const others = page.promotedFrom.filter((reference) => !isDoomed(reference));
  if (others.length === 0 || page.problems.length > 0) return undefined;
  const text = editFrontmatter(await readFile(page.path, "utf8"), { promoted_from: others });
  const lines = text.split(/(?<=\n)/);
  const kept = lines.filter((line) => !linksOf(line).some(isDoomed));
  return kept.length < lines.length && kept.some((line) => linksOf(line).length > 0) ? kept.join("") : undefined;
}

/** Adds the names that last held one of its versions and are now vacant: the note was renamed by hand. */
function withFormerNames(
  { settings }: Indexes,
  known: readonly string[],
  sha: string,
  shasByFile: ReadonlyMap<string, readonly string[]>,
): string[] {
  const isVacant = (file: string): boolean => !existsSync(livePath(settings, file) ?? "");
  const names = new Set(known.filter((file) => file === known.at(-1) || isVacant(file)));
  for (const name of names) {
    const shas = [sha, ...(shasByFile.get(name) ?? [])];
    for (const [file, held] of shasByFile) {
      if (shas.includes(held.at(-1) ?? "") && isVacant(unexpiredName(file))) names.add(unexpiredName(file));
    }
  }
  return [...names];
}
