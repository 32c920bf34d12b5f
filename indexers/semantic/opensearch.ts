import type { API } from "@opensearch-project/opensearch";
import { StillroomError } from "../../notes/errors.js";
import type { Settings } from "../../notes/settings/load.js";
import { type Changes, ClusterIndex, type Place } from "../cluster/cluster-index.js";
import { filterQuery, indexDefinition } from "../cluster/filters.js";
import type { NoteRecord } from "../metadata/record.js";
import { PASSAGES_PER_SECTION, sectionId } from "../metadata/sections.js";
import type { Selection } from "../metadata/selection.js";
import { cosinesOf, cosinesWith } from "./cosines.js";
import type { Cosines, VectorEngine } from "./engine.js";
import type { VectorStore } from "./vector-store.js";

/** How many sections the graph search keeps in view. More find the true nearest more often, and take longer. */
const SEARCH_WIDTH = 200;
/** So many notes' vectors can be read from disk and compared within a query's time. */
const NOTES_FROM_DISK = 1000;
/** The cluster is always a moment behind a write. Only a real backlog is worth telling of. */
const NOTICEABLE_LAG = 100;

/**
 * Vectors on a cluster with the k-NN plugin, so that none is held in memory here. The store on disk stays their
 * source: it fills the cluster, scores what the cluster finds, and stands in for it.
 */
export class OpenSearchVectors extends ClusterIndex implements VectorEngine {
  constructor(
    settings: Settings,
    readonly store: VectorStore,
  ) {
    const meanwhile = `Only the newest ${NOTES_FROM_DISK} notes are searched by meaning`;
    super(settings, store.metadata, store.db, { suffix: "-vectors", meanwhile });
  }

  async nearest(query: Int8Array, selection: Selection, limit: number, degraded: Set<string>): Promise<number[]> {
    const { metadata } = this;
    const generation = this.generation();
    const lag = this.lag();
    try {
      if (generation?.isLive && lag <= NOTICEABLE_LAG) {
        const unsent = lag > 0 ? metadata.byRows(this.changesSince(generation, NOTICEABLE_LAG).rows) : [];
        const knn = { vector: [...query], k: Math.max(limit, SEARCH_WIDTH), filter: filterQuery(selection.condition) };
        const nested = { path: "passages", score_mode: "max", query: { knn: { "passages.vector": knn } } } as const;
        const found = await this.search({ nested }, limit);
        return [...found, ...this.#nearestAmong(unsent, query, selection, limit)];
      }
      const behind = `OpenSearch is ${lag} notes behind. ${this.kind.meanwhile} until \`stillroom index\` or \`serve\` fills it.`;
      degraded.add(this.problem ?? behind);
    } catch (error) {
      if (!(error instanceof StillroomError)) throw error;
      degraded.add(error.message);
    }
    const newest = metadata.list({ where: selection.condition, includeSuperseded: true }, { limit: NOTES_FROM_DISK });
    return this.#nearestAmong(newest, query, selection, limit);
  }

  cosines(query: Int8Array, note: NoteRecord, position: number, count: number): Cosines | undefined {
    const cells = this.store.vectorsOf(note)?.subarray(position * query.length, (position + count) * query.length);
    return cells?.length === count * query.length ? cosinesOf(query, cells) : undefined;
  }

  lag(): number {
    const generation = this.generation();
    return Math.max(this.metadata.lag(generation), this.store.lagBehind(generation?.placed ?? 0));
  }

  /** A document changes with its note's fields, and again when the note's vectors are placed. */
  protected changesSince({ seq, placed = 0 }: Place, limit: number): Changes {
    const changed = this.metadata.changesSince(seq, limit);
    const embedded = this.store.placedSince(placed, limit);
    return {
      rows: [...new Set([...changed, ...embedded].map(({ note }) => note))],
      place: { seq: changed.at(-1)?.seq ?? seq, placed: embedded.at(-1)?.seq ?? placed },
      hasMore: changed.length === limit || embedded.length === limit,
    };
  }

  protected definition(): API.Indices_Create_RequestBody {
    const vector = {
      type: "knn_vector",
      dimension: this.store.dimensions,
      data_type: "byte",
      method: { name: "hnsw", engine: "lucene", space_type: "cosinesimil" },
    } as const;
    const { settings, mappings } = indexDefinition(this.settings.opensearch, {
      passages: { type: "nested", properties: { vector } },
    });
    return { settings: { ...settings, knn: true }, mappings };
  }

  protected documentsOf(note: NoteRecord): object[] {
    const vectors = chunks(this.store.vectorsOf(note) ?? new Int8Array(), this.store.dimensions);
    const passages = vectors.map((vector) => ({ vector: [...vector] }));
    const sections: object[] = [];
    while (passages.length > 0) sections.push({ passages: passages.splice(0, PASSAGES_PER_SECTION) });
    return sections;
  }

  protected countDocuments(): number | undefined {
    return this.store.isBehind ? undefined : this.store.countSections();
  }

  #nearestAmong(notes: readonly NoteRecord[], query: Int8Array, selection: Selection, limit: number): number[] {
    const sections = notes
      .filter(({ row }) => selection.has(row))
      .flatMap((note) =>
        chunks(this.store.vectorsOf(note) ?? new Int8Array(), query.length * PASSAGES_PER_SECTION).map(
          (cells, nth) => ({
            id: sectionId(note.row, nth * PASSAGES_PER_SECTION),
            best: Math.max(...cosinesWith(query, cells)),
          }),
        ),
      );
    return sections
      .sort((one, other) => other.best - one.best)
      .slice(0, limit)
      .map(({ id }) => id);
  }
}

function chunks(cells: Int8Array, size: number): Int8Array[] {
  return Array.from({ length: Math.ceil(cells.length / size) }, (_, nth) =>
    cells.subarray(nth * size, (nth + 1) * size),
  );
}
