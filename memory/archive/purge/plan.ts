import { readFile } from "node:fs/promises";
import type { Kept } from "../../../archive/erase.js";
import { archiveName } from "../../../archive/names.js";
import { facet } from "../../../indexers/filter.js";
import type { Indexes } from "../../../indexers/indexes.js";
import type { FileRecord } from "../../../indexers/metadata/record.js";
import { chooseTarget, nameOf, namesOf } from "../../../indexers/metadata/references.js";
import { unlessMissing } from "../../../notes/errors.js";
import { readFrontmatter } from "../../../notes/frontmatter.js";
import { editFrontmatter } from "../../../notes/frontmatter-edit.js";
import { linksOf } from "../../../notes/note.js";
import { decodeText } from "../../../notes/text.js";
import { EVERY_NOTE } from "../../memory.js";
import { filesOfNote } from "./copies.js";
import { EMPTY, type Lineage } from "./lineage.js";

export interface PurgePlan {
  /** The notes that go: the named one and its copies first, then what was derived from them. */
  erased: FileRecord[];
  /** Notes that only lose a part, each with what stays of it. */
  trimmed: { note: FileRecord; remainder: string }[];
  versions: Kept[];
  /** Every version of the named note, to search for afterwards. */
  texts: string[];
  /** What of that is to stay. */
  keptText?: string;
  /** Those of its paths whose earlier versions stay, as another note's. */
  spared: string[];
}

/** The note, its copies, all that was derived from it among the live notes and the `departed`, and their versions. */
export async function planPurge(
  lineage: Lineage,
  note: FileRecord,
  departed: readonly FileRecord[],
): Promise<PurgePlan> {
  const { indexes } = lineage;
  const files = filesOfNote(indexes, note);
  const own = lineage.versionsOf(files);
  const plan: PurgePlan = {
    erased: [...files],
    trimmed: [],
    versions: own,
    texts: await textsOf(lineage, own, files),
    spared: sparedPaths(lineage, files, own),
  };

  const live = indexes.metadata
    .list({ ...EVERY_NOTE, where: facet("field", "promoted_from") })
    .filter(({ folderTier }) => folderTier);
  const derived = derivedFrom(indexes, files, [...departed, ...live]);
  for (const one of derived) {
    const isPage = one.folderTier === "distilled" && live.some((other) => other === one);
    const remainder = isPage ? await pageWithout(indexes, one, [...files, ...derived]) : undefined;
    const copies = remainder ? [one] : filesOfNote(indexes, one);
    if (remainder) plan.trimmed.push({ note: one, remainder });
    else plan.erased.push(...copies);
    plan.versions.push(...lineage.versionsOf(copies));
  }
  await addJoined(lineage, note, plan);
  return plan;
}

/** Only the versions before the note's present one. */
export async function planPurgeOfEarlier(lineage: Lineage, note: FileRecord): Promise<PurgePlan> {
  const files = filesOfNote(lineage.indexes, note);
  const own = lineage.versionsOf(files);
  const versions = own.filter(({ sha }) => files.every((file) => file.sha !== sha));
  const texts = await textsOf(lineage, versions, []);
  const keptText = decodeText(await readFile(note.path));
  return { erased: [], trimmed: [], versions, texts, keptText, spared: sparedPaths(lineage, files, own) };
}

function sparedPaths({ indexes, past }: Lineage, files: readonly FileRecord[], own: readonly Kept[]): string[] {
  const shas = new Set([EMPTY, ...own.map(({ sha }) => sha)]);
  return files.flatMap(({ path, sha }) => {
    const history = past.histories.get(archiveName(indexes.settings, path)) ?? [];
    const earlier = history.includes(sha) ? history.slice(0, history.lastIndexOf(sha)) : history;
    return earlier.some((one) => one && !shas.has(one)) ? path : [];
  });
}

async function textsOf({ past }: Lineage, versions: readonly Kept[], files: readonly FileRecord[]): Promise<string[]> {
  const texts: string[] = [];
  for (const sha of new Set(versions.map((version) => version.sha))) {
    const path = files.find((file) => file.sha === sha)?.path;
    const bytes = (await past.read(sha)) ?? (path ? await unlessMissing(readFile(path)) : undefined);
    if (bytes) texts.push(decodeText(bytes));
  }
  return texts;
}

