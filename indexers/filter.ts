import type { Day } from "../notes/dates.js";
import { normalTag } from "../notes/note.js";
import { SCOPE_KEYS, type Scope } from "../notes/scope.js";
import { sha256 } from "../notes/text.js";

/** Something that a note has, such as `tag:ops`. */
export type Facet = `${string}:${string}`;

/** `day` and `time` are when a note was created, else last saved. `retired` is the day that it was superseded. */
export type DateField = "created" | "day" | "time" | "expires" | "expires_at" | "retired";

/** The one language that SQLite and OpenSearch are both asked in. A range is inclusive, and fails a note with no value. */
export type Condition =
  | Facet
  | { all: Condition[] }
  | { any: Condition[] }
  | { not: Condition }
  | { field: DateField; from?: string; to?: string };

/** Which notes count. Every part must hold; within a list any item will do, except that all `tags` are needed. */
export interface Filter {
  collections?: readonly string[];
  tiers?: readonly string[];
  categories?: readonly string[];
  kinds?: readonly string[];
  tags?: readonly string[];
  ownerAgent?: string;
  /** Notes of this project, and notes of none. */
  project?: string;
  createdAfter?: Day;
  createdBefore?: Day;
  expiresBefore?: Day;
  /** Only notes that existed and were not yet superseded on that day. */
  asOf?: Day;
  includeSuperseded?: boolean;
  includeForgotten?: boolean;
  where?: Condition;
}

export function facet(name: string, value: string | number | boolean = ""): Facet {
  const text = String(value).normalize("NFC");
  return `${name}:${text.length > 512 ? sha256(text) : text}`;
}

export const FORGOTTEN: Facet = facet("is", "forgotten");
/** A note with no part of a scope set: the owner's. */
export const UNSCOPED: Facet = facet("is", "unscoped");
/** A standing instruction, a preference or a pinned note. */
export const RULE: Facet = facet("is", "rule");
export const PINNED: Facet = facet("is", "pinned");

/** The note has exactly this value for one part of its scope, or none when `value` is undefined. */
export function scopePart(part: keyof Scope, value: string | undefined): Condition {
  return value === undefined ? { not: facet("has", part) } : facet(part, value);
}

/** The note has every part that the scope sets. */
export function withinScope(scope: Scope): Condition {
  return { all: SCOPE_KEYS.filter((part) => scope[part] !== undefined).map((part) => scopePart(part, scope[part])) };
}

export function conditionOf(filter: Filter): Condition {
  const anyOf = (name: string, values?: readonly string[]): Condition | false =>
    values !== undefined && values.length > 0 && { any: values.map((value) => facet(name, value)) };
  const lower = (values?: readonly string[]): string[] | undefined => values?.map((value) => value.toLowerCase());
  const { project, asOf } = filter;
  const parts: (Condition | false | "" | undefined)[] = [
    anyOf("collection", filter.collections),
    anyOf("tier", lower(filter.tiers)),
    anyOf("category", lower(filter.categories)),
    anyOf("kind", lower(filter.kinds)),
    ...(filter.tags ?? []).map((tag) => facet("tag", normalTag(tag))),
    filter.ownerAgent && facet("owner_agent", filter.ownerAgent),
    project && { any: [scopePart("project", project), scopePart("project", undefined)] },
    filter.createdAfter && { field: "created", from: filter.createdAfter },
    filter.createdBefore && { field: "created", to: filter.createdBefore },
    filter.expiresBefore && { field: "expires", to: filter.expiresBefore },
    asOf && { field: "day", to: asOf },
    !filter.includeSuperseded && { not: { field: "retired", to: asOf } },
    !filter.includeForgotten && { not: FORGOTTEN },
    filter.where,
  ];
  return { all: parts.filter((part): part is Condition => Boolean(part)) };
}
