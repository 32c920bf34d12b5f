import { z } from "zod";
import {
  type Condition,
  countIn,
  exactly,
  type Memory,
  memoriesOf,
  metadataFacet,
  narrowed,
  noteNamed,
  notesIn,
  OWNER_PARTS,
  RELEVANCE_THRESHOLD,
  SCOPE_KEYS,
  type SearchResult,
  searchIn,
  sha256,
  shorten,
  sliceWhole,
  slugify,
} from "../memory/public.js";
import type { Values } from "./values.js";
import type { Item, Visit } from "./visit.js";

/** What a note is to its node. Documents and facts outlast a session, and the rest belong to one. */
export type Part = "document" | "fact" | "message" | "log" | "pad";

const QUERY_CHARS = 2000;
const MORE_SEARCHES = 3;

/** The notes of one part of a node. The scope is matched exactly, or a call with no user would get every user's. */
export class NodeNotes {
  constructor(
    private readonly visit: Visit,
    private readonly part: Part,
  ) {}

  /** Something to remember among these notes. */
  item({ metadata, ...item }: Item): Item {
    return { ...item, source: "declared-memory", metadata: { ...this.#label(), ...metadata } };
  }

  /** An item that is kept once, however often it is stored. Its text has been screened. */
  once(text: string, kind: string, metadata?: Values): Item {
    return this.item({ text, kind, metadata, subject: this.key(text.slice(0, 100), text) });
  }

  /** A name for one of these notes, which starts with words that suit a file's name. */
  key(words: string, ...rest: unknown[]): string {
    return `${slugify(words, 48)} ${sha256(JSON.stringify([this.#label(), words, rest])).slice(0, 16)}`.trim();
  }

  /** The latest notes, oldest first. */
  async latest(limit?: number, ...where: Condition[]): Promise<Memory[]> {
    const { session } = this.visit;
    return memoriesOf(session, notesIn(session, { where: this.#condition(where) }, { limit }).reverse());
  }

  /** The notes that bear most on a text, best first. If none is a sure match, a model may try other words. */
  async find(text: string, limit: number, ...where: Condition[]): Promise<Memory[]> {
    const { session, degraded } = this.visit;
    const own = narrowed(session, {}, this.#condition(where));
    const count = countIn(own);
    if (!text.trim() || limit === 0 || count === 0) return [];
    const ask = (query: string): Promise<SearchResult> => searchIn(own, sliceWhole(query, QUERY_CHARS), limit);
    const first = await ask(text);
    const results = [first];
    if (first.confidence < RELEVANCE_THRESHOLD && count > first.hits.length) {
      for (const query of await this.#otherSearches(text)) results.push(await ask(query));
    }
    for (const problem of first.degraded) degraded.add(problem);
    // Scores do not compare between queries, so the searches take turns, the surest first.
    const turns = results
      .sort((a, b) => b.confidence - a.confidence)
      .flatMap(({ hits }) => hits.map(({ path }, place) => ({ path, place })))
      .sort((a, b) => a.place - b.place);
    const paths = [...new Set(turns.map(({ path }) => path))].slice(0, limit);
    return memoriesOf(
      session,
      paths.flatMap((path) => noteNamed(own, path) ?? []),
    );
  }

  async #otherSearches(text: string): Promise<string[]> {
    const answer = await this.visit.model.ask({
      instructions: `Notes from earlier conversations are being searched for whatever would help with the message below. Its own words found little. Give up to ${MORE_SEARCHES} short searches in the words that such notes would use.`,
      input: shorten(text, QUERY_CHARS),
      schema: z.object({ searches: z.array(z.string()) }),
      maxTokens: 100,
    });
    return (answer?.searches ?? []).filter((query) => query.trim()).slice(0, MORE_SEARCHES);
  }

  #label(): { collection: string; part: Part } {
    return { collection: this.visit.screen.text(this.visit.node.collection), part: this.part };
  }

  #condition(where: Condition[]): Condition {
    const { caller } = this.visit.session;
    const parts = this.part === "document" || this.part === "fact" ? [...OWNER_PARTS, "project" as const] : SCOPE_KEYS;
    const label = Object.entries(this.#label()).map(([key, value]) => metadataFacet(key, value));
    return { all: [...label, exactly(caller.scope, parts), ...where] };
  }
}

export function oldestFirst(memories: readonly Memory[]): Memory[] {
  return memories.toSorted((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
}

/** A note as a prompt sees it. */
export function recordOf({ id, text, createdAt, metadata: { key } }: Memory): Values {
  return { id, content: text, meta: { key, timestamp: createdAt } };
}
