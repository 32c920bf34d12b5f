import { conditionOf, type Filter } from "../filter.js";
import type { MetadataIndex } from "../metadata/metadata-index.js";
import { type Selection, select } from "../metadata/selection.js";
import { toSql } from "../metadata/sql.js";
import { type Mention, SAME_AS } from "./derive.js";
import { ENTITY_TYPES, type EntityType, entityKey } from "./names.js";
import { filings, MENTIONED_KEY } from "./store.js";

export interface Entity {
  key: string;
  name: string;
  type: Exclude<EntityType, "opener">;
  aliases: string[];
  /** The rows of the notes that mention it, newest first. */
  notes: number[];
}

export interface StatedRow {
  note: number;
  source: string;
  target: string;
  relation: string;
  weight: number;
}

/** An entity's name and type are settled by this many of its newest notes. */
const NAMING_NOTES = 20;
const MAX_PHRASE_WORDS = 4;

/** The graph of the notes that pass a filter: no other note has any bearing on it. It caches, so make one for each request. */
export class Graph {
  readonly #selection: Selection;
  readonly #notes = new Map<number, { time: number; mentions: Mention[] }>();
  readonly #canonical = new Map<string, string>();
  readonly #entities = new Map<string, Entity | undefined>();

  constructor(
    readonly metadata: MetadataIndex,
    filter: Filter,
  ) {
    this.#selection = select(metadata, conditionOf(filter));
  }

