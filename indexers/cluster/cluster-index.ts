import type { API, Client } from "@opensearch-project/opensearch";
import { StillroomError } from "../../notes/errors.js";
import { installationId } from "../../notes/installation.js";
import { withLock } from "../../notes/lock.js";
import type { Settings } from "../../notes/settings/load.js";
import type { Database } from "../database.js";
import type { MetadataIndex } from "../metadata/metadata-index.js";
import type { NoteRecord } from "../metadata/record.js";
import { PASSAGES_PER_SECTION, sectionId } from "../metadata/sections.js";
import { connectToCluster, reasonOf } from "./client.js";
import { filterFields, type Query } from "./filters.js";

/** How far it has followed the change feed, and for vectors the store that places them. */
export interface Place {
  seq: number;
  placed?: number;
}

export interface Changes {
  rows: number[];
  /** Where to go on from. */
  place: Place;
  hasMore: boolean;
}

interface Kind {
  /** Ends the names of its alias and its lock. */
  suffix: string;
  /** What answers while the cluster cannot, as the start of a sentence. */
  meanwhile: string;
}

/** One filling of the cluster. It takes over the alias once it has caught up, and the one before is then deleted. */
interface Generation extends Place {
  epoch: string;
  index: string;
  isLive: boolean;
  /** Its shard and replica counts, so that changing them starts another. */
  shape: string;
  /** When notes were last sent to it, in milliseconds. */
  sentAt?: number;
}

const BATCH_NOTES = 300;
/** After a failure, searches do without it for this long, so that a hung cluster slows only one of them. */
const PAUSE_MS = 3000;
/** Serverless cannot be told to refresh. It shows a write after some ten seconds, or a minute in a vector collection. */
const SERVERLESS_DELAY_MS = 90_000;

/**
 * An index on a cluster, with a document for each section of a note. Its place in the feed is kept in a local index
 * file, so that any process can tell how far behind it is.
 */
export abstract class ClusterIndex {
  #connection: Client | undefined;
  #failure: { error: StillroomError; at: number } | undefined;

  constructor(
    readonly settings: Settings,
    readonly metadata: MetadataIndex,
    readonly db: Database,
    readonly kind: Kind,
  ) {}

  /** About how many notes it has yet to be sent. */
  abstract lag(): number;
  protected abstract changesSince(place: Place, limit: number): Changes;
  protected abstract definition(): API.Indices_Create_RequestBody;
  /** One for each section, from the first. */
  protected abstract documentsOf(note: NoteRecord): object[];
  /** How many it should hold once it has caught up. Undefined if that is not known just now. */
  protected abstract countDocuments(): number | undefined;

