import type { API, Types } from "@opensearch-project/opensearch";
import type { Settings } from "../../notes/settings/load.js";
import type { Condition } from "../filter.js";
import type { NoteRecord } from "../metadata/record.js";

export type Query = NonNullable<NonNullable<API.Search_RequestBody>["query"]>;

/** An index of these fields and those that conditions test. Dates are keywords, compared as SQLite does. */
export function indexDefinition(
  { shards, replicas, aws }: Settings["opensearch"],
  fields: Record<string, Types.Common_Mapping.Property>,
): API.Indices_Create_RequestBody {
  const keyword = { type: "keyword" } as const;
  const keywords = ["path", "facets", "created", "day", "time", "expires", "expires_at", "retired"];
  const copies = replicas === undefined ? { auto_expand_replicas: "0-1" } : { number_of_replicas: replicas };
  return {
    // Serverless sizes an index itself.
    settings: aws?.service === "aoss" ? undefined : { number_of_shards: shards, ...copies },
    mappings: {
      dynamic: "false",
      properties: {
        ...fields,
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

export function filterQuery(condition: Condition): Query {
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
