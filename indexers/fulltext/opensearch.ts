import type { API } from "@opensearch-project/opensearch";
import type { Settings } from "../../notes/settings/load.js";
import { type Changes, ClusterIndex, type Place } from "../cluster/cluster-index.js";
import { indexDefinition } from "../cluster/filters.js";
import type { NoteRecord } from "../metadata/record.js";
import type { Selection } from "../metadata/selection.js";
import { documentOf } from "./document.js";
import type { FulltextEngine, TermQuery } from "./engine.js";
import type { Fts5Index } from "./fts5.js";
import { searchQuery } from "./opensearch-dsl.js";

/** Full text on a cluster. */
export class OpenSearchIndex extends ClusterIndex implements FulltextEngine {
  constructor(
    settings: Settings,
    readonly local: Fts5Index,
  ) {
    super(settings, local.metadata, local.db, { suffix: "", meanwhile: "FTS5 answers" });
  }

  async find(query: TermQuery, selection: Selection, limit: number): Promise<number[]> {
    if (query.any.length === 0) return [];
    const found = await this.search(searchQuery(query, selection.condition), limit);
    return this.showsAll(this.generation()) ? found : [...found, ...(await this.local.find(query, selection, limit))];
  }

  lag(): number {
    return this.metadata.lag(this.generation());
  }

  protected changesSince({ seq }: Place, limit: number): Changes {
    const changes = this.metadata.changesSince(seq, limit);
    return {
      rows: changes.map(({ note }) => note),
      place: { seq: changes.at(-1)?.seq ?? seq },
      hasMore: changes.length === limit,
    };
  }

  /** Documents arrive as terms, so the cluster only splits on spaces. */
  protected definition(): API.Indices_Create_RequestBody {
    const terms = { type: "text", analyzer: "whitespace" } as const;
    return indexDefinition(this.settings.opensearch, { name: terms, about: terms, body: terms });
  }

  protected documentsOf(note: NoteRecord): object[] {
    return this.metadata.sections(note.row).map(({ passages }) => documentOf(note, passages));
  }

  protected countDocuments(): number | undefined {
    return this.metadata.db.value("SELECT count(*) FROM sections");
  }
}
