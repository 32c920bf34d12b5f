import { LRUCache } from "lru-cache";
import type { Condition } from "../filter.js";
import type { Cursor, MetadataIndex } from "./metadata-index.js";

/** The notes that meet a condition, in a form that a search can test at every candidate. */
export interface Selection {
  /** Never narrower than `has`. An engine that cannot call `has` filters by this. */
  readonly condition: Condition;
  readonly size: number;
  has(row: number): boolean;
}

export class KeptSelection implements Selection {
  size = 0;
  #members = new Uint8Array(0);
  #cursor: Cursor | undefined;

  constructor(readonly condition: Condition) {}

  has(row: number): boolean {
    return this.#members[row] === 1;
  }

  rows(): number[] {
    const rows: number[] = [];
    for (let row = this.#members.indexOf(1); row >= 0; row = this.#members.indexOf(1, row + 1)) rows.push(row);
    return rows;
  }

  /** Looks again only at the notes that changed since the last call. */
  update(index: MetadataIndex): this {
    const head = index.head();
    const since = this.#cursor?.epoch === head.epoch ? this.#cursor.seq : undefined;
    if (since === head.seq) return this;
    const changed = since === undefined ? undefined : index.changesSince(since).map(({ note }) => note);
    if (!changed) [this.#members, this.size] = [new Uint8Array(0), 0];
    for (const row of changed ?? []) this.#set(row, 0);
    for (const row of index.rows(this.condition, changed)) this.#set(row, 1);
    this.#cursor = head;
    return this;
  }

  #set(row: number, member: 0 | 1): void {
    if (row >= this.#members.length) {
      const grown = new Uint8Array(row * 2 + 64);
      grown.set(this.#members);
      this.#members = grown;
    }
    this.size += member - (this.#members[row] ?? 0);
    this.#members[row] = member;
  }
}

const recent = new WeakMap<MetadataIndex, LRUCache<string, KeptSelection>>();

/** Agents ask with the same few filters again and again, so selections are kept and brought up to date. */
export function select(index: MetadataIndex, condition: Condition): KeptSelection {
  const cache = recent.get(index) ?? new LRUCache<string, KeptSelection>({ max: 64 });
  recent.set(index, cache);
  const key = JSON.stringify(condition);
  const selection = cache.get(key) ?? new KeptSelection(condition);
  cache.set(key, selection);
  return selection.update(index);
}
