import { join } from "node:path";
import type { Change } from "../../archive/editor.js";
import { hasHistory } from "../../indexers/liveness.js";
import type { NoteRecord } from "../../indexers/metadata/record.js";
import { dayOf } from "../../notes/dates.js";
import { renderNote } from "../../notes/frontmatter-edit.js";
import { listOf, readNote, textOf } from "../../notes/note.js";
import type { Run } from "../../notes/run.js";
import { type Scope, scopeFields } from "../../notes/scope.js";
import { fingerprint, slugify } from "../../notes/text.js";
import { folderOf, withoutSecrets } from "../../store/edit.js";
import type { Catalog, Entry } from "../catalog/catalog.js";
import { withoutEmphasis } from "../catalog/prose.js";
import { knownClashes } from "../facts/compare.js";
import { editsOf } from "./edits.js";
import { type Fact, factsOf, lineOf, pageTitle, renderBody, summaryOn, wordsMark } from "./page.js";
import { materialOf, type Summariser } from "./summariser.js";
import { GENERAL } from "./topics.js";

export const SOURCE = "stillroom-distil";
/** Keeps the frontmatter within what a note may have. */
const MAX_SOURCES = 300;

export interface Topic {
  scope: Scope;
  topic: string;
  entries: Entry<"working">[];
  /** The pages that a new one would supersede. */
  earlier: NoteRecord[];
}

/** A topic's next page, or undefined if its present one already says it all. */
export async function planPage(
  catalog: Catalog,
  { scope, topic, entries, earlier }: Topic,
  run: Run,
  summariser?: Summariser,
): Promise<Change | undefined> {
  const { indexes } = catalog;
  const { metadata, settings } = indexes;
  const folder = join(settings.paths.distilled, ...folderOf(scope));
  const anyPage = join(folder, "page.md");
  const title = pageTitle(scope, topic);
  const all = await rankedFacts(catalog, entries);
  const without = (marks: readonly string[]): Fact[] =>
    all.filter((fact) => !marks.includes(wordsMark(lineOf(fact, anyPage))));
  const contentsOf = (some: readonly Fact[]): string => fingerprint(renderBody(title, some, anyPage, []));

  const leftOutBefore = earlier.flatMap(({ fields }) => listOf(fields.left_out));
  const [page, second] = earlier;
  // A line that was muted for its note's sake, and that the note says again, needs a new page to be found on.
  const isMuted = (fact: Fact): boolean => page?.standing.muted.includes(fingerprint(lineOf(fact, anyPage))) === true;
  const isCurrent = !second && page?.fields.contents === contentsOf(without(leftOutBefore)) && !all.some(isMuted);
  if (isCurrent && !summariser) return undefined;

  const edits = await editsOf(indexes, earlier);
  const leftOut = [...new Set([...leftOutBefore, ...edits.removed])];
  const facts = without(leftOut);
  const contents = contentsOf(facts);
  const supersedes = earlier.map(({ key }) => key).sort();
  const id = `d-${fingerprint(JSON.stringify([scopeFields(scope), contents, supersedes])).slice(0, 12)}`;
  // A page that was written before and is gone was deleted or undone, and only a change in its notes brings another.
  if (facts.length === 0 || hasHistory(metadata, id)) return undefined;

  const material = materialOf(indexes, facts);
  const summarised = material && earlier.find(({ fields }) => fields.summary_of === material.id);
  if (isCurrent && summarised) return undefined;
  const summary = summarised
    ? summaryOn(
        (await readNote(summarised.path)).body,
        summarised.path,
        facts.flatMap(({ sources }) => sources),
      )
    : material && (await summariser?.summarise(material));
  if (isCurrent && !summary) return undefined;

  const created = dayOf(run.now);
  const path = join(folder, `${[created, slugify(topic, 40), id.slice(-6)].filter(Boolean).join("-")}.md`);
  const tags = [...new Set([...(topic === GENERAL ? [] : [topic]), ...edits.tags])];
  const fields = {
    id,
    tier: "distilled",
    category: "research-finding-permanent",
    ...scopeFields(scope),
    topic,
    tags: tags.length > 0 ? tags : undefined,
    source: SOURCE,
    created,
    contents,
    supersedes: supersedes.length > 0 ? supersedes : undefined,
    summary_of: summary && material?.id,
    // Also the sources of what was left out, since a line that a person reworded still comes from them.
    promoted_from: [...new Set(all.flatMap(({ sources }) => sources.map(({ key }) => key)))].slice(0, MAX_SOURCES),
    left_out: leftOut.length > 0 ? leftOut : undefined,
    ...edits.fields,
  };
  run.explain(`page "${title}": ${facts.length} facts, from ${entries.length} notes, at ${path}`);
  const generated = renderBody(title, facts, path, [], summary).split("\n");
  const byHand = edits.added.filter((line) => !generated.includes(line));
  const content = renderNote(fields, renderBody(textOf(edits.fields.title) ?? title, facts, path, byHand, summary));
  return { path, before: null, content, note: id, scope, reason: "distilled" };
}

/** As many of the notes' facts as a page may have, with no secrets in them. */
function rankedFacts(catalog: Catalog, entries: readonly Entry<"working">[]): Promise<Fact[]> {
  const { settings } = catalog.indexes;
  const isOutdated = (note: NoteRecord, text: string): boolean =>
    note.standing.outdatedBy !== undefined &&
    knownClashes(catalog, note.row).some(({ older }) => withoutEmphasis(text).includes(older.text));
  const facts = factsOf(entries, isOutdated).slice(0, settings.distil.maxLines);
  return Promise.all(facts.map(async (fact) => ({ ...fact, text: await withoutSecrets(settings, fact.text) })));
}
