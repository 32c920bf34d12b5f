import type { Condition } from "../filter.js";

/**
 * A condition as SQL over `notes`, with its values pushed onto `values`. `fewRows` suits a query that looks at a few
 * notes and checks each; otherwise a facet's notes are listed once, and may drive the query.
 */
export function toSql(condition: Condition, values: unknown[], fewRows = false): string {
  if (typeof condition === "string") {
    values.push(condition);
    return fewRows
      ? "EXISTS (SELECT 1 FROM facets WHERE facet = ? AND note = notes.row)"
      : "notes.row IN (SELECT note FROM facets WHERE facet = ?)";
  }
  if ("not" in condition) return `NOT ${toSql(condition.not, values, fewRows)}`;
  if ("field" in condition) {
    const { field, from, to } = condition;
    values.push(...[from, to].filter((bound) => bound !== undefined));
    const bounds = [from !== undefined && ">= ?", to !== undefined && "<= ?", "IS NOT NULL"].filter(Boolean);
    return `(${bounds.map((bound) => `notes.${field} ${bound}`).join(" AND ")})`;
  }
  const [parts, joiner, whenEmpty] = "all" in condition ? [condition.all, " AND ", "1"] : [condition.any, " OR ", "0"];
  return `(${parts.map((part) => toSql(part, values, fewRows)).join(joiner) || whenEmpty})`;
}