  /** By any of its names, in any spelling. */
  entity(name: string): Entity | undefined {
    const key = this.canonical(entityKey(name));
    if (!this.#entities.has(key)) this.#entities.set(key, this.#gather(key));
    return this.#entities.get(key);
  }

  /** The key that this one was merged into, else itself. A ring of merges goes by its first key in the alphabet. */
  canonical(key: string): string {
    const known = this.#canonical.get(key);
    if (known !== undefined) return known;
    const path = [key];
    let next = this.#mergedInto(key);
    for (; next !== undefined && !path.includes(next); next = this.#mergedInto(next)) path.push(next);
    const [canonical = key] = next === undefined ? path.slice(-1) : path.slice(path.indexOf(next)).sort();
    this.#canonical.set(key, canonical);
    return canonical;
  }

  /** The entities that a text names, longer names first. */
  within(text: string): Entity[] {
    const words =
      entityKey(text)
        .match(/[\p{L}\p{N}~/.@]*[\p{L}\p{N}+#]/gu)
        ?.slice(0, 100) ?? [];
    const found = new Set<Entity>();
    for (let length = MAX_PHRASE_WORDS; length > 0; length--) {
      for (let start = 0; start + length <= words.length; start++) {
        const phrase = words.slice(start, start + length);
        const entity = phrase.includes("") ? undefined : this.entity(phrase.join(" "));
        if (!entity) continue;
        found.add(entity);
        words.fill("", start, start + length);
      }
    }
    return [...found];
  }

  /** The rows of the newest notes. */
  newest(limit: number): number[] {
    return this.#visible(this.metadata.db.column("SELECT row FROM notes ORDER BY time DESC")).slice(0, limit);
  }

  /** The keys that these notes mention, the most mentioned first. */
  keysIn(rows: readonly number[]): string[] {
    const mentions = rows.flatMap((row) => this.note(row).mentions).filter(([, , type]) => type !== "opener");
    return this.#ranked(mentions.map(([key]) => [key, 1]));
  }

  /** The keys that have this text in them, the most mentioned first. */
  keysLike(text: string): string[] {
    const sql = `SELECT ${MENTIONED_KEY} AS key, json_group_array(note) AS notes FROM mentions
      WHERE instr(entity, ?) GROUP BY entity HAVING instr(key, ?)`;
    const found = this.metadata.db.all<{ key: string; notes: string }>(sql, entityKey(text), entityKey(text));
    return this.#ranked(found.map(({ key, notes }) => [key, this.#visible(JSON.parse(notes)).length]));
  }

  /** The edges stated to or from a key, newest first. */
  stated(key: string): StatedRow[] {
    const sql = `SELECT note, source, target, relation, weight FROM stated_edges CROSS JOIN notes ON row = note
      WHERE source = ? OR target = ? ORDER BY time DESC, path`;
    return this.metadata.db.all<StatedRow>(sql, key, key).filter(({ note }) => this.#selection.has(note));
  }

  /** A key, and those that were merged into it. */
  spellings(key: string): string[] {
    const keys = new Set([key]);
    for (const known of keys) {
      for (const { source, relation } of this.stated(known))
        if (relation === SAME_AS && this.canonical(source) === key) keys.add(source);
    }
    return [...keys];
  }

  note(row: number): { time: number; mentions: Mention[] } {
    let note = this.#notes.get(row);
    if (!note) {
      const sql = "SELECT time, mentions FROM note_entities WHERE note = ?";
      const stored = this.metadata.db.get<{ time: number; mentions: string }>(sql, row);
      note = { time: stored?.time ?? 0, mentions: JSON.parse(stored?.mentions ?? "[]") };
      this.#notes.set(row, note);
    }
    return note;
  }

  /** Counts names before merging. Unlike the rest, it reads the whole graph. */
  size(): { names: number; mentions: number; statedEdges: number } {
    const values: unknown[] = [];
    const isVisible = `+note IN (SELECT row FROM notes WHERE ${toSql(this.#selection.condition, values)})`;
    const { db } = this.metadata;
    const counts = db.column<number>(
      `SELECT count(*) FROM mentions WHERE sure AND ${isVisible} GROUP BY ${MENTIONED_KEY}`,
      ...values,
    );
    const statedEdges = db.value<number>(`SELECT count(*) FROM stated_edges WHERE ${isVisible}`, ...values) ?? 0;
    return { names: counts.length, mentions: counts.reduce((sum, count) => sum + count, 0), statedEdges };
  }

  #gather(key: string): Entity | undefined {
    const keys = this.spellings(key);
    const notes = this.#mentioning(keys, false);
    const surest = (one: string, rows: number[]): Mention | undefined =>
      rows
        .slice(0, NAMING_NOTES)
        .flatMap((row) => this.note(row).mentions.filter((mention) => mention[0] === one && mention[2] !== "opener"))
        .sort((a, b) => ENTITY_TYPES.indexOf(a[2]) - ENTITY_TYPES.indexOf(b[2]) || (a[1] < b[1] ? -1 : 1))[0];
    const [own, ...others] = keys.map((one) => surest(one, notes) ?? surest(one, this.#mentioning([one], true)));
    if (!own || own[2] === "opener") return undefined;
    return { key, name: own[1], type: own[2], aliases: others.flatMap((other) => other?.[1] ?? []).sort(), notes };
  }

  #mentioning(keys: readonly string[], isSure: boolean): number[] {
    const { db } = this.metadata;
    const lastRow = db.value<number>("SELECT max(row) FROM notes") ?? 0;
    const sql = `SELECT note FROM json_each(?) CROSS JOIN mentions ON entity = value WHERE sure >= ? ORDER BY time DESC`;
    const places = JSON.stringify(keys.flatMap((key) => filings(key, lastRow)));
    return [...new Set(this.#visible(db.column(sql, places, Number(isSure))))];
  }

  #mergedInto(key: string): string | undefined {
    return this.stated(key).find(({ source, relation }) => source === key && relation === SAME_AS)?.target;
  }

  #visible(rows: readonly number[]): number[] {
    return rows.filter((row) => this.#selection.has(row));
  }

  #ranked(counts: readonly [key: string, count: number][]): string[] {
    const totals = new Map<string, number>();
    for (const [key, count] of counts) if (count > 0) totals.set(key, (totals.get(key) ?? 0) + count);
    return [...totals].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1)).map(([key]) => key);
  }
}

/** The first entities that these keys name, each once. */
export function entitiesOf(graph: Graph, keys: readonly string[], limit: number, type?: string): Entity[] {
  const found = new Set<Entity>();
  for (const key of keys) {
    if (found.size >= limit) break;
    const entity = graph.entity(key);
    if (entity && (type === undefined || entity.type === type)) found.add(entity);
  }
  return [...found];
}