  /** Made at first use, so that a fault in its settings is met as any other outage is. */
  get #client(): Client {
    this.#connection ??= connectToCluster(this.settings);
    return this.#connection;
  }

  /** Amazon's serverless kind takes few of the API's calls. It is used without refreshes and without aliases. */
  get #isServerless(): boolean {
    return this.settings.opensearch.aws?.service === "aoss";
  }

  /** The installation's id keeps apart those that share a cluster. */
  async alias(): Promise<string> {
    return `${this.settings.opensearch.index}-${await installationId(this.settings.paths)}${this.kind.suffix}`;
  }

  /** Why the last sync failed, in whichever process ran it. */
  get problem(): string | undefined {
    return this.db.state("opensearch problem");
  }

  /** False until it has been filled in this epoch. */
  get isLive(): boolean {
    return this.generation()?.isLive === true;
  }

  /** The ids of the best sections. */
  protected async search(query: Query, limit: number): Promise<number[]> {
    if (this.#failure && Date.now() - this.#failure.at < PAUSE_MS) throw this.#failure.error;
    try {
      const body = { query, size: limit, _source: false, track_total_hits: false };
      const generation = this.generation();
      const index = this.#isServerless && generation ? generation.index : await this.alias();
      const request = { index, body, allow_partial_search_results: false };
      const reply = await this.#client.search(request, {
        requestTimeout: this.settings.opensearch.timeoutSeconds * 1000,
      });
      return reply.body.hits.hits.map((hit) => Number(hit._id));
    } catch (cause) {
      this.#failure = { error: this.#unavailable(cause), at: Date.now() };
      throw this.#failure.error;
    }
  }

  /** Also compares the cluster with the notes, and fills a new generation if it has lost or kept any that it should not. */
  catchUp(): Promise<void> {
    return withLock(this.settings.paths, `opensearch${this.kind.suffix}`, async () => {
      try {
        if (!(await this.#follow(this.generation() ?? (await this.#create()))))
          await this.#follow(await this.#create());
        this.db.setState("opensearch problem", undefined);
        this.#failure = undefined;
      } catch (cause) {
        const error = this.#unavailable(cause);
        this.db.setState("opensearch problem", error.message);
        throw error;
      }
    });
  }

  /** Makes the next sync fill a new generation, and so delete every segment of this one. */
  startOver(): void {
    this.db.setState("opensearch", undefined);
  }

  async close(): Promise<void> {
    await this.#connection?.close();
  }

  #shape(): string {
    return JSON.stringify([this.settings.opensearch.index, this.definition()]);
  }

  protected generation(): Generation | undefined {
    const generation = this.db.state<Generation>("opensearch");
    return generation?.epoch === this.metadata.head().epoch && generation.shape === this.#shape()
      ? generation
      : undefined;
  }

  /** Whether its searches and counts take in all that it was sent. */
  protected showsAll(generation: Generation | undefined): boolean {
    return !this.#isServerless || Date.now() - (generation?.sentAt ?? 0) > SERVERLESS_DELAY_MS;
  }

  async #create(): Promise<Generation> {
    const index = `${await this.alias()}.${Date.now()}`;
    // Writes go through an alias, which the cluster never creates by itself as it would a missing index.
    const aliases = this.#isServerless ? undefined : { [`${index}.write`]: {} };
    await this.#client.indices.create({ index, body: { ...this.definition(), aliases } });
    const generation = { index, epoch: this.metadata.head().epoch, seq: 0, isLive: false, shape: this.#shape() };
    this.db.write(() => {
      // The notes that it may hold more than one section of.
      this.db.run("CREATE TABLE IF NOT EXISTS cluster_sections (note INTEGER PRIMARY KEY, count INTEGER NOT NULL)");
      this.db.run("DELETE FROM cluster_sections");
      this.db.setState("opensearch", generation);
    });
    return generation;
  }

  /** False if the generation turns out to be gone or wrong. */
  async #follow(generation: Generation): Promise<boolean> {
    const { index } = generation;
    if (!(await this.#client.indices.exists({ index })).body) return false;
    const wasIdle = this.lag() === 0;
    for (let changes: Changes | undefined; changes?.hasMore !== false; ) {
      changes = this.changesSince(generation, BATCH_NOTES);
      await this.#send(index, changes.rows, generation.isLive || !changes.hasMore);
      Object.assign(generation, changes.place);
      if (changes.rows.length > 0) generation.sentAt = Date.now();
      this.db.setState("opensearch", generation);
    }
    if (!generation.isLive) await this.#goLive(generation);
    if (!wasIdle || !this.showsAll(generation)) return true;
    const { count, _shards } = (await this.#client.count({ index })).body;
    const [expected, lag] = [this.countDocuments(), this.lag()];
    const isComparable = _shards?.successful === _shards?.total && lag === 0 && expected !== undefined;
    return !isComparable || count === expected;
  }

  async #send(index: string, rows: readonly number[], refresh: boolean): Promise<void> {
    const body = this.db.write(() => rows.flatMap((row) => this.#actionsFor(row)));
    if (body.length === 0) return;
    // `client.bulk` would send PUT, and Serverless lists only POST.
    const request = this.#isServerless
      ? { path: `/${index}/_bulk` }
      : { path: `/${index}.write/_bulk`, querystring: { require_alias: true, refresh } };
    const reply = await this.#client.transport.request({ method: "POST", ...request, bulkBody: body });
    const { items } = reply.body as API.Bulk_ResponseBody;
    const failed = items.flatMap(Object.values).find((item) => item.error);
    if (failed) throw new Error(`it refused a note (${failed.error.type})`);
  }

  /** Writes a note's sections, and deletes any further ones that it has ever had. Deleting an absent one is no error. */
  #actionsFor(row: number): Record<string, unknown>[] {
    const { metadata, db } = this;
    const note = metadata.byRow(row);
    const sections = note ? this.documentsOf(note) : [];
    const most = db.value<number>("SELECT count FROM cluster_sections WHERE note = ?", row) ?? 1;
    if (sections.length > most) db.run("REPLACE INTO cluster_sections VALUES (?, ?)", row, sections.length);
    const surplus = Array.from({ length: most - sections.length }, (_, nth) => ({
      delete: { _id: String(sectionId(row, (sections.length + nth) * PASSAGES_PER_SECTION)) },
    }));
    if (!note) return surplus;
    const fields = { ...filterFields(note), facets: metadata.facetsOf(row) };
    const writes = sections.flatMap((section, nth) => [
      { index: { _id: String(sectionId(row, nth * PASSAGES_PER_SECTION)) } },
      { ...fields, ...section },
    ]);
    return [...surplus, ...writes];
  }

  async #goLive(generation: Generation): Promise<void> {
    const { index } = generation;
    const { indices } = this.#client;
    const alias = await this.alias();
    const ours = { index: `${alias}.*` };
    const listed = await (this.#isServerless ? indices.get(ours) : indices.getAlias(ours));
    const older = Object.keys(listed.body).filter((name) => name !== index);
    if (this.#isServerless) for (const name of older) await indices.delete({ index: name });
    else {
      await indices.refresh({ index });
      const removals = older.map((name) => ({ remove_index: { index: name } }));
      await indices.updateAliases({ body: { actions: [{ add: { index, alias } }, ...removals] } });
    }
    this.db.setState("opensearch", { ...generation, isLive: true });
  }

  #unavailable(cause: unknown): StillroomError {
    const hosts = this.settings.opensearch.url?.map((url) => new URL(url).host).join(", ");
    const message = `OpenSearch at ${hosts} failed: ${reasonOf(cause)}. ${this.kind.meanwhile} until it is back, and it then catches up.`;
    return new StillroomError("unavailable", message, { cause });
  }
}
