import { isDeepStrictEqual } from "node:util";
import { readFrontmatter } from "../../notes/frontmatter.js";
import { editFrontmatter } from "../../notes/frontmatter-edit.js";
import { isMapping } from "../../notes/json.js";
import type { Redactor } from "../../notes/redact/redact.js";
import { isIntact, sealed } from "../../promoters/digest/store.js";

/** Keys that hold hashes, ids and paths. They may look like secrets, and masking one would break what it refers to. */
const BOOKKEEPING_KEYS = new Set(
  `id project project_key scope session_id session_ids transcript subagents checksum contents left_out
  promoted_from supersedes external_id subject`.split(/\s+/),
);

/** A link from one note to another, whose address ends in part of an id. */
const NOTE_LINK = /(\]\([^():\s]+\.md\))/;

/** A note that Stillroom wrote, with whatever today's rules take for a secret masked. */
export function cleanNote(text: string, redact: Redactor): string {
  const { fields, bodyStart, problem } = readFrontmatter(text);
  const mask = (value: unknown): unknown => {
    if (typeof value === "string") return redact(value).text;
    if (Array.isArray(value)) return value.map(mask);
    return isMapping(value)
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, mask(inner)]))
      : value;
  };
  // The body goes first, since the redactor then knows a value wherever the title repeats it.
  const parts = text.slice(bodyStart).split(NOTE_LINK);
  const body = parts.map((part, place) => (place % 2 === 1 ? part : redact(part).text)).join("");
  const masked = Object.entries(fields).flatMap(([key, value]) =>
    problem || BOOKKEEPING_KEYS.has(key) || isDeepStrictEqual(mask(value), value) ? [] : [[key, mask(value)]],
  );
  const cleaned = editFrontmatter(text.slice(0, bodyStart) + body, Object.fromEntries(masked));
  // A digest whose checksum no longer fitted would count as edited by hand, and never be updated again.
  return cleaned !== text && isIntact(text) ? sealed(cleaned.replace(/^checksum: .*\n/m, "")) : cleaned;
}
