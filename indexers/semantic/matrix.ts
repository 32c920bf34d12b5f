import { setImmediate as yieldThread } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { exactSearch, MetricKind } from "usearch";
import type { NoteRecord } from "../metadata/record.js";
import { sectionId } from "../metadata/sections.js";
import type { Selection } from "../metadata/selection.js";
import { cosinesOf, lengthOfSum } from "./cosines.js";
import type { Cosines, VectorEngine } from "./engine.js";
import type { NoteVectors, VectorStore } from "./vector-store.js";

interface Placement {
  start: number;
  count: number;
  edition: string;
}

const LOAD_BATCH = 2000;
/** Below this share of the notes, copying the selected vectors out beats searching all and discarding most. */
const NARROW_SHARE = 0.15;

/** Every vector in one block of memory, searched exactly with SIMD. It follows the store, and loads only what is new. */
export class Matrix implements VectorEngine {
  #dimensions = 0;
  #cells = new Int8Array(0);
  /** The note of each vector. 0 marks one that was replaced. */
  #owners = new Int32Array(0);
  #length = 0;
  #live = 0;
  #seq = 0;
  readonly #lengths = new LRUCache<string, number>({ max: 20_000 });
  readonly #placements = new Map<number, Placement>();

  constructor(readonly store: VectorStore) {}

  get size(): number {
    return this.#live;
  }

  /** Loads in batches, so that other queries get their turn during the first load. */
  async catchUp(): Promise<void> {
    for (;;) {
      const batch = this.store.placedSince(this.#seq, LOAD_BATCH);
      for (const note of batch) this.#place(note);
      if (batch.length < LOAD_BATCH) return;
      await yieldThread();
    }
  }

  nearest(query: Int8Array, selection: Selection, limit: number): number[] {
    if (query.length !== this.#dimensions) return [];
    const isNarrow = selection.size < this.#placements.size * NARROW_SHARE;
    const { cells, vectors } = isNarrow ? this.#gather(selection) : { cells: this.#cells, vectors: undefined };
    const total = vectors?.length ?? this.#length;
    const dataset = cells.subarray(0, total * this.#dimensions);
    const sections = new Set<number>();
    const share = isNarrow ? 1 : Math.min(1, selection.size / this.#placements.size);
    for (let wanted = Math.ceil((limit * 4) / share), asked = 0; sections.size < limit && asked < total; wanted *= 8) {
      asked = Math.min(wanted, total);
      for (const key of exactSearch(dataset, query, this.#dimensions, asked, MetricKind.Cos, 1).keys) {
        const vector = vectors?.[Number(key)] ?? Number(key);
        const note = this.#owners[vector] ?? 0;
        if (selection.has(note)) sections.add(sectionId(note, vector - (this.#placements.get(note)?.start ?? 0)));
        if (sections.size === limit) break;
      }
    }
    return [...sections];
  }

  cosines(query: Int8Array, note: NoteRecord, position: number, count: number): Cosines | undefined {
    const placement = this.#placements.get(note.row);
    if (placement?.edition !== note.edition || position + count > placement.count) return undefined;
    const width = this.#dimensions;
    const cells = this.#cells.subarray(
      (placement.start + position) * width,
      (placement.start + position + count) * width,
    );
    const key = `${note.edition} ${position}`;
    const length = this.#lengths.get(key) ?? lengthOfSum(cells, width);
    this.#lengths.set(key, length);
    return cosinesOf(query, cells, length);
  }

  #gather(selection: Selection): { cells: Int8Array; vectors: number[] } {
    const vectors: number[] = [];
    for (let vector = 0; vector < this.#length; vector++)
      if (selection.has(this.#owners[vector] ?? 0)) vectors.push(vector);
    const width = this.#dimensions;
    const cells = new Int8Array(vectors.length * width);
    for (const [place, vector] of vectors.entries())
      cells.set(this.#cells.subarray(vector * width, (vector + 1) * width), place * width);
    return { cells, vectors };
  }

  #place({ seq, note, edition, count, vectors }: NoteVectors): void {
    this.#seq = seq;
    const former = this.#placements.get(note);
    if (former) this.#owners.fill(0, former.start, former.start + former.count);
    this.#placements.delete(note);
    this.#live -= former?.count ?? 0;
    if (count === 0) return;
    this.#dimensions = vectors.length / count;
    if (this.#length + count > this.#owners.length) this.#makeRoom(count);
    this.#cells.set(vectors, this.#length * this.#dimensions);
    this.#owners.fill(note, this.#length, this.#length + count);
    this.#placements.set(note, { start: this.#length, count, edition });
    this.#length += count;
    this.#live += count;
  }

  /** Closes the gaps that replaced vectors left, into a larger block if this one would still be nearly full. */
  #makeRoom(count: number): void {
    const stored = this.#length === 0 ? (this.store.db.value<number>("SELECT sum(count) FROM notes") ?? 0) : 0;
    const needed = Math.max(stored, this.#live + count);
    const capacity = Math.ceil(needed * 1.25) + 1024;
    const fits = needed * 1.1 <= this.#owners.length;
    const width = this.#dimensions;
    const cells = fits ? this.#cells : new Int8Array(capacity * width);
    const owners = fits ? this.#owners : new Int32Array(capacity);
    let length = 0;
    // Placements are in the order of their starts, so moving each down overwrites nothing that is still needed.
    for (const [note, placement] of this.#placements) {
      cells.set(
        this.#cells.subarray(placement.start * width, (placement.start + placement.count) * width),
        length * width,
      );
      owners.fill(note, length, length + placement.count);
      placement.start = length;
      length += placement.count;
    }
    [this.#cells, this.#owners, this.#length] = [cells, owners, length];
  }
}
