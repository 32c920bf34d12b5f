import type { API } from "@opensearch-project/opensearch";
import type { Settings } from "../../notes/settings/load.js";
import type { Condition } from "../filter.js";
import type { NoteRecord } from "../metadata/record.js";
import { NAME_WEIGHT } from "./document.js";
import type { Phrase, TermQuery } from "./engine.js";

type Query = NonNullable<NonNullable<API.Search_RequestBody>["query"]>;

const TEXT_FIELDS = [`name^${NAME_WEIGHT}`, "about", "body"];

/** Documents arrive as terms, so the cluster only splits on spaces. Dates are keywords, compared as SQLite does. */
export function indexDefinition({ shards, replicas, aws }: Settings["opensearch"]): API.Indices_Create_RequestBody {
  const terms = { type: "text", analyzer: "whitespace" } as const;
  const keyword = { type: "keyword" } as const;
  const keywords = ["path", "facets", "created", "day", "time", "expires", "expires_at", "retired"];
  const copies = replicas === undefined ? { auto_expand_replicas: "0-1" } : { number_of_replicas: replicas };
  return {
    // Serverless sizes an index itself.
    settings: aws?.service === "aoss" ? undefined : { number_of_shards: shards, ...copies },
    mappings: {
      dynamic: "false",
      properties: {
        name: terms,
        about: terms,
        body: terms,
        ...Object.fromEntries(keywords.map((name) => [name, keyword])),
      },
    },
  };
}

/** The fields that conditions test. */
export function filterFields(note: NoteRecord): Record<string, string | undefined> {
  const { path, created, day, time, expires, leavesAt, retired } = note;
  return {
    path,
    created,
    day,
    time,
    retired,
    expires: expires === "never" ? undefined : expires,
    expires_at: leavesAt,
  };
}

export function searchQuery({ any, also, all, none }: TermQuery, condition: Condition): Query {
  const match = (phrase: Phrase): Query => ({
    multi_match: {
      query: phrase,
      fields: TEXT_FIELDS,
      type: phrase.includes(" ") ? "phrase" : "best_fields",
      tie_breaker: 0.3,
    },
  });
  const filter = [filterQuery(condition), ...all.map(match)];
  return {
    bool: { must: { bool: { should: any.map(match) } }, should: also.map(match), filter, must_not: none.map(match) },
  };
}

function filterQuery(condition: Condition): Query {
  if (typeof condition === "string") return { term: { facets: condition } };
  if ("not" in condition) return { bool: { must_not: filterQuery(condition.not) } };
  if ("all" in condition) return { bool: { filter: condition.all.map(filterQuery) } };
  if ("any" in condition) {
    const should = condition.any.map(filterQuery);
    return should.length > 0 ? { bool: { should, minimum_should_match: 1 } } : { match_none: {} };
  }
  const { field, from, to } = condition;
  return (from ?? to) ? { range: { [field]: { gte: from, lte: to } } } : { exists: { field } };
}
