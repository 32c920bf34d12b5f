import { z } from "zod";
import type { Condition } from "../indexers/filter.js";
import type { Indexes } from "../indexers/indexes.js";
import type { NoteRecord } from "../indexers/metadata/record.js";
import { collectionOf } from "../notes/collections.js";
import { isPinned } from "../notes/note.js";
import { sliceWhole } from "../notes/text.js";
import { withLessonsCounted } from "./advice/gate.js";
import { type Budget, gaugeOf } from "./budget.js";
import { RELEVANCE_THRESHOLD } from "./confidence.js";
import { LaterWords } from "./later-words.js";
import { Packing, type Quotation } from "./packing.js";
import { currentFirst } from "./page.js";
import { type Ranking, type RankOptions, rank } from "./rank.js";
import { coreContext, headlineOf, type Rule, standingRules } from "./rules.js";
import { fileIn, hitSchema, NOTHING_RELEVANT, searchResultSchema, verdictOf } from "./search.js";
import { type Excerpt, snippetOf } from "./snippet.js";
import { paragraphsByWorth } from "./worth.js";

export const contextResultSchema = searchResultSchema.omit({ hits: true }).extend({
  text: z.string().describe("Never longer than the budget, citations included."),
  sources: z.array(
    hitSchema.pick({ id: true, path: true, file: true, collection: true, title: true, line: true, date: true }).extend({
      rule: z.boolean().describe("True for core context, a standing instruction, a preference or a pinned note."),
    }),
  ),
});

export type ContextResult = z.output<typeof contextResultSchema>;

export interface ContextOptions extends RankOptions, Budget {
  /** False leaves out core context and the rules. */
  rules?: boolean;
  /** Narrows the rules alone. */
  rulesWhere?: Condition;
  /** Leaves out the rules for which it is false. */
  applies?(note: NoteRecord): boolean;
  /** Lines to put under a rule. */
  remarksOn?(note: NoteRecord): string[];
  /** Below this confidence nothing is recalled. Default: the nearest passages, after a line that says they are only that. */
  minConfidence?: number;
  /** Passages that score less than this share of the best are left out, though there be room. */
  minShare?: number;
}

/** With a query, rules may take this much of the budget, and core context half of that. */
const RULES_SHARE = 0.4;
/** Pinned notes and rules together may take this much. A pinned note that cannot fit gives its start. */
const PINS_SHARE = 0.8;
const LONG_PIN_SHARE = 0.3;
/** A rule bears on the query if it scores this share of the best hit. */
const BEARS_ON_QUERY = 0.6;
/** The headlines of a model's rules that do not bear on the query may take this much. A model writes dozens. */
const OTHER_HEADLINES_SHARE = 0.1;
const MAX_PASSAGES = 200;
const NEARLY_FULL = 0.97;

/** Rules first, then the best passages for the query, within a budget. With no query, rules alone. */
export async function context(indexes: Indexes, query = "", options: ContextOptions = {}): Promise<ContextResult> {
  const { filter = {}, minConfidence = 0 } = options;
  const [gauge, found] = await Promise.all([
    gaugeOf(options),
    query.trim() ? rank(indexes, query, options) : undefined,
  ]);
  const ranking = found && withLessonsCounted(indexes.metadata, found);
  const packing = new Packing(gauge, new LaterWords(indexes, filter));
  const quote = (note: NoteRecord, isRule: boolean): Omit<Quotation, "excerpts"> => ({
    note,
    isRule,
    file: fileIn(note, filter),
    remarks: isRule ? options.remarksOn?.(note) : undefined,
  });

  if (options.rules !== false) {
    const among = { ...filter, where: { all: [filter.where ?? [], options.rulesWhere ?? []].flat() } };
    const rules = standingRules(indexes, among).filter(({ note }) => options.applies?.(note) ?? true);
    packRules(indexes, rules, coreContext(indexes, among), ranking, packing, quote);
  }
  if (ranking && ranking.confidence >= minConfidence) {
    if (ranking.confidence < RELEVANCE_THRESHOLD) packing.lead(NOTHING_RELEVANT);
    const ruled = new Set(packing.quotations.map(({ note }) => note.row));
    const least = (ranking.passages[0]?.score ?? 0) * (options.minShare ?? 0);
    const passages = ranking.passages.filter(
      ({ candidate, score }) => score >= least && !ruled.has(candidate.note.row),
    );
    const inOrder = [...currentFirst(passages.slice(0, MAX_PASSAGES)), ...passages.slice(MAX_PASSAGES)];
    const paragraphs = paragraphsByWorth(indexes.metadata, { ...ranking, passages: inOrder }, query);
    for (const [nth, { ranked, excerpt }] of paragraphs.entries()) {
      const source = quote(ranked.candidate.note, false);
      if (packing.used > NEARLY_FULL) break;
      if (packing.hasRoomFor(excerpt.text) && packing.add(source, excerpt)) continue;
      // The best passage is shown in part sooner than not at all.
      if (nth === 0) shrinkToFit(excerpt, ranking, (part) => packing.add(source, part));
    }
  }

  const sources = packing.quotations.map(({ note, file, isRule, excerpts }) => ({
    id: note.key,
    path: note.path,
    file,
    collection: collectionOf(file),
    title: note.title,
    line: excerpts[0]?.line ?? 1,
    date: note.day,
    rule: isRule,
  }));
  const verdict = ranking ? verdictOf(ranking) : { confidence: sources.length > 0 ? 1 : 0, notices: [], degraded: [] };
  return { text: packing.text, sources, ...verdict };
}

