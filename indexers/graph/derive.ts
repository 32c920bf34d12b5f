import { basename } from "node:path";
import { listOf, textOf } from "../../notes/note.js";
import type { Passage } from "../../notes/passages.js";
import type { FileRecord } from "../metadata/record.js";
import { type EntityType, entityKey, MAX_NAME_CHARS, namesIn } from "./names.js";

/** An entity as one note has it. `relation` is how the note's subject stands to it, and `is` marks that subject. */
export type Mention = [key: string, name: string, type: EntityType, relation: string];

/** An edge that a note states under `edges` in its frontmatter. */
export interface StatedEdge {
  from: string;
  to: string;
  relation: string;
  weight: number;
}

/** The relation that makes `from` another name for `to`. */
export const SAME_AS = "same_as";
/** The kind of a note whose text only words its edges. */
export const EDGE_KIND = "relation";
export const DEFAULT_RELATION = "relates_to";
export const DEFAULT_WEIGHT = 0.5;

/** Each costs a row in the index, so a note gets this many, and one more for each 500 bytes. */
const MENTIONS = { least: 8, most: 32 };
const SCANNED_CHARS = 6000;
const MAX_STATED_EDGES = 200;
/** A file name that a program made up, or a whole sentence, names nothing. */
const NOT_A_NAME = /\d{4}-\d\d-\d\d|(?=[a-f]*\d)[\da-f]{6}|^\d+$|(?:[\s_-].*){5}|^(?:readme|index|skill|memory)$/i;

/** What a note is about, from its own text alone. Where there is too much, what it declares comes before its prose. */
export function mentionsOf(record: FileRecord, passages: readonly Passage[], edges: readonly StatedEdge[]): Mention[] {
  const found = new Map<string, Mention>();
  const room = Math.min(MENTIONS.most, MENTIONS.least + record.bodySize / 500) + edges.length * 2;
  const add = (name: string | undefined, type: EntityType, relation: string): void => {
    if (!name || found.size >= room || name.length > MAX_NAME_CHARS) return;
    const key = entityKey(name);
    const known = found.get(key);
    if (key && (!known || known[2] === "opener")) found.set(key, [key, name, type, relation]);
  };
  add(subjectOf(record), "note", "is");
  add(record.scope.project, "project", "in_project");
  for (const name of edges.flatMap(({ from, to }) => [from, to])) add(name, "name", "mentions");
  for (const name of listOf(record.fields.entities, /,/)) add(nameOfLink(name), "name", "mentions");
  for (const link of record.links) add(nameOfNote(link), "note", "links_to");
  for (const tag of record.tags) add(tag, "tag", "tagged");
  if (record.id === undefined) {
    for (const older of record.supersedes) add(nameOfNote(older), "note", "supersedes");
    for (const source of record.promotedFrom) add(nameOfNote(source), "note", "promoted_from");
  }
  add(record.ownerAgent ?? (record.fields.transcript ? record.source : undefined), "agent", "written_by");

  let scanned = 0;
  for (const { text } of record.kind === EDGE_KIND ? [] : passages) {
    if (found.size >= room || scanned > SCANNED_CHARS) break;
    // Headings and code blocks are full of capitals that are not names.
    for (const [name, type] of namesIn(text.replace(/^#+ .*\n*|```[\s\S]*?(?:```|$(?![\s\S]))/gm, ""))) {
      if (type !== "opener" || scanned === 0) add(name, type, "mentions");
      if (found.size >= room) break;
    }
    scanned += text.length;
  }
  return [...found.values()];
}

/** The edges in a note's frontmatter, and one for each of its `aliases`. Entries in another shape are passed over. */
export function statedEdgesOf(record: FileRecord): StatedEdge[] {
  if (record.aliases.length === 0 && !record.fields.edges) return [];
  const subject = subjectOf(record);
  const aliases = record.aliases.map((from) => ({ from, relation: SAME_AS, to: subject }));
  return [record.fields.edges ?? [], aliases]
    .flat()
    .slice(0, MAX_STATED_EDGES)
    .flatMap((entry) => {
      const given: Record<string, unknown> = typeof entry === "object" ? { ...entry } : {};
      const [from = subject, to] = [given.from, given.to].map((end) => listOf(end).map(nameOfLink)[0]);
      if (!from || !to || entityKey(from) === entityKey(to)) return [];
      const weight = Number(textOf(given.weight));
      const relation = textOf(given.relation) ?? DEFAULT_RELATION;
      return { from, to, relation, weight: Number.isFinite(weight) ? weight : DEFAULT_WEIGHT };
    });
}

/** A note that a person named is itself an entity: the one that `[[its name]]` means. */
function subjectOf({ id, path, title }: FileRecord): string | undefined {
  const name = nameOfNote(path);
  return name && name !== title && entityKey(name) === entityKey(title) ? title : id === undefined ? name : undefined;
}

function nameOfLink(text: string): string {
  return /^\[\[([^|#\]]+)/.exec(text)?.[1] ?? text;
}

function nameOfNote(reference: string): string | undefined {
  const name = basename(nameOfLink(reference)).replace(/\.md$/i, "");
  return name.length > MAX_NAME_CHARS || NOT_A_NAME.test(name) ? undefined : name;
}