/** Follows provenance to its end. Sources come before what was made of them. */
function derivedFrom(
  indexes: Indexes,
  sources: readonly FileRecord[],
  candidates: readonly FileRecord[],
): FileRecord[] {
  const found = new Map(sources.map((source) => [source.path, source]));
  // A map's iterator also visits what is added meanwhile.
  for (const source of found.values()) {
    const names = new Set(namesOf(source));
    for (const other of candidates) {
      const references = other.promotedFrom.filter((reference) => names.has(nameOf(reference)));
      if (references.some((reference) => means(indexes, reference, other, [source]))) found.set(other.path, other);
    }
  }
  return [...found.values()].slice(sources.length);
}

/** Whether the reference means one of `notes`, and no live namesake fits it better. */
function means({ metadata }: Indexes, reference: string, from: FileRecord, notes: readonly FileRecord[]): boolean {
  // Copies share an id, which would then fit several and so mean none.
  if (notes.some(({ id }) => id === reference)) return true;
  const namesakes = new Map([...metadata.namesakes(reference), ...notes].map((note) => [note.path, note]));
  const target = chooseTarget(reference, [...namesakes.values()], from);
  return notes.some(({ path }) => path === target?.path);
}

/** The page less the lines that cite `sources`. Undefined if those lines cannot be told apart, or are all that it has. */
async function pageWithout(
  indexes: Indexes,
  page: FileRecord,
  sources: readonly FileRecord[],
): Promise<string | undefined> {
  const isDoomed = (reference: string): boolean => means(indexes, reference, page, sources);
  const others = page.promotedFrom.filter((reference) => !isDoomed(reference));
  // An undo may just have removed it.
  const present = await unlessMissing(readFile(page.path, "utf8"));
  if (present === undefined || others.length === 0 || page.problems.length > 0) return undefined;
  const text = editFrontmatter(present, { promoted_from: others });
  const lines = text.split(/(?<=\n)/);
  const kept = lines.filter((line) => !linksOf(line).some(isDoomed));
  return kept.length < lines.length && kept.some((line) => linksOf(line).length > 0) ? kept.join("") : undefined;
}

/** A note that it was joined into loses those paragraphs, and the versions that have them. */
async function addJoined(lineage: Lineage, note: FileRecord, plan: PurgePlan): Promise<void> {
  const bodies = plan.texts.map((text) => text.slice(readFrontmatter(text).bodyStart).trim()).filter(Boolean);
  const without = (text: string): string => bodies.reduce(withoutParagraphs, text);
  const isPlanned = ({ path }: FileRecord): boolean =>
    [...plan.erased, ...plan.trimmed.map((one) => one.note)].some((other) => other.path === path);
  for (const heir of heirsOf(lineage.indexes, note).filter((one) => !isPlanned(one))) {
    const text = (await unlessMissing(readFile(heir.path, "utf8"))) ?? "";
    if (without(text) !== text) plan.trimmed.push({ note: heir, remainder: without(text) });
    for (const version of lineage.versionsOf([heir])) {
      const [earlier = ""] = await textsOf(lineage, [version], [heir]);
      if (without(earlier) !== earlier) plan.versions.push(version);
    }
  }
}

/** The live notes that took its place, at any remove, also those that `untidy` has parted from it since. */
function heirsOf(indexes: Indexes, note: FileRecord): FileRecord[] {
  const { metadata } = indexes;
  const newer = metadata.list({ ...EVERY_NOTE, where: facet("field", "supersedes") });
  const found = new Map([[note.path, note]]);
  for (const older of found.values()) {
    const names = new Set(namesOf(older));
    const supersedes = (other: FileRecord): boolean =>
      other.supersedes.some((reference) => names.has(nameOf(reference)) && means(indexes, reference, other, [older]));
    const tidiedInto = metadata
      .events({ note: older.key, event: "tidy" })
      .flatMap(({ into }) => metadata.byKey(into ?? "") ?? []);
    for (const heir of [...newer.filter(supersedes), ...tidiedInto]) found.set(heir.path, heir);
  }
  return [...found.values()].slice(1);
}

/** Text that has only these paragraphs is left as it is: it is another note that says the same. */
function withoutParagraphs(text: string, paragraphs: string): string {
  const { bodyStart } = readFrontmatter(text);
  const gap = text.includes("\r\n") ? "\r\n\r\n" : "\n\n";
  const body = text.slice(bodyStart).trim();
  const rest = `${gap}${body}${gap}`.replaceAll(`${gap}${paragraphs}${gap}`, gap).trim();
  return rest === "" || rest === body ? text : `${text.slice(0, bodyStart)}${rest}${gap.slice(gap.length / 2)}`;
}