/** Pinned notes lead. Where the other rules do not all fit, those that bear on the query go first. */
function packRules(
  { metadata }: Indexes,
  all: readonly Rule[],
  core: Rule | undefined,
  ranking: Ranking | undefined,
  packing: Packing,
  quote: (note: NoteRecord, isRule: boolean) => Omit<Quotation, "excerpts">,
): void {
  const rules = all.filter(({ note }) => !isPinned(note));
  const ceiling = ranking ? PINS_SHARE : 1;
  const tooLong = all.filter((pin) => isPinned(pin.note) && !packing.add(quote(pin.note, true), pin, ceiling));
  for (const pin of tooLong) {
    const room = Math.min(LONG_PIN_SHARE, ceiling - packing.used);
    const text = sliceWhole(pin.text, Math.ceil((pin.text.length * room) / packing.gauge(pin.text)) + 1);
    if (packing.gauge(pin.text) > room) packing.addStart(quote(pin.note, true), { ...pin, text }, packing.used + room);
  }
  const pinned = packing.used;
  const share = Math.min(ceiling, pinned + (ranking ? RULES_SHARE : 1));
  if (core) packing.addStart(quote(core.note, true), core, rules.length > 0 ? pinned + (share - pinned) * 0.6 : share);
  const scores = new Map(ranking?.passages.toReversed().map(({ candidate, score }) => [candidate.note.row, score]));
  const scoreOf = ({ note }: { note: NoteRecord }): number => scores.get(note.row) ?? 0;
  const headlined = rules
    .sort((a, b) => scoreOf(b) - scoreOf(a))
    .map((rule) => ({ rule, brief: { ...rule, text: headlineOf(metadata, rule.note) ?? rule.text } }));
  const costOf = (some: typeof headlined): number =>
    packing.gauge(some.map(({ brief }) => `- ${brief.text} [${brief.note.id}]\n`).join(""));
  const best = ranking?.passages[0]?.score ?? 0;
  for (const [place, { rule, brief }] of headlined.entries()) {
    // A rule is given whole if it bears on the query. With no query, if that leaves room for the headlines after it.
    const isWhole = ranking
      ? scoreOf(rule) >= best * BEARS_ON_QUERY
      : packing.hasRoomFor(rule.text, share - costOf(headlined.slice(place + 1)));
    const forms = isWhole ? [rule, brief] : [brief];
    const isAside = ranking && !isWhole && brief.text !== rule.text;
    const limit = isAside ? Math.min(share, pinned + OTHER_HEADLINES_SHARE) : share;
    forms.some((form) => packing.hasRoomFor(form.text, limit) && packing.add(quote(rule.note, true), form, limit));
  }
}

function shrinkToFit(excerpt: Excerpt, { keywords }: Ranking, add: (part: Excerpt) => boolean): void {
  for (let chars = Math.floor(excerpt.text.length * 0.8); chars >= 20; chars = Math.floor(chars * 0.8)) {
    if (add(snippetOf({ ...excerpt, headings: [] }, keywords, chars))) return;
  }
}
