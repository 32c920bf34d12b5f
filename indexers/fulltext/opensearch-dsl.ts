import { filterQuery, type Query } from "../cluster/filters.js";
import type { Condition } from "../filter.js";
import { NAME_WEIGHT } from "./document.js";
import type { Phrase, TermQuery } from "./engine.js";

const TEXT_FIELDS = [`name^${NAME_WEIGHT}`, "about", "body"];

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
