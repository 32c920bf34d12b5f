import type { Stats } from "node:fs";
import { collectionOf, filesOf, tierOfFolder } from "../../notes/collections.js";
import { dayOf } from "../../notes/dates.js";
import { withoutMuted } from "../../notes/muting.js";
import { isPinned, parseNote } from "../../notes/note.js";
import { withCurrentName } from "../../notes/project-names.js";
import type { Settings } from "../../notes/settings/load.js";
import { decodeText, encodingProblem, sha256 } from "../../notes/text.js";
import { type Facet, FORGOTTEN, facet, PINNED, RULE, UNSCOPED } from "../filter.js";
import { statedExpiry } from "../liveness.js";
import { DEFAULT_CATEGORY, type FileRecord, metadataFacet, type Reading } from "./record.js";
import { namesOf } from "./references.js";
import { originalPath } from "./retirement.js";
import type { Standing } from "./standing.js";

/** Everything that is indexed of one file. Lines that the journal has muted or forgotten are left out. */
export function readingOf(
  settings: Settings,
  source: { path: string; bytes: Buffer; stats: Stats },
  standingOf: (key: string) => Standing,
): Reading {
  const { path, bytes, stats } = source;
  const text = decodeText(bytes);
  const files = filesOf(settings.collections, path);
  const file = files[0] ?? path;
  const whole = parseNote(text, path);
  const key = whole.id ?? file.normalize("NFC");
  const { forgotten, muted, putBack } = standingOf(key);
  const { body, passages, ...facts } = muted.length > 0 ? parseNote(withoutMuted(text, muted), path) : whole;
  const garbled = encodingProblem(bytes, text);
  if (garbled) facts.problems.push(garbled);
  // A note with no text is still found by its name.
  const indexed = forgotten ? [] : passages.length > 0 ? passages : [{ line: 1, headings: [], text: "" }];
  const folderTier = tierOfFolder(settings.paths, path);
  const sha = sha256(bytes);
  const day = facts.created ?? dayOf(stats.mtime);
  const isSavedThatDay = day === dayOf(stats.mtime);
  // Spreading this many fields into a literal was a tenth of the time that indexing took.
  const record: FileRecord = Object.assign(facts, {
    path,
    file,
    files,
    key,
    folderTier,
    scope: withCurrentName(settings.paths, facts.scope),
    tier: facts.tier ?? folderTier,
    sha,
    edition: (forgotten || muted.length > 0 ? sha256(`${sha} ${forgotten} ${muted}`) : sha).slice(0, 16),
    inode: `${stats.dev}:${stats.ino}`,
    bodySize: Buffer.byteLength(whole.body),
    passageCount: indexed.length,
    modifiedAt: stats.mtime.toISOString(),
    indexedAt: new Date().toISOString(),
    leavesAt: putBack === sha ? undefined : folderTier ? statedExpiry(facts) : facts.expiresAt,
    day,
    time: facts.createdAt ?? (isSavedThatDay ? stats.mtime : new Date(`${day}T00:00`)).toISOString(),
  });
  return { record, passages: indexed, facets: facetsOf(record, forgotten) };
}

/** Frontmatter keys whose value can be asked for exactly, as `facet(key, value)`. */
const EXACT_KEYS = ["external_id", "subject", "session_id", "project_key"];

function facetsOf(record: FileRecord, isForgotten: boolean): Facet[] {
  const { scope, fields, kind } = record;
  const facets: Facet[] = [];
  const add = (name: string, value: unknown): void => {
    if (typeof value === "string") facets.push(facet(name, value));
  };
  add("tier", record.tier);
  add("folder", record.folderTier);
  add("category", record.category ?? DEFAULT_CATEGORY);
  add("kind", kind);
  add("source", record.source);
  add("owner_agent", record.ownerAgent);
  add("copy_of", originalPath(record.path));
  add("docid", record.sha.slice(0, 6));
  for (const key of EXACT_KEYS) add(key, fields[key]);
  for (const file of record.files) add("collection", collectionOf(file));
  for (const tag of record.tags) add("tag", tag);
  for (const name of namesOf(record)) add("name", name);
  for (const key of Object.keys(fields)) add("field", key);
  for (const [part, value] of Object.entries(scope)) facets.push(facet(part, value), facet("has", part));
  for (const [key, value] of typeof fields.metadata === "object" ? Object.entries(fields.metadata ?? {}) : []) {
    if (typeof value !== "object") facets.push(metadataFacet(key, value));
  }
  const isStanding =
    (kind === "instruction" || kind === "preference") && record.folderTier && record.tier !== "session";
  if (isStanding || isPinned(record)) facets.push(RULE);
  if (isPinned(record)) facets.push(PINNED);
  if (Object.keys(scope).length === 0) facets.push(UNSCOPED);
  if (isForgotten) facets.push(FORGOTTEN);
  return facets;
}
