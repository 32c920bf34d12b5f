import type { Change } from "../archive/editor.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { renderNote } from "../notes/frontmatter-edit.js";
import { quietRun } from "../notes/run.js";
import { scopeFields, scopeKeyOf } from "../notes/scope.js";
import type { Settings } from "../notes/settings/load.js";
import { fingerprint, oneLine, shorten } from "../notes/text.js";
import type { Sentence } from "../promoters/distil/page.js";
import { type Fact, linked } from "../promoters/distil/page.js";
import { materialOf, Summariser } from "../promoters/distil/summariser.js";
import { eachMemory, noteWithId } from "./lookup.js";
import { folderFor, freePath } from "./memory-file.js";
import type { Session } from "./operation.js";
import { openScreen } from "./screen.js";
import { transactAs } from "./writing.js";

export const SUMMARY_KIND = "summary";

const BATCH = { memories: 50, chars: 1000 };
const NO_MODEL = "Summaries need a language model under `writer`, and `distil.summaries` left on.";
const NONE_SOUND = "There were fewer than three events that a model may read, or none bore out what it wrote.";

/**
 * Has the writer summarise memories of one scope, as it does a distilled page's. Each paragraph becomes a working note
 * whose sentences link to their sources, so that forgetting a source takes its sentences out of recall.
 */
export async function summarise(
  session: Session,
  ids: readonly string[],
): Promise<{ written: number; problem?: string }> {
  const { indexes } = session;
  const summariser = await Summariser.open(indexes, quietRun("summarise"));
  if (!summariser) return { written: 0, problem: NO_MODEL };
  const facts = await factsOf(session, ids);
  const paragraphs: Sentence[][] = [];
  try {
    for (let start = 0; start < facts.length; start += BATCH.memories) {
      const material = materialOf(indexes, facts.slice(start, start + BATCH.memories));
      paragraphs.push(...((material && (await summariser.summarise(material))) ?? []));
    }
  } finally {
    await summariser.close();
  }
  const changes = new Map(paragraphs.map((one) => noteFor(indexes.settings, one)).map((one) => [one.note, one]));
  const fresh = [...changes.values()].filter(({ note }) => !noteWithId(session, note));
  await transactAs(session, (tx) => tx.write(fresh));
  return { written: fresh.length, problem: summariser.problem ?? (changes.size === 0 ? NONE_SOUND : undefined) };
}

async function factsOf(session: Session, ids: readonly string[]): Promise<Fact[]> {
  const screen = await openScreen(session.indexes.settings);
  const notes = ids.flatMap((id) => noteWithId(session, id, {}) ?? []);
  const facts: Fact[] = [];
  for await (const { id, text } of eachMemory(session, notes)) {
    const sources = notes.filter(({ key }) => key === id);
    facts.push({ text: shorten(oneLine(screen.text(text)), BATCH.chars), heading: "", sources });
  }
  return facts;
}

function noteFor(settings: Settings, paragraph: readonly Sentence[]): Change {
  const sources = [...new Set<NoteRecord>(paragraph.flatMap((sentence) => sentence.sources))];
  const scope = sources[0]?.scope ?? {};
  const words = paragraph.map(({ text }) => text).join(" ");
  const id = `s-${fingerprint(scopeKeyOf(scope) + words).slice(0, 12)}`;
  const created = new Date().toISOString();
  const path = freePath(settings, folderFor(settings, scope, "working", created), SUMMARY_KIND, id);
  const fields = {
    id,
    tier: "working",
    ...scopeFields(scope),
    kind: SUMMARY_KIND,
    // As a promoted note, it is forgotten with the last of its sources.
    source: "stillroom-promote",
    created,
    promoted_from: sources.map(({ key }) => key),
  };
  const body = paragraph.map((sentence) => linked(sentence, path)).join("\n");
  return { path, before: null, content: renderNote(fields, body), note: id, scope };
}
