import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Embedder, OpenOptions } from "../../models/embedder.js";
import { embedderId, openEmbedder } from "../../models/embedder.js";
import { messageOf, StillroomError } from "../../notes/errors.js";
import { withLock } from "../../notes/lock.js";
import type { Settings } from "../../notes/settings/load.js";
import type { MetadataIndex } from "../metadata/metadata-index.js";
import { type BacklogOptions, embedBacklog } from "./backlog.js";
import type { VectorEngine } from "./engine.js";
import type { Matrix } from "./matrix.js";
import type { OpenSearchVectors } from "./opensearch.js";
import { quantise, VectorStore } from "./vector-store.js";

/** A query's vector, and where to compare it. */
export interface Meaning {
  vector: Int8Array;
  engine: VectorEngine;
}

/** After the model fails to load, queries go without it for this long before one tries again. */
const RETRY_MS = 10_000;

/** The stored vectors and the model that makes them. Neither is loaded until something needs it. */
export class SemanticIndex {
  readonly store: VectorStore;
  #matrix: Promise<Matrix> | undefined;
  #cluster: Promise<OpenSearchVectors> | undefined;
  #wasAsked = false;
  #loading: Promise<void> | undefined;
  #embedder: Promise<Embedder> | undefined;
  /** A search is often followed by a context, or by the same search with another filter. */
  readonly #asked = new LRUCache<string, Int8Array>({ max: 16 });
  #failure: { error: unknown; at: number } | undefined;

  constructor(
    readonly settings: Settings,
    metadata: MetadataIndex,
  ) {
    this.store = new VectorStore(settings.paths.index, embedderId(settings), metadata);
  }

  /** Why the last attempt to embed notes failed, in whichever process made it. */
  get problem(): string | undefined {
    return this.store.db.state("problem");
  }

  /**
   * Undefined while no note has vectors. Never starts a download; throws `model_unavailable` instead. The first query
   * loads the model and the vectors, and one that arrives meanwhile throws `unavailable` once it has waited `waitMs`.
   */
  async meaningOf(query: string, waitMs?: number): Promise<Meaning | undefined> {
    if (this.store.isEmpty) return undefined;
    if (this.#failure && Date.now() - this.#failure.at < RETRY_MS) throw this.#failure.error;
    if (this.#loading && waitMs !== undefined) {
      const isLate = await Promise.race([this.#loading, sleep(waitMs, true)]);
      if (isLate) throw new StillroomError("unavailable", "The model and its vectors are still being loaded.");
    }
    const both = Promise.all([this.#vectorOf(query), this.cluster() ?? this.#currentMatrix()]);
    if (!this.#wasAsked) {
      this.#wasAsked = true;
      this.#loading = Promise.allSettled([both]).then(() => {
        this.#loading = undefined;
      });
    }
    const [vector, engine] = await both;
    return { vector, engine };
  }

  /** The vectors' copy in OpenSearch, if settings ask for one. */
  cluster(): Promise<OpenSearchVectors> | undefined {
    const { url, vectors } = this.settings.opensearch;
    if (!url?.length || !vectors) return undefined;
    this.#cluster ??= import("./opensearch.js").then(
      ({ OpenSearchVectors }) => new OpenSearchVectors(this.settings, this.store),
    );
    return this.#cluster;
  }

  /** Embeds every waiting note, fetching the model if need be. One process does so at a time; `waitMs` is for its turn. */
  async catchUp(options: BacklogOptions & { waitMs?: number } = {}): Promise<number> {
    const { db } = this.store;
    const embedder = (): Promise<Embedder> => this.#open({ download: true, onProgress: options.onProgress });
    const work = async (): Promise<number> => {
      try {
        const embedded = await embedBacklog(this.store, embedder, options);
        db.setState("problem", undefined);
        return embedded;
      } catch (error) {
        if (options.signal?.aborted) return 0;
        if (error instanceof StillroomError) db.setState("problem", messageOf(error));
        throw error;
      }
    };
    return withLock(this.settings.paths, "embed", work, options.waitMs ?? Number.POSITIVE_INFINITY);
  }

  async close(): Promise<void> {
    this.store.db.sqlite.close();
    await (await this.#cluster)?.close();
    await (await this.#embedder?.catch(() => undefined))?.close();
  }

  async #vectorOf(query: string): Promise<Int8Array> {
    const vector = this.#asked.get(query) ?? quantise(await (await this.#open({ download: false })).embedQuery(query));
    this.#asked.set(query, vector);
    return vector;
  }

  async #currentMatrix(): Promise<Matrix> {
    this.#matrix ??= import("./matrix.js").then(({ Matrix }) => new Matrix(this.store));
    const matrix = await this.#matrix;
    await matrix.catchUp();
    return matrix;
  }

  #open(options: OpenOptions): Promise<Embedder> {
    const opening = this.#embedder ?? openEmbedder(this.settings, options);
    this.#embedder = opening;
    return opening.then(
      (embedder) => {
        this.#failure = undefined;
        return embedder;
      },
      (error: unknown) => {
        if (this.#embedder === opening) this.#embedder = undefined;
        this.#failure = { error, at: Date.now() };
        throw error;
      },
    );
  }
}
