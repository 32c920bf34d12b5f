import {
  difference,
  eachMemory,
  type Memory,
  notesIn,
  perform,
  readFrontmatter,
  type Session,
  versions,
  withoutSourceLinks,
} from "../../memory/public.js";
import { verb } from "../verb.js";
import { count, name, request } from "./request.js";
import { secondsOf } from "./shapes.js";
import { loopIdOf, viewOf, WIKI } from "./view.js";
import { earlierPages, type Page, pageOf, summaryOf } from "./wiki.js";

/** Each version of a page is a text in the archive, or the page of an earlier distillation. */
interface Version {
  page: Page;
  note: string;
  sha: string;
  time: string;
  number: number;
}

export const wikiVersions = verb(
  "read",
  request({ page_id: name.optional(), branch_tag: name.optional(), limit: count(200, 1000) }),
  async (outer, { page_id, branch_tag, limit }) => {
    const session = viewOf(outer, WIKI);
    // Only a fork makes a tag, and there are none.
    const pages = branch_tag ? [] : notesIn(session).filter((note) => !page_id || loopIdOf(note) === page_id);
    const all: Version[] = [];
    for await (const memory of eachMemory(session, pages)) all.push(...(await versionsOf(session, memory)));
    const rows = [];
    for (const version of all
      .reverse()
      .sort((a, b) => b.time.localeCompare(a.time))
      .slice(0, limit)) {
      rows.push(await rowOf(session, version));
    }
    return { rows, count: rows.length };
  },
);

/** Oldest first. */
async function versionsOf(session: Session, memory: Memory): Promise<Version[]> {
  const page = pageOf(session, memory);
  const found: Version[] = [];
  for (const note of [
    ...earlierPages(session, memory)
      .map(({ key }) => key)
      .reverse(),
    memory.id,
  ]) {
    for (const { sha, time } of (await perform(versions, session, { id: note })).versions) {
      if (sha && sha !== found.at(-1)?.sha) found.push({ page, note, sha, time, number: found.length + 1 });
    }
  }
  return found;
}

async function rowOf(session: Session, { page, note, sha, time, number }: Version): Promise<object> {
  const { text } = await perform(difference, session, { id: note, to: sha });
  const body = withoutSourceLinks(text.slice(readFrontmatter(text).bodyStart).trim());
  return {
    id: sha.slice(0, 32),
    page_id: page.id,
    version: number,
    title: page.title,
    body,
    summary: summaryOf(body),
    tags: page.tags,
    importance: page.importance,
    key_facts: [],
    scope: page.scope,
    branched_at: secondsOf(time),
    branch_tag: null,
  };
}
