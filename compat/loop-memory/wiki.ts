import { basename } from "node:path";
import {
  type Memory,
  memoriesOf,
  type NoteRecord,
  noteNamed,
  notesBehind,
  notesIn,
  noteWithId,
  type Session,
  shorten,
  statementOf,
  withoutSourceLinks,
} from "../../memory/public.js";
import { loopMemory, PREVIEW_CHARS } from "./shapes.js";
import { viewOf, WIKI } from "./view.js";

/** A distilled note. */
export interface Page {
  id: string;
  kind: "wiki";
  slug: string;
  title: string;
  summary: string;
  body: string;
  importance: number;
  tags: string[];
  scope: string;
  version: number;
  updated_at: number;
}

export function pageOf(session: Session, memory: Memory): Page {
  const { id, importance, tags, updated_at } = loopMemory(session, memory);
  const { summary, scope, version } = memory.metadata;
  // Each line of a distilled page ends in links to files, which mean nothing to this client.
  const body = withoutSourceLinks(memory.text);
  return {
    ...{
      id,
      kind: "wiki",
      slug: basename(memory.path, ".md"),
      title: memory.title,
      body,
      importance,
      tags,
      updated_at,
    },
    summary: typeof summary === "string" ? summary : summaryOf(body),
    scope: typeof scope === "string" ? scope : (memory.project ?? "global"),
    version: typeof version === "number" ? version : 1 + earlierPages(session, memory).length,
  };
}

export const summaryOf = (body: string): string => shorten(statementOf(body).replace(/^- /, ""), PREVIEW_CHARS);

/** The pages that this one has replaced, the latest first. */
export function earlierPages(session: Session, { supersedes }: Memory): NoteRecord[] {
  const earlier = new Map(supersedes.map((id) => [id, noteWithId(session, id)]));
  for (const note of earlier.values()) {
    for (const older of note ? notesBehind(session, note, "supersedes") : []) earlier.set(older.key, older);
  }
  return [...earlier.values()].filter((note) => note !== undefined);
}

/** The newest first. */
export async function pages(outer: Session, limit: number): Promise<Page[]> {
  const session = viewOf(outer, WIKI);
  const notes = notesIn(session, {}, { limit });
  return (await memoriesOf(session, notes)).map((memory) => pageOf(session, memory));
}

export async function pageNamed(outer: Session, slug: string): Promise<Page | undefined> {
  const session = viewOf(outer, WIKI);
  const note = noteNamed(session, `${slug}.md`);
  const [memory] = await memoriesOf(session, note ? [note] : []);
  return memory && pageOf(session, memory);
}
